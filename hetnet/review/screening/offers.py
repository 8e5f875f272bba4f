"""Which records a reviewer gets next."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property, partial
from typing import Any, Protocol

import numpy as np

from hetnet.review.screening.content import Content
from hetnet.review.screening.ledger import Ledger
from hetnet.review.screening.ranking import Ranking
from hetnet.review.screening.refitting import Refitting
from hetnet.review.screening.stopping import StoppingTest
from hetnet.review.screening.tally import Reading

# The seconds that `hold` waits for a ranking that knows the last decision.
PATIENCE = 0.05


class Rules(Protocol):
    """A screening's settings, which may change at any time."""

    content: Content
    confidence: float
    random_state: Any

    @property
    def together(self) -> bool: ...

    @property
    def recall(self) -> float: ...


class Offers:
    def __init__(self, ledger: Ledger, rules: Rules) -> None:
        self._ledger, self._rules = ledger, rules
        self.offered: dict[str, set[int]] = defaultdict(set)
        self._refits: dict[str | None, Refitting] = defaultdict(Refitting)

    @cached_property
    def ranking(self) -> Ranking:
        return Ranking(self._rules.content, self._rules.random_state)

    def next(self, reviewer: str, count: int) -> list[str]:
        with self._ledger.lock:
            rows = self.waiting(reviewer).tolist()
            if self._rules.together and count == 1:
                # Two who read at once would otherwise get the same record, time after time.
                free = self._ledger.log.claim(reviewer, map(self._ledger.iri, rows), done=set)
                rows = [self._ledger.row(free)] if free else []
            self.offered[reviewer].update(rows[:count])
            return [self._ledger.ids[row] for row in rows[:count]]

    def hold(self, reviewer: str, keep: Iterable[str], count: int, seconds: float) -> list[str]:
        kept, rows = [self._ledger.row(id) for id in keep], self.waiting(reviewer, PATIENCE)
        rows = rows[~np.isin(rows, kept)]
        if self._rules.together and reviewer:
            iris, waiting = map(self._ledger.iri, kept), map(self._ledger.iri, rows)
            held = self._ledger.log.hold(reviewer, iris, waiting, count, seconds=seconds)
            rows = np.array([self._ledger.row(iri) for iri in held], int)
        self.offered[reviewer].update(offered := rows[:count].tolist())
        return [self._ledger.ids[row] for row in offered]

    def waiting(self, reviewer: str, patience: float | None = None) -> np.ndarray:
        """The rows to offer, in order. With little `patience` it may lag behind the decisions."""
        with self._ledger.lock:
            reading, read = self.reading(reviewer), list(self._ledger.tally().votes)
            texts = [entry.text or "" for entry in self._ledger.texts.values()]
            fit = partial(self.ranking.order, reading.rows, reading.included, texts)
            refitting = self._refits[None if self._rules.together else reviewer]
        if patience is None:
            order = fit()
        else:
            state = reading.rows.tobytes(), reading.included.tobytes(), texts
            order = refitting.order(state, fit, patience)
            # An earlier order lacks the records whose decisions have been undone since.
            is_lacking = np.ones(len(self._ledger.ids), bool)
            is_lacking[order] = False
            order = np.r_[np.flatnonzero(is_lacking), order]
        order = order[~np.isin(order, np.r_[reading.rows, np.array(reading.maybes, int)])]
        by_others = np.isin(order, read)
        if (reading.maybes or by_others.any()) and self.test(reading).passes:
            parts = order[by_others], reading.maybes, order[~by_others]
        else:
            parts = order, reading.maybes, order[:0]
        return np.concatenate(parts).astype(int)

    def reading(self, reviewer: str | None) -> Reading:
        return self._ledger.tally().reading(None if self._rules.together else reviewer)

    def test(self, reading: Reading) -> StoppingTest:
        found, unread = int(reading.included.sum()), len(self._ledger.ids) - len(reading.rows)
        drawn = reading.included[reading.ranked]
        return StoppingTest(drawn, found, unread, self._rules.recall, self._rules.confidence)
