"""Pieces of input, each read by an executor: from a file, from its own bytes, or from a frame."""

from __future__ import annotations

import io
import pickle
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from pyspark import RDD, Broadcast, cloudpickle

from hetnet.large.spark.blocks import SparkBlocks
from hetnet.large.spark.tasks import as_task

if TYPE_CHECKING:
    from hetnet.large.spark.jobs import Jobs

# A piece with more bytes holds data, and is not just the name of some.
_LARGE = 2**20


@dataclass(frozen=True, eq=False)
class Item:
    """Gives an item of an RDD. A piece that holds one is sent to where the item is."""

    jobs: Jobs
    rdd: RDD
    partition: int
    place: int

    def __call__(self) -> Any:
        place = self.place

        def chosen(items: Iterable[Any]) -> list[Any]:
            return [item for number, item in enumerate(items) if number == place]

        return self.jobs.run(lambda: self.jobs.context.runJob(self.rdd, chosen, [self.partition]))[
            0
        ]


def outcomes(
    pieces: Iterable[Callable[[], Any]],
    finish: Callable[[int, Any], Iterable[Any]],
    jobs: Jobs,
    backend: SparkBlocks,
) -> RDD:
    """What `finish` yields, given the number of each piece and its result."""
    context, small, rdds = jobs.context, [], []
    shared: set[Broadcast] = set()
    bound: dict[RDD, dict[tuple[int, int], tuple[int, bytes]]] = defaultdict(dict)

    def apart(number: int, data: bytes) -> RDD:
        """What is broadcast goes to the driver's disk, whereas an RDD's own items fill memory."""
        own = backend.broadcast(data)
        return context.parallelize([number], 1).map(lambda number: (number, own.value, None))

    def beside(rdd: RDD, by_item: dict[tuple[int, int], tuple[int, bytes]]) -> RDD:
        own = backend.broadcast(by_item)
        return rdd.mapPartitionsWithIndex(
            lambda partition, items: (
                (*own.value[partition, place], item) for place, item in enumerate(items)
            )
        )

    for number, piece in enumerate(pieces):
        (pickler := _Pickler(file := io.BytesIO(), shared)).dump(piece)
        if item := pickler.item:
            bound[item.rdd][item.partition, item.place] = number, file.getvalue()
        elif file.tell() < _LARGE:
            small.append((number, file.getvalue(), None))
        else:
            rdds.append(jobs.run(partial(apart, number, file.getvalue())))

    def together() -> RDD:
        rdds.extend(beside(*pair) for pair in bound.items())
        rdds.append(context.parallelize(small, max(1, len(small))))
        return context.union([rdd.flatMap(partial(_read, finish, [*shared])) for rdd in rdds])

    return jobs.run(together)


def _read(finish: Any, shared: list[Broadcast], piece: tuple[int, bytes, Any]) -> Iterator[Any]:
    """Spark brings a task only the `shared` values that its own function holds."""
    number, data, item = piece
    with as_task():
        yield from finish(number, _Unpickler(io.BytesIO(data), item).load()())


class _Pickler(cloudpickle.Pickler):
    def __init__(self, file: io.BytesIO, shared: set[Broadcast]) -> None:
        super().__init__(file)
        self.item: Item | None = None
        self._shared = shared

    def persistent_id(self, value: Any) -> str | None:
        if isinstance(value, Broadcast):
            self._shared.add(value)
        elif isinstance(value, Item):
            self.item = value
            return "item"
        return None


class _Unpickler(pickle.Unpickler):
    def __init__(self, file: io.BytesIO, item: Any) -> None:
        super().__init__(file)
        self._item = item

    def persistent_load(self, name: str) -> Callable[[], Any]:
        return lambda: self._item
