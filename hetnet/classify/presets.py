"""The classic classifiers, each a stack with its own settings."""

from collections.abc import Mapping, Sequence
from dataclasses import KW_ONLY
from typing import Any, Self

import numpy as np

from hetnet.augment.base import with_augmenters
from hetnet.classify.base import Classifier
from hetnet.classify.combine import Combiner, ReliabilityCombiner, WeightedSum
from hetnet.classify.combine.vote import Vote
from hetnet.classify.news import without_unlabelled
from hetnet.classify.sources import ClassifierSource, EvidenceSource, Source
from hetnet.classify.stack import Stack
from hetnet.core.errors import InputError, listed
from hetnet.core.registry import register
from hetnet.core.settings import estimator
from hetnet.decide import Decider, SharedCut
from hetnet.evaluate.score_tables import ScoreTable
from hetnet.features import ClassNames, PathLabels, Representation
from hetnet.graph import Entities, Labels, Path, paths_to_labels
from hetnet.learners import KNN, SVM, GivenScores, Learner, NaiveBayes
from hetnet.learners.scikit import as_learner


class _OneSource(Stack):
    """Has the scores of its only source."""

    n_jobs = None
    sources_: list[Any]

    def _combiner(self) -> Combiner:
        return WeightedSum("equal", "none")


@register("content-classifier")
@estimator
class ContentClassifier(_OneSource):
    """A learner on a representation of each entity's text, attributes and features.

    `learner` is one of hetnet's or any scikit-learn classifier; by default a linear SVM.

    >>> model = ContentClassifier().fit(["cats purr", "dogs bark"], ["cat", "dog"])
    >>> model.predict(["a barking dog"]).tolist()
    ['dog']
    """

    learner: Any = None
    representation: Any = None

    @property
    def representation_(self) -> Any:
        view = self.sources_[0].view_
        return getattr(view, "transformer_", view)

    @property
    def learner_(self) -> Any:
        return self.sources_[0].learner_

    def partial_fit(self, X: Any, y: Any, classes: Any = (), sample_weight: Any = None) -> Self:
        """`update`, except that an incremental learner such as `Perceptron` keeps no later batch.

        Its first batch settles the vocabulary, the thresholds and, with `classes`, the classes.
        """
        streams = isinstance(self.learner, Learner) and hasattr(self.learner, "partial_fit")
        if not (streams and hasattr(self, "sources_")):
            return super().partial_fit(X, y, classes, sample_weight)
        if sample_weight is not None:
            raise InputError("later batches take no sample weights", cure="Use update.")
        X, y, _ = without_unlabelled(self._to_learn(X), y, None)
        if y is None or not len(X):
            return self
        labels = Labels.of(y, self.classes_.tolist()).over(self.classes_)
        if len(new := labels.classes[len(self.classes_) :]):
            cure = "Name every class in the first call, with classes=."
            raise InputError(f"the classes {listed(new)} are new", cure=cure)
        if self.learner_ is None:
            raise InputError("the first batch had no terms", cure="Start with a larger one.")
        self.learner_.partial_fit(self.sources_[0].view_.transform(self._aligned(X)), labels)
        return self

    def _augmented_sources(self, X: Entities, labels: Labels) -> list[Source]:
        usual = self._default_parts()["representation"]
        view = usual if self.representation is None else self.representation
        view = with_augmenters(view, self._vector_augmenters)
        return [EvidenceSource(view, self._learner(), name="its own content")]

    def _held_out(self, X: Entities, labels: Labels) -> ScoreTable:
        """The vocabulary and its weights are learned again in each fold too."""
        return Classifier._held_out(self, X, labels)

    def _fit(self, X: Entities, labels: Labels) -> None:
        self.sources_, self.combiner_, _ = self._train(X, labels)

    def _default_parts(self) -> dict[str, Any]:
        return {"learner": SVM(), "representation": self._learner().representation()}

    def _default_decider(self) -> Decider:
        return self._learner().decider()

    def _learner(self) -> Learner:
        return as_learner(SVM() if self.learner is None else self.learner, self.random_state)


@register("relational")
@estimator
class RelationalClassifier(_OneSource):
    """Scores a class by `PathLabels`: its share of the labels at the end of one or more paths.

    >>> from hetnet.graph import GraphBuilder
    >>> builder = GraphBuilder()
    >>> for paper, venue in [("p1", "kdd"), ("p2", "vldb"), ("p3", "kdd")]:
    ...     builder.link(builder.entity(paper, "paper"), "venue", builder.entity(venue))
    >>> task = builder.build().task(labels={"p1": "mining", "p2": "databases"})
    >>> RelationalClassifier("venue").fit(task.X, task.y).predict(task.unlabelled).tolist()
    ['mining']
    """

    path: str | Path | Sequence[str | Path] | None = None

    @property
    def paths_(self) -> list[Path]:
        return self.sources_[0].view_.paths_

    def _sources(self, X: Entities, labels: Labels) -> list[Source]:
        return [EvidenceSource(PathLabels(self.path), GivenScores())]


