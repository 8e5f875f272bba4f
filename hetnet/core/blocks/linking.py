"""Work along links, for which a block needs rows of others.

Links are a sparse table with a column for each node. They are in blocks, or they are a few rows
on the driver.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, partial, reduce
from typing import Any

import numpy as np
from scipy import sparse

from hetnet.core.blocks.holding import by_held_columns
from hetnet.core.blocks.tables import Blocks, Layout, Reader, as_a_whole, each, joined, kept
from hetnet.core.matrices import Matrix, chunks, distinct, entry_rows
from hetnet.core.multiplying import product

# Up to so many nodes for each that is held, a bit for each is far quicker than a search.
_BITS_A_NODE = 1024


class Rows:
    """The rows of some rising `nodes`, in the place of a table with a row for each node."""

    def __init__(self, nodes: np.ndarray, values: Matrix) -> None:
        self.nodes, self.values = nodes, values

    def __getitem__(self, nodes: np.ndarray) -> Matrix:
        return self.values[self._places(nodes)]

    def narrowed(self, links: sparse.csr_array) -> sparse.csr_array:
        """With a column for each of these nodes alone."""
        cells = (
            links.data,
            self._places(links.indices).astype(links.indptr.dtype, copy=False),
            links.indptr,
        )
        return sparse.csr_array(cells, (links.shape[0], len(self.nodes)))

    def after(self, links: sparse.csr_array) -> Matrix:
        """`links @ table`."""
        if not sparse.issparse(self.values) or self.values.shape[1] <= self.values.nnz // 16:
            return product(self.narrowed(links), self.values)
        # SciPy's product takes time and room for each column, and there may be one for each node.
        columns, values = self._filled
        return widened(product(self.narrowed(links), values), columns, self.values.shape[1])

    @cached_property
    def _filled(self) -> tuple[np.ndarray, sparse.csr_array]:
        columns = distinct(self.values.indices)
        return columns, Rows(columns, None).narrowed(self.values)

    def _places(self, nodes: np.ndarray) -> np.ndarray:
        if self._bits is None:
            return self.nodes.searchsorted(nodes)
        (words, before), word = self._bits, nodes >> 5
        lower = words[word] & ((np.uint32(1) << (nodes & 31).astype(np.uint32)) - np.uint32(1))
        return before[word] + np.bitwise_count(lower)

    @cached_property
    def _bits(self) -> tuple[np.ndarray, np.ndarray] | None:
        """Which nodes there are, 32 to a word, and how many come before each word."""
        if not len(self.nodes) or self.nodes[-1] > _BITS_A_NODE * len(self.nodes):
            return None
        marks = np.zeros(int(self.nodes[-1] | 31) + 1, bool)
        marks[self.nodes] = True
        words = np.packbits(marks, bitorder="little").view("<u4")
        return words, np.r_[0, np.bitwise_count(words[:-1]).cumsum()].astype(np.int32)


def widened(matrix: sparse.csr_array, columns: np.ndarray, width: int) -> sparse.csr_array:
    """Undoes `Rows.narrowed`."""
    cells = matrix.data, columns[matrix.indices], matrix.indptr
    return sparse.csr_array(cells, (matrix.shape[0], width))


def near(links: Any, table: Any) -> Any:
    """An argument for `each` that has the table's rows at the ends of the links, by node."""
    if not isinstance(table, Blocks):
        return table
    if not isinstance(links, Blocks):
        return Rows(ends := distinct(links.indices), table[ends])
    layout, empty = table.layout, table.empty
    bounds, size = layout.bounds, layout.rows_at_once

    def ask(read: Reader, nodes: Reader) -> Iterator[tuple[int, np.ndarray]]:
        # The walks of a whole block may be too many to hold.
        places, ends = np.arange(len(nodes(None))), np.empty(0, np.int32)
        for rows in chunks(len(places), size):
            ends = distinct(ends, read(places[rows]).indices)
        return ((number, ends[part]) for number, part in _by_block(ends, bounds))

    def answer(asked: Reader, read: Reader, nodes: Reader) -> Iterator[tuple[int, Any]]:
        if questions := list(asked(None)):
            first, wanted = nodes(None)[0], distinct(*(ends for _, ends in questions))
            rows = Rows(wanted - first, read(wanted - first))
            yield from ((sender, (ends, rows[ends - first])) for sender, ends in questions)

    def opened(replies: Iterable[Any]) -> Reader:
        ends, rows = zip((np.empty(0, np.int32), empty), *(own for _, own in replies), strict=True)
        return as_a_whole(Rows(joined(ends), joined(rows)))

    asked = _exchanged(layout, ask, links, layout.nodes)
    return Blocks(layout, _exchanged(layout, answer, asked, table, layout.nodes).handle, opened)


