"""What an engine supplies: a few operations on blocks that it knows nothing of."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from types import SimpleNamespace
from typing import Any

# The backend's own handle of a list of blocks. They are freed when it is collected.
Handle = Any


class Backend:
    """Holds lists of blocks, all equally long, and runs functions on the blocks of one place.

    Blocks are any objects that can be pickled. A function gets one block of each of `tables`. It
    is pure, may run anywhere and more than once, and changes none of its arguments.
    """

    # The bytes of each of two tables that the driver may hold. None, unless functions run in it.
    room = 0

    def scatter(self, blocks: Iterable[Any]) -> Handle:
        """Store blocks that the driver makes."""
        raise NotImplementedError

    def map(self, function: Callable[..., Any], tables: Sequence[Handle]) -> Handle:
        """Store the results, which may be read many times and do not keep `tables` alive."""
        raise NotImplementedError

    def exchange(
        self, send: Callable[..., Iterable[tuple[int, Any]]], tables: Sequence[Handle]
    ) -> Handle:
        """`send` yields the number of a block and a piece for it, at most one for each.

        A block of the result iterates over its pairs of a sender's number and a piece, by sender.
        """
        raise NotImplementedError

    def collect(
        self, function: Callable[..., Any], tables: Sequence[Handle], numbers: Sequence[int]
    ) -> Iterator[Any]:
        """Bring the results for the blocks of these rising numbers to the driver, in order."""
        raise NotImplementedError

    def share(self, value: Any) -> Any:
        """A handle for functions to hold in place of something large, which is its `value`."""
        return SimpleNamespace(value=value)
