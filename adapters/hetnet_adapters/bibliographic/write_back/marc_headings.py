"""How the catalogue that a model learned from writes each class."""

import re
from collections import defaultdict

from hetnet.formats import WriteBack
from hetnet.graph import Class, names
from hetnet_adapters.bibliographic.cleaning import label_key
from hetnet_adapters.bibliographic.marc.fields import Field, printable
from hetnet_adapters.bibliographic.marc.headings import SUBDIVISIONS, SUBJECTS, heading_of
from hetnet_adapters.bibliographic.merging.headings import authority_key

# The subdivisions, and the numbers that may stand for the heading with them.
_NARROWING = SUBDIVISIONS + "019"


class LearnedHeadings:
    def __init__(self, job: WriteBack) -> None:
        graphs = [graph.whole for graph in (job.options.like, job.graph) if graph is not None]
        self._label_tag = names.local_name(job.relation or job.options.label or "")
        # By an authority, its vocabulary, a whole heading or a main one; the commonest first.
        self._fields: dict[tuple[str, str], list[Field]] = defaultdict(list)
        for text in dict.fromkeys(t for graph in graphs for t in graph.report.marc_headings):
            heading = heading_of(field := Field.parse(text[:3], text[3:]))
            self._fields["whole", _name_key(field)].append(field)
            self._fields["main", label_key(heading.label)].append(field)
            if heading.authority:
                self._fields["authority", authority_key(heading.authority)].append(field)
                self._fields["vocabulary", _vocabulary(heading.authority)].append(field)

    def field(self, label: Class) -> Field:
        uri = label.iri if label.iri and _is_public(label.iri) else ""
        field = self._by_authority(label) or self._by_name(label, uri) or self._unseen(label, uri)
        has_uri = authority_key(uri) in map(authority_key, field.all("0"))
        if uri and not has_uri and field.tag in SUBJECTS:
            return field._replace(subfields=[*field.subfields, ("0", uri)])
        return field

    def _by_authority(self, label: Class) -> Field | None:
        keys = set(map(label_key, label.names))
        for code in (label.iri, names.local_name(label.iri)) if label.iri else ():
            found = self._fields.get(("authority", authority_key(code)), [])
            # Two agencies may give one number to different things.
            if found and code != label.iri:
                found = [field for field in found if _name_key(field) in keys]
            if found:
                return _shared(found)
        return None

    def _by_name(self, label: Class, uri: str) -> Field | None:
        for kind, name in ((k, n) for k in ("whole", "main") for n in (*label.names, label.id)):
            found = self._fields.get((kind, label_key(name)), [])
            # One with another URI is a namesake.
            found = [f for f in found if not (uri and names.is_iri(heading_of(f).authority))]
            if len({heading_of(field).authority for field in found} - {""}) > 1:
                found.sort(key=lambda field: heading_of(field).authority not in label.id)
            if found and (kind == "whole" or found[0].tag == self._label_tag):
                return _shared(found)
            if found:
                return found[0].without(_NARROWING)
        return None

    def _unseen(self, label: Class, uri: str) -> Field:
        """A concept with no example is written like the others of its vocabulary."""
        field = plain_heading(label.name, uri)
        peers = self._fields.get(("vocabulary", _vocabulary(uri)), []) if uri else []
        if like := next((peer for peer in peers if peer.tag == "650"), None):
            return Field(
                "650", like.indicators, field.subfields + [("2", s) for s in like.all("2")]
            )
        return field


def _shared(fields: list[Field]) -> Field:
    """The commonest field; its main heading, if those like it differ in their subdivisions."""
    first = fields[0]
    alike = [f for f in fields if (f.tag, f.all("2")) == (first.tag, first.all("2"))]
    if len({label_key(heading_of(field).subdivided) for field in alike}) == 1:
        return first
    return next((f for f in alike if not f.all(SUBDIVISIONS)), first.without(_NARROWING))


def _name_key(field: Field) -> str:
    heading = heading_of(field)
    return label_key(heading.subdivided or heading.label)


def _vocabulary(uri: str) -> str:
    return authority_key(re.sub("[^/#]*$", "", uri))


def _is_public(iri: str) -> bool:
    return bool(iri) and not iri.startswith("urn:hetnet:")


def plain_heading(label: str, iri: str) -> Field:
    """A topic from a source that is not specified."""
    return Field("650", " 4", [("a", printable(label)), *[("0", iri)] * _is_public(iri)])
