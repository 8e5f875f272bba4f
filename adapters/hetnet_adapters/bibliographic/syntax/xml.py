"""XML, one record at a time. No DTD or external entity is ever loaded."""

import re
from collections.abc import Collection, Iterable, Iterator
from html.entities import html5
from typing import Any

from hetnet.core.errors import InputError
from hetnet.formats import Source
from hetnet_adapters.bibliographic.cleaning import single_spaced

_ENTITY = re.compile(rb"&(?!(?:amp|lt|gt|quot|apos);)([A-Za-z]\w{1,31});")
_PROLOG = r"\s*+(?:<\?[^>]*+>\s*+|<!--(?s:.*?)-->\s*+|<!DOCTYPE[^>\[]*+(?:\[[^\]]*+\]\s*)?>\s*+)*+"
_ROOT = re.compile(_PROLOG + r"<(?:[\w.-]+:)?([\w.-]+)")
_CHUNK = 1 << 18


def root_name(source: Source) -> str:
    """The first element's name without its prefix; empty if this is not XML."""
    found = _ROOT.match(source.head)
    return found[1] if found else ""


def elements(source: Source, tags: Collection[str], keep: bool = False) -> Iterator[Any]:
    """Each element with one of the tags, which is freed afterwards unless you `keep` the tree."""
    from lxml import etree

    parser = etree.XMLPullParser(
        ("end",), tag=list(tags), load_dtd=False, no_network=True, resolve_entities="internal"
    )
    try:
        for chunk in _chunks(source):
            parser.feed(chunk)
            for _, element in parser.read_events():
                yield element
                if not keep:
                    element.clear(keep_tail=True)
                    for node in (element, *element.iterancestors()):
                        while node.getparent() is not None and node.getprevious() is not None:
                            del node.getparent()[0]
        parser.close()
        yield from (element for _, element in parser.read_events())
    except etree.XMLSyntaxError as error:
        raise InputError(
            f"it is not well-formed XML ({re.sub(r', line .*', '', error.msg)})",
            file=source,
            line=error.lineno,
            cure="Check that it is complete, or export it again.",
        ) from error


def _chunks(source: Source) -> Iterator[bytes]:
    """dblp defines `&ouml;` and its like in a DTD, so they become character numbers here."""
    with source.open() as stream:
        pending = stream.read(_CHUNK).lstrip()
        while pending:
            more = stream.read(_CHUNK)
            cut = pending.rfind(b"&", -40) if more else -1
            if cut > 0:
                pending, more = pending[:cut], pending[cut:] + more
            yield _ENTITY.sub(_numbered, pending)
            pending = more


def in_ascii(markup: str) -> str:
    """As it can stand in any document, whatever that has for an encoding and a DTD."""
    return _ENTITY.sub(_numbered, markup.encode("ascii", "xmlcharrefreplace")).decode()


def _numbered(entity: re.Match[bytes]) -> bytes:
    characters = html5.get(entity[1].decode() + ";")
    return b"".join(b"&#%d;" % ord(c) for c in characters) if characters else entity[0]


def text_of(element: Any) -> str:
    """The text of an element and its children; empty for None."""
    if element is None:
        return ""
    return single_spaced("".join(element.itertext()) if len(element) else element.text or "")


class Children(dict[str, list[Any]]):
    """An element's children by tag. lxml walks a path in Python, and from its start each time."""

    def __init__(self, children: Iterable[Any]) -> None:
        for child in children:
            self.setdefault(child.tag, []).append(child)

    def all(self, tag: str, *below: str) -> list[Any]:
        """As `findall` with a path of these tags."""
        found = self.get(tag, [])
        for name in below if found else ():
            found = [child for parent in found for child in parent[:] if child.tag == name]
        return found

    def text(self, *path: str) -> str:
        """That of the first element at a path."""
        return text_of(found[0]) if path[0] in self and (found := self.all(*path)) else ""
