"""What is known beforehand: decisions from other tools or in a column, and relevant papers."""

import os
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from hetnet.core.errors import InputError, listed
from hetnet.formats.loading import load
from hetnet.formats.votes import EXCLUDE, INCLUDE, MAYBE, VOTE, Vote, votes_in
from hetnet.graph import Entities, Graph
from hetnet.graph.classes import Class
from hetnet.graph.descriptions import identifier, plain
from hetnet.graph.identity import Mention, find
from hetnet.graph.keys import column_key
from hetnet.review.matching import records_of
from hetnet.review.screening.content import Content
from hetnet.review.screening.tally import decision_in

_USUAL = ("included", "include", "decision", "relevant", "label")


def column_of_decisions(graph: Graph) -> str | None:
    """The one that the file's format declares, or else one with a usual name."""
    catalog = graph.whole.predicate_catalog
    usual = (name for name in catalog.names.values() if column_key(name) in _USUAL)
    return next((name for name in (*graph.report.label_relations, *usual) if name in catalog), None)


def decisions_in(graph: Graph, column: str) -> dict[int, str]:
    """By entity. Of duplicates that were decided differently, the included one counts."""
    graph = graph.whole
    entities, values = graph.assignments(graph.predicate_catalog.iri(column))
    labels = {value: Class.of(graph, value).name for value in set(values.tolist())}
    if odd := sorted(label for label in labels.values() if not decision_in(label)):
        raise InputError(
            f"{column!r} holds {listed(odd)}, which is no decision",
            file=graph.report.place,
            cure="Use a column of 1 and 0, yes and no, or included and excluded.",
        )
    pairs = [(e, decision_in(labels[v])) for e, v in zip(entities.tolist(), values, strict=True)]
    return {e: kind for kind in (EXCLUDE, MAYBE, INCLUDE) for e, found in pairs if found == kind}


def given_votes(graph: Graph, column: str | None) -> dict[int, list[Vote]]:
    """Those of a column if one is named; else a screening tool's; else those of a likely column."""
    if column is None and len(graph.whole.values_of(VOTE).entities):
        return votes_in(graph)
    if column := column or column_of_decisions(graph):
        return {e: [Vote("", decision)] for e, decision in decisions_in(graph, column).items()}
    raise InputError(
        "it holds no decisions",
        file=graph.report.place,
        cure="Export the records with their decisions, or name a column with --decisions-in.",
    )


class PlacedVotes(NamedTuple):
    votes: dict[int, list[Vote]]
    theirs: Entities
    # For their entities, ours.
    found: dict[int, int]

    @property
    def reach(self) -> int:
        return len({self.found[entity] for entity in self.votes if entity in self.found})


def placed_votes(graph: Graph, column: str | None, ours: Entities) -> PlacedVotes:
    """An export may lack what tells two records apart, such as pages, and merge them as it is read.

    So it is also read unmerged, which counts if its votes then reach more records.
    """

    def placed(export: Graph) -> PlacedVotes:
        votes, theirs = given_votes(export, column), Content.of(export).X
        return PlacedVotes(votes, theirs, same_records(replace(theirs, graph=export.whole), ours))

    readings, files = [placed(graph)], [name for name, _ in graph.report.files]
    is_other = graph.nodes is not ours.graph.nodes
    if is_other and graph.report.merges and files and all(map(os.path.isfile, files)):
        with suppress(InputError):
            readings.append(placed(load(*files, merge=False, label=column, papers=True)))
    return max(readings, key=lambda reading: reading.reach)


def same_records(theirs: Entities, ours: Entities) -> dict[int, int]:
    """For the entities of another export, ours; some have none."""
    if theirs.graph.nodes is ours.graph.nodes:
        return {entity: entity for entity in set(theirs.index.tolist()) & set(ours.index.tolist())}
    records, entities = records_of(theirs), theirs.index.tolist()
    mentions = [
        Mention(iri, id, records.describe(entity), records.runner_up(entity))
        for entity, iri, id in zip(entities, theirs.iris, theirs.ids, strict=True)
    ]
    return {entities[place]: found for place, found in find(mentions, records_of(ours)).items()}


def row_of_paper(X: Entities, name: str) -> int:
    """The position of the record with this id; failing that, with this DOI, PMID or title."""
    graph, rows = X.graph, X.rows_by_entity(X.graph)
    wanted = {identifier("doi", name), f"pmid:{name.lower().removeprefix('pmid:').strip()}"} - {""}
    identified = (
        entity
        for field in graph.fields_of("id")
        for entity, value in zip(field.entities.tolist(), field.values, strict=True)
        if identifier(field.name.lower(), value) in wanted
    )
    titled = (e for e in X.index.tolist() if plain(graph.naming.name(e)) == plain(name))
    for entities in (graph.naming.candidates(name), identified, titled):
        if len(found := {int(rows[entity]) for entity in entities} - {-1}) == 1:
            return found.pop()
        if found:
            cure = f"Give one of the ids {listed(X[sorted(found)].ids)}."
            raise InputError(f"{name!r} names several records", cure=cure)
    raise InputError(
        f"no record has the id, DOI, PMID or title {name!r}",
        cure="Give a paper that the search did not find in a file, such as known.ris.",
    )
