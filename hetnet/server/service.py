"""What the routes share: one model's review, or a screening, and what is made from it."""

import asyncio
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Generic, TypeVar

import pyoxigraph as ox
from fastapi import Depends, HTTPException, Request

from hetnet.classify import Classifier
from hetnet.core.errors import InputError
from hetnet.evaluate.sufficiency import why_no_figure
from hetnet.graph import Graph
from hetnet.models.sharing import SharedModel
from hetnet.results.sparql import names_in, queryable_quads
from hetnet.review import Review, Screening, report_html
from hetnet.server.addressing import keeper_of
from hetnet.server.browsing.records import records_of
from hetnet.server.query_pool import QueryPool
from hetnet.server.schemas import Training

if TYPE_CHECKING:
    from hetnet.server.keeping.keeper import Keeper

T = TypeVar("T")
# With fewer labels, as from class names alone, a certainty may be far off.
_LEAST_TESTED = 30
_WARMED: list[Callable[["Service"], Any]] = []
# Set whenever a service is no longer in use.
RETIRED = threading.Event()


def warmed(prepare: Callable[["Service"], T]) -> Callable[["Service"], T]:
    """A decorator for what is called in the background before a service answers requests."""
    _WARMED.append(prepare)
    return prepare


class Latest(Generic[T]):
    """A value that is made when it is asked for, and again only once its version has changed."""

    def __init__(self, make: Callable[[], T], version: Callable[[], object] = tuple) -> None:
        self._make, self._version = make, version
        self._lock = threading.Lock()
        self._made: tuple[object, T] | None = None

    def __call__(self) -> T:
        with self._lock:
            version = self._version()
            if self._made is None or self._made[0] != version:
                self._made = version, self._make()
            return self._made[1]


class Service:
    """Each new model gets a new one. `files` are those under review, to load with the options."""

    def __init__(
        self,
        job: Review | Screening,
        keeper: "Keeper",
        files: Sequence[Path] = (),
        read_options: dict[str, Any] | None = None,
    ) -> None:
        self.job, self._keeper, self.settings = job, keeper, keeper.settings
        self.files, self.read_options = list(files), read_options or {}
        self.is_screening = isinstance(job, Screening)
        self.is_untested = isinstance(job, Review) and _is_untested(job.model)

        def version() -> object:
            return self.review.predictions, len(job.log)

        if isinstance(job, Review):
            wholes = [job.model.training_.graph.whole, job.predictions.X.graph.whole]
        else:
            wholes = [job.content.X.graph.whole]
        self.prefixes, aliases = names_in(*wholes)
        self.queries = QueryPool(self.settings.query_limits, aliases)
        self.results = Latest(lambda: self.review.results(), version)
        self.records = Latest(lambda: records_of(job), lambda: getattr(job, "predictions", None))
        self.progress = Latest(lambda: self.review.progress(), version)
        self.report = Latest(lambda: report_html(self.review.model), lambda: self.review.model)
        self._layers = [Latest(lambda: b"".join(map(_n_quads, dict.fromkeys(wholes))))]
        if isinstance(job, Review):
            self._layers += [
                Latest(
                    lambda: _n_quads(job.results(decided=False).to_graph()),
                    lambda: job.predictions,
                ),
                Latest(lambda: _decision_quads(job), lambda: len(job.log)),
            ]

    @property
    def review(self) -> Review:
        if not isinstance(self.job, Review):
            raise HTTPException(409, "This project is a screening, and has no labelling model.")
        return self.job

    @property
    def screening(self) -> Screening:
        if not isinstance(self.job, Screening):
            raise HTTPException(409, "This is a labelling job, not a screening.")
        return self.job

    @property
    def training(self) -> Training:
        return self._keeper.training

    def layers(self) -> list[bytes]:
        """The graph, the predicted and given labels, and the decisions, as N-Quads."""
        return [layer() for layer in self._layers]

    def warm(self) -> None:
        steps: list[Callable[[], Any]] = [self.job.prepare, *(partial(f, self) for f in _WARMED)]
        for prepare in steps:
            # A view that this model cannot give, as a shared one has no records, says so itself.
            with suppress(InputError):
                prepare()

    def retire(self) -> None:
        """Another takes its place. Requests that are under way still get their answers."""
        self.queries.retire()
        RETIRED.set()


def _is_untested(model: Classifier) -> bool:
    """A shared model was tested on labels that it no longer holds."""
    if isinstance(model, SharedModel):
        return model.quality_ is None
    return len(model.labels_) < _LEAST_TESTED or bool(why_no_figure(model.labels_))


def _n_quads(graph: Graph) -> bytes:
    return ox.serialize(queryable_quads(graph), format=ox.RdfFormat.N_QUADS) or b""


def _decision_quads(review: Review) -> bytes:
    X = review.predictions.X
    graph = review.model.classify(X[:0]).with_decisions(review.decided()).to_graph()
    # The run that made the predictions is in their layer.
    quads = (q for q in queryable_quads(graph) if not str(q.subject).startswith("<urn:hetnet:run:"))
    return ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""


async def _service(request: Request) -> Service:
    keeper = await keeper_of(request)
    while keeper.is_loading:
        await asyncio.sleep(0.05)
    service = keeper.service
    # A page that has not heard of the change would put its decision into another job's log.
    if request.headers.get("Hetnet-Log", keeper.log_id) != keeper.log_id:
        raise HTTPException(412, "The job has been changed meanwhile.")
    if service is None:
        raise HTTPException(
            409, "There is no model yet. Add files, choose a job, and let it train."
        )
    return service


Served = Annotated[Service, Depends(_service)]
