"""A coded graph as a model sees it: joined to the model's own, with labels hidden, in blocks."""

from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np
import pyarrow as pa

from hetnet.core.blocks import Blocks, Layout
from hetnet.core.texts import Texts
from hetnet.graph import Entities, Graph, names
from hetnet.graph.appending import settled_predicates
from hetnet.graph.columns import Literals, Nodes, Predicate, Statements
from hetnet.graph.stored import StoredGraph
from hetnet.large.budget import BlockSize
from hetnet.large.coding import COLUMNS, Coded, ancestors_in
from hetnet.large.said import PIECE, cells_of, vectors_said
from hetnet.large.small_graphs import graph_of
from hetnet.large.space import Space, among


def number_nodes(coded: Coded, training: Entities, strangers: str = "") -> None:
    """Make the table `numbers(node, number, is_target, is_trained)` from the table `targets`.

    The model's nodes keep their numbers, and the others follow in their order. `strangers` is a
    query for nodes that have the IRI of one of the model's, and yet are other records.
    """
    space, nodes = coded.space, training.graph.nodes
    numbers = nodes.canonical[np.r_[: len(nodes.iris), np.array([*nodes.renamed.values()], int)]]
    known = {
        "iri": (nodes.iris + nodes.renamed).arrow,
        "number": numbers,
        "is_target": np.isin(
            numbers, np.r_[training.hiding.members(training.graph), training.index]
        ),
        "is_trained": np.isin(numbers, training.index),
    }
    space.put("known", pa.table(known))
    space.store(
        "matched",
        f"""SELECT entity AS node, min(number) AS number, bool_or(is_target) AS was_target,
            bool_or(is_trained) AS is_trained FROM nodes JOIN known USING (iri)
        {f"WHERE entity NOT IN ({strangers})" if strangers else ""} GROUP BY entity""",
    )
    fresh = f"""SELECT node, node // {PIECE} AS piece FROM nodes
        WHERE node = entity AND node NOT IN (SELECT node FROM matched)"""
    pieces, sizes = space.arrays(
        f"SELECT piece, count(*) FROM ({fresh}) AS fresh GROUP BY piece ORDER BY piece"
    )
    space.put_numbers("starts", piece=pieces, start=len(nodes.iris) + sizes.cumsum() - sizes)
    space.store(
        "numbers",
        f"""SELECT node, CAST(number AS INT) AS number, is_trained,
            was_target OR node IN (SELECT node FROM targets) AS is_target
        FROM (
            SELECT node, number, was_target, is_trained FROM matched
            UNION ALL SELECT node, start - 1 + row_number() OVER (PARTITION BY piece ORDER BY node),
                FALSE, FALSE FROM ({fresh}) AS fresh JOIN starts USING (piece)
        ) AS numbered""",
    )


