"""MARC's fields, and what their links to an 883 say of who made them."""

import re
from typing import NamedTuple

from hetnet_adapters.bibliographic.cleaning import plain
from hetnet_adapters.bibliographic.marks import ORIGINS

# A linking number, perhaps a sequence number, and the type "metadata provenance". Holdings use
# the same numbers with no type, or with another.
_PROVENANCE = re.compile(r"\s*(\d{1,20})(?:\.\d+)?\\p\s*")
_OWN_STOP = re.compile(r"(?:\b[A-Z]|\.\.|\betc)\.$")

# The start of the $u by which an 883 names the task of a given label or a decision.
TASK = "urn:hetnet:task:"


class Field(NamedTuple):
    """A control field has no indicators, and one subfield with no code."""

    tag: str
    indicators: str
    subfields: list[tuple[str, str]]

    @classmethod
    def parse(cls, tag: str, text: str) -> "Field":
        """From a field as binary MARC has it. Catalogues add control fields such as SYS."""
        head, *parts = text.split("\x1f")
        if tag.startswith("00") or not (parts or tag.isdigit()):
            return cls(tag, "", [("", text)])
        subfields = [(part[0], part[1:]) for part in parts if part]
        return cls(tag, head[:2].ljust(2), [("", head[2:]), *subfields] if head[2:] else subfields)

    @property
    def content(self) -> str:
        """The text that `parse` takes."""
        parts = [f"\x1f{code}{value}" if code else value for code, value in self.subfields]
        return self.indicators + "".join(parts)

    def all(self, codes: str) -> list[str]:
        return [value for code, value in self.subfields if code in codes]

    def text(self, codes: str) -> str:
        return unpunctuated(" ".join(found)) if (found := self.all(codes)) else ""

    def without(self, codes: str) -> "Field":
        return Field(self.tag, self.indicators, [s for s in self.subfields if s[0] not in codes])

    @property
    def provenance_links(self) -> set[int]:
        return {int(found[1]) for link in self.all("8") if (found := _PROVENANCE.fullmatch(link))}


def unpunctuated(text: str) -> str:
    """Less the punctuation that cataloguers put before the next subfield.

    >>> unpunctuated("Programming Perl /"), unpunctuated("Art."), unpunctuated("Wall, L.")
    ('Programming Perl', 'Art', 'Wall, L.')
    """
    text = plain(text.replace("\x98", "").replace("\x9c", "")).rstrip(" /:;,=")
    return text[:-1] if text[-1:] == "." and not _OWN_STOP.search(text[-5:]) else text


def added_by_hetnet(fields: list[Field]) -> dict[int, Field]:
    """The places of hetnet's 883s, and of the one field that each is for, with the 883."""
    notes = {place: field for place, field in enumerate(fields) if field.tag == "883"}
    if not notes:
        return {}
    ours = {place: note for place, note in notes.items() if origin_of(note)}
    shared = {
        n for place, note in notes.items() if place not in ours for n in note.provenance_links
    }
    links = {place: field.provenance_links for place, field in enumerate(fields)} if ours else {}
    for place, note in list(ours.items()):
        linked = [p for p, found in links.items() if p not in notes and found & links[place]]
        # Where two records were merged, another producer's field may have the same number.
        if len(linked) > bool(shared & links[place]):
            ours[max(linked, key=lambda p: (fields[p].content[:2] == " 4", p))] = note
    return ours


def origin_of(note: Field) -> str:
    """Empty for another producer's 883."""
    return next((ORIGINS[process] for process in note.all("a") if process in ORIGINS), "")


def task_of(note: Field) -> str:
    return next((uri.removeprefix(TASK) for uri in note.all("u") if uri.startswith(TASK)), "")


def machine_links(fields: list[Field]) -> set[int]:
    """The links of others' 883s. Only the first indicator 2 says that no machine helped."""
    notes = (field for field in fields if field.tag == "883" and not origin_of(field))
    return {link for note in notes if note.indicators[:1] != "2" for link in note.provenance_links}


def printable(text: str) -> str:
    return re.sub("[\x00-\x1f\ufffe\uffff]", " ", text)
