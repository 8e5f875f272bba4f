"""What fits in so much memory."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import sklearn

from hetnet.core.errors import InputError
from hetnet.core.memory import GIB, size_in_bytes, usable_memory

# Python with its libraries, and the least that a run needs.
_BASE, _LEAST = 0.45 * GIB, 0.75 * GIB
# Bytes for each statement's worth: of a whole run in memory, and of only reading a graph.
_TO_CLASSIFY, _TO_READ = 260, 250
# What such a run takes however small its graph.
_TO_SEARCH = 0.15 * GIB
# The statements of a sample for each GiB. With more than the most, a search learns little more.
_SAMPLED, _MOST_SAMPLED = 550_000, 3_000_000


@dataclass(frozen=True)
class BlockSize:
    """The most nodes, and the most links and content in statements' worth. A hub may have more."""

    nodes: int
    work: int

    @property
    def step(self) -> int:
        """Blocks start at its multiples."""
        return max(1, self.nodes // 256)


@dataclass(frozen=True)
class Budget:
    """Sizes are in statements' worth."""

    memory: float

    @classmethod
    def of(cls, memory: str | None) -> "Budget":
        """Never more than there is."""
        if memory is None:
            return cls(max(_LEAST, 0.9 * usable_memory()))
        if (size := size_in_bytes(memory)) < _LEAST:
            raise InputError(f"{memory} of memory is too little", cure="Give it at least 768m.")
        return cls(min(size, max(_LEAST, usable_memory())))

    def __str__(self) -> str:
        return f"{self.memory / GIB:.2g} GiB"

    @property
    def in_memory(self) -> float:
        """The largest graph that needs no engine."""
        return (self._free - _TO_SEARCH) / _TO_CLASSIFY

    @property
    def read_whole(self) -> float:
        return self._free / _TO_READ

    @property
    def sample(self) -> int:
        return int(min(_MOST_SAMPLED, _SAMPLED * self._free / GIB))

    @property
    def block(self) -> BlockSize:
        share = min(1, self._free / (3.5 * GIB))
        return BlockSize(int(65_536 * share), int(1_500_000 * share))

    def bound(self, model: Any) -> None:
        """Lower what the model's search may hold beside the graph."""
        most = round(0.5 * self._free / GIB, 2)
        own = {k: v for k, v in model.get_params().items() if k.split("__")[-1] == "max_memory"}
        model.set_params(**{name: most for name, value in own.items() if value > most})

    @contextmanager
    def kept(self) -> Iterator[None]:
        """Tables of entities by classes go by in chunks of scikit-learn's `working_memory`."""
        most = min(sklearn.get_config()["working_memory"], self._free / 2**20 / 3.5)
        with sklearn.config_context(working_memory=most):
            yield

    @property
    def _free(self) -> float:
        return self.memory - _BASE
