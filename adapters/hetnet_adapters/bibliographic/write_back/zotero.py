"""Labels added to Zotero RDF, as tags."""

import re
from collections.abc import Iterator
from typing import BinaryIO

from hetnet.formats import WriteBack
from hetnet.graph.names import HN
from hetnet_adapters.bibliographic.rdf.marked import DC, PLACE
from hetnet_adapters.bibliographic.write_back import xml_text
from hetnet_adapters.bibliographic.write_back.rdf_places import marks_by_place
from hetnet_adapters.bibliographic.write_back.records import Marks
from hetnet_adapters.bibliographic.write_back.splicing import (
    Edit,
    TextOutput,
    edited,
)
from hetnet_adapters.bibliographic.write_back.xml_text import Element

_NAMESPACE = re.compile(r"""\s(xmlns(?::[^\s=]+)?)\s*=\s*["']([^"']*)""")
_LOCAL_ID = re.compile(r"""\srdf:(?:about|resource)=["']#""")


def write_back(job: WriteBack, stream: BinaryIO) -> None:
    (first, marks), *rest = marks_by_place(job, "zotero-rdf", _places).items()
    out = TextOutput([first])
    root = _root(out.text)
    edits = [e._replace(text=out.writable(e.text)) for e in _edits(out.text, root, marks)]
    known, more = _namespaces(out.text, root), list[str]()
    for number, (source, marks) in enumerate(rest, 2):
        more += map(out.writable, _moved(source.text(), marks, known, number))
    out.write(stream, [*edits, *xml_text.renewed(out.text, root, [], more)])


def _root(text: str) -> Element:
    return next(xml_text.elements_in(text, ["RDF"]))


def _items(parent: Element) -> Iterator[Element]:
    for child in parent.children:
        if child.named("itemType"):
            yield child
        yield from _items(child)


def _places(text: str) -> Iterator[Edit]:
    tag = PLACE.removeprefix(HN)
    for item in _items(_root(text)):
        yield Edit(item.inner_end, item.inner_end, f'<{tag} xmlns="{HN}">{item.start}</{tag}>')


def _namespaces(text: str, element: Element) -> dict[str, str]:
    return dict(_NAMESPACE.findall(text, element.start, element.inner_start))


def _edits(text: str, root: Element, marks: dict[int, Marks]) -> Iterator[Edit]:
    declared = f' xmlns:dc="{DC}"' * (_namespaces(text, root).get("xmlns:dc") != DC)
    for item in _items(root):
        if item.start in marks:
            tags = map(xml_text.content, marks[item.start].keywords)
            added = [f"<dc:subject{declared}>{tag}</dc:subject>" for tag in tags]
            ours = xml_text.marked(text, item.named("subject"))
            yield from xml_text.renewed(text, item, ours, added)


def _moved(text: str, marks: dict[int, Marks], known: dict[str, str], number: int) -> Iterator[str]:
    """What a further file describes, as it must be written inside the first."""
    text = edited(text, _edits(text, _root(text), marks))
    root = _root(text)
    needed = [pair for pair in _namespaces(text, root).items() if pair not in known.items()]
    for child in root.children:
        own, end = _namespaces(text, child), child.start + 1 + len(child.tag)
        declared = "".join(f' {name}="{iri}"' for name, iri in needed if name not in own)
        markup = edited(text, [Edit(end, end, declared)], child.start, child.end)
        # Ids such as #item_5 are counted afresh in each export.
        yield _LOCAL_ID.sub(rf"\g<0>file{number}_", markup)