def times(links: Any, table: Any) -> Any:
    """`links @ table`. A sparse product may be far larger than both, and is made when read."""
    if not isinstance(table, Blocks):
        return each(product, links, table)
    if isinstance(links, Blocks) and not sparse.issparse(table.empty):
        return _spread(product, np.add, 0, links, table)
    return each(Rows.after, near(links, table), links)


def repeatedly(work: Callable[[Any, Any], Iterable[Any]], links: Any, table: Any) -> list[Any]:
    """The tables that `work(times, table)` yields, where `times` multiplies by the links.

    It treats each column alone, and passes each product on to the next, or else has it `kept`.
    """
    if isinstance(links, Blocks):
        kind = np.result_type(links.empty.dtype, table.empty.dtype)

        def on_some(held: Any, own: Blocks) -> Iterable[Blocks]:
            return work(lambda values: each(product, links, held(values)), own)

        if found := by_held_columns(on_some, table, kind):
            return found
        # `times` would take a cluster one more job in each step, to learn that the table is dense.
        return list(work(lambda values: across(product, links, (), (values,)), table))
    return list(work(partial(times, links), table))


def extremes(extreme: np.ufunc, links: Any, table: Any) -> Any:
    """Each column's `np.maximum` or `np.minimum` at the ends of a row's links; 0 if it has none."""
    start = -np.inf if extreme is np.maximum else np.inf
    kernel = partial(_extremes, extreme, start)
    found: Any
    if isinstance(links, Blocks):
        found = _spread(kernel, extreme, start, links, table)
    elif isinstance(table := near(links, table), Rows):
        found = kernel(table.narrowed(links), table.values)
    else:
        found = kernel(links, table)
    return each(lambda values: np.where(values == start, 0, values), found)


def across(
    kernel: Callable[..., Matrix],
    links: Any,
    here: Sequence[Any],
    there: Sequence[Any],
    merge: Any = np.add,
    start: float = 0,
) -> Any:
    """`kernel(links, *here, *there)`, which adds up something over the links of each row.

    `here` are tables of the links' starts. The kernel runs where the ends are, on the links into
    one block and on `there` of that block. So a hub sends one row to each block, or gets one.
    """
    if not isinstance(there[0], Blocks):
        return kernel(links, *here, *there)
    layout, bounds = there[0].layout, there[0].layout.bounds

    def replies(tiles: Iterable[Any], *readers: Reader) -> Iterator[tuple[int, Any]]:
        tables = None
        for sender, (rows, tile, *own) in tiles:
            tables = tables or [read(None) for read in readers]
            yield sender, (rows, kernel(tile, *own, *tables))

    if not isinstance(links, Blocks):
        tiles = dict(_tiles(links, here, bounds, 0))

        def reply(nodes: Reader, *readers: Reader) -> Any:
            return next(replies([(0, tiles[_number(nodes(None), bounds)])], *readers))[1]

        found = layout.collect(reply, layout.nodes, *there, numbers=sorted(tiles))
        return _merged(list(found), links.shape[0], merge, start)

    def merged(pieces: Iterable[Any], nodes: np.ndarray) -> Matrix:
        return _merged((part for _, part in pieces), len(nodes), merge, start)

    asked = _sent_tiles(links, here) if here else _lasting_tiles(links)
    answers = _exchanged(layout, lambda tiles, *own: replies(tiles(None), *own), asked, *there)
    return kept(each(merged, answers, layout.nodes))


def _sent_tiles(links: Blocks, here: Sequence[Any]) -> Blocks:
    bounds = links.layout.bounds

    def send(nodes: Reader, read: Reader, *own: Reader) -> Iterator[tuple[int, Any]]:
        return _tiles(read(None), [r(None) for r in own], bounds, _number(nodes(None), bounds))

    return _exchanged(links.layout, send, links.layout.nodes, links, *here)


def _lasting_tiles(links: Blocks) -> Blocks:
    """A chain of products sends the links once, and then only rows."""
    if links.tiles is None:
        links.tiles = kept(each(list, _sent_tiles(links, ())))
    return links.tiles


def transposed(links: Any) -> Any:
    if not isinstance(links, Blocks):
        return links.T.tocsr()
    size, kind = links.layout.size, links.empty.dtype

    def cells(block: sparse.csr_array, nodes: np.ndarray) -> tuple[np.ndarray, ...]:
        return block.indices, nodes[entry_rows(block)], block.data

    def built(found: Sequence[np.ndarray], nodes: np.ndarray) -> sparse.csr_array:
        return sparse.csr_array((found[2], (found[0] - nodes[0], found[1])), (len(nodes), size))

    nodes = links.layout.nodes
    return kept(each(built, regrouped(each(cells, links, nodes), np.int32, np.int32, kind), nodes))


