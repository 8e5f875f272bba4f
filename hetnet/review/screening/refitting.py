"""A ranking that is fitted again in the background, for readers who should not wait for it."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor, wait

import numpy as np


class Refitting:
    """One reviewer's latest order of the records."""

    def __init__(self) -> None:
        self._lock, self._worker = threading.Lock(), ThreadPoolExecutor(1)
        self._latest: np.ndarray | None = None
        self._fit: tuple[object, Future[np.ndarray]] | None = None

    def order(self, state: object, make: Callable[[], np.ndarray], seconds: float) -> np.ndarray:
        """The order for a `state` of the decisions if it comes in time, else the one before."""
        with self._lock:
            if self._fit and self._fit[1].done():
                (made_for, fit), self._fit = self._fit, None
                self._latest = fit.result()
                if made_for == state:
                    self._fit = made_for, fit
            # One fit at a time: a reader who is quicker than the fits must not pile them up.
            self._fit = self._fit or (state, self._worker.submit(make))
            fit, latest = self._fit[1], self._latest
        return fit.result() if latest is None or wait([fit], seconds).done else latest
