"""Which part of an RDF export describes which record.

Only a parser can tell, as a node may have no IRI. So it reads a copy whose parts state their place.
"""

from collections.abc import Callable, Iterable
from dataclasses import replace

from hetnet.formats import Source, WriteBack
from hetnet_adapters.bibliographic.write_back.records import LabelledRecords, Marks
from hetnet_adapters.bibliographic.write_back.splicing import Edit, edited


def marks_by_place(
    job: WriteBack, format: str, stating: Callable[[str], Iterable[Edit]]
) -> dict[Source, dict[int, Marks]]:
    """As `LabelledRecords.own`. `stating` gives the edits that add `PLACE` to a text's parts."""
    copies: dict[Source, Source] = {}
    for source, found in job.sources:
        if found.name == format:
            text = source.text()
            copy = Source.of_bytes(edited(text, stating(text)).encode(), source.filename, "utf-8")
            # Nodes with no IRI are named after it.
            copy.digest = source.digest
            copies[source] = copy
    sources = [(copies.get(source, source), found) for source, found in job.sources]
    own = LabelledRecords.only(replace(job, sources=sources), format).own
    return {source: own[copy] for source, copy in copies.items()}
