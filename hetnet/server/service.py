"""What the routes share: the review, training in the background, and what is made from them."""

import threading
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Annotated, Any, Generic, TypeVar

import pyoxigraph as ox
from fastapi import Depends, Request

from hetnet.core.errors import HetnetError
from hetnet.core.notices import logger
from hetnet.graph import Graph
from hetnet.results.sparql import names_in, queryable_quads
from hetnet.review import Review, report_html
from hetnet.server.query_pool import QueryPool
from hetnet.server.schemas import Training
from hetnet.server.settings import Settings

T = TypeVar("T")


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
    def __init__(self, review: Review, settings: Settings, trained: datetime) -> None:
        self.review, self.settings = review, settings
        self.training = Training(running=False, trained=trained, rounds=0)
        self._starting = threading.Lock()

        def version() -> object:
            return review.predictions, len(review.log)

        wholes = review.model.training_.graph.whole, review.predictions.X.graph.whole
        self.prefixes, aliases = names_in(*wholes)
        self.queries = QueryPool(settings.query_limits, aliases)
        self.results = Latest(review.results, version)
        self.progress = Latest(review.progress, version)
        self.report = Latest(lambda: report_html(review.model), lambda: review.model)
        self._layers = (
            Latest(lambda: b"".join(map(_n_quads, dict.fromkeys(wholes)))),
            Latest(
                lambda: _n_quads(review.results(decided=False).to_graph()),
                lambda: review.predictions,
            ),
            Latest(lambda: _decision_quads(review), lambda: len(review.log)),
        )

    def layers(self) -> list[bytes]:
        """The graph, the predicted and given labels, and the decisions, as N-Quads."""
        return [layer() for layer in self._layers]

    def train_again(self) -> Training:
        """Start training, unless it is under way."""
        with self._starting:
            if not self.training.running:
                self._update(running=True, error=None)
                threading.Thread(target=self._train, daemon=True).start()
            return self.training

    def _train(self) -> None:
        try:
            self.review.train_again()
        except HetnetError as error:
            self._update(running=False, error=str(error))
        except Exception:
            logger.exception("Training failed.")
            self._update(running=False, error="Training failed; the server's terminal says why.")
        else:
            self._update(running=False, trained=datetime.now(UTC), rounds=self.training.rounds + 1)

    def _update(self, **changes: Any) -> None:
        self.training = self.training.model_copy(update=changes)


def _n_quads(graph: Graph) -> bytes:
    return ox.serialize(queryable_quads(graph), format=ox.RdfFormat.N_QUADS) or b""


def _decision_quads(review: Review) -> bytes:
    X = review.predictions.X
    graph = review.model.classify(X[:0]).with_decisions(review.decided()).to_graph()
    # The run that made the predictions is in their layer.
    quads = (q for q in queryable_quads(graph) if not str(q.subject).startswith("<urn:hetnet:run:"))
    return ox.serialize(quads, format=ox.RdfFormat.N_QUADS) or b""


async def _service(request: Request) -> Service:
    return request.app.state.service


Served = Annotated[Service, Depends(_service)]
