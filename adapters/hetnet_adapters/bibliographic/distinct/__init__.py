"""One record of each work, written with all that its duplicates say."""

from collections.abc import Sequence

from hetnet.formats import Format, ReadOptions, Source
from hetnet.formats.protocol import Comparison

_SUFFIXES = (
    *(".ris", ".bib", ".xml", ".enw", ".nbib", ".json", ".mrc", ".marcxml"),
    *(".csv", ".tsv", ".xlsx", ".jsonl", ".txt"),
)


def _compare(sources: Sequence[tuple[Source, Format]], options: ReadOptions) -> Comparison:
    # Every command lists the formats, and few need the writers.
    from hetnet_adapters.bibliographic.distinct.comparison import RecordComparison

    return RecordComparison(sources, options)


FORMAT = Format("distinct-records", "one record of each work", _SUFFIXES, compare=_compare)