@register("name-matching")
@estimator
class NameMatching(_OneSource):
    """1/(1 + p/`half_at`) if one of a class's names first starts after p terms of the text, else 0.

    Names match as phrases of stems, and titles are read first. No example is needed, so this
    reaches every class of the vocabulary.

    >>> model = NameMatching(half_at=2).fit(["", ""], ["red wine", "tea"])
    >>> model.class_scores(["Teas, coffee and red wines", "wine that is red"]).tolist()
    [[0.5, 1.0], [0.0, 0.0]]
    """

    _scores_unseen_classes = True

    half_at: float = 50

    def _sources(self, X: Entities, labels: Labels) -> list[Source]:
        if self._vector_augmenters:
            raise InputError("name matching has no vectors to augment", cure="Augment its scores.")
        return [EvidenceSource(ClassNames("phrase", half_at=self.half_at), GivenScores())]

    def _default_decider(self) -> Decider:
        return SharedCut()


@estimator
class Committee(Stack):
    """`members` are pairs of a name and a classifier: by default SVM, k-NN and Naive Bayes."""

    _parts_setting = "members"

    members: Sequence[tuple[str, Classifier]] | Mapping[str, Classifier] | None = None
    _: KW_ONLY
    n_jobs: int | None = -1

    @property
    def members_(self) -> dict[str, Classifier]:
        sources: Any = self.sources_
        return {source.name: source.model_ for source in sources}

    def _sources(self, X: Entities, labels: Labels) -> list[Source]:
        members = self._given_parts() or self._usual_members(X, labels).items()
        for name, member in members:
            if not name or not isinstance(member, Classifier):
                cure = 'Give pairs like ("text", ContentClassifier(KNN())).'
                raise InputError(f"the member {member!r} is no name with a classifier", cure=cure)
        return [ClassifierSource(member, str(name)) for name, member in members]

    def _usual_members(self, X: Entities, labels: Labels) -> dict[str, Classifier]:
        return {
            name: ContentClassifier(learner, Representation(), random_state=self.random_state)
            for name, learner in (("svm", None), ("knn", KNN()), ("naive-bayes", NaiveBayes(0.01)))
        }


@register("hybrid")
@estimator
class HybridClassifier(Committee):
    """The `WeightedSum` of its members' scores.

    By default those are the content, and every path of up to four steps that reaches labels.

    >>> members = [("knn", ContentClassifier(KNN())), ("bayes", ContentClassifier(NaiveBayes()))]
    >>> HybridClassifier(members, weights=[3, 1]).fit(["a cat", "a dog"], [0, 1]).weights_
    {'knn': 0.75, 'bayes': 0.25}
    """

    weights: str | Sequence[float] | Mapping[str, float] = "learned"
    _: KW_ONLY
    normalise: str = "each"

    @property
    def weights_(self) -> dict[str, float]:
        return dict(zip(self.members_, self.combiner_.shares_.tolist(), strict=True))

    def _combiner(self) -> Combiner:
        return WeightedSum(self.weights, self.normalise)

    def _usual_members(self, X: Entities, labels: Labels) -> dict[str, Classifier]:
        links = {str(path): RelationalClassifier(path) for path in paths_to_labels(X, labels, 4)}
        return {"own content": ContentClassifier(random_state=self.random_state), **links}


@register("stacking")
@estimator(kw_only=True)
class Stacking(Committee):
    """A `ReliabilityCombiner` of its members.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> Stacking(indicators=True).fit(texts, labels).predict(["a dog"]).tolist()
    ['dog']
    """

    indicators: bool = False

    def _combiner(self) -> Combiner:
        return ReliabilityCombiner(self.indicators)


@register("majority-vote")
class MajorityVote(Committee):
    """A class's score is the share of members that assign it. Those without evidence abstain.

    >>> model = MajorityVote().fit(["cats purr", "dogs bark"], ["cat", "dog"])
    >>> model.predict_proba(["a dog"]).round(2).tolist()
    [[0.0, 1.0]]
    """

    def _combiner(self) -> Combiner:
        return Vote("majority")


@register("weighted-vote")
class WeightedVote(Committee):
    """The mean of the members' scores, weighted by their cross-validated micro F1.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> WeightedVote().fit(texts, labels).weights_.round(2).tolist()
    [0.33, 0.33, 0.33]
    """

    @property
    def weights_(self) -> np.ndarray:
        return self.combiner_.shares_

    def _combiner(self) -> Combiner:
        return Vote("weighted")


@register("adaptive-combination")
@estimator(kw_only=True)
class AdaptiveCombination(Committee):
    """Weights each member by its out-of-fold F1 on the `neighbours` most similar training entities.

    >>> texts, labels = ["cats purr", "dogs bark"] * 3, ["cat", "dog"] * 3
    >>> AdaptiveCombination(neighbours=2).fit(texts, labels).predict(["a dog"]).tolist()
    ['dog']
    """

    neighbours: int = 50

    def _combiner(self) -> Combiner:
        return Vote("adaptive", self.neighbours)


@register("dynamic-selection")
class DynamicSelection(AdaptiveCombination):
    """Asks only the member with the best out-of-fold F1 on the most similar training entities."""

    def _combiner(self) -> Combiner:
        return Vote("selection", self.neighbours)
