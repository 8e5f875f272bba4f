"""Annif's tables without a header, which only the URIs in them tell from other tables."""

import re
from collections.abc import Iterable

from hetnet.formats import Reading, Source
from hetnet.formats.cells import Row, tidy
from hetnet.formats.delimited import delimited_rows, sample_rows, separator_in
from hetnet.graph import names
from hetnet_adapters.bibliographic.syntax.tabs import tab_rows

_BRACKETED = re.compile(r'>"?[,;]|[,;]"?<')


def rows(source: Source, reading: Reading) -> Iterable[Row]:
    if separator := _other_separator(source):
        return tidy(delimited_rows(source, separator, reading))
    return tab_rows(source.lines())


def first_rows(source: Source) -> list[list[str]]:
    """The first rows, less their empty cells at the end."""
    if separator := _other_separator(source):
        found = tidy(list(enumerate(sample_rows(source.head, separator)[:50])))
    else:
        found = list(tab_rows(source.head.splitlines()[:50]))
    return [row[: max(i for i, cell in enumerate(row, 1) if cell)] for _, row in found]


def _other_separator(source: Source) -> str | None:
    """A spreadsheet saves them with commas or semicolons."""
    head = source.head
    return separator_in(head) if "\t" not in head and _BRACKETED.search(head) else None


def uri_in(text: str) -> str:
    """A URI, with or without angle brackets; empty if the text is anything else.

    >>> uri_in("<urn:x:sea>"), uri_in("http://example.org/sea"), uri_in("<urn:x:se")
    ('urn:x:sea', 'http://example.org/sea', '')
    """
    uri = text[1:-1] if text[:1] + text[-1:] == "<>" else text
    return uri if names.is_iri(uri) else ""
