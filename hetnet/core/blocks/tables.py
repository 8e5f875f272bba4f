"""Tables cut into blocks of rows, and work on them that needs no other row than the own."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial
from itertools import pairwise
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks.backend import Backend, Handle
from hetnet.core.matrices import Matrix, stacked

ROWS_AT_ONCE = 10_000

# Gives a table's values in one block: of the rows at some places in it, or of all for None.
Reader = Callable[[np.ndarray | None], Any]
# The stored tables that some work reads, by their handle and opener: a number, and the handle.
_Leaves = dict[tuple[int, Any], tuple[int, Handle]]


class Layout:
    """How the nodes are cut into blocks: block k has those from `bounds[k]` to `bounds[k + 1]`."""

    def __init__(self, backend: Backend, bounds: Sequence[int]) -> None:
        self.backend, self.bounds = backend, np.asarray(bounds, np.int64)
        self.count, self.size = len(self.bounds) - 1, int(self.bounds[-1])
        # How many rows of a table that is made when read, such as of walks, are held at a time.
        self.rows_at_once = ROWS_AT_ONCE
        # Each block's `range` of nodes.
        self.spans = backend.scatter(range(*ends) for ends in pairwise(self.bounds.tolist()))

    @property
    def nodes(self) -> Blocks:
        """Each node's number."""
        return Blocks(self, self.spans, _numbers)

    @property
    def places(self) -> Blocks:
        """Each node's position in its block."""
        return Blocks(self, self.spans, _places)

    def run(self, operation: Callable[..., Any], work: Callable[..., Any], *given: Any) -> Any:
        """An operation of the backend, whose `work` gets a `Reader` for each of `given`."""
        leaves: _Leaves = {}
        plans = [_plan(table, leaves, {}) for table in given]
        handles = {id(handle): handle for _, handle in leaves.values()}
        openers = [(opener, list(handles).index(key)) for key, opener in leaves]

        def on_block(*blocks: Any) -> Any:
            readers = [opener(blocks[place]) for opener, place in openers]
            return work(*(_reader(plan, readers) for plan in plans))

        return operation(on_block, list(handles.values()))

    def collect(
        self, work: Callable[..., Any], *given: Any, numbers: Sequence[int] | None = None
    ) -> Iterator[Any]:
        wanted = range(self.count) if numbers is None else numbers
        return self.run(partial(self.backend.collect, numbers=wanted), work, *given)


def by_rows(block: Any) -> Reader:
    return lambda rows: block if rows is None else block[rows]


def as_a_whole(block: Any) -> Reader:
    return lambda _: block


def _numbers(span: range) -> Reader:
    return by_rows(np.arange(span.start, span.stop, dtype=np.int32))


def _places(span: range) -> Reader:
    return _numbers(range(len(span)))


class Blocks(np.lib.mixins.NDArrayOperatorsMixin):
    """A table with a row for each node, which is stored, or is made from others when it is read.

    Arithmetic works as on arrays. `table[nodes]` brings rows to the driver, unless the nodes are
    in blocks too: each in its own row, or -1 if that row is not wanted.
    """

    __hash__ = object.__hash__

    def __init__(
        self, layout: Layout, handle: Handle = None, opener: Callable[[Any], Reader] = by_rows
    ) -> None:
        self.layout, self.handle, self.opener = layout, handle, opener
        # Without a handle: a function of rows, and its arguments.
        self.recipe: tuple[Any, ...] = ()
        # Of links, after a product: the links that lead into each block, stored with that block.
        self.tiles: Blocks | None = None

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **named: Any) -> Any:
        named.pop("out", None)
        if ufunc is np.matmul:
            return each(operator.matmul, *inputs)
        return each(partial(getattr(ufunc, method), **named), *inputs)

    def __bool__(self) -> bool:
        raise TypeError("a table in blocks is neither true nor false")

    def __getitem__(self, wanted: Any) -> Any:
        if isinstance(wanted, tuple):
            return each(_columns, self, wanted[1])
        if isinstance(wanted, Blocks):
            return each(_wanted, self, wanted)
        return self._taken(np.asarray(wanted))

    def blocks(self) -> Iterator[Any]:
        """Bring one block after the other to the driver."""
        return self.layout.collect(lambda read: read(None), self)

    def astype(self, kind: Any, copy: bool = True) -> Blocks:
        return each(lambda rows: rows.astype(kind, copy=False), self)

    @cached_property
    def empty(self) -> Matrix:
        """None of its rows, which tells its width and its kind."""
        return self[np.zeros(1, int)][:0]

    @property
    def shape(self) -> tuple[int, ...]:
        return self.layout.size, *self.empty.shape[1:]

    def _taken(self, nodes: np.ndarray) -> Matrix:
        if not len(nodes):
            return self.empty
        distinct, places = np.unique(nodes, return_inverse=True)
        numbers = np.flatnonzero(np.diff(distinct.searchsorted(self.layout.bounds))).tolist()

        def wanted(read: Reader, own: Reader) -> Matrix:
            span = own(None)
            return read(distinct[slice(*distinct.searchsorted([span[0], span[-1] + 1]))] - span[0])

        parts = self.layout.collect(wanted, self, self.layout.nodes, numbers=numbers)
        rows = joined(parts)
        return rows if np.array_equal(distinct, nodes) else rows[places]


