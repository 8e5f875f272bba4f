"""The fullest of a work's records, completed from the others."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

from hetnet_adapters.bibliographic.cleaning import label_key
from hetnet_adapters.bibliographic.distinct.originals import Field, Original
from hetnet_adapters.bibliographic.distinct.writers import Writer
from hetnet_adapters.bibliographic.merging.fields import spans
from hetnet_adapters.bibliographic.merging.titles import Title
from hetnet_adapters.bibliographic.mesh import unqualified
from hetnet_adapters.bibliographic.record import Record, with_whole_abstract

_PLACE = ("year", "volume", "issue", "pages")
# One record's word on these is enough.
_DETAILS = (
    *("editor", "publisher", "place", "series", "edition", "issn", "isbn", "language", "date"),
    "orcid",
    *("abbreviation", "address", "genre", "article_number", "other_title", "funding", "substance"),
)
# All the records add to these.
_LISTS = ("link", "attachment", "groups", "alias", "note")
# These make sense only together: a database's name tells what kind of number the accession is.
_SOURCE = ("accession", "database", "provider")


def fullest(
    work: Sequence[Original], writer: Writer, notes: list[str]
) -> tuple[Original, list[Field]]:
    """The record that leads, and the fields to write. One in the output's format has the lead."""
    ranked = sorted(
        work, key=lambda one: (writer.owns(one), one.record.fullness, len(one.fields)), reverse=True
    )
    if writer.owns(ranked[0]) and ((len(work) == 1 and not notes) or not writer.vocabulary):
        return ranked[0], [*ranked[0].fields, *(Field("note", text) for text in notes)]
    return ranked[0], _Draft(ranked, writer).completed(notes)


