"""Making a graph, one statement or one array at a time."""

from array import array
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pyarrow as pa
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from hetnet.core.errors import InputError
from hetnet.core.matrices import indicator
from hetnet.core.texts import Texts
from hetnet.graph import columns, names
from hetnet.graph.columns import DEFAULT_GRAPH, Features, Kind, Nodes, Predicate, Report, Statements
from hetnet.graph.graph import Graph
from hetnet.graph.node_table import NodeTable
from hetnet.text.languages import language_code

Integers = Sequence[int] | np.ndarray


class GraphBuilder:
    """Collects entities and statements. Saying a thing twice is the same as saying it once.

    Types and predicates are given by IRI or by name. The names of the bibliographic schema
    (`paper`, `author`, `title`...) stand for Dublin Core, FOAF and SKOS terms.

    >>> builder = GraphBuilder()
    >>> paper = builder.entity("p1", "paper")
    >>> builder.text(paper, "title", "Sparse graphs")
    >>> builder.link(paper, "venue", builder.entity("kdd", "venue", name="KDD"))
    >>> graph = builder.build()
    >>> list(graph.types), list(graph.relations), graph.entities("paper").names
    (['paper', 'venue'], ['venue'], ['Sparse graphs'])
    """

    def __init__(self, language: str | None = None) -> None:
        self.language = language and language_code(language)
        self.report = Report()
        # The final IRIs of nodes whose keys hold only within these files. `load` applies them.
        self.lasting: dict[int, str] = {}
        self._renamed: dict[str, int] = {}
        self._nodes = NodeTable()
        self._type_names: dict[str, str] = {}
        self._types: dict[str, int] = {}
        self._literals: dict[str, tuple[int, dict[str, int]]] = {}
        self._values: list[str] = []
        self._form_codes = array("i")
        self.predicates: list[Predicate] = []
        self._predicate_codes: dict[str, int] = {}
        self._stated, self._derived, self._weights = array("i"), array("i"), array("f")
        self._weighted = array("i")
        self._blocks: list[Statements] = []
        self.feature_blocks: dict[str, list[Features]] = {}
        self._same = array("i")
        self._disagreements: list[tuple[int, str]] = []

    def entity(
        self, id: str, type: str | None = None, *, name: str | None = None, scope: str = ""
    ) -> int:
        """The entity with this id, new or known. Ids that are not IRIs are unique per `scope`."""
        entity = self.node(id if names.is_iri(id) else names.mint(names.ID, id, scope), id)
        if type is not None:
            self.add_type(entity, type)
        if name:
            self.text(entity, "name", name)
        return entity

    def add_type(self, entity: int, type: str, *, derived: bool = False) -> None:
        self.statement(entity, self.predicate("rdf:type"), self.type(type), derived=derived)

    def link(self, source: int, relation: str, target: int, weight: float = 1.0) -> None:
        if weight == 1:
            self.statement(source, self.predicate(relation), target)
        else:
            self._weighted.extend((source, self.predicate(relation), target))
            self._weights.append(weight)

    def links(
        self, sources: Integers, relation: str, targets: Integers, weights: Any = 1.0
    ) -> None:
        """Many links of one relation."""
        code = self.predicate(relation)
        self.statements(Statements.of(np.asarray(sources), code, np.asarray(targets), weights))

    def text(self, entity: int, field: str, text: str, language: str | None = None) -> None:
        form = f"@{language.lower()}" if language else names.STRING
        self.statement(entity, self.predicate(field, "text"), self.literal(text, form))

    def attribute(
        self, entity: int, field: str, value: str | float | bool, kind: Kind | None = None
    ) -> None:
        """A number, or a category such as a string or a truth value."""
        if isinstance(value, str):
            text, form = value, "string"
        elif isinstance(value, bool | np.bool_):
            text, form = str(value).lower(), "boolean"
        elif float(value).is_integer():
            text, form, kind = str(int(value)), "integer", kind or "number"
        else:
            text, form, kind = repr(float(value)), "double", kind or "number"
        code = self.predicate(field, kind or "category")
        self.statement(entity, code, self.literal(text, names.XSD + form))

    def features(self, name: str, entities: Integers, matrix: Any) -> None:
        """Feature vectors, one row per entity. Those under one name share their columns."""
        block = Features(np.array(entities, np.int32), sparse.csr_array(matrix, dtype=np.float32))
        blocks = self.feature_blocks.setdefault(name, [])
        width = (blocks[0] if blocks else block).matrix.shape[1]
        if block.matrix.shape != (len(entities), width):
            raise InputError(
                f"the features {name!r} have the shape {block.matrix.shape}",
                cure=f"They need {len(entities)} rows of {width} numbers.",
            )
        if not np.isfinite(block.matrix.data).all():
            raise InputError(f"the features {name!r} hold NaN or infinity", cure="Fill them in.")
        blocks.append(block)

    def merge(self, first: int, second: int, reason: str | None = None) -> None:
        """Make two entities one, which answers to both ids and goes by the older."""
        self._same.extend((first, second))
        if reason and first != second:
            kept, merged = map(self._nodes.id, sorted((first, second)))
            self.report.merges.append(columns.Merge(kept, merged, reason))

    def note_disagreement(self, entity: int, predicate: str) -> None:
        """The records of an entity give this predicate one value each, but not the same."""
        self._disagreements.append((entity, predicate))

    # The level of RDF: nodes, literals and predicates as integers.

    def node(self, iri: str, id: str | None = None) -> int:
        """The node with this valid IRI, which outputs call `id`."""
        return self._nodes.add(iri, id, len(self.report.files) - 1)

    def nodes(self, iris: list[str] | pa.Array, ids: list[str] | pa.Array) -> np.ndarray:
        """As `node` for each in turn."""
        return self._nodes.add_all(iris, ids, len(self.report.files) - 1)

    @property
    def node_count(self) -> int:
        """The number that the next new node will get."""
        return len(self._nodes.origins)

    def set_origin(self, nodes: Iterable[int] | np.ndarray, file: int) -> None:
        """Credit nodes to a place in `report.files`, for readers that add them after the last."""
        origins = np.frombuffer(self._nodes.origins, np.int32)
        chosen = nodes if isinstance(nodes, np.ndarray) else np.fromiter(nodes, int)
        origins[chosen] = np.minimum(origins[chosen], file)

    def known_node(self, iri: str) -> int | None:
        return self._nodes.get(iri)

    def knows(self, iri: str) -> bool:
        """Whether an IRI has come up yet, as a node or a predicate."""
        return iri in self._predicate_codes or self._nodes.get(iri) is not None

    def blank(self, label: str, scope: str = "") -> int:
        """A blank node. The same label and scope always give the same IRI."""
        return self.node(names.mint(names.BLANK, label, scope), f"_:{label}")

    def type(self, name: str, called: str | None = None) -> int:
        """The node of a type, which outputs show by its name unless it is `called` otherwise."""
        if name not in self._types:
            iri = names.type_iri(name)
            if called or not names.is_iri(name):
                self._type_names[iri] = called or name
            self._types[name] = self.node(iri)
        return self._types[name]

    def literal(self, value: str, form: str = names.STRING) -> int:
        """A literal as a statement's object. `form` is a datatype, or `@` and a language tag."""
        if form not in self._literals:
            self._literals[form] = len(self._literals), {}
        form_code, known = self._literals[form]
        code = known.get(value)
        if code is None:
            code = known[value] = ~len(self._values)
            self._values.append(value)
            self._form_codes.append(form_code)
        return code

    def predicate(self, name: str, kind: Kind | None = None, *, iri: str | None = None) -> int:
        """The code of a predicate. Its first declared `kind` holds; with none it is inferred."""
        code = self._predicate_codes.get(name)
        if code is None:
            if iri is None and not names.is_iri(name):
                iri = names.SCHEMA_PREDICATES.get(name) or names.mint(names.PROPERTY, name)
            iri = iri or name
            code = self._predicate_codes.setdefault(iri, len(self.predicates))
            if code == len(self.predicates):
                self.predicates.append(
                    Predicate(iri, "rdf:type" if iri == names.RDF_TYPE else None)
                )
            if name != iri and self.predicates[code].name is None:
                self.predicates[code] = replace(self.predicates[code], name=name)
            self._predicate_codes[name] = code
        if kind and self.predicates[code].kind is None:
            self.predicates[code] = replace(self.predicates[code], kind=kind)
        return code

    def statement(
        self,
        subject: int,
        predicate: int,
        object: int,
        context: int = DEFAULT_GRAPH,
        *,
        derived: bool = False,
    ) -> None:
        (self._derived if derived else self._stated).fromlist([subject, predicate, object, context])

    def statements_about(
        self, subject: int, predicate: int, objects: list[int], derived: bool = False
    ) -> None:
        """As `statement` for each object."""
        rows = [subject, predicate, 0, DEFAULT_GRAPH] * len(objects)
        rows[2::4] = objects
        (self._derived if derived else self._stated).fromlist(rows)

    def statements_in_turn(
        self, subjects: np.ndarray, predicate: int, objects: np.ndarray | int, derived: bool = False
    ) -> None:
        """As `statement` for each."""
        rows = np.empty((len(subjects), 4), np.int32)
        rows.T[0], rows.T[1], rows.T[2], rows.T[3] = subjects, predicate, objects, DEFAULT_GRAPH
        (self._derived if derived else self._stated).frombytes(rows.tobytes())

    def statements(self, block: Statements) -> None:
        """Many statements at once."""
        self._blocks.append(block)

    def include(self, graph: Graph) -> tuple[np.ndarray, Statements]:
        """Take in all of a graph but its statements, which are returned in this builder's codes.

        The array gives the new index of each of the graph's nodes.
        """
        nodes, literals = graph.nodes, graph.literals
        known, files = len(self._nodes), len(self.report.files)
        moved = self.nodes(nodes.iris.arrow, nodes.ids.arrow)
        distinct, first = np.unique(moved, return_index=True)
        origins = nodes.origin[first[distinct >= known]]
        origins = np.where(origins < 0, -1, origins + files)
        self._nodes.origins[known:] = array("i", origins.tolist())
        for node in np.flatnonzero(nodes.canonical != np.arange(len(graph))):
            self.merge(moved[node], moved[nodes.canonical[node]])
        self._type_names = nodes.type_names | self._type_names
        self._renamed = {iri: n for iri, n in self._renamed.items() if iri not in nodes.by_iri}
        self._renamed |= {iri: int(moved[node]) for iri, node in nodes.renamed.items()}
        for name, block in graph.features.items():
            self.features(name, moved[block.entities], block.matrix)
        self.report = combined_reports(self.report, graph.report)
        self.language = self.language or graph.given_language

        forms = [literals.forms[code] for code in literals.form_codes.tolist()]
        values = list(map(self.literal, literals.values, forms))
        codes = [self.predicate(p.name or p.iri, p.kind, iri=p.iri) for p in graph.predicates]
        # With the literals reversed at its end, one array translates every object.
        objects = np.array([*moved, *reversed(values)], np.int32)
        rows = graph.statements
        return moved, replace(
            rows,
            subject=moved[rows.subject],
            predicate=np.array(codes, np.int32)[rows.predicate],
            object=objects[rows.object],
            context=np.append(moved, np.int32(DEFAULT_GRAPH))[rows.context],
        )

    def build(self, merge: bool = True) -> Graph:
        """The graph so far. `merge=False` keeps apart what `owl:sameAs` or `merge` would join."""
        statements = self._statements()
        if not (np.isfinite(statements.weight) & (statements.weight >= 0)).all():
            raise InputError("a link's weight is negative or not a number", cure="Correct it.")
        canonical = np.arange(len(self._nodes), dtype=np.int32)
        nodes = Nodes(
            *self._nodes.columns(),
            self._canonical(statements) if merge else canonical,
            np.array(self._nodes.origins, np.int32),
            dict(self._type_names),
            dict(self._renamed),
        )
        literals = columns.Literals(
            Texts(self._values), np.array(self._form_codes, np.int32), list(self._literals)
        )
        features = {
            name: stacked_features(blocks, nodes) for name, blocks in self.feature_blocks.items()
        }
        predicates, report = tuple(self.predicates), combined_reports(self.report, Report())
        report.disagreements += [
            (predicates[self._predicate_codes[predicate]].iri, nodes.iris[entity])
            for entity, predicate in self._disagreements
            if predicate in self._predicate_codes
        ]
        return Graph(nodes, literals, predicates, statements, features, report, self.language)

    def _statements(self) -> Statements:
        subjects, predicates, objects = np.array(self._weighted, np.int32).reshape(-1, 3).T
        blocks = [
            *self._blocks,
            Statements.of(subjects, predicates, objects, np.array(self._weights)),
        ]
        for derived, buffer in ((False, self._stated), (True, self._derived)):
            subjects, predicates, objects, contexts = np.array(buffer, np.int32).reshape(-1, 4).T
            weights, flags = (np.broadcast_to(v, len(subjects)) for v in (np.float32(1), derived))
            blocks.append(Statements(subjects, predicates, objects, contexts, weights, flags))
            del buffer[:]
        statements = Statements.stacked(blocks)
        # The buffers are freed first, as tidying needs room for a second copy.
        self._blocks = blocks = []
        del self._weighted[:], self._weights[:]
        self._blocks.append(statements.tidied())
        return self._blocks[0]

    def _canonical(self, statements: Statements) -> np.ndarray:
        is_same = statements.predicate == self._predicate_codes.get(names.SAME_AS, -1)
        same = statements[is_same & (statements.object >= 0)]
        pairs = np.array(self._same, np.int32).reshape(-1, 2)
        ends = np.r_[same.subject, pairs[:, 0]], np.r_[same.object, pairs[:, 1]]
        return merged_nodes(*ends, len(self._nodes))


def merged_nodes(firsts: np.ndarray, seconds: np.ndarray, size: int) -> np.ndarray:
    """For each node, the oldest of those that these pairs make one with it."""
    if not len(firsts):
        return np.arange(size, dtype=np.int32)
    _, groups = connected_components(indicator(firsts, seconds, (size, size)), directed=False)
    return np.unique(groups, return_index=True)[1][groups].astype(np.int32)


def stacked_features(blocks: list[Features], nodes: Nodes) -> Features:
    """One block, in which an entity has the last vector that it was given."""
    entities = nodes.canonical[np.concatenate([block.entities for block in blocks])]
    distinct, from_end = np.unique(entities[::-1], return_index=True)
    matrix = sparse.vstack([block.matrix for block in blocks], format="csr")
    return Features(distinct, matrix[len(entities) - 1 - from_end])


def combined_reports(first: Report, second: Report) -> Report:
    lists = {k: v + vars(second)[k] for k, v in vars(first).items() if isinstance(v, list | int)}
    return Report(**lists, prefixes=second.prefixes | first.prefixes)
