"""The DBLP four-area network (Ji, Sun, Danilevsky, Han and Gao, ECML PKDD 2010)."""

from dataclasses import replace

from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet_adapters.datasets.common import LABEL, class_entity, member, rows

# Each type, by the name that the files give it.
_TYPES = {"paper": "paper", "author": "author", "conf": "venue", "term": "term"}
_AREAS = {"0": "Database", "1": "Data Mining", "2": "AI", "3": "Information Retrieval"}


def _sniff(source: Source) -> int:
    return SURE if {"paper_author.txt", "paper_conf.txt"} <= source.children.keys() else NO


def _decoded(source: Source) -> Source:
    """The set as published has a few GBK characters, too few for their encoding to be guessed."""
    is_known = source.encoding or source.charset.lower().startswith("utf")
    return source if is_known else replace(source, encoding="gb18030")


def _read(folder: Source, reading: Reading) -> None:
    builder = reading.builder
    entities: dict[str, dict[str, int]] = {}
    for stem, type in _TYPES.items():
        if stem == "term" and "paper_term.txt" not in folder.children:
            continue
        known = entities[stem] = {}
        for _, (id, *text) in rows(_decoded(member(folder, f"{stem}.txt")), reading, 1):
            known[id] = builder.entity(id, type, scope=type)
            if name := " ".join(text).strip():
                builder.text(known[id], "title" if type == "paper" else "name", name)
    builder.report.records += len(entities["paper"])

    def are_known(source: Source, line: int, *ends: tuple[str, str]) -> bool:
        for stem, id in ends:
            if id not in entities[stem]:
                cure = f"Check that {stem}.txt is complete"
                reading.bad(f"{stem}.txt has no id {id!r}", source, line, cure)
                return False
        return True

    for stem, known in entities.items():
        if stem != "paper":
            source = member(folder, f"paper_{stem}.txt")
            for line, (paper, other, *_) in rows(source, reading, 2):
                if are_known(source, line, ("paper", paper), (stem, other)):
                    builder.link(entities["paper"][paper], _TYPES[stem], known[other])
        if labels := folder.children.get(f"{stem}_label.txt"):
            for line, (id, area, *_) in rows(labels, reading, 2):
                if are_known(labels, line, (stem, id)):
                    builder.link(
                        known[id], LABEL, class_entity(builder, area, _AREAS.get(area, ""))
                    )


FORMAT = Format("dblp-four-area", "the folder of DBLP four-area", sniff=_sniff, read=_read)
