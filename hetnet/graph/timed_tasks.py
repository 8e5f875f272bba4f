"""Giving a task a time: choosing how each kind of row is dated, and saying so."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from hetnet.core.blocks import total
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
from hetnet.graph.stored import StoredGraph, all_nodes
from hetnet.graph.typed_rows import TypedRows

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
    whole = X.graph.whole
    is_member, found = np.isin(all_nodes(whole), members), DateColumns(whole, as_names(time))
    return with_dating(X, y, DatingChoice(found, X.graph, whole, is_member).dating(), members)


def with_dating(
    X: Entities, y: Labels, dating: Dating, members: np.ndarray
) -> tuple[Entities, Labels]:
    """`with_time`, once the rules are chosen."""
    if not X.hiding.targets:
        dating = replace(dating, entities=tuple(X.select(members).iris))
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


class DatingChoice:
    """Hidden columns may date rows, but hidden links may not: they may be the labels.

    `shown` is what the task shows of the `whole` graph. If those are stored, the columns were
    `found` in some rows of each type.
    """

    def __init__(
        self,
        found: DateColumns,
        shown: Graph | StoredGraph,
        whole: Graph | StoredGraph,
        is_member: Any,
    ) -> None:
        self.found, self.shown, self.whole, self.is_member = found, shown, whole, is_member
        self.rows, self.names = TypedRows(whole, found.rows), found.names
        self.targets = [type for type, count in self.rows.counts(is_member).items() if count]
        ignored = self.targets if found.cutoff is not None else []
        self.named = {type: own for type, own in found.named.items() if type not in ignored}
        self.columns = self.named.copy()
        # The types that may have their dates from their parents.
        self.heirs: list[str] = []
        taken = {*self.targets, *self.named, *found.settled, names.CONCEPT}
        for type in (type for type in found.rows if type not in taken):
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
        lacks = np.isnan(dating.dates(self.whole, self.is_member))
        undated, dated = self.rows.counts(lacks), self.rows.counts(~lacks)
        dating = replace(dating, required=tuple(t for t in dated if undated[t] <= dated[t]))
        self._report(dating, lacks)
        return dating

    def _through_links(self, dating: Dating) -> Dating:
        """The targets by their parents, as a result by its race, or else by their first rows."""
        inherited = self._with_parents(dating, [*self.targets, *self.heirs])
        if any(link.type in self.targets for link in inherited.parents):
            return inherited
        keys = self.rows.leading_to(self._is_dated(inherited), self.shown, inverse=True)
        children = tuple(DateLink(*key) for key in keys if key[0] in self.targets)
        if not children:
            problem = "the entities to label have no such column, and link to no row that has"
            cure = "Name a column of theirs, or give one date for all, such as 2017-12-31."
            raise InputError(problem, cure=cure)
        return replace(dating, children=children)

    def _with_parents(self, dating: Dating, heirs: list[str]) -> Dating:
        """A row is no older than those it refers to, as an invoice's line and its invoice."""
        while True:
            keys = self.rows.leading_to(self._is_dated(dating), self.shown)
            links = [DateLink(*key) for key, is_single in keys.items() if is_single]
            more = [
                k for type in heirs for k in links if k.type == type and k not in dating.parents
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

    def _is_dated(self, dating: Dating) -> Any:
        return np.isfinite(dating.dates(self.whole, self.is_member))

    def _report(self, dating: Dating, lacks: Any) -> None:
        called = {p.iri: p.name or names.local_name(p.iri) for p in self.found.graph.predicates}
        called |= self.found.graph.predicate_catalog.names

        def relations(links: Iterable[DateLink], type: str) -> str:
            return listed(called[k.relation] for k in links if k.type == type)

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
        others = self.rows.of(type for type in dating.required if type not in self.targets)
        if count := total(np.count_nonzero, lacks & others):
            notice(f"{count:,} linked rows have no date, and are no evidence.")