def cut_coded(
    coded: Coded, training: Entities, size: BlockSize, is_sample: bool, layout: Layout | None = None
) -> StoredGraph:
    """After `number_nodes`. `is_sample` says that the model's graph is part of the coded one.

    `layout` is that of an earlier cut with the same numbers.
    """
    space, known = coded.space, training.graph
    predicates = _predicates(coded, known)
    _put_visible(coded, training, predicates, is_sample)
    type_code = next(c for c, p in enumerate(predicates) if p.iri == names.RDF_TYPE)
    is_link = f"(object IS NOT NULL AND predicate <> {type_code})"
    nodes = {"number": np.arange(len(known), dtype=np.int32), "iri": known.nodes.iris.arrow}
    space.put("known", pa.table(nodes | {"id": known.nodes.ids.arrow}))
    space.store(
        "shown",
        f"""SELECT * FROM known UNION ALL SELECT number, iri, id
        FROM numbers JOIN nodes USING (node) WHERE number >= {len(known)}""",
    )
    layout = layout or Layout(space.backend, _bounds(space, is_link, size))
    steps = np.arange(-(-layout.size // size.step))
    blocks = layout.bounds.searchsorted(steps * size.step, "right") - 1
    space.put_numbers("block_of", step=steps, block=blocks)

    def in_blocks(columns: str, rows: str, node: str = "subject") -> Any:
        placed = f"({rows}) AS own JOIN block_of ON step = {node} // {size.step}"
        return space.blocks(
            f"SELECT CAST(block AS INT) AS block, {columns} FROM {placed}", layout.count
        )

    relations = [p.iri for p in predicates if p.iri != names.RDF_TYPE]
    places = {iri: place for place, iri in enumerate(relations)}
    unions = [
        [code for code, p in enumerate(predicates) if p.iri in {key.iri for key in keys}]
        for keys in known._shared_keys.values()
    ]
    codes = np.array([places.get(p.iri, -1) for p in predicates], np.int32)
    links = in_blocks(
        "subject, predicate, object, weight", f"SELECT * FROM visible WHERE {is_link}"
    )
    links = space.backend.map(partial(_links, codes, unions), [links])
    tables = [
        in_blocks("number, iri, id", "SELECT * FROM shown", "number"),
        in_blocks(COLUMNS, f"SELECT * FROM visible WHERE NOT {is_link}"),
        in_blocks("own.*", _vectors(space, known, is_sample)),
    ]
    schema = space.backend.share(_Schema.of(coded, known, predicates, type_code))
    content = space.backend.map(lambda *own: schema.value.content(*own), tables)
    space.store("visible", "SELECT 0 AS freed")
    return StoredGraph(layout, content, links, [*relations, *known._shared_keys])


def marked(space: Space, layout: Layout, size: BlockSize, query: str) -> Blocks:
    """After `cut_coded`: whether each node's number is in a query's column `number`."""
    placed = f"({query}) AS own JOIN block_of ON step = number // {size.step}"
    rows = space.blocks(f"SELECT CAST(block AS INT) AS block, number FROM {placed}", layout.count)

    def mask(own: pa.Table, span: range) -> np.ndarray:
        return np.isin(np.arange(span.start, span.stop), own["number"].to_numpy())

    return Blocks(layout, space.backend.map(mask, [rows, layout.spans]))


def _predicates(coded: Coded, known: Graph) -> tuple[Predicate, ...]:
    """The model's, and then the others. No block may guess a kind or a name for itself."""
    found = {p.iri: p for p in settled_predicates(known, known)}
    for p in (*coded.predicates, Predicate(names.RDF_TYPE, "rdf:type")):
        own = found.get(p.iri, p)
        found[p.iri] = replace(own, kind=own.kind or p.kind or coded.kinds.get(p.iri))
    called = known.whole.predicate_catalog.names | known.predicate_catalog.names
    return tuple(replace(p, name=called.get(iri, p.name)) for iri, p in found.items())


def _put_visible(
    coded: Coded, training: Entities, predicates: tuple[Predicate, ...], is_sample: bool
) -> None:
    """Make the table `visible`: the statements by numbers, without what `Hiding.apply` drops."""
    space, hiding, known = coded.space, training.hiding, training.graph
    schema = replace(known, predicates=predicates)
    codes = schema.predicate_codes

    def uses(*iris: str | None) -> str:
        return among("code", (codes[iri] for iri in iris if iri in codes))

    old = np.arange(len(coded.predicates))
    space.put_numbers("codes", predicate=old, code=[codes[p.iri] for p in coded.predicates])
    is_to_target = "coalesce(o.is_target, FALSE)"
    hidden = [
        f"{uses(hiding.label)} AND s.is_target",
        f"{uses(*hiding.copies_in(schema))} AND (s.is_target OR {is_to_target})",
        uses(*hiding.hidden_in(schema)),
        f"{uses(names.SAME_AS)} AND coalesce(s.number = o.number, FALSE)",
    ]
    if hiding.wider:
        to_class = (
            "object IN (SELECT object FROM labelled) OR value IN (SELECT value FROM labelled)"
        )
        from_class = "subject IN (SELECT object FROM labelled)"
        hidden.append(f"""{uses(*hiding.wider)} AND coalesce(
            s.is_target AND ({to_class}) OR {is_to_target} AND {from_class}, FALSE)""")
    if hiding.types:
        types = among("coalesce(object, -1)", coded.entities(hiding.types).values())
        hidden.append(f"{uses(names.RDF_TYPE)} AND s.is_target AND {types}")
    parts = [
        f"""SELECT s.number AS subject, CAST(code AS INT) AS predicate, o.number AS object,
            value, form, weight, derived, place
        FROM statements JOIN codes USING (predicate) JOIN numbers s ON s.node = subject
        LEFT JOIN numbers o ON o.node = object WHERE NOT ({") AND NOT (".join(hidden)})"""
    ]
    if hiding.hides_types:
        own_types = [known.nodes.by_iri.get(iri, -1) for iri in hiding.targets]
        parts.append(f"""
            SELECT s.number, {codes[names.RDF_TYPE]}, o.number, NULL, NULL, CAST(1 AS FLOAT), TRUE,
                s.node FROM targets JOIN numbers s USING (node) JOIN numbers o ON o.node = type
            WHERE {among("o.number", own_types)}""")
    if not is_sample:
        (targets,) = space.arrays(
            f"SELECT number FROM numbers WHERE is_target AND number < {len(known)}"
        )
        _put_earlier(space, hiding.apply(known, targets))
        # As when files are joined to a model in memory, new values replace the model's.
        parts.append(f"""SELECT {COLUMNS} FROM earlier e WHERE object IS NOT NULL OR NOT EXISTS (
            SELECT 1 FROM statements JOIN codes USING (predicate) JOIN matched ON node = subject
            WHERE object IS NULL AND number = e.subject AND code = e.predicate)""")
    space.store("visible", " UNION ALL ".join(parts))


def _put_earlier(space: Space, graph: Graph) -> None:
    """Make the table `earlier`, of the model's statements, which come before all others."""
    rows, canonical, literals = graph.statements, graph.nodes.canonical, graph.literals

    def part(start: int) -> pa.Table:
        own = rows[start : start + 250_000]
        is_link = own.object >= 0
        columns = [
            canonical[own.subject],
            np.ascontiguousarray(own.predicate),
            pa.array(canonical[np.maximum(own.object, 0)], mask=~is_link),
            *cells_of(own, literals).values(),
            start - len(rows) + np.arange(len(own)),
        ]
        return pa.table(columns, names=COLUMNS.split(", "))

    parts = (part(start) for start in range(0, len(rows), 250_000))
    space.fill("earlier", (partial(pa.table, own) for own in parts), part(len(rows)).schema)


def _vectors(space: Space, known: Graph, is_sample: bool) -> str:
    cells = 'name, width, "columns", numbers, place'
    query = f"SELECT n.number AS subject, {cells} FROM vectors JOIN numbers n ON node = subject"
    if is_sample or not known.features:
        return query
    space.put("earlier_vectors", pa.concat_tables(vectors_said(known, -1)))
    return f"""{query} UNION ALL SELECT number, predicate, width, "columns", numbers, place
        FROM earlier_vectors JOIN known ON iri = subject"""


def _bounds(space: Space, is_link: str, size: BlockSize) -> list[int]:
    total = space.count("shown")
    steps, amounts = space.arrays(f"""
        SELECT node // {size.step} AS step, CAST(sum(amount) AS BIGINT) FROM (
            SELECT subject AS node, 1 + coalesce(length(value), 0) // 20 AS amount FROM visible
            UNION ALL SELECT object, 1 FROM visible WHERE {is_link}
            UNION ALL SELECT n.number, array_length(v.numbers) // 4
            FROM vectors v JOIN numbers n ON node = subject
        ) AS parts GROUP BY node // {size.step}""")
    work = np.bincount(steps, amounts, -(-total // size.step))
    bounds, held = [0], 0.0
    for step, amount in enumerate(work.tolist()):
        start = step * size.step
        if start > bounds[-1] and (held + amount > size.work or start - bounds[-1] >= size.nodes):
            bounds.append(start)
            held = 0
        held += amount
    return [*bounds, total]


def _links(codes: np.ndarray, unions: list[list[int]], rows: pa.Table) -> Statements:
    """Without repeats, and in one order whichever the engine's."""
    columns = [rows[name].to_numpy() for name in ("subject", "predicate", "object", "weight")]
    order = np.lexsort([columns[3], columns[0].astype(np.int64) << 32 | columns[2], columns[1]])
    subjects, predicates, objects, weights = columns = [column[order] for column in columns]
    is_first = np.ones(len(order), bool)
    is_first[1:] = np.any([column[1:] != column[:-1] for column in columns], axis=0)
    own = Statements.of(subjects, codes[predicates], objects, weights)
    parts = [own[np.flatnonzero(is_first)]]
    for code, members in enumerate(unions, int((codes >= 0).sum())):
        found = own[np.flatnonzero(is_first & np.isin(predicates, members))]
        parts.append(Statements.of(found.subject, code, found.object, found.weight))
    return Statements.stacked(parts)


@dataclass(frozen=True)
class _Schema:
    """What all blocks share."""

    # Without nodes or statements.
    graph: Graph
    type_code: int
    # By number: each type's superclasses with itself; and its IRI and id.
    ancestors: dict[int, list[int]]
    types: dict[int, tuple[str, str]]

    @classmethod
    def of(
        cls, coded: Coded, known: Graph, predicates: tuple[Predicate, ...], type_code: int
    ) -> "_Schema":
        space = coded.space
        ancestors = ancestors_in(space, "visible", predicates)
        space.put_numbers("asked", number=sorted({n for own in ancestors.values() for n in own}))
        types = space.rows("SELECT number, iri, id FROM shown JOIN asked USING (number)")
        nothing = np.empty(0, np.int32)
        called = coded.type_names | known.nodes.type_names | known.type_catalog.names
        empty = Graph(
            Nodes(Texts(), Texts(), nothing, nothing, called),
            Literals(Texts(), nothing, []),
            predicates,
            Statements.of(nothing, 0, 0),
            {},
            replace(known.report, warnings=[], merges=[], disagreements=[]),
            known.language,
        )
        return cls(empty, type_code, ancestors, {number: (iri, id) for number, iri, id in types})

    def content(self, rows: pa.Table, statements: pa.Table, vectors: pa.Table) -> Graph:
        rows, statements = rows.sort_by("number"), statements.sort_by("place")
        own = rows["number"].to_numpy()
        stated = np.unique(statements["object"].drop_null().to_numpy()).tolist()
        used = sorted({above for type in stated for above in self.ancestors[type]})
        others = [type for type in used if not own[0] <= type <= own[-1]]
        numbers = np.r_[own, np.array(others, np.int32)]
        nodes = Nodes(
            Texts(rows["id"]) + [self.types[type][1] for type in others],
            Texts(rows["iri"]) + [self.types[type][0] for type in others],
            np.arange(len(numbers), dtype=np.int32),
            np.zeros(len(numbers), np.int32),
            self.graph.nodes.type_names,
        )
        graph = graph_of(self.graph, nodes, numbers, statements, vectors.sort_by("place"))
        place = {type: int(type - own[0]) for type in used}
        place |= {type: node for node, type in enumerate(others, len(own))}
        typed = graph.links_of(names.RDF_TYPE)
        implied = [
            Statements.of(typed.sources[typed.targets == place[type]], self.type_code, place[above])
            for type in stated
            for above in self.ancestors[type][1:]
        ]
        return replace(graph, statements=Statements.stacked([graph.statements, *implied]).tidied())
