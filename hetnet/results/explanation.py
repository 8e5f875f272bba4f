"""Why an entity got its score for a class, in parts that add up."""

from __future__ import annotations

import json
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from hetnet.core import html
from hetnet.core.errors import shortened
from hetnet.core.frames import Tabular, by_column

# How the sum of the parts becomes the score.
Link = Literal["identity", "logistic", "softmax"]
# The name of the item that stands for all evidence too slight to list.
REST = "(the rest)"


@dataclass(frozen=True)
class Evidence:
    """A term or an entity, and what it adds. `id` is a term's stem or an entity's identifier."""

    name: str
    contribution: float
    id: str = ""


@dataclass(frozen=True)
class Contribution:
    """What one source of evidence adds.

    `terms` and `neighbours` are two ways to split the same amount: with `offset`, each of them
    that is not empty adds up to `contribution`.
    """

    source: str
    contribution: float
    path: str = ""
    terms: tuple[Evidence, ...] = ()
    neighbours: tuple[Evidence, ...] = ()
    offset: float = 0.0

    @classmethod
    def of(
        cls,
        source: str,
        path: str = "",
        terms: Iterable[Evidence] = (),
        neighbours: Iterable[Evidence] = (),
        offset: float = 0.0,
    ) -> Contribution:
        """The sum of the given evidence, which gets sorted, strongest first."""
        by_term, by_neighbour = _merged(terms), _merged(neighbours)
        total = offset + math.fsum(item.contribution for item in by_term or by_neighbour)
        return cls(source, float(total), path, by_term, by_neighbour, float(offset))

    def scaled(self, factor: float) -> Contribution:
        def scale(items: tuple[Evidence, ...]) -> tuple[Evidence, ...]:
            return tuple(Evidence(e.name, e.contribution * factor, e.id) for e in items)

        factor = float(factor)
        return replace(
            self,
            contribution=self.contribution * factor,
            terms=scale(self.terms),
            neighbours=scale(self.neighbours),
            offset=self.offset * factor,
        )


@dataclass(frozen=True)
class Explanation(Tabular):
    """`baseline` and the sources add up to `total`, which `link` turns into `score`.

    Under "softmax" the score is exp(total - normaliser).

    >>> text = Contribution.of("its text", terms=[Evidence("graph", 0.5), Evidence("of", -0.1)])
    >>> print(Explanation("p1", "", "ml", "", 0.5, baseline=0.1, sources=(text,)))
    p1: ml, score 0.500
      +0.400  its text
                terms: graph +0.500, of -0.100
      +0.100  baseline of the class
      +0.500  total
    """

    entity: str
    name: str
    label: str
    label_name: str
    score: float
    baseline: float = 0.0
    sources: tuple[Contribution, ...] = ()
    link: Link = "identity"
    normaliser: float = 0.0

    @property
    def total(self) -> float:
        return self.baseline + math.fsum(source.contribution for source in self.sources)

    @property
    def terms(self) -> tuple[Evidence, ...]:
        """The named terms of all sources, strongest first."""
        return _merged(
            term for source in self.sources for term in source.terms if term.name != REST
        )

    @property
    def neighbours(self) -> tuple[Evidence, ...]:
        """The named neighbours of all sources but the entity itself, strongest first."""
        others = (other for source in self.sources for other in source.neighbours)
        return _merged(other for other in others if other.id not in ("", self.entity))

    def to_dict(self, top: int | None = None) -> dict[str, Any]:
        """Plain values. Past `top` items a list ends with the sum of the rest, so sums hold."""
        return json.loads(self.to_json(top))

    def to_json(self, top: int | None = None) -> str:
        sources = tuple(
            replace(s, terms=_cut(s.terms, top), neighbours=_cut(s.neighbours, top))
            for s in self.sources
        )
        values = asdict(replace(self, sources=sources)) | {"total": self.total}
        return json.dumps(values, ensure_ascii=False, indent=2, default=float)

    def to_text(self, top: int | None = 5) -> str:
        return "\n".join(self._lines(top))

    def rows(self) -> Iterator[dict[str, Any]]:
        """The table, whose contributions add up to `total`: each source by its terms, or else by
        its neighbours, and last the baseline."""

        def row(source: Contribution, kind: str, item: Evidence) -> dict[str, Any]:
            about = {"entity": self.entity, "label": self.label, "source": source.source}
            what = {"path": source.path, "kind": kind, "name": item.name, "id": item.id}
            return about | what | {"contribution": float(item.contribution)}

        for source in self.sources:
            items = source.terms or source.neighbours
            yield from (row(source, "term" if source.terms else "neighbour", e) for e in items)
            if not items:
                yield row(source, "source", Evidence("", source.contribution))
            elif source.offset:
                yield row(source, "offset", Evidence("", source.offset))
        yield row(Contribution("baseline of the class", 0), "baseline", Evidence("", self.baseline))

    def __repr__(self) -> str:
        return self.to_text()

    def _repr_html_(self) -> str:
        rows = [
            {"contribution": float(source.contribution), "source": source.source}
            | {title: ", ".join(parts) for title, parts in self._evidence(source, 5)}
            for source in self._ranked(10)
        ]
        rows.append({"contribution": float(self.baseline), "source": "baseline of the class"})
        rows.append({"contribution": float(self.total), "source": self._total_title()})
        return html.table(by_column(rows), self._caption())

    def _caption(self) -> str:
        entity, label = _titled(self.entity, self.name), _titled(self.label, self.label_name)
        return f"{entity}: {label}, score {self.score:.3f}"

    def _called(self, item: Evidence) -> str:
        itself = self.entity and item.id == self.entity and item.name == (self.name or self.entity)
        return "itself" if itself else shortened(item.name or item.id)

    def _lines(self, top: int | None) -> Iterator[str]:
        yield self._caption()
        for source in self._ranked(top):
            path = f" [{source.path}]" if source.path else ""
            yield f"{source.contribution:+z8.3f}  {shortened(source.source + path, 300)}"
            for title, parts in self._evidence(source, top):
                yield f"{'':12}{title}: {', '.join(parts)}"
        yield f"{self.baseline:+z8.3f}  baseline of the class"
        yield f"{self.total:+z8.3f}  {self._total_title()}"

    def _ranked(self, top: int | None) -> list[Contribution]:
        ranked = sorted(self.sources, key=lambda source: -abs(source.contribution))
        if top is not None and len(slight := ranked[top + 1 :]) > 1:
            amount = math.fsum(source.contribution for source in slight)
            ranked[top + 1 :] = [Contribution(f"{len(slight)} other sources", amount)]
        return ranked

    def _evidence(self, source: Contribution, top: int | None) -> Iterator[tuple[str, list[str]]]:
        for title, items in (("terms", source.terms), ("neighbours", source.neighbours)):
            if any(item.name != REST for item in items):
                shown = [*_cut(items, top)]
                if abs(source.offset) >= 5e-4:
                    shown.append(Evidence("(offset)", source.offset))
                yield title, [f"{self._called(e)} {e.contribution:+z.3f}" for e in shown]

    def _total_title(self) -> str:
        return {
            "identity": "total",
            "logistic": "total, whose logistic is the score",
            "softmax": f"total; the score is exp(total {-self.normaliser:+z.3f})",
        }[self.link]


