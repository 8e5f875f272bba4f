"""XML as parsers want it: UTF-8, whole, and within the limits."""

import re
from typing import Any
from xml.parsers import expat

from hetnet.core.errors import InputError
from hetnet.formats import limits
from hetnet.formats.source import Source

_DECLARATION = re.compile(rb"\s*<\?xml[^>]*\?>")


def checked_xml(source: Source) -> bytes:
    """The document in UTF-8 with no declaration, once it is known to be well formed."""
    data = source.as_unicode().text().replace("\r\n", "\n").replace("\r", "\n").encode()
    if declaration := _DECLARATION.match(data):
        data = b"\n" * declaration[0].count(b"\n") + data[declaration.end() :]
    parser = expat.ParserCreate()
    depth = 0

    def enter(*_: object) -> None:
        nonlocal depth
        depth += 1
        if depth > limits.NESTING:
            problem = f"its elements are nested more than {limits.NESTING} deep"
            line = parser.CurrentLineNumber
            raise InputError(problem, file=source, line=line, cure="Flatten it.")

    def leave(_: str) -> None:
        nonlocal depth
        depth -= 1

    entities: dict[str, int] = {}

    def declare(name: str, _: bool, value: str | None, *rest: object) -> None:
        inner = re.findall(r"&([^;&\s]+);", value or "")
        entities[name] = len(value or "") + sum(entities.get(used, 0) for used in inner)
        if value is None or entities[name] > limits.XML_ENTITY:
            problem = f"the entity {name} names another file or expands too far"
            line = parser.CurrentLineNumber
            raise InputError(problem, file=source, line=line, cure="Write its text in its place.")

    parser.StartElementHandler, parser.EndElementHandler = enter, leave
    parser.EntityDeclHandler = declare
    try:
        parser.Parse(data, True)
    except expat.ExpatError as error:
        raise _malformed(expat.ErrorString(error.code), error.lineno, source) from error
    return data


def xml_tree(data: bytes, source: Source) -> Any:
    """The root element of `checked_xml`, with entities and CDATA as plain text, and no comments."""
    from lxml import etree

    parser = etree.XMLParser(
        resolve_entities="internal", no_network=True, huge_tree=True, remove_comments=True
    )
    try:
        return etree.fromstring(data, parser)
    except etree.XMLSyntaxError as error:
        raise _malformed(error.msg, error.lineno, source) from error


def _malformed(reason: str, line: int | None, source: Source) -> InputError:
    cure = "Check that it is complete, or export it again."
    return InputError(f"it is not well-formed XML ({reason})", file=source, line=line, cure=cure)