def each(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)`, in which each row of the result needs only that row of the tables.

    On blocks it runs when they are read, so it must hold no table, and change no argument.
    """
    for argument in arguments:
        if isinstance(argument, Blocks):
            table = Blocks(argument.layout)
            table.recipe = function, *arguments
            return table
    return function(*arguments)


def deferred(table: Blocks) -> Blocks:
    """An argument for `each` that is the table's `Reader`, to make a few wide rows at a time."""
    return each(_reader, table)


def kept(table: Any) -> Any:
    """The same table, computed once and for all, each block at one go."""
    if isinstance(table, Blocks) and table.recipe:
        table.handle = table.layout.run(table.layout.backend.map, lambda read: read(None), table)
        table.recipe = ()
    return table


def total(function: Callable[..., Any], *arguments: Any) -> Any:
    """`function(*arguments)`, which is a sum over the rows of the tables."""
    table = each(function, *arguments)
    return sum(table.blocks()) if isinstance(table, Blocks) else table


def marked(nodes: Any, marks: Any) -> np.ndarray:
    """On the driver, the few of some nodes that have a mark."""
    found = each(lambda own, has: own[has & (own >= 0)], nodes, marks)
    return joined(found.blocks()) if isinstance(found, Blocks) else found


def filled(nodes: Any, known: np.ndarray, values: np.ndarray, default: Any = 0) -> Any:
    """For each of some nodes: its row of `values` if it is among the `known`, else the default."""
    order = np.argsort(known, kind="stable")
    keys, rows = np.append(known[order], -2), np.append(order, -1)
    table = np.concatenate([values, np.full((1, *values.shape[1:]), default, values.dtype)])

    def look_up(own: np.ndarray) -> np.ndarray:
        places = keys[:-1].searchsorted(own)
        return table[np.where(keys[places] == own, rows[places], -1)]

    return each(look_up, nodes)


def joined(parts: Iterable[Matrix]) -> Matrix:
    """One below the other, also if they have one dimension."""
    found = list(parts)
    return np.concatenate(found) if found[0].ndim == 1 else stacked(found)


def _columns(rows: Matrix, columns: Any) -> Matrix:
    if sparse.issparse(rows) and isinstance(columns, np.ndarray):
        # SciPy would count through the columns of all nodes.
        rows = rows[:, : columns.max(initial=0) + 1]
    return rows[:, columns]


def _wanted(rows: Matrix, nodes: np.ndarray) -> Matrix:
    """Links that start at an unwanted row would cost work for nothing."""
    if not sparse.issparse(rows) or (is_wanted := nodes >= 0).all():
        return rows
    own = rows[is_wanted]
    return sparse.csr_array(
        (own.data, own.indices, own.indptr[np.r_[0, is_wanted.cumsum()]]), rows.shape
    )


def _reader(plan: Any, readers: list[Reader]) -> Reader:
    return partial(_evaluated, plan, readers)


def _plan(table: Any, leaves: _Leaves, seen: dict[int, Any]) -> Any:
    """How to get a table from the stored ones, which join the `leaves`. It holds no handle."""
    if not isinstance(table, Blocks):
        return (table,)
    if not table.recipe:
        return leaves.setdefault((id(table.handle), table.opener), (len(leaves), table.handle))[0]
    if id(table) not in seen:
        function, *arguments = table.recipe
        seen[id(table)] = [function, *(_plan(part, leaves, seen) for part in arguments)]
    return seen[id(table)]


def _evaluated(
    plan: Any, readers: list[Reader], rows: np.ndarray | None, done: dict[int, Any] | None = None
) -> Any:
    if isinstance(plan, tuple):
        return plan[0]
    done, key = {} if done is None else done, ~plan if isinstance(plan, int) else id(plan)
    if key not in done:
        if isinstance(plan, int):
            done[key] = readers[plan](rows)
        elif plan[0] is _reader:
            done[key] = _reader(plan[1], readers)
        else:
            done[key] = plan[0](*(_evaluated(part, readers, rows, done) for part in plan[1:]))
    return done[key]