@dataclass(frozen=True)
class SourceShare:
    """How much of a model's scores comes from one source."""

    source: str
    share: float
    path: str = ""

    def __str__(self) -> str:
        path = f" [{self.path}]" if self.path else ""
        return f"{shortened(self.source + path, 300)}: {self.share:.0%}"


class ModelSummary(tuple[SourceShare, ...], Tabular):
    """The sources that count in a model, largest share first."""

    def to_dict(self) -> dict[str, Any]:
        return {"sources": self.rows()}

    def rows(self) -> list[dict[str, Any]]:
        return [asdict(source) for source in self]

    def __str__(self) -> str:
        return "\n".join(map(str, self)) or "No source helps: the scores are the classes' shares."


def merge_sources(parts: Iterable[Contribution]) -> tuple[Contribution, ...]:
    """Join the contributions that name one source and split it alike; the largest come first."""
    groups = defaultdict(list)
    for part in parts:
        groups[part.source, part.path, bool(part.terms), bool(part.neighbours)].append(part)
    joined = (
        Contribution(
            source,
            math.fsum(part.contribution for part in group),
            path,
            _merged(term for part in group for term in part.terms),
            _merged(other for part in group for other in part.neighbours),
            math.fsum(part.offset for part in group),
        )
        for (source, path, *_), group in groups.items()
    )
    return tuple(sorted((p for p in joined if p.contribution), key=lambda p: -p.contribution))


def _merged(items: Iterable[Evidence]) -> tuple[Evidence, ...]:
    sums: dict[tuple[str, str], float] = defaultdict(float)
    for item in items:
        sums[item.name, item.id] += float(item.contribution)
    merged = (Evidence(name, value, id) for (name, id), value in sums.items() if value)
    return tuple(sorted(merged, key=lambda item: -item.contribution))


def _cut(items: tuple[Evidence, ...], top: int | None) -> tuple[Evidence, ...]:
    """The items that matter most, for or against, and one for all others."""
    ranked = sorted(items, key=lambda item: (item.name == REST, -abs(item.contribution)))
    count = min(sum(item.name != REST for item in items), len(items) if top is None else top)
    rest = Evidence(REST, math.fsum(item.contribution for item in ranked[count:]))
    return (*_merged(ranked[:count]), *_merged([rest]))


def _titled(identifier: str, name: str) -> str:
    named = f" ({shortened(name, 70)})" if name and name != identifier else ""
    return shortened(identifier, 500) + named