class _Draft:
    def __init__(self, ranked: list[Original], writer: Writer) -> None:
        self._work, self._lead, self._writer = ranked, ranked[0], writer
        self._is_own = writer.owns(self._lead)
        bare = replace(self._lead.record, keywords=[], subjects=[])
        self._fields = list(self._lead.fields) if self._is_own else writer.converted(bare)
        # By tag, what its fields say, so that nothing is added twice.
        self._values: dict[str, set[str]] = {}

    def completed(self, notes: list[str]) -> list[Field]:
        lead, others = self._lead, self._work[self._is_own :]
        if not self._is_own and lead.record.id and not self._writer.needs_ids:
            self._write("id", [lead.record.id])
        for role, donor in self._donors():
            self._replace(role, donor)
        for role in (*_DETAILS, "references"):
            donor = next((one for one in self._work if one.texts(role)), lead)
            if donor is not lead or not self._is_own or self._has_lost(role):
                self._take(role, donor)
        self._add_identifiers()
        for role in _SOURCE if not self._is_own else ():
            self._take(role, lead)
        self._add_keywords(others)
        for one in others:
            for role in _LISTS:
                self._take(role, one)
            self._add_other_fields(one)
        self._write("note", [*map(self._provenance, self._work[1:]), *notes])
        if "alias" in self._writer.vocabulary:
            # Documents that cite another of the keys still find the work.
            keys = {one.record.id for one in self._work if self._writer.owns(one)}
            self._write("alias", sorted(keys - {lead.record.id, ""}))
        return self._fields

    def _donors(self) -> Iterator[tuple[str, Original]]:
        """Each main field from the record that has it best. The lead wins a tie."""

        def best(key: Callable[[Record], Any]) -> Original:
            return max(self._work, key=lambda one: key(one.record))

        lead = self._lead.record
        if len(self._work) == 1:
            return
        own = Title.of(lead.full_title).letters
        whole = best(
            lambda r: (found := Title.of(r.full_title).letters).startswith(own) * len(found)
        )
        if whole is not self._lead:
            yield "title", whole
        if lead not in with_whole_abstract([one.record for one in self._work]):
            yield "abstract", best(lambda r: len(r.abstract))
        named = best(
            lambda r: (len(r.authors), any(_is_spelt_out(a.person.given) for a in r.authors))
        )
        if named is not self._lead and (self._writer.replaces_authors or not lead.authors):
            yield "authors", named
        # An article that is only online yet has other pages, and often another year.
        placed = best(lambda r: (bool(r.volume), any(s.first < s.last for s in spans(r.pages))))
        for role in (*_PLACE, "venue", "doi"):
            order = [placed, *self._work] if role in _PLACE else self._work
            donor = next((one for one in order if getattr(one.record, role)), self._lead)
            if getattr(donor.record, role) != getattr(lead, role):
                yield role, donor

    def _replace(self, role: str, donor: Original) -> None:
        tags = self._writer.vocabulary.get(role, ())
        offered = donor.fields if self._writer.owns(donor) else self._writer.converted(donor.record)
        if new := [found for found in offered if found.tag in tags]:
            old = (place for place, found in enumerate(self._fields) if found.tag in tags)
            place = next(old, len(self._fields))
            rest = [found for found in self._fields[place:] if found.tag not in tags]
            self._fields[place:] = new + rest
            self._values.clear()

    def _has_lost(self, role: str) -> bool:
        """MEDLINE's addresses stand among its authors, and go when those are replaced."""
        had = self._lead.having(role)
        return bool(had) and had[0] not in self._fields

    def _take(self, role: str, donor: Original) -> None:
        if not (texts := donor.texts(role)):
            return
        if self._writer.owns(donor) and (found := donor.having(role)):
            self._add(found)
        else:
            self._write(role, texts)

    def _write(self, role: str, texts: list[str]) -> None:
        self._add(self._writer.written(role, texts))

    def _add(self, fields: list[Field]) -> None:
        for found in fields:
            held = self._held(found.tag)
            if (identity := self._writer.identity(found.value)) not in held:
                held.add(identity)
                self._fields.append(found)

    def _held(self, tag: str) -> set[str]:
        if tag not in self._values:
            values = (value for other, value in self._fields if other == tag)
            self._values[tag] = set(map(self._writer.identity, values))
        return self._values[tag]

    def _add_identifiers(self) -> None:
        lead = self._lead.record
        held = set(lead.identifiers) if self._is_own else {f"pmid:{lead.identifier('pmid')}"}
        for code in dict.fromkeys(code for one in self._work for code in one.record.identifiers):
            scheme, _, value = code.partition(":")
            if scheme == "doi" or code in held:
                continue
            is_first = not any(other.startswith(f"{scheme}:") for other in held - {"pmid:"})
            held.add(code)
            if is_first and scheme in self._writer.vocabulary:
                self._write(scheme, [value.upper()])
            else:
                is_capitals = scheme in ("pmid", "pmcid", "wos", "openalex")
                self._write("identifier", [code.upper() if is_capitals else code])

    def _add_keywords(self, others: list[Original]) -> None:
        held = set(map(label_key, self._lead.record.terms)) if self._is_own else set()
        for one in others:
            record = one.record
            if self._writer.owns(one):
                self._add(self._writer.movable(one.having("keywords")))
                record = Record(keywords=[*record.marks] * (one.file.family == "marc"))
            else:
                keywords = [
                    k for k in (*record.keywords, *record.marks) if label_key(k) not in held
                ]
                whole = (s._replace(label=s.subdivided or s.label) for s in record.subjects)
                subjects = [s for s in whole if s.label and label_key(s.label) not in held]
                record = _qualified(Record(keywords=keywords, subjects=subjects), one, self._writer)
            held.update(map(label_key, one.record.terms))
            if record.terms:
                self._add(self._writer.keywords(record))

    def _add_other_fields(self, one: Original) -> None:
        """What has no role keeps its tag where that is free, and else becomes a note."""
        fields = self._writer.movable(one.others) if self._writer.owns(one) else one.others
        free = {found.tag for found in fields if not self._held(found.tag)}
        is_carried = self._writer.carries(one)
        for found in fields:
            if is_carried and found.tag in free:
                self._add([found])
            elif not is_carried or self._writer.identity(found.value) not in self._held(found.tag):
                name = one.file.headings.get(found.tag, found.tag)
                texts = (text for text in one.file.texts(*found) if text)
                self._write("note", [f"{name}: {text}".removeprefix(": ") for text in texts])

    def _provenance(self, one: Original) -> str:
        record, lead = one.record, self._lead.record
        names = [text for role in ("id", *_SOURCE) for text in one.texts(role)]
        if Title.of(record.full_title).letters != Title.of(lead.full_title).letters:
            names.append(record.full_title)
        if lead.doi and record.doi.lower() != lead.doi.lower():
            names.append(record.doi)
        found = ", ".join(dict.fromkeys(filter(None, (record.id, *names))))
        return f"Also in {one.file.name}" + f" ({found})" * bool(found)


def _is_spelt_out(given: str) -> bool:
    return len(first := given.partition(" ")[0]) > 2 and "." not in first


def _qualified(terms: Record, one: Original, writer: Writer) -> Record:
    """With the MeSH qualifiers that reading took off, where reading will take them off again."""
    written = {bare: t for t in one.texts("keywords") if (bare := unqualified(t)) != t}
    if written and writer.has_one_list:
        return Record(keywords=[written.get(term, term) for term in terms.terms])
    return replace(terms, keywords=[written.get(term, term) for term in terms.keywords])
