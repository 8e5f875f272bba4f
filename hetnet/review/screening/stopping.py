"""When to stop reading: the test of Callaghan and Müller-Hansen (2020), for repeated use.

If recall were under its target, the unread records would hold some number of relevant ones. The
latest records read then ought to have held their share, even if they had been drawn at random. A
ranking only brings relevant records sooner, which makes the test cautious.
"""

from bisect import bisect_left
from dataclasses import dataclass, replace

import numpy as np
from scipy.stats import hypergeom

# The published test takes the best of all stretches, after every record, and so passes too often
# if the ranking is poor. Counting it as one try, and this many more for each missed record, brings
# its error down to the stated rate even in a random order.
_TRIES = 0.35


@dataclass(frozen=True, eq=False)
class StoppingTest:
    """Whether the target `recall` has been reached, with that `confidence`.

    >>> drawn = np.arange(900) < 40
    >>> StoppingTest(drawn[:400], 40, 600).passes, StoppingTest(drawn, 40, 100).passes
    (False, True)
    """

    # Whether each record that the ranking offered was included, in their order.
    drawn: np.ndarray
    # All the included, wherever they came from.
    found: int
    unread: int
    recall: float = 0.95
    confidence: float = 0.95

    @property
    def p_value(self) -> float:
        """The chance of so few recent finds, were recall under its target."""
        missed = int(self.found / self.recall + 1e-9) + 1 - self.found
        if missed > self.unread:
            return 0.0
        # A stretch tells most if it starts just after a find, and little if it holds many.
        lengths = np.r_[np.flatnonzero(self.drawn[::-1]), len(self.drawn)][:missed]
        finds = np.arange(len(lengths))
        chances = hypergeom.cdf(finds, self.unread + lengths, missed + finds, lengths)
        return min(1.0, float(chances.min()) * (1 + _TRIES * missed))

    @property
    def passes(self) -> bool:
        return self.p_value < 1 - self.confidence

    def exclusions_needed(self) -> int:
        """How many more records in a row must be excluded for the test to pass."""

        def passes_after(count: int) -> bool:
            drawn = np.r_[self.drawn, np.zeros(count, bool)]
            return replace(self, drawn=drawn, unread=self.unread - count).passes

        return bisect_left(range(self.unread), True, key=passes_after)
