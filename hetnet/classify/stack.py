"""Sources of evidence side by side, under a combiner."""

import weakref
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import Any, ClassVar, Self

import numpy as np
from scipy.special import logit
from sklearn.base import clone
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from hetnet.classify.base import Classifier, additive
from hetnet.classify.combine import Combiner, LogisticCombiner
from hetnet.classify.combine.base import SourceValues
from hetnet.classify.known_words import KnownWords
from hetnet.classify.news import News
from hetnet.classify.refitting import Drift, can_be_kept, moved_to, refitted
from hetnet.classify.sources import Source, as_source
from hetnet.core.cache import cache_of
from hetnet.core.errors import InputError
from hetnet.core.notices import track
from hetnet.core.parallel import in_threads, one_blas_thread
from hetnet.core.registry import register
from hetnet.core.settings import check_count
from hetnet.decide import Decider
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.graph import Entities, Labels
from hetnet.graph.growth import growth_of
from hetnet.results.explanation import (
    Contribution,
    Explanation,
    ModelSummary,
    SourceShare,
    merge_sources,
)

# Computes the training entities' held-out scores. It holds their sources' values until then.
Estimate = Callable[[], ScoreTable]


@register("stack")
class Stack(Classifier):
    """Fits each of its `sources`, and lets a `combiner` weigh them by their held-out scores.

    A source is an `EvidenceSource`, a classifier, a view or a learner, or a pair of a name and one
    of these. The default combiner gives calibrated probabilities. `n_jobs` sources are fitted side
    by side, with the same result for any number.

    >>> from hetnet import KNN, ContentClassifier, EvidenceSource, Representation
    >>> model = Stack([EvidenceSource(Representation()), ("nearest", ContentClassifier(KNN()))])
    >>> model.fit(["cats purr", "dogs bark"] * 2, ["cat", "dog"] * 2).predict(["a dog"]).tolist()
    ['dog']
    """

    stores: ClassVar[Any] = ("sources_", "combiner_", "drift_")
    drift_: Drift | None = None
    _takes_weights = True
    # The setting that holds the parts.
    _parts_setting = "sources"

    def __init__(
        self,
        sources: Any = (),
        combiner: Combiner | None = None,
        *,
        n_jobs: int | None = -1,
        augment: Sequence[Any] = (),
        decide: Decider | None = None,
        random_state: Any = 0,
    ) -> None:
        self.sources = sources
        self.combiner = combiner
        self.n_jobs = n_jobs
        self.augment = augment
        self.decide = decide
        self.random_state = random_state

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, a named part's settings too, as `name__setting`."""
        params = super().get_params(deep)
        for name, part in self._given_parts() if deep else ():
            if name:
                params |= {f"{name}__{key}": value for key, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        if self._parts_setting in params:
            setattr(self, self._parts_setting, params.pop(self._parts_setting))
        for name, part in self._given_parts():
            if keys := [key for key in params if name and key.startswith(f"{name}__")]:
                part.set_params(**{key.partition("__")[2]: params.pop(key) for key in keys})
        return super().set_params(**params)

    def summary(self) -> ModelSummary:
        """Which sources count, and how much."""
        check_is_fitted(self)
        totals: dict[tuple[str, str], float] = {}
        for source, share in zip(self.sources_, self.combiner_.shares_.tolist(), strict=True):
            if share or source.given:
                key = source.description, source.path_text
                totals[key] = totals.get(key, 0) + share
        shares = (SourceShare(name, share, path) for (name, path), share in totals.items())
        return ModelSummary(sorted(shares, key=lambda source: -source.share))

    def _given_parts(self) -> list[tuple[str | None, Any]]:
        """Each part after its name, if it has one."""
        given = getattr(self, self._parts_setting, None) or ()
        if isinstance(given, Mapping):
            return list(given.items())
        items = given if isinstance(given, list | tuple) else [given]
        pairs = [(p[0], p[-1]) if isinstance(p, tuple | list) else (None, p) for p in items]
        if len(names := [name for name, _ in pairs if name]) > len(set(names)):
            raise InputError(f"two {self._parts_setting} share a name", cure="Rename one.")
        return pairs

    def _sources(self, X: Entities, labels: Labels) -> list[Source]:
        """The unfitted sources. A preset makes them of its own settings."""
        sources = [as_source(part, name) for name, part in self._given_parts()]
        if not sources:
            raise InputError("the stack has no sources", cure="List some.")
        return sources

    def _combiner(self) -> Combiner:
        if not isinstance(self.combiner, Combiner | None):
            raise InputError(f"{self.combiner!r} is no combiner", cure="Try WeightedSum().")
        return LogisticCombiner() if self.combiner is None else clone(self.combiner)

    def _default_parts(self) -> dict[str, Any]:
        return {"combiner": LogisticCombiner()}

    def _check(self, X: Entities, labels: Labels) -> None:
        super()._check(X, labels)
        if self.n_jobs not in (None, -1):
            check_count("n_jobs", self.n_jobs)
        sources = self._augmented_sources(X, labels)
        self._combiner().check([source.description for source in sources])
        for source in sources:
            source.check(X, labels)

    def _augmented_sources(self, X: Entities, labels: Labels) -> list[Source]:
        return [s.with_augmenters(self._vector_augmenters) for s in self._sources(X, labels)]

    def _fit(self, X: Entities, labels: Labels) -> None:
        self.sources_, self.combiner_, cache_of(self)["estimate"] = self._train(X, labels)

    def _update(self, news: News) -> None:
        """The sources stay, and their views if they can, until the choice may be stale."""
        known, sources = self.training_, self.sources_
        drift = (self.drift_ or Drift.none(known)).after(news)
        # Sources that were chosen for one date may not be safe for several.
        is_retimed = (known.times is None) != (news.X.times is None)
        if is_retimed or drift.is_stale(news, known, self.labels_) or not can_be_kept(sources):
            return super()._update(news)
        growth = growth_of(news.X.graph)
        sources = moved_to(news.X.graph, sources)
        if news.changed or news.revises or self.augment:
            self._learn(news.X, news.labels, partial(self._refit, sources, drift))
        else:
            self.training_, self.sources_ = news.X, sources
        # What was computed for the earlier graph lasts only as long as that graph does.
        self.drift_, cache_of(self)["earlier graph"] = drift, growth and growth.base
        return None

    def _refit(
        self,
        sources: list[Any],
        drift: Drift,
        X: Entities,
        labels: Labels,
        done: SourceValues | None = None,
    ) -> SourceValues:
        combiner, seed = self._combiner(), check_random_state(self.random_state).randint(2**31)
        labels = combiner.prepare(X, labels)
        values = refitted(sources, X, labels, combiner, seed, drift.has_grown(X), self.n_jobs, done)
        # A source without weight stays, as it may have some again after the next update.
        with one_blas_thread():
            self.sources_, self.combiner_ = list(values.sources), combiner.fit(values, labels)
        if not self._choice_may_flatter(X):
            cache_of(self)["estimate"] = partial(combiner.held_out, values, labels, seed)
        return values

    def _choice_may_flatter(self, X: Entities) -> bool:
        """Whether an honest estimate must choose the sources again."""
        return False

    def _train(self, X: Entities, labels: Labels) -> tuple[list[Source], Combiner, Estimate]:
        combiner, seed = self._combiner(), check_random_state(self.random_state).randint(2**31)
        labels = combiner.prepare(X, labels)
        values, estimate = self._gather(X, labels, combiner, seed)
        with one_blas_thread():
            combiner.fit(values, labels)
        # They last as long as the estimate needs them.
        cache_of(self)["held-out values"] = weakref.ref(values)
        estimate = estimate or partial(combiner.held_out, values, labels, seed)
        return combiner.keep_used(values.sources), combiner, estimate

    def _gather(
        self, X: Entities, labels: Labels, combiner: Combiner, seed: int
    ) -> tuple[SourceValues, Estimate | None]:
        """The fitted sources with their held-out values, and any better way to the estimate."""
        sources, scale = self._augmented_sources(X, labels), combiner.scale

        def fit(source: Source) -> ScoreTable | None:
            if combiner.learns:
                return source.fit_held_out(X, labels, scale, seed)
            source.fit(X, labels, seed)
            return None

        if len(sources) == 1:
            tables = [fit(sources[0])]
        else:
            # How many threads the numerical libraries use would change their rounding.
            with one_blas_thread():
                tables = list(
                    track(in_threads(fit, sources, self.n_jobs), "Training", len(sources))
                )
        later = cache(lambda number: sources[number].held_out(X, labels, scale, seed))
        found: Any = tables.__getitem__ if combiner.learns else later
        return SourceValues(sources, X, scale, found), None

    def _known_words(self, X: Entities) -> KnownWords | None:
        return KnownWords.of(X, self.sources_, self.combiner_.shares_)

    def _scores(self, X: Entities) -> np.ndarray:
        scores = self.combiner_.combine(SourceValues(self.sources_, X, self.combiner_.scale))
        if self.known_words_ is not None and self._is_calibrated:
            return self.known_words_.tempered(scores, X, self.labels_)
        return scores

    def _held_out(self, X: Entities, labels: Labels) -> ScoreTable:
        """A model that was loaded lacks its sources' held-out values, and trains again for them."""
        estimate = cache_of(self).pop("estimate", None)
        estimate = estimate or self._train(X, labels)[2]
        with one_blas_thread():
            return estimate()

    def _explain(self, X: Entities, column: int) -> Explanation:
        values = SourceValues(self.sources_, X, self.combiner_.scale)
        if not self.combiner_.combine(values).any():
            return additive((), self, X, column)
        draft = self.combiner_.explain(values, column)
        if draft.link == "identity":
            return additive(draft.sources, self, X, column, draft.baseline)
        causes = ["the augmenters"] if self.augmenters_ else []
        if self.known_words_ is not None and self.known_words_.familiarity(X)[0] < 1:
            causes.append("the words that training never saw")
        if not causes:
            return draft
        score = float(self.as_probabilities(self.class_scores(X))[0, column])
        bounded = min(max(score, 1e-15), 1 - 1e-15)
        total = logit(bounded) if draft.link == "logistic" else np.log(bounded) + draft.normaliser
        change = Contribution(" and ".join(causes), float(total - draft.total))
        return replace(draft, score=score, sources=merge_sources([*draft.sources, change]))

    def _default_decider(self) -> Decider:
        return self._combiner().decider()

    @property
    def _is_calibrated(self) -> bool:
        return self.combiner_.calibrated
