"""What write-back puts into an RDF export, taken out before the graph could learn from it."""

from collections.abc import Iterable, Iterator
from typing import Any

import pyoxigraph as ox

from hetnet.formats import Reading, Source
from hetnet.graph import names
from hetnet_adapters.bibliographic.cleaning import split
from hetnet_adapters.bibliographic.keyword_lists import PLAIN
from hetnet_adapters.bibliographic.marks import MARK, is_marked
from hetnet_adapters.bibliographic.rdf.records import RdfRecords
from hetnet_adapters.rdf.reading import parse_rdf

DC = "http://purl.org/dc/elements/1.1/"
# Where in its file a node is described. Only write-back states it, in a copy for its own use.
PLACE = names.HN + "place"
_TAG = DC + "subject"
_SIFTED = {PLACE, _TAG, names.SCHEMA + "keywords", "https://schema.org/keywords"}


def parse_marked(syntax: ox.RdfFormat, source: Source, reading: Reading, text: str) -> None:
    """Read `text` in place of the file's own. Its marks go to its records, as in other formats."""
    # For each subject, the row of a statement about it.
    rows: dict[Any, int] = {}
    marks: list[tuple[Any, str]] = []
    places: list[tuple[Any, int]] = []

    def kept(quad: Any) -> Any:
        subject, predicate, value, graph = quad
        if predicate.value not in _SIFTED or not isinstance(value, ox.Literal):
            return quad
        if predicate.value == PLACE and value.value.isdecimal():
            return places.append((subject, int(value.value)))
        is_tag = predicate.value == _TAG
        keywords = [value.value.strip()] if is_tag else split(value.value, ";,")
        if not (found := list(filter(is_marked, keywords))):
            return quad
        marks.extend((subject, mark) for mark in found)
        rest = PLAIN.without_marks(value.value)
        # One space before the marks stands for an empty text of the user's.
        if is_tag or not (rest or MARK.match(value.value[1:])):
            return None
        return ox.Quad(subject, predicate, ox.Literal(rest, language=value.language), graph)

    def sifted(quads: Iterable[Any]) -> Iterator[Any]:
        # A faulty file is parsed twice.
        for found in (rows, marks, places):
            found.clear()
        for row, quad in enumerate(quad for quad in map(kept, quads) if quad is not None):
            rows[quad.subject] = row
            yield quad

    is_plain = names.HN not in text and not MARK.search(text)
    nodes = parse_rdf(syntax, source, reading, text.encode(), iter if is_plain else sifted).subject
    records = reading.collector(RdfRecords)
    for subject, mark in marks:
        if subject in rows:
            records.marks[int(nodes[rows[subject]])][mark] = None
    for subject, place in places:
        if subject in rows:
            records.places[int(nodes[rows[subject]])].append((source, place))
