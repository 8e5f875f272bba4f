"""Tab-separated lines in which a quote is an ordinary character, so a row is never two lines."""

import re
from collections.abc import Iterable, Iterator

from hetnet.formats.cells import Row, tidy

_QUOTED = re.compile(r'"(?:[^"]|"")*+"')


def tab_rows(lines: Iterable[str]) -> Iterator[Row]:
    r"""A spreadsheet may have put quotes around whole cells.

    >>> list(tab_rows(['"Tides" at sea\t"a, b"\n', "\n", '"open\tc']))
    [(1, ['"Tides" at sea', 'a, b']), (3, ['"open', 'c'])]
    """
    for number, line in enumerate(lines, 1):
        cells = (cell.strip() for cell in line.split("\t"))
        row = [cell[1:-1].replace('""', '"') if _QUOTED.fullmatch(cell) else cell for cell in cells]
        yield from tidy([(number, row)])
