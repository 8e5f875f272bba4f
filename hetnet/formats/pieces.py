"""Reading a piece of a large file as the whole would be read."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from hetnet.core.errors import InputError
from hetnet.core.notices import tracking
from hetnet.formats.protocol import Reading, ReadOptions
from hetnet.formats.source import Source
from hetnet.formats.tables import Table


class PieceReading(Reading):
    """Keeps its warnings in the report. Past the first `kept` lines, `skipped` are missing."""

    is_whole = False

    def __init__(self, options: ReadOptions, skipped: int = 0, kept: int = 0) -> None:
        super().__init__(options)
        self.skipped, self._kept = skipped, kept

    def warn(self, problem: str, source: Source | None = None, line: int | None = None) -> None:
        message = InputError(problem, file=source, line=self.line_in_file(line))
        self.builder.report.warnings.append(str(message))

    def line_in_file(self, line: int | None) -> int | None:
        return line + self.skipped if line and line > self._kept else line

    def in_file(self, table: Table) -> Table:
        """The table of this piece, with the lines that its rows have in the file."""
        lines, by = table.lines, self.skipped
        if isinstance(lines, range):
            return replace(table, lines=range(lines.start + by, lines.stop + by), last_lines={})
        return replace(table, lines=[line + by for line in lines], last_lines={})

    @contextmanager
    def placing(self) -> Iterator[None]:
        """Errors in this block get their line in the whole file."""
        try:
            with tracking(lambda steps, *_: steps):
                yield
        except InputError as error:
            error.line = self.line_in_file(error.line)
            raise


def piece_of(source: Source, data: bytes, digest: str) -> Source:
    """UTF-8 from a file, under that file's name and `digest`. It can be sent to another process."""
    piece = Source.of_bytes(data, "piece", "utf-8")
    piece = replace(piece, name=source.name, filename=source.filename)
    piece.digest = digest
    return piece
