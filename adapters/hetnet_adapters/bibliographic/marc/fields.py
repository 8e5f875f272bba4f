"""What MARC's fields mean, in either of its syntaxes."""

import re
from collections import defaultdict
from typing import NamedTuple

from hetnet.graph import names
from hetnet_adapters.bibliographic.cleaning import plain, year_in
from hetnet_adapters.bibliographic.identifiers import issns_in, orcids_in
from hetnet_adapters.bibliographic.marks import MARK
from hetnet_adapters.bibliographic.names import author, body
from hetnet_adapters.bibliographic.record import Author, Heading, Record

# Names hetnet in an 883.
PROCESS = "hetnet"
_SUBJECTS = ("600", "610", "611", "630", "647", "650", "651")
_OTHER_ROLE = re.compile(r"ed(?:itor|t|\b)|tr(?:ansl|l|\b)|ill|publisher|pbl|former owner")


class Field(NamedTuple):
    """A control field has one subfield, with no code."""

    tag: str
    indicators: str
    subfields: list[tuple[str, str]]

    def all(self, codes: str) -> list[str]:
        return [value for code, value in self.subfields if code in codes]

    def text(self, codes: str) -> str:
        return unpunctuated(" ".join(self.all(codes)))

    @property
    def links(self) -> set[str]:
        return {re.split(r"[.\\]", link)[0] for link in self.all("8")}


def unpunctuated(text: str) -> str:
    """Less the punctuation that cataloguers put before the next subfield.

    >>> unpunctuated("Programming Perl /"), unpunctuated("Art."), unpunctuated("Wall, L.")
    ('Programming Perl', 'Art', 'Wall, L.')
    """
    text = plain(text.replace("\x98", "").replace("\x9c", "")).rstrip(" /:;,=")
    return text if re.search(r"(?:\b[A-Z]|\.\.|\betc)\.$", text) else text.removesuffix(".")


def predictions(fields: list[Field]) -> list[int]:
    """The places of the fields that hetnet added: its 883s, and the fields linked to them."""
    ours = [field for field in fields if field.tag == "883" and PROCESS in field.all("a")]
    links = {link for field in ours for link in field.links}
    return [i for i, field in enumerate(fields) if links and field.links & links]


def fault_of(fields: list[Field], leader: str) -> str:
    """Why this is no bibliographic record in MARC 21; empty if it is one."""
    tags = {field.tag for field in fields}
    if leader[6:7] in set("zuvxyqw"):
        return "it is an authority or holdings record, not a bibliographic one"
    if "200" in tags and "245" not in tags:
        return "it is UNIMARC, with its title in field 200, and not MARC 21"
    return "" if fields else "it has no fields"


def record_of(fields: list[Field], leader: str, label: str | None) -> Record:
    predicted, by_tag = set(predictions(fields)), defaultdict(list)
    record = Record(kind="article" if leader[7:8] in ("a", "b") else "book")
    for place, field in enumerate(fields):
        if place not in predicted:
            by_tag[field.tag].append(field)
        elif field.tag != "883":
            record.subjects.append(Heading(MARK))

    def texts(tag: str, codes: str) -> list[str]:
        return [text for field in by_tag[tag] if (text := field.text(codes))]

    def first(codes: str, *tags: str) -> str:
        return next((text for tag in tags for text in texts(tag, codes)), "")

    record.id = " ".join(first("", "001").split())
    record.title = first("a", "245") or first("k", "245")
    record.subtitle = first("bnp", "245")
    record.abstract = " ".join(part for field in by_tag["520"] for part in field.all("ab"))
    record.abstract = record.abstract or " ".join(texts("505", "at"))
    fixed = "".join(value for field in by_tag["008"] for _, value in field.subfields)
    record.year = year_in(fixed[7:11]) or year_in(first("c", "264", "260"))
    # The second indicator 2 marks a link to a related work.
    links = (u for field in by_tag["856"] if field.indicators[1:] != "2" for u in field.all("u"))
    record.identify_by(*texts("024", "a"), *links)
    record.identify("lccn", first("a", "010").replace(" ", ""))
    for number in texts("035", "a"):
        if number.startswith("(OCoLC)"):
            record.identify("oclc", re.sub(r"^\D*0*", "", number))
    for tag in ("100", "110", "111", "700", "710", "711"):
        record.authors += [found for field in by_tag[tag] for found in _author(field)]
    series = first("a", "830", "440", "490").partition(" ; ")[0]
    record.set_venue(first("t", "773") or series, issns=issns_in(first("x", "773")))
    record.keywords = [unpunctuated(term) for field in by_tag["653"] for term in field.all("a")]
    record.subjects += [_heading(field) for tag in _SUBJECTS for field in by_tag[tag]]
    record.note_label(label, texts(label or "", "a"))
    return record


def _author(field: Field) -> list[Author]:
    roles = field.all("e4")
    # With a title, an added entry names another work.
    if field.all("t") or (roles and all(map(_OTHER_ROLE.match, roles))):
        return []
    if not field.tag.endswith("00"):
        return body(field.text("ab"))
    codes = list(orcids_in(" ".join(code for code in field.all("01") if "orcid" in code.lower())))
    codes += [f"authority:{code}" for code in field.all("0")[:1] if not codes]
    # Cataloguers tell namesakes apart by their years of birth.
    if born := year_in(field.text("d")):
        codes.append(f"born:{field.text('a')} {born}")
    return author(field.text("a"), tuple(codes), tuple(field.all("u")))


def _heading(field: Field) -> Heading:
    label = field.text("a" if field.tag in ("650", "651") else "abcdt")
    divisions = [unpunctuated(part) for part in field.all("vxyz")]
    codes = [code.removeprefix("(uri)").strip().rstrip(".") for code in field.all("0")]
    authority = next(filter(names.is_iri, codes), codes[0] if codes else "")
    return Heading(label, authority, subdivided="--".join([label, *divisions]) * bool(divisions))
