"""Blocks as the partitions of RDDs.

A record is `(block, (table, sender, pickle))`. All RDDs have the same partitioner, so their union
brings the records of one block together without a shuffle.
"""

from __future__ import annotations

import pickle
import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import count
from operator import index
from typing import TYPE_CHECKING, Any

from pyspark import RDD, cloudpickle

from hetnet.core.blocks import Backend
from hetnet.large.spark.tasks import as_task

if TYPE_CHECKING:
    from hetnet.large.spark.jobs import Jobs

Record = tuple[int, tuple[int, int, bytes]]

# A task carries the functions of all steps since the last shuffle.
_MOST_STEPS = 12
# The results that the driver gets from one job: so many at first, and then about so many bytes.
_FIRST_RESULTS, _RESULT_BYTES = 16, 2**27


@dataclass(eq=False)
class Partitions:
    rdd: RDD
    name: int
    count: int
    # Since the last shuffle. Without any, a block is the pieces that were sent to it.
    steps: int = 0
    # What the pieces will be made of, when they are first read.
    sources: Sequence[Partitions] = ()


class SparkBlocks(Backend):
    def __init__(self, jobs: Jobs) -> None:
        self._jobs, self._context, self._names = jobs, jobs.context, count()
        self._releases: list[weakref.finalize] = []
        self._shared: list[Any] = []

    def scatter(self, blocks: Iterable[Any]) -> Partitions:
        pickles = list(enumerate(map(_dumps, blocks)))
        return self.gathered(self._context.parallelize(pickles, 1), len(pickles), _only)

    def gathered(self, pickles: RDD, size: int, join: Callable[[list[Any]], Any]) -> Partitions:
        """From pairs of a block's number and a pickle. `join` makes a block of its objects."""
        name = next(self._names)
        records = pickles.map(lambda pair: (pair[0], (name, 0, pair[1])))
        pieces = self._jobs.run(lambda: self._shuffled(records, name, size))
        return self.map(lambda own: join([piece for _, piece in own]), [pieces])

    def map(self, function: Callable[..., Any], tables: Sequence[Partitions]) -> Partitions:
        steps = 1 + max(table.steps for table in tables)
        if steps > _MOST_STEPS:
            pieces = self.exchange(
                lambda number, *own: [(number, function(*own))], tables, numbered=True
            )
            return self.map(lambda own: next(own)[1], [pieces])
        name = next(self._names)

        def work(number: int, *own: Any) -> list[Record]:
            return [(number, (name, number, _dumps(function(*own))))]

        def stored() -> Partitions:
            rdd = self._applied(work, tables).persist(self._jobs.level)
            table = Partitions(self._plain(rdd), name, tables[0].count, steps)
            self._release(table, rdd.unpersist)
            # Python's own count would read every block back.
            rdd._jrdd.count()
            return table

        return self._jobs.run(stored)

    def exchange(
        self,
        send: Callable[..., Iterable[tuple[int, Any]]],
        tables: Sequence[Partitions],
        numbered: bool = False,
    ) -> Partitions:
        name = next(self._names)

        def work(number: int, *own: Any) -> Iterator[Record]:
            pieces = send(number, *own) if numbered else send(*own)
            return ((int(to), (name, number, _dumps(piece))) for to, piece in pieces)

        return self._jobs.run(
            lambda: self._shuffled(self._applied(work, tables), name, tables[0].count, tables)
        )

    def collect(
        self, function: Callable[..., Any], tables: Sequence[Partitions], numbers: Sequence[int]
    ) -> Iterator[Any]:
        rdd = self.items(lambda *own: [_dumps(function(*own))], tables)
        start, step = 0, _FIRST_RESULTS
        while part := list(map(int, numbers[start : start + step])):
            found = self._jobs.run(partial(self._context.runJob, rdd, iter, part))
            start, step = start + step, max(1, _RESULT_BYTES // max(map(len, found)))
            yield from map(pickle.loads, found)

    def items(self, function: Callable[..., Iterable[Any]], tables: Sequence[Partitions]) -> RDD:
        """What the function yields for each block. It runs whenever that is read."""
        return self._jobs.run(lambda: self._applied(lambda _, *own: function(*own), tables))

    def share(self, value: Any) -> Any:
        return self._jobs.run(lambda: self.broadcast(_AsCode(value)))

    def broadcast(self, value: Any) -> Any:
        """It lasts until `close`, since a lost block may need it to be made again."""
        self._shared.append(self._context.broadcast(value))
        return self._shared[-1]

    def close(self) -> None:
        for release in self._releases:
            if living := release.peek():
                # Whoever still has the handle would keep the shuffle files of all its ancestors.
                del living[0].rdd
            release()
        self._releases = []
        while self._shared:
            self._jobs.chores.put(self._shared.pop().destroy)

    def _applied(self, work: Callable[..., Iterable[Any]], tables: Sequence[Partitions]) -> RDD:
        rdds = list({table.name: table.rdd for table in tables}.values())
        wanted = [(table.name, not table.steps) for table in tables]

        def task(number: int, records: Iterable[Record]) -> Iterator[Any]:
            with as_task():
                yield from work(number, *_blocks(records, wanted))

        together = self._context.union(rdds) if len(rdds) > 1 else rdds[0]
        return together.mapPartitionsWithIndex(task, preservesPartitioning=True)

    def _shuffled(
        self, records: RDD, name: int, size: int, sources: Sequence[Partitions] = ()
    ) -> Partitions:
        # Without `iter` between, Spark would take the records to be in their places already.
        rdd = records.mapPartitions(iter).partitionBy(size, index)
        table = Partitions(self._plain(rdd), name, size, sources=sources)
        # Spark keeps a shuffle's files as long as any later RDD lives, which for a chain of steps
        # is to its end. If they are needed after all, it writes them again.
        shuffle = rdd._jrdd.rdd().dependencies().head().rdd().dependencies().head().shuffleId()
        cleaner = self._context._jsc.sc().cleaner().get()
        self._release(table, partial(cleaner.doCleanupShuffle, shuffle, False))
        return table

    def _plain(self, rdd: RDD) -> RDD:
        """A union passes RDDs through Python once more unless they name the same serializer."""
        return RDD(rdd._jrdd, self._context, self._context.serializer)

    def _release(self, table: Partitions, free: Callable[[], object]) -> None:
        self._releases = [release for release in self._releases if release.alive]
        self._releases.append(weakref.finalize(table, self._jobs.chores.put, free))


class _AsCode:
    """Unpickles to `value`, even if that holds a lambda or a class of the user's script."""

    def __init__(self, value: Any) -> None:
        self._value = value

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (cloudpickle.dumps(self._value),)


def _blocks(records: Iterable[Record], wanted: Sequence[tuple[int, bool]]) -> list[Any]:
    found = defaultdict(list)
    for _, (name, sender, data) in records:
        found[name].append((sender, data))
    return [
        _pieces(found[name]) if is_sent else pickle.loads(found[name][0][1])
        for name, is_sent in wanted
    ]


def _pieces(received: list[tuple[int, bytes]]) -> Iterator[tuple[int, Any]]:
    """They arrive in any order, and a sum must not depend on that."""
    return ((sender, pickle.loads(data)) for sender, data in sorted(received))


def _only(objects: list[Any]) -> Any:
    return objects[0]


def _dumps(value: Any) -> bytes:
    return pickle.dumps(value, pickle.HIGHEST_PROTOCOL)
