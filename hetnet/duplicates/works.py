"""The works among the records of several exports."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO

from hetnet.core.errors import InputError
from hetnet.core.files import PathLike, atomic_output, check_suffix
from hetnet.core.notices import notice
from hetnet.core.overwriting import inputs_protected, note_input
from hetnet.duplicates.grouping import Pair, judged
from hetnet.duplicates.report import check_report, write_report
from hetnet.formats.loading import collector_paused, resolve
from hetnet.formats.protocol import Citation, Comparison, Format, ReadOptions, Works
from hetnet.formats.registry import formats


class Duplicates:
    """What `dedupe` found.

    `records` are those of all the files, in their order. `works` has the records of each work.
    `merged`, `doubtful` and `parted` are pairs, each with its `first` and `second` record and a
    `reason`. `unplaced` are the lines of the verdicts whose records were not found.
    """

    def __init__(
        self, comparison: Comparison, files: Sequence[PathLike], verdicts: PathLike | None = None
    ) -> None:
        self._comparison, self._files, self._verdicts = comparison, files, verdicts
        self.records: Sequence[Citation] = comparison.citations
        self._groups, self._pairs, self._rows, self.unplaced = judged(comparison, verdicts, notice)
        self.works = [[self.records[item] for item in group] for group in self._groups]
        self.merged, self.doubtful, self.parted = map(self._with, ("merged", "doubtful", "parted"))

    def _with(self, status: str) -> list[Pair]:
        return [pair for pair in self._pairs if pair.status == status]

    @collector_paused()
    def save(self, path: PathLike) -> str:
        """Write the fullest record of each work. Returns the format, which the suffix picks."""
        check_output(path)
        with self._output(path, [*self._files, *filter(None, [self._verdicts])]) as stream:
            works = Works(self._groups, [(pair.first, pair.second) for pair in self.parted])
            return self._comparison.write(works, Path(path).suffix.lower(), stream)

    def save_report(self, path: PathLike) -> None:
        """Write the pairs as `.csv`, `.tsv` or `.xlsx`, with the verdicts and notes so far."""
        with self._output(path, self._files) as stream:
            check_report(path, self._verdicts)
            write_report(stream, Path(path).suffix.lower(), self._pairs, self._rows)

    @contextmanager
    def _output(self, path: PathLike, inputs: Sequence[PathLike]) -> Iterator[BinaryIO]:
        with inputs_protected():
            for file in inputs:
                note_input(file)
            with atomic_output(path) as stream:
                yield stream


@collector_paused()
def dedupe(*files: PathLike, verdicts: PathLike | None = None, **options: Any) -> Duplicates:
    """Find the records in bibliographic exports that describe one work.

    `verdicts` is a report in which a person has judged pairs. The `options` are those of `load`.
    """
    if not files:
        raise InputError("there are no records to compare", cure="Name at least one file.")
    reading = ReadOptions(**{"papers": True, **options})
    sources = [(s, format) for file in files for s, format in resolve(file, reading) if format]
    compare: Any = _format().compare
    return Duplicates(compare(sources, reading), files, verdicts)


def check_output(path: PathLike) -> None:
    check_suffix(path, _format().suffixes, "records")


def _format() -> Format:
    return next(format for format in formats().values() if format.compare)
