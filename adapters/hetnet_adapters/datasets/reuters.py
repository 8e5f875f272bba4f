"""Reuters-21578, Distribution 1.0."""

import html
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

from hetnet.formats import NO, SURE, Format, Reading, Source
from hetnet.graph import GraphBuilder
from hetnet_adapters.datasets.common import class_entity

TOPICS = "topics"
_CATEGORY_SETS = (TOPICS, "places", "people", "orgs", "exchanges")
_CONTROL = re.compile(r"&#(?:[12]?\d|3[01]|127);|[\x00-\x08\x0b-\x1f]")


@dataclass(frozen=True)
class Story:
    id: str
    # Its part of the ModApte split: train, test or unused.
    split: str
    title: str
    text: str
    labels: list[str]


def _sniff(source: Source) -> int:
    return SURE if any("<REUTERS " in file.head[:500] for file in _files(source)[:1]) else NO


def _files(source: Source) -> list[Source]:
    if not source.is_folder:
        return [source]
    return [child for child in source.children.values() if child.suffix == ".sgm"]


def _read(source: Source, reading: Reading) -> None:
    # The other category sets are annotations too: as evidence they would give topics away.
    wanted = reading.options.label
    relation = wanted if wanted and wanted in _CATEGORY_SETS else TOPICS
    add_stories(stories(source, reading, relation), reading.builder, relation)


def stories(source: Source, reading: Reading, category_set: str = TOPICS) -> Iterator[Story]:
    for file in _files(source):
        before, *parts = (
            replace(file, encoding=file.encoding or "latin-1").text().split("<REUTERS ")
        )
        line = before.count("\n") + 1
        for part in parts:
            attributes = dict(re.findall(r'\b(\w+)="([^"]*)"', part[:200].partition(">")[0]))
            if "NEWID" in attributes and "</REUTERS>" in part:
                yield _story(part, attributes, category_set)
            else:
                reading.bad("the story is cut short", file, line, "Download the file again")
            line += part.count("\n")


def _story(markup: str, attributes: dict[str, str], category_set: str) -> Story:
    split = attributes.get("LEWISSPLIT", "").lower()
    is_used = attributes.get("TOPICS") == "YES" and split in ("train", "test")
    content = _element(markup, "TEXT")
    title, body = _element(content, "TITLE"), _element(content, "BODY")
    labels = re.findall(r"<D>([^<]*)</D>", _element(markup, category_set.upper()))
    return Story(
        attributes["NEWID"],
        split if is_used else "unused",
        _plain(title),
        _plain(body if title or body else content),
        list(dict.fromkeys(labels)),
    )


def _element(markup: str, name: str) -> str:
    return markup.partition(f"<{name}")[2].partition(">")[2].partition(f"</{name}>")[0]


def _plain(markup: str) -> str:
    return html.unescape(_CONTROL.sub("", markup)).strip()


def add_stories(found: Iterable[Story], builder: GraphBuilder, relation: str = TOPICS) -> None:
    for story in found:
        entity = builder.entity(story.id, "document")
        builder.report.records += 1
        builder.attribute(entity, "split", story.split, "id")
        for field, text in (("title", story.title), ("text", story.text)):
            if text:
                builder.text(entity, field, text)
        for label in story.labels:
            builder.link(entity, relation, class_entity(builder, label, label, relation))


FORMAT = Format("reuters21578", "Reuters-21578 SGML files", (".sgm",), sniff=_sniff, read=_read)
