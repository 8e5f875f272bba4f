"""A record and its explanation as the page shows them: marked text, facts and plain evidence."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import islice

import numpy as np
from pydantic import BaseModel, Field, TypeAdapter

from hetnet.classify import Classifier
from hetnet.core.errors import InputError
from hetnet.graph import Entities, Graph, align
from hetnet.graph.naming import contains
from hetnet.results import Explanation
from hetnet.results.explanation import REST, Evidence, merge_sources
from hetnet.server.plain_words import LACKING, OWN_WORDS, plain_title
from hetnet.text import Analyzer

_VALUES, _EVIDENCE = 12, 20
# So many are named on each side.
_NEIGHBOURS, _POINTS, _WORDS = 3, 4, 6
# So many terms are marked at most, each counting at least this share of what the strongest does.
_MARKED, _TELLING = 10, 0.15
# Evidence below this share of the strongest is not worth a line.
_SLIGHT = 0.03
_EXPLANATION = TypeAdapter(Explanation)


class Piece(BaseModel):
    text: str
    weight: float = Field(default=0, description="From -1 to 1: how much it tells for the class.")


class Passage(BaseModel):
    field: str
    pieces: list[Piece]


class Fact(BaseModel):
    name: str
    values: list[str]
    more: int


class Neighbour(BaseModel):
    id: str
    name: str
    type: str
    via: str = Field(description="The path to it; empty if it counts by being alike.")
    labels: list[str]
    contribution: float


class Point(BaseModel):
    """One kind of evidence in plain words, with the words and entities that are on its side."""

    title: str
    weight: float = Field(description="From -1 to 1, against the strongest point.")
    words: list[str] = []
    neighbours: list[Neighbour] = []


class BaseRate(BaseModel):
    members: int = Field(description="The training entities that have the class.")
    total: int


class Reasons(BaseModel):
    """An entity as the page shows it, and why it has its score for one class."""

    passages: list[Passage]
    facts: list[Fact]
    supporting: list[Point] = []
    opposing: list[Point] = []
    base_rate: BaseRate | None = None
    in_training: bool = Field(default=False, description="Whether the model has seen its label.")
    neighbours: list[Neighbour] = Field(default=[], description="The strongest on each side.")
    explanation: Explanation | None = None
    note: str = Field(default="", description="Why there is no explanation.")


def reasons(model: Classifier, X: Entities, label: str | None = None) -> Reasons:
    """For the one entity of `X` and a class, by default its best."""
    X = align(X, model.training_)
    facts = facts_of(X)
    try:
        why = model.explain(X, label)
    except InputError as error:
        is_new = label is not None and label not in map(str, model.classes_)
        note = "the model has not learned this class yet" if is_new else error.problem
        return Reasons(passages=passages_of(X), facts=facts, note=f"No explanation: {note}.")
    terms: dict[str, float] = defaultdict(float)
    for term in (term for source in why.sources if not source.path for term in source.terms):
        terms[term.id or term.name] += term.contribution
    passages, others = passages_of(X, terms), _Neighbours(model, X, why)
    points = _points(why, passages, others)
    sizes = dict(zip(map(str, model.labels_.classes), model.labels_.sizes.tolist(), strict=True))
    return Reasons(
        passages=passages,
        facts=facts,
        supporting=[point for point in points if point.weight > 0][:_POINTS],
        opposing=[point for point in points if point.weight < 0][:_POINTS],
        base_rate=BaseRate(members=sizes.get(why.label, 0), total=len(model.training_)),
        in_training=bool(model.training_.rows_by_entity(X.graph)[X.index[0]] >= 0),
        neighbours=[*others.on(1, why.neighbours), *reversed(others.on(-1, why.neighbours))],
        explanation=_EXPLANATION.validate_python(why.to_dict(_EVIDENCE)),
    )


def _points(why: Explanation, passages: list[Passage], others: "_Neighbours") -> list[Point]:
    """The sources that a reader would not tell apart make one point; the strongest comes first."""
    groups = defaultdict(list)
    for source in why.sources:
        groups[plain_title(source)].append(source)
    points: list[Point] = []
    for title, sources in groups.items():
        part = Explanation(why.entity, "", "", "", 0, sources=merge_sources(sources))
        if title == OWN_WORDS:
            points += _own_words(part, passages)
            continue
        side = 1 if part.total > 0 else -1
        found = others.on(side, part.neighbours)
        words = [] if found else _whole_words(side, part)
        points.append(Point(title=title, weight=part.total, words=words, neighbours=found))
    most = max((abs(point.weight) for point in points), default=0)
    points = [point for point in points if abs(point.weight) > _SLIGHT * most]
    for point in points:
        point.weight /= most
    return sorted(points, key=lambda point: -abs(point.weight))


def _own_words(part: Explanation, passages: list[Passage]) -> Iterator[Point]:
    """The marked words of each side. What is left over counts with them, or as words it lacks."""
    words = {side: _marked(passages, side) for side in (1, -1)}
    weights = {
        side: sum(term.contribution for term in _strongest(side, part.terms, len(words[side])))
        for side in words
    }
    rest = part.total - sum(weights.values())
    if rest < weights[-1]:
        yield Point(title=LACKING, weight=rest)
    else:
        weights[1 if rest > 0 else -1] += rest
    for side, weight in weights.items():
        yield Point(title=OWN_WORDS, weight=weight, words=words[side] or _whole_words(side, part))


def _whole_words(side: int, part: Explanation) -> list[str]:
    terms = [term for term in part.terms if "…" not in term.name]
    return [term.name for term in _strongest(side, terms, _WORDS)]


def _strongest(side: int, items: Sequence[Evidence], count: int) -> list[Evidence]:
    agreeing = (item for item in items if side * item.contribution > 0 and item.name != REST)
    return sorted(agreeing, key=lambda item: -abs(item.contribution))[:count]


def _marked(passages: list[Passage], side: int) -> list[str]:
    pieces = (piece for passage in passages for piece in passage.pieces if side * piece.weight > 0)
    ranked = sorted(pieces, key=lambda piece: -abs(piece.weight))
    return list({piece.text.casefold(): piece.text for piece in ranked}.values())[:_WORDS]


class _Neighbours:
    """Describes the entities that an explanation names."""

    def __init__(self, model: Classifier, X: Entities, why: Explanation) -> None:
        self._model, self._X, self._why = model, X, why
        self._links = _links(X.graph, int(X.index[0]))

    def on(self, side: int, items: Sequence[Evidence]) -> list[Neighbour]:
        return [self._described(other) for other in _strongest(side, items, _NEIGHBOURS)]

    def _described(self, other: Evidence) -> Neighbour:
        model, training, own = self._model, self._model.training_, self._X.graph
        _, via = max(
            (abs(same.contribution), source.path)
            for source in self._why.sources
            for same in source.neighbours
            if same.id == other.id
        )
        kind, labels = "", []
        # A request's own graph is asked last, since that has to index all its ids.
        named = (
            (graph, entity)
            for graph in dict.fromkeys([training.graph, own])
            for entity in graph.naming.candidates(other.id)
            # Ids may repeat between types, so the name must agree too.
            if graph.naming.name(entity) in (other.name, "")
        )
        for graph, entity in islice(named, 1):
            kind = _narrowest_type(graph, entity)
            via = next((name for name, ends in self._links.items() if entity in ends), via)
            if graph is training.graph:
                rows = np.flatnonzero(training.index == entity)
                labels = [c for classes in model.labels_[rows].sets() for c in classes]
        labels.sort(key=lambda label: str(label) != self._why.label)
        return Neighbour(
            id=other.id,
            name=other.name or other.id,
            type=kind,
            via=via,
            labels=[training.classes[label].name for label in labels],
            contribution=other.contribution,
        )


def passages_of(X: Entities, terms: dict[str, float] | None = None) -> list[Passage]:
    """The texts of one entity, in which the words of the strongest `terms` are marked."""
    graph, entity = X.graph, int(X.index[0])
    titles = [field.iri for field in graph.naming.name_fields]
    fields = sorted(graph.fields_of("text"), key=lambda field: field.iri not in titles)
    texts = [(field.name, text) for field in fields for text in field.values_of(entity)]
    weighed = [
        word_weights(text, terms, Analyzer(graph.language)) if terms else {} for _, text in texts
    ]
    top = sorted({abs(weight) for words in weighed for weight in words.values()})[-_MARKED:] or [0]
    strongest, least = top[-1], max(top[0], _TELLING * top[-1])
    passages = []
    for (field, text), words in zip(texts, weighed, strict=True):
        pieces, done = [], 0
        for (start, end), weight in words.items():
            if weight and abs(weight) >= least:
                marked = Piece(text=text[start:end], weight=weight / strongest)
                pieces += [Piece(text=text[done:start]), marked]
                done = end
        pieces.append(Piece(text=text[done:]))
        passages.append(Passage(field=field, pieces=[piece for piece in pieces if piece.text]))
    return passages


def word_weights(
    text: str, terms: dict[str, float], analyzer: Analyzer
) -> dict[tuple[int, int], float]:
    """What each word adds, by its place: as a term, as half of a pair, and by its parts.

    >>> word_weights("Deep graphs", {"graph": 1, "deep graph": 4, "…raph…": 8}, Analyzer())
    {(0, 4): 2.0, (5, 11): 11.0}
    """
    spans = analyzer.spans(text)
    parts = [
        (f" {term} ".replace(" …", "").replace("… ", ""), weight)
        for term, weight in terms.items()
        if "…" in term
    ]
    words = {text[start:end].lower(): term for start, end, term in spans}
    of_parts = {word: sum(w for part, w in parts if part in f" {word} ") for word in words}
    weights: dict[tuple[int, int], float] = defaultdict(float)
    for place, (start, end, term) in enumerate(spans):
        word = text[start:end].lower()
        weights[start, end] += terms.get(term, terms.get(word, 0)) + of_parts[word]
        if place and (pair := terms.get(f"{spans[place - 1][2]} {term}")):
            weights[start, end] += pair / 2
            weights[spans[place - 1][:2]] += pair / 2
    return dict(weights)


def _links(graph: Graph, entity: int) -> dict[str, list[int]]:
    """The entities one step away, by relation."""
    return {
        mark + name: ends
        for name, relation in graph.relations.items()
        for mark, here, there in (
            ("", relation.sources, relation.targets),
            ("^", relation.targets, relation.sources),
        )
        if (ends := there[here == entity].tolist())
    }


def facts_of(X: Entities) -> list[Fact]:
    return list(_facts(X.graph, int(X.index[0])))


def _facts(graph: Graph, entity: int) -> Iterator[Fact]:
    for name, ends in _links(graph, entity).items():
        names = [graph.naming.name(end) or graph.nodes.ids[end] for end in ends[:_VALUES]]
        yield Fact(name=name, values=names, more=len(ends) - len(names))
    for name, field in graph.fields.items():
        if field.kind != "text" and (values := field.values_of(entity)):
            yield Fact(name=name, values=values[:_VALUES], more=max(0, len(values) - _VALUES))


def _narrowest_type(graph: Graph, entity: int) -> str:
    types = [(len(m), name) for name, m in graph.types.items() if contains(m, entity)]
    return min(types)[1] if types else ""
