"""Giving a task a time: choosing how each kind of row is dated, and saying so."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hetnet.core.errors import InputError, listed
from hetnet.core.notices import notice
from hetnet.graph import names
from hetnet.graph.builder import GraphBuilder
from hetnet.graph.date_columns import NONE, DateColumns, Found
from hetnet.graph.dating import DateColumn, DateLink, Dating
from hetnet.graph.entities import Entities, population
from hetnet.graph.graph import Graph
from hetnet.graph.joining import join
from hetnet.graph.labels import LabelRow, Labels

Time = str | Sequence[str]


def as_names(time: Time | None) -> list[str]:
    """A cut-off may come as a date or a number."""
    return list(map(str, time if isinstance(time, list | tuple) else [time] * (time is not None)))


def with_listed_dates(graph: Graph, rows: list[tuple[int, LabelRow]]) -> Graph:
    """The dates of a table of labels, as a column of the entities that it lists."""
    builder, dates = GraphBuilder(), dict[int, Any]()
    for entity, row in rows:
        assert row.date is not None
        if dates.setdefault(entity, row.date) != row.date:
            cure = "Give this table as a file, and label its rows, with --target and --label."
            problem = f"{row.entity!r} has several dates"
            raise InputError(problem, file=row.file, line=row.line, cure=cure)
        builder.attribute(builder.node(graph.nodes.iris[entity]), *row.date, "number")
    return join(graph, builder.build())[0]


def with_time(
    X: Entities, y: Labels, time: Time, members: np.ndarray | None = None
) -> tuple[Entities, Labels]:
    """A training set with dates, less the entities that lack one and so could see any row."""
    if members is None:
        members, own = population(X).index, X.graph.covering_type(X.index)
        X = replace(
            X, hiding=replace(X.hiding, targets=X.hiding.targets or ((own,) if own else ()))
        )
    dating = _Choice(X, members, as_names(time)).dating()
    X = replace(X, graph=dating.apply(X.graph, members), hiding=replace(X.hiding, dating=dating))
    if X.times is None:
        notice("All entities have one date: later rows are left out, and folds are random.")
        return X, y
    is_dated = np.isfinite(X.times)
    if len(X) and not is_dated.any():
        raise InputError("no labelled entity has a date", cure="Name another column as the time.")
    if ids := X[~is_dated].ids:
        notice(f"{len(ids):,} labelled entities have no date, and do not train: {listed(ids)}.")
    return X[is_dated], replace(y, times=X.times)[is_dated]


class _Choice:
    """Hidden columns may date rows, but hidden links may not: they may be the labels."""

    def __init__(self, X: Entities, members: np.ndarray, time: Sequence[str]) -> None:
        self.X, self.graph, self.members = X, X.graph.whole, members
        self.found = found = DateColumns(self.graph, time)
        self.rows, self.names = found.rows, found.names
        self.targets = [type for type, rows in self.rows.items() if np.isin(rows, members).any()]
        ignored = self.targets if found.cutoff is not None else []
        self.named = {type: own for type, own in found.named.items() if type not in ignored}
        self.columns = self.named.copy()
        # The types that may have their dates from their parents.
        self.heirs: list[str] = []
        taken = {*self.targets, *self.named, *found.settled, names.CONCEPT}
        for type in (type for type in self.rows if type not in taken):
            if own := found.own(type):
                self.columns[type] = own
            else:
                self.heirs.append(type)

    def dating(self) -> Dating:
        dating = Dating(self._date_columns(self.named), cutoff=self.found.cutoff)
        origins = [one for type in self.targets for one in self.named.get(type, ())]
        if not origins and dating.cutoff is None:
            dating = self._through_links(dating)
            origins = [one for own in self.named.values() for one in own]
        self._check_comparable(origins)
        grain = max((one.span for one in origins), default=0.0)
        dating = replace(dating, columns=self._date_columns(self.columns, grain))
        dating = self._with_parents(dating, self.heirs)
        dates = dating.dates(self.graph, self.members)
        required = (type for type, rows in self.rows.items() if np.isnan(dates[rows]).mean() <= 0.5)
        untyped = () if self.X.hiding.targets else self.X.select(self.members).iris
        dating = replace(dating, required=tuple(required), entities=tuple(untyped))
        self._report(dating, dates)
        return dating

    def _through_links(self, dating: Dating) -> Dating:
        """The targets by their parents, as a result by its race, or else by their first rows."""
        inherited = self._with_parents(dating, [*self.targets, *self.heirs])
        if any(link.type in self.targets for link in inherited.parents):
            return inherited
        dates = inherited.dates(self.graph, self.members)
        children = tuple(
            DateLink(type, relation.iri)
            for type in self.targets
            for relation in self.X.graph.relations.values()
            if np.isfinite(dates[relation.sources[self._are(relation.targets, type)]]).any()
        )
        if not children:
            problem = "the entities to label have no such column, and link to no row that has"
            cure = "Name a column of theirs, or give one date for all, such as 2017-12-31."
            raise InputError(problem, cure=cure)
        return replace(dating, children=children)

    def _with_parents(self, dating: Dating, heirs: list[str]) -> Dating:
        """A row is no older than those it refers to, as an invoice's line and its invoice."""
        keys = {
            DateLink(type, relation.iri): relation.targets[own]
            for type in heirs
            for relation in self.X.graph.relations.values()
            if (own := self._are(relation.sources, type)).any()
            if len(np.unique(relation.sources[own])) == own.sum()
        }
        while True:
            is_dated = np.isfinite(dating.dates(self.graph, self.members))
            more = [
                k for k, ends in keys.items() if k not in dating.parents and is_dated[ends].any()
            ]
            if not more:
                return dating
            dating = replace(dating, parents=(*dating.parents, *more))

    def _check_comparable(self, origins: list[Found]) -> None:
        for first in origins[:1]:
            for type, one in ((type, one) for type, own in self.columns.items() for one in own):
                if (first.notation == "count") != (one.notation == "count"):
                    name = self.names[type]
                    raise InputError(
                        f"of {first.field.name} and {name}.{one.field.name}, only one holds dates",
                        cure=f"Add --time {name}.COLUMN for another column, or {name}.{NONE}.",
                    )

    def _date_columns(
        self, chosen: dict[str, list[Found]], grain: float = np.inf
    ) -> tuple[DateColumn, ...]:
        return tuple(
            DateColumn(type, one.field.iri, one.notation, max(0.0, one.span - max(grain, 1)))
            for type, own in chosen.items()
            for one in own
        )

    def _are(self, entities: np.ndarray, type: str) -> np.ndarray:
        return np.isin(entities, self.rows[type])

    def _report(self, dating: Dating, dates: np.ndarray) -> None:
        def relations(links: Iterable[DateLink], type: str) -> str:
            return listed(self.graph.links_of(k.relation).name for k in links if k.type == type)

        ways = {
            type: "the last of " * (len(own) > 1) + listed(one.field.name for one in own)
            for type, own in self.columns.items()
        }
        ways |= {k.type: f"its {relations(dating.parents, k.type)}" for k in dating.parents}
        ways |= {k.type: "the first row that refers to it" for k in dating.children}
        if said := "; ".join(f"{self.names[type]} by {way}" for type, way in ways.items()):
            notice(f"Rows are dated: {said}. --time TABLE.COLUMN or TABLE.{NONE} changes that.")
        if dating.children:
            notice("To see all entities as of one date instead, give that: --time 2017-12-31.")
        others = [self.rows[type] for type in dating.required if type not in self.targets]
        if others and (count := np.isnan(dates[np.unique(np.concatenate(others))]).sum()):
            notice(f"{count:,} linked rows have no date, and are no evidence.")
