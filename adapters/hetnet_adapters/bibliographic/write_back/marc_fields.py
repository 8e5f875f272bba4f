"""The fields that hetnet adds to a MARC record: headings as it learned them, each with an 883."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from itertools import count
from typing import NamedTuple

from hetnet.formats import WriteBack
from hetnet.graph import Class, names
from hetnet_adapters.bibliographic.cleaning import label_key
from hetnet_adapters.bibliographic.marc.fields import Field, added_by_hetnet
from hetnet_adapters.bibliographic.marc.headings import SUBDIVISIONS, SUBJECTS, heading_of
from hetnet_adapters.bibliographic.marks import MARKS
from hetnet_adapters.bibliographic.merging.headings import authority_key
from hetnet_adapters.bibliographic.write_back.records import Marks

_LINKING_NUMBER = re.compile(r"\s*(\d{1,20})")


class Change(NamedTuple):
    """The places of the fields that go, and the new fields by the place of the one they follow."""

    removed: list[int]
    added: dict[int, list[Field]]

    def applied(self, fields: list[Field]) -> list[Field]:
        kept = self.added.get(-1, []).copy()
        for place, field in enumerate(fields):
            kept += [field] * (place not in self.removed) + self.added.get(place, [])
        return kept


class Cataloguer:
    """Knows how the catalogue that a model learned from writes each class."""

    def __init__(self, job: WriteBack) -> None:
        graphs = [graph.whole for graph in (job.options.like, job.graph) if graph is not None]
        # By a key of an authority, a whole heading or a main heading; the commonest first.
        self._forms: dict[tuple[str, str], list[Field]] = defaultdict(list)
        for text in dict.fromkeys(t for graph in graphs for t in graph.report.marc_headings):
            heading = heading_of(field := Field.parse(text[:3], text[3:]))
            self._forms["authority", authority_key(heading.authority)].append(field)
            self._forms["vocabulary", _vocabulary(heading.authority)].append(field)
            self._forms["whole", label_key(heading.subdivided or heading.label)].append(field)
            self._forms["main", label_key(heading.label)].append(field)
        self.heading = cache(self._heading)

    def change(self, fields: list[Field], marks: Marks) -> Change:
        earlier = sorted(added_by_hetnet(fields))
        kept = [(place, field) for place, field in enumerate(fields) if place not in earlier]
        new = sorted(self._fields(marks, (field for _, field in kept)), key=lambda f: f.tag)
        # The date of a mark is the day on which it was first written.
        if list(map(_undated, new)) == [_undated(fields[place]) for place in earlier]:
            return Change([], {})
        added = defaultdict(list)
        for field in new:
            # After the last field whose tag is not greater: catalogues keep an order of their own.
            added[max((p for p, f in kept if f.tag <= field.tag), default=-1)].append(field)
        return Change(earlier, added)

    def _fields(self, marks: Marks, kept: Iterable[Field]) -> Iterator[Field]:
        links = (_LINKING_NUMBER.match(link) for field in kept for link in field.all("8"))
        taken = {int(link[1]) for link in links if link}
        free = (number for number in count(1) if number not in taken)
        process, today = ("a", MARKS[marks.origin]), ("d", f"{date.today():%Y%m%d}")
        for (label, score), number in zip(marks.labels, free, strict=False):
            link, heading = ("8", f"{number}\\p"), self.heading(label)
            yield heading._replace(subfields=[link, *heading.subfields])
            if marks.origin == "model":
                confidence = ("c", f"{min(max(score, 0), 1):.3f}")
                yield Field("883", "0 ", [link, process, confidence, today])
            else:
                yield Field("883", "2 ", [link, process, today])
        if marks.origin == "person" and not marks.labels:
            yield Field("883", "2 ", [process, today])

    def _heading(self, label: Class) -> Field:
        uri = label.iri if _is_public(label.iri or "") else None
        if not (forms := self._learned(label, uri)):
            # A concept with no example is written like the others of its vocabulary.
            field = plain_heading(label.name, uri or "")
            peers = self._forms.get(("vocabulary", _vocabulary(uri)), []) if uri else []
            if like := next((peer for peer in peers if peer.tag == "650"), None):
                source = [("2", code) for code in like.all("2")]
                return Field("650", like.indicators, field.subfields + source)
            return field
        field = forms[0]
        alike = [f for f in forms if (f.tag, f.all("2")) == (field.tag, field.all("2"))]
        if len({label_key(heading_of(form).subdivided) for form in alike}) > 1:
            # The class is the main heading, and its examples differ in their subdivisions.
            bare = next((form for form in alike if not form.all(SUBDIVISIONS)), None)
            field = bare or field.without(SUBDIVISIONS + "019")
        has_uri = uri and authority_key(uri) in map(authority_key, field.all("0"))
        if uri and not has_uri and field.tag in SUBJECTS:
            return field._replace(subfields=[*field.subfields, ("0", uri)])
        return field

    def _learned(self, label: Class, uri: str | None) -> list[Field]:
        for code in (label.iri, names.local_name(label.iri)) if label.iri else ():
            if forms := self._forms.get(("authority", authority_key(code) or "?")):
                return forms
        for kind in ("whole", "main"):
            for name in (*label.names, label.id):
                forms = self._forms.get((kind, label_key(name)), [])
                # One with another URI is a namesake.
                if uri:
                    forms = [f for f in forms if not names.is_iri(heading_of(f).authority)]
                if forms:
                    return sorted(forms, key=lambda form: bool(form.all("0")) and _has_twins(forms))
        return []


def _has_twins(forms: list[Field]) -> bool:
    return len({heading_of(form).authority for form in forms} - {""}) > 1


def _vocabulary(uri: str) -> str:
    return authority_key(re.sub("[^/#]*$", "", uri))


def _undated(field: Field) -> Field:
    return field.without("d") if field.tag == "883" else field


def _is_public(iri: str) -> bool:
    return bool(iri) and not iri.startswith("urn:hetnet:")


def plain_heading(label: str, iri: str) -> Field:
    """A topic from a source that is not specified."""
    return Field("650", " 4", [("a", printable(label)), *[("0", iri)] * _is_public(iri)])


def printable(text: str) -> str:
    return re.sub("[\x00-\x1f\ufffe\uffff]", " ", text)
