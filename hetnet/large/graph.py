"""A graph on an engine, from its files to its labels."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np

from hetnet.classify import AutoClassifier, Classifier
from hetnet.classify.adapting import refit
from hetnet.classify.stored import classified, explained
from hetnet.core.blocks import Blocks, each, kept, total
from hetnet.core.errors import InputError, import_extra
from hetnet.core.matrices import some_of
from hetnet.core.notices import notice, stage
from hetnet.formats import ReadOptions
from hetnet.formats.loading import options_like
from hetnet.graph import Entities, Graph, LabelRow, Task, align
from hetnet.graph.stored import StoredGraph, cut
from hetnet.graph.timed_tasks import as_names
from hetnet.large import tasks
from hetnet.large.budget import BlockSize, Budget
from hetnet.large.coding import Coded, worth_of
from hetnet.large.cutting import cut_coded, marked, number_nodes
from hetnet.large.dating import before_dating, timed_task, undated_rows, with_dates
from hetnet.large.duck import DuckSpace, full_disk_reported
from hetnet.large.input import Input
from hetnet.large.predictions import StoredPredictions
from hetnet.large.reading import read_coded
from hetnet.large.sampling import whole_graph
from hetnet.large.space import Space
from hetnet.large.strangers import strangers
from hetnet.models.new_data import entities_for, note_missing_graph
from hetnet.results import Explanation, Predictions
from hetnet.rules.engines import DuckDB, Engine, Spark, engine_named

Listed = Iterable[str | LabelRow]
_FORECAST = 3000
_MOST_GROWTH = 4
# The ids of a larger piece would not stay in the processor's cache.
_PIECE = 400_000
# By these files' word, and not only by the model's.
_IS_TARGET = "node IN (SELECT node FROM targets)"


class LargeGraph:
    """Files, folders or databases as a graph that is never held whole. Use it in a `with` block.

    `inputs` and `options` are those of `load`. `engine` is "duckdb", "spark", or a `DuckDB` or
    `Spark` with settings; by default the session of Spark DataFrames among the inputs, or else
    DuckDB. `memory`, such as "4g", caps this process. A model is chosen on a sample of `sample`
    statements, by default as many as the memory allows, and then fitted to the whole graph.
    """

    def __init__(
        self,
        *inputs: Any,
        engine: str | Engine | None = None,
        memory: str | None = None,
        sample: int | None = None,
        **options: Any,
    ) -> None:
        engine = engine or _engine_of(inputs)
        self.engine = engine_named(engine, memory=memory) if isinstance(engine, str) else engine
        self._budget = Budget.of(memory or getattr(self.engine, "memory", None))
        if sample is not None and sample < 100:
            raise InputError("the sample is too small", cure="Give it at least 100 statements.")
        self._room = sample or self._budget.sample
        self._inputs, self._options = inputs, options
        self._read: Graph | Coded | None = None
        self._task: _Task | None = None
        self._cut: tuple[Entities, StoredGraph] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *problem: object) -> None:
        self.close()

    def close(self) -> None:
        """Remove all that was stored."""
        self._read = self._task = self._cut = None
        if space := vars(self).pop("_space", None):
            space.close()

    def train(
        self,
        model: Classifier | None = None,
        target: str | None = None,
        label: str | Sequence[str] | None = None,
        **options: Any,
    ) -> Classifier:
        """Fit a model, by default `AutoClassifier()`. The rest is as for `Graph.task`."""
        model = AutoClassifier() if model is None else model
        seed = model.random_state if isinstance(model.random_state, int) else 0
        return self.fit(model, self.task(target, label, seed=seed, model=model, **options))

    def task(
        self,
        target: str | None = None,
        label: str | Sequence[str] | None = None,
        *,
        seed: int = 0,
        model: Classifier | None = None,
        **options: Any,
    ) -> Task:
        """As `Graph.task`, on a sample unless all of the graph fits in one.

        The sample gets the whole hierarchy, or the primary labels, that a `model` names.
        """
        read, self._cut = self._reading(label=label), None
        if isinstance(read, Graph):
            self._task = _Task(read.task(target, label, **options))
            return self._task.task
        if options.get("test"):
            raise self.needs_memory("--test")
        listed, time = options.pop("entities", None), as_names(options.pop("time", None))
        settings = {} if model is None else model.get_params()
        if time and (labels := options.get("labels")) is not None:
            options["labels"] = undated_rows(labels, time)
        with self._working():
            with stage("Drawing a sample"):
                sampled = tasks.sampled_task(
                    read, self._room, seed, target, label, options, settings
                )
            if time:
                with stage("Dating the rows"):
                    sampled, stored = timed_task(read, sampled, time, self._block)
                self._cut = sampled.task.X, stored
        self._task = _Task(sampled.task, sampled, None if listed is None else _as_list(listed))
        return sampled.task

    def fit(self, model: Classifier, task: Task) -> Classifier:
        """Fit a model to the last `task`."""
        if self._task is None or (self._task.sampled and task is not self._task.task):
            raise InputError("the task is not of this graph", cure="Make it with its `task`.")
        self._budget.bound(model)
        sampled = self._task.sampled
        with self._working():
            if sampled is None:
                self._task = _Task(task)
                with stage("Training"):
                    return model.fit(task.X, task.labels)
            with stage("Training on the sample"):
                _for_a_sample(model).fit(task.X, task.labels)
            stored = self._stored(model)
            with stage("Fitting to the whole graph"):
                refit(model, stored)
        return model

    def classify(
        self,
        model: Classifier,
        entities: Listed | None = None,
        *,
        top: int | None = None,
        min_score: float | None = None,
        keep: int = 10,
    ) -> StoredPredictions:
        """Label the listed entities, or else those of the model's target type without labels."""
        with self._working():
            stored, wanted, X = self._chosen(model, entities)
            return self._classified(
                model, stored, wanted, X, top=top, min_score=min_score, keep=keep
            )

    def classify_some(self, model: Classifier) -> tuple[Predictions, int]:
        """After training: predictions for some of the unlabelled, and how many there are."""
        with self._working():
            stored, wanted, X = self._chosen(model, None)
            X = X.select(some_of(X.index, _FORECAST))
            drawn = each(np.isin, stored.layout.nodes, X.index) & wanted
            return self._classified(model, stored, drawn, X).held(), int(total(np.sum, wanted))

    def held_entities(self, model: Classifier, entities: Listed | None = None) -> Entities:
        """Those that `classify` labels, if the graph `is_held`; else none."""
        read = self._reading(**options_like(model.training_))
        if isinstance(read, Graph):
            return entities_for(model, read, None if entities is None else _as_list(entities))
        return model.training_[:0]

    def explain(self, model: Classifier, entity: str, label: str | None = None) -> Explanation:
        """Why an entity has its score for a class, by default its best."""
        with self._working():
            stored, wanted, _ = self._chosen(model, [entity])
            found = each(np.compress, wanted, stored.layout.nodes)
            return explained(model, stored, int(np.concatenate([*found.blocks()])[0]), label)

    @property
    def is_held(self) -> bool:
        """Whether it was read, and is so small that its sample is all of it."""
        return isinstance(self._read, Graph)

    def needs_memory(self, what: str) -> InputError:
        problem = f"{what} needs the whole graph in memory, and it is too large"
        return InputError(problem, cure="Leave it out, or use --engine memory where there is room.")

    @contextmanager
    def _working(self) -> Iterator[None]:
        with self._budget.kept(), full_disk_reported():
            yield

    @cached_property
    def _space(self) -> Space:
        if isinstance(self.engine, DuckDB):
            return DuckSpace(self._budget.memory, self.engine.threads)
        import_extra("pyspark", "spark")
        from hetnet.large.spark.space import SparkSpace

        assert isinstance(self.engine, Spark)
        return SparkSpace(self.engine)

    @property
    def _block(self) -> BlockSize:
        most = self._budget.block
        size = self._read.size if isinstance(self._read, Coded) else 0
        # A link counts in the blocks of both its ends.
        times = min(1 + int(2 * size / most.work / self._space.many_blocks), _MOST_GROWTH)
        nodes, work = min(most.nodes, self._room // 4), min(most.work, 2 * self._room)
        return BlockSize(times * nodes, times * work)

    def _reading(self, **defaults: Any) -> Graph | Coded:
        """The input is read once, as the first task or model asks."""
        if self._read is None:
            piece = max(100, min(self._room // 2, _PIECE))
            inputs = self._space.sources(self._inputs, piece)
            source = Input(inputs, ReadOptions(**defaults | self._options))
            source.refuse_whole(self._budget.read_whole)
            graph = source.load() if source.size <= self._room else None
            if graph is not None and worth_of(graph) <= self._room:
                self._read = graph
            else:
                with self._working():
                    coded = read_coded(source, self._space, piece, self._budget.read_whole, graph)
                self._read = coded if coded.size > self._room else whole_graph(coded)
        return self._read

    def _classified(
        self, model: Classifier, stored: StoredGraph, wanted: Blocks, X: Entities, **limits: Any
    ) -> StoredPredictions:
        with stage("Classifying"):
            found = kept(classified(model, stored, _bare, wanted, **limits))
        cluster = self._space if isinstance(self.engine, Spark) else None
        return StoredPredictions(found, model, X, self.is_held, cluster)

    def _is_own(self, model: Classifier) -> bool:
        """Whether it was trained on the last task."""
        return self._task is not None and model.training_.graph.whole is self._task.task.graph.whole

    def _chosen(
        self, model: Classifier, listed: Listed | None
    ) -> tuple[StoredGraph, Blocks, Entities]:
        """The graph as the model sees it, the entities to label, and those that are held."""
        training, read = model.training_, self._reading(**options_like(model.training_))
        task = self._task if self._is_own(model) else None
        listed = (task.listed if task else None) if listed is None else _as_list(listed)
        if isinstance(read, Graph):
            if task and listed is None:
                X = training.select(task.task.unlabelled.index)
            else:
                X = align(self.held_entities(model, listed), training, joined=True)
            stored, index = cut(X.graph, self._space.backend, self._block.nodes), X.index
            return stored, kept(each(np.isin, stored.layout.nodes, index)), X
        stored, space = self._stored(model), self._space
        if listed is not None:
            tasks.put_listed(read, listed)
            wanted = "node IN (SELECT node FROM listed)"
        else:
            wanted = f"{_IS_TARGET} AND NOT is_trained AND node NOT IN (SELECT node FROM labelled)"
            if not task and not space.count(f"numbers WHERE {wanted}"):
                wanted = _all_targets(read)
        query = f"SELECT number FROM numbers WHERE {wanted}"
        drawn: Any = task.sampled.drawn.index if task and task.sampled and listed is None else []
        return (
            stored,
            marked(space, stored.layout, self._block, query),
            training.select(np.array(drawn)),
        )

    def _stored(self, model: Classifier) -> StoredGraph:
        coded, training = self._read, model.training_
        assert isinstance(coded, Coded)
        if self._cut is None or self._cut[0].graph is not training.graph:
            is_own, self._cut = self._is_own(model), None
            with stage("Storing the graph"):
                if not is_own:
                    self._task = None
                    note_missing_graph(model, coded.size)
                    tasks.put_labelled(coded, training, model.labels_.multilabel)
                plain = before_dating(training)
                tasks.put_targets(coded, plain)
                number_nodes(coded, plain, "" if is_own else strangers(coded, plain))
                stored = cut_coded(coded, plain, self._block, is_own)
                if training.hiding.dating:
                    stored = with_dates(coded, training, stored, self._block, is_own)
                self._cut = training, stored
        return self._cut[1]


@dataclass(frozen=True)
class _Task:
    task: Task
    sampled: tasks.SampledTask | None = None
    listed: list[LabelRow] | None = None


def _engine_of(inputs: Sequence[Any]) -> str | Engine:
    tables = (t for own in inputs for t in (own.values() if isinstance(own, Mapping) else [own]))
    frames = (table for table in tables if hasattr(type(table), "sparkSession"))
    return next((Spark(session=frame.sparkSession) for frame in frames), "duckdb")


def _for_a_sample(model: Classifier) -> Classifier:
    """The eigenvectors of a sample say nothing of the rest of the graph."""
    given = {k: v for k, v in model.get_params().items() if k.split("__")[-1] == "without"}
    own = {k: [v] if isinstance(v, str) else list(v) for k, v in given.items()}
    return model.set_params(**{k: [*dict.fromkeys([*v, "eigenvectors"])] for k, v in own.items()})


def _all_targets(coded: Coded) -> str:
    if not (count := coded.space.count(f"numbers WHERE {_IS_TARGET}")):
        problem = "it has nothing of the kind that the model classifies"
        cure = "List the entities with --entities FILE."
        raise InputError(problem, file=coded.start.report.place, cure=cure)
    notice(f"All {count:,} entities have labels already; classifying them all the same.")
    return _IS_TARGET


def _as_list(listed: Listed) -> list[LabelRow]:
    given = [listed] if isinstance(listed, str) else listed
    return [row if isinstance(row, LabelRow) else LabelRow(str(row)) for row in given]


def _bare(predictions: Any, nodes: np.ndarray) -> Any:
    return replace(predictions, model=None), nodes
