"""An entity and its explanation as the page shows them: marked text, facts and neighbours."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from pydantic import TypeAdapter

from hetnet.classify import Classifier
from hetnet.core.errors import InputError
from hetnet.graph import Entities, Graph, align
from hetnet.graph.naming import contains
from hetnet.results import Explanation
from hetnet.review.choices import class_ids
from hetnet.server.schemas import Fact, Neighbour, Passage, Piece, Reasons
from hetnet.text import Analyzer

_NEIGHBOURS, _VALUES, _EVIDENCE = 6, 12, 20
# So many terms are marked at most, each counting at least this share of what the strongest does.
_MARKED, _TELLING = 10, 0.15
_EXPLANATION = TypeAdapter(Explanation)


def reasons(model: Classifier, X: Entities, label: str | None = None) -> Reasons:
    """For the one entity of `X` and a class, by default its best."""
    X = align(X, model.training_)
    if label is not None and label not in map(str, model.classes_):
        class_ids(X.classes, [label])
    facts = list(_facts(X.graph, int(X.index[0])))
    try:
        why = model.explain(X, label)
    except InputError as error:
        plain = _passages(X, {})
        note = f"No explanation: {error.problem}."
        return Reasons(passages=plain, facts=facts, neighbours=[], explanation=None, note=note)
    terms: dict[str, float] = defaultdict(float)
    for term in (term for source in why.sources if not source.path for term in source.terms):
        terms[term.id or term.name] += term.contribution
    return Reasons(
        passages=_passages(X, terms),
        facts=facts,
        neighbours=_neighbours(model, X, why),
        explanation=_EXPLANATION.validate_python(why.to_dict(_EVIDENCE)),
    )


def _passages(X: Entities, terms: dict[str, float]) -> list[Passage]:
    graph, entity = X.graph, int(X.index[0])
    titles = [field.iri for field in graph.naming.name_fields]
    fields = sorted(graph.fields_of("text"), key=lambda field: field.iri not in titles)
    texts = [(field.name, text) for field in fields for text in field.values_of(entity)]
    weighed = [word_weights(text, terms, Analyzer(graph.language)) for _, text in texts]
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


def _facts(graph: Graph, entity: int) -> Iterator[Fact]:
    for name, ends in _links(graph, entity).items():
        names = [graph.naming.name(end) or graph.nodes.ids[end] for end in ends[:_VALUES]]
        yield Fact(name=name, values=names, more=len(ends) - len(names))
    for name, field in graph.fields.items():
        if field.kind != "text" and (values := field.values_of(entity)):
            yield Fact(name=name, values=values[:_VALUES], more=max(0, len(values) - _VALUES))


def _neighbours(model: Classifier, X: Entities, why: Explanation) -> list[Neighbour]:
    training, found, links = model.training_, [], _links(X.graph, int(X.index[0]))
    for other in sorted(why.neighbours, key=lambda other: -abs(other.contribution))[:_NEIGHBOURS]:
        _, via = max(
            (abs(same.contribution), source.path)
            for source in why.sources
            for same in source.neighbours
            if same.id == other.id
        )
        kind, labels = "", []
        for graph in dict.fromkeys([X.graph, training.graph]):
            # Ids may repeat between types, so the name must agree too.
            for entity in graph.naming.candidates(other.id):
                if graph.naming.name(entity) in (other.name, ""):
                    kind = _narrowest_type(graph, entity)
                    if graph is X.graph:
                        via = next((name for name, ends in links.items() if entity in ends), via)
                    if graph is training.graph:
                        rows = np.flatnonzero(training.index == entity)
                        labels = [c for classes in model.labels_[rows].sets() for c in classes]
        labels.sort(key=lambda label: str(label) != why.label)
        found.append(
            Neighbour(
                id=other.id,
                name=other.name or other.id,
                type=kind,
                via=via,
                labels=[training.classes[label].name for label in labels],
                contribution=other.contribution,
            )
        )
    return sorted(found, key=lambda other: -other.contribution)


def _narrowest_type(graph: Graph, entity: int) -> str:
    types = [(len(m), name) for name, m in graph.types.items() if contains(m, entity)]
    return min(types)[1] if types else ""
