"""The sources of a model that starts from the names of its classes."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.special import logsumexp

from hetnet import features as views
from hetnet.classify.auto.content import counted
from hetnet.classify.auto.mentions import likeness_in_meaning, mentions_in_words
from hetnet.classify.auto.spreading import Spreading
from hetnet.classify.auto.wording import noun
from hetnet.classify.combine.guessed import GuessCombiner
from hetnet.classify.sources import EvidenceSource, Source
from hetnet.core.errors import InputError, listed
from hetnet.core.matrices import dense, some_of
from hetnet.core.notices import notice
from hetnet.decide.certainty_fitting import fit_logistic
from hetnet.evaluate.held_out import inner_folds
from hetnet.features import ClassNames, Topics, UnitLength, View
from hetnet.graph import Class, Entities, Labels, term_counts
from hetnet.graph.classes import NO_CLASS
from hetnet.graph.entities import population
from hetnet.graph.exploring import has_links, undirected_relations
from hetnet.learners import GivenScores

# With about as many topics as entities, each entity would only confirm its own guess.
_RANK, _LEAST_RANK, _ENTITIES_A_TOPIC = 200, 30, 4
# Self-training reads at most so many entities, and so many pairs of an entity and a class.
_MOST_ENTITIES, _MOST_CELLS = 10_000, 10_000_000
# What a class's name at the start of a text adds to its log-odds.
_NAMED = 2.0
# The topics that spread along links: their number, their steps, and their weight beside the text.
_LINKED_RANK, _STEPS, _LINKED = 64, 8, 0.7
# Own text counts less beside links if it has fewer terms than this, as a person's name does.
_FULL_TEXT = 10
_FOLDS = 5


class Guess(NamedTuple):
    sources: list[Source]
    combiner: GuessCombiner
    # The log-odds of the labelled entities, each as if it had no label.
    held_out: np.ndarray


def guess_from_names(
    X: Entities, labels: Labels, embeddings: Any, without: Collection[str], seed: int
) -> Guess:
    """One linear model over topics, links and embeddings, as a source for each of them."""
    if not X.graph.fields_of("text"):
        cure = "Mark a column with --column NAME=text, or label some entities without --classes."
        raise InputError("there is no text in which to look for the classes' names", cure=cure)
    room = min(_MOST_ENTITIES, _MOST_CELLS // labels.shape[1])
    others = some_of(np.setdiff1d(population(X).index, X.index), room)
    pool = X.select(np.r_[X.index, others])
    classes = [_with_description(X.classes[label]) for label in labels.classes]
    words = counted("words", lead=6.0, statistics="graph").fit(pool)
    relations = () if "diffusion" in without else undirected_relations(X.graph)
    relations = relations if has_links(X.graph, relations)[pool.index].any() else ()

    parts = list(_views(pool, words, relations, len(classes), seed))
    if embeddings is not None:
        model = embeddings if hasattr(embeddings, "fit") else views.Embeddings(str(embeddings))
        view = UnitLength(model).fit(pool)
        parts.append(("the embedding of its text", view, 1.0))
    blocks = [dense(view.transform(pool)) * np.float32(weight) for _, view, weight in parts]
    rows = np.hstack([np.zeros((len(pool), 0), np.float32), *blocks])
    mentions = mentions_in_words(pool, rows, classes, words, relations)
    if embeddings is not None:
        meaning = likeness_in_meaning(blocks[-1], view, classes, X.graph.language)
        mentions = mentions._replace(meaning=meaning)
    _report_unfound(classes, mentions.strengths.any(axis=0) | (labels.sizes > 0))

    spreading = Spreading(rows, mentions, labels.classes.tolist().index(NO_CLASS), seed)
    truth = labels.dense() * (1.0 if labels.weights is None else labels.weights[:, None])
    held_out, linear = np.zeros(labels.shape, np.float32), spreading.fit(truth)
    for _, fold in inner_folds(labels, seed, _FOLDS):
        blind = spreading.fit(truth * ~np.isin(np.arange(len(truth)), fold)[:, None])
        held_out[fold] = rows[fold] @ blind.weights + blind.bias
    weights = np.split(linear.weights, np.cumsum([block.shape[1] for block in blocks]))
    names = ClassNames("each").for_classes(classes, X.graph.language)
    named = sparse.eye_array(len(classes), dtype=np.float32, format="csr") * _NAMED
    fitted = [(names.description, names, named)]
    fitted += [(name, view, own * w) for (name, view, w), own in zip(parts, weights, strict=False)]
    sources = [_source(*part, X, labels) for part in fitted]

    matches = dense(names.transform(pool)) * _NAMED
    margins = [matches, *(block @ own for block, own in zip(blocks, weights, strict=False))]
    spreads = np.array([np.sqrt(part.var(axis=0).mean()) for part in margins]) + 1e-9
    combiner = GuessCombiner()
    held_out = held_out + matches[: len(X)]
    shift = _shift_to_none(held_out, labels)
    combiner.start(linear.bias + shift, linear.sizes, spreads / spreads.sum())
    return Guess(sources, combiner, held_out + shift)


def _shift_to_none(held_out: np.ndarray, labels: Labels) -> np.ndarray:
    """What to add to each class's log-odds.

    Entities of no class have little in common, so likeness to the known ones finds too few.
    """
    is_none = labels.classes == NO_CLASS
    count = labels.sizes[is_none].sum()
    # Labels of one kind alone say nothing of where the line runs.
    if not (fewer := min(count, len(labels) - count)):
        return np.zeros(len(is_none))
    odds = held_out[:, is_none][:, 0] - logsumexp(held_out[:, ~is_none], axis=1)
    events = is_none[labels.codes].astype(float)
    shift = fit_logistic(np.ones((len(odds), 1)), events, odds.astype(float), 2.0)[0]
    return is_none * shift * fewer / (fewer + 3)


def _with_description(member: Class) -> Class:
    """A description counts as one more name."""
    names = (*(member.names or [member.name]), *filter(None, [member.description]))
    return replace(member, names=("",) if member.id == NO_CLASS else names)


def _views(
    pool: Entities, words: View, relations: tuple[str, ...], count: int, seed: int
) -> Iterator[tuple[str, View, float]]:
    """Each with its name and its weight."""
    rank = min(_RANK, max(len(pool) // _ENTITIES_A_TOPIC, _LEAST_RANK, 3 * count))
    topics = Topics(words, rank, statistics="training", random_state=seed).fit(pool)
    if len(topics.mean_):
        itself = noun(pool.graph, pool.index) or "entity"
        length = term_counts(pool.graph).lengths[pool.index].mean()
        weight = min(1.0, float(length) / _FULL_TEXT) if relations else 1.0
        yield f"the {itself}'s own text, and texts like it", UnitLength(topics).fit(pool), weight
    if relations:
        broad = Topics(words, min(rank, _LINKED_RANK), random_state=seed).fit(pool)
        nearby = views.Diffusion([broad], (_STEPS,), relations)
        if len(broad.mean_):
            yield nearby.description, UnitLength(nearby).fit(pool), _LINKED


def _source(name: str, view: View, weights: Any, X: Entities, labels: Labels) -> Source:
    source = EvidenceSource(view, learner := GivenScores(weights), name=name)
    source.given = False
    source.learn(view, learner, None, X, labels)
    return source


def _report_unfound(classes: list[Class], found: np.ndarray) -> None:
    cure = "Add synonyms or a description in the texts' words, a label or two, or --embeddings."
    if not found.any():
        raise InputError("no text has any word of a class's name", cure=cure)
    pairs = zip(classes, found, strict=True)
    if unfound := [member.name for member, seen in pairs if not seen and member.id != NO_CLASS]:
        notice(f"No text has a word of {listed(unfound)}, so nothing goes there. {cure}")