def regrouped(columns: Blocks, *kinds: Any) -> Blocks:
    """Records, as arrays of these kinds, moved to the block of the node in the first array."""
    bounds = columns.layout.bounds

    def send(read: Reader) -> Iterator[tuple[int, list[np.ndarray]]]:
        arrays = read(None)
        for number, own in _groups(arrays[0], bounds):
            yield number, [array[own] for array in arrays]

    def received(pieces: Iterable[Any]) -> list[np.ndarray]:
        parts = [np.empty(0, kind) for kind in kinds], *(piece for _, piece in pieces)
        return [np.concatenate(column) for column in zip(*parts, strict=True)]

    return each(received, _exchanged(columns.layout, send, columns))


def _spread(kernel: Any, merge: Any, start: float, links: Blocks, table: Blocks) -> Blocks:
    """For a kernel that treats each column alone."""
    # SciPy would convert all values for each block.
    kind = np.result_type(links.empty.dtype, table.empty.dtype) if merge is np.add else None
    found = by_held_columns(lambda held, own: [each(kernel, links, held(own))], table, kind)
    return found[0] if found else across(kernel, links, (), (table,), merge, start)


def _extremes(
    extreme: np.ufunc, start: float, links: sparse.csr_array, values: np.ndarray
) -> np.ndarray:
    found = np.full((links.shape[0], values.shape[1]), start, values.dtype)
    linked = np.diff(links.indptr) > 0
    for column in range(values.shape[1] if links.nnz else 0):
        reached = values[:, column][links.indices]
        found[linked, column] = extreme.reduceat(reached, links.indptr[:-1][linked])
    return found


def _exchanged(layout: Layout, send: Callable[..., Any], *given: Any) -> Blocks:
    return Blocks(layout, layout.run(layout.backend.exchange, send, *given), as_a_whole)


def _number(nodes: np.ndarray, bounds: np.ndarray) -> int:
    return int(bounds.searchsorted(nodes[0]))


def _by_block(rising: np.ndarray, bounds: np.ndarray) -> Iterator[tuple[int, slice]]:
    cuts = rising.searchsorted(bounds.astype(rising.dtype)).tolist()
    return ((n, slice(*cuts[n : n + 2])) for n in np.flatnonzero(np.diff(cuts)).tolist())


def _groups(nodes: np.ndarray, bounds: np.ndarray) -> Iterator[tuple[int, np.ndarray]]:
    """Each block that has some of the nodes, and their rising positions."""
    # Small integers are sorted by their digits, which is far quicker.
    numbers = (bounds.searchsorted(nodes, "right") - 1).astype(np.min_scalar_type(len(bounds)))
    order = np.argsort(numbers, kind="stable")
    return ((n, order[part]) for n, part in _by_block(numbers[order], np.arange(len(bounds))))


def _tiles(
    links: sparse.csr_array, here: Sequence[Any], bounds: np.ndarray, anyway: int
) -> Iterator[tuple[int, tuple[Any, ...]]]:
    """For each block: the rows with links into it, those links, and those rows of `here`.

    One block gets a tile `anyway`, so that a result has the right width and kind without links too.
    """
    starts, none = entry_rows(links), {anyway: np.empty(0, int)}
    for number, cells in (none | dict(_groups(links.indices, bounds))).items():
        firsts = np.flatnonzero(np.diff(starts[cells], prepend=-1))
        rows, (first, last) = starts[cells[firsts]], bounds[number : number + 2].tolist()
        ends, limits = links.indices[cells] - first, np.r_[firsts, len(cells)].astype(np.int32)
        tile = sparse.csr_array((links.data[cells], ends, limits), (len(rows), last - first))
        yield number, (rows.astype(np.int32), tile, *(table[rows] for table in here))


def _merged(parts: Iterable[Any], height: int, merge: Any, start: float) -> Matrix:
    """From pairs of some rows and their values."""
    parts = iter(parts)
    first = next(parts)
    if sparse.issparse(first[1]):
        rows, values = map(joined, zip(first, *parts, strict=True))
        cells = values.data, (rows[entry_rows(values)].astype(np.int32), values.indices)
        return sparse.csr_array(cells, (height, values.shape[1]))
    found = np.full((height, *first[1].shape[1:]), start, first[1].dtype)
    return reduce(partial(_put, merge), parts, _put(merge, found, first))


def _put(merge: Any, found: np.ndarray, part: tuple[np.ndarray, np.ndarray]) -> np.ndarray:
    found[part[0]] = merge(found[part[0]], part[1])
    return found
