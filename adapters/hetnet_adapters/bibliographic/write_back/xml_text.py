"""Well-formed XML as it is written: where its elements lie. lxml would write it anew."""

import html
import re
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from xml.sax.saxutils import escape

from hetnet_adapters.bibliographic.marks import is_marked
from hetnet_adapters.bibliographic.write_back.splicing import Edit, space_before

_QUOTED = "\"[^\"]*+\"|'[^']*+'"
_OTHER = r"<!--.*?-->|<\?.*?\?>"
_MARKUP = re.compile(
    rf"<(/?)([^\s<>/!?]++)(?:[^>\"']++|{_QUOTED})*+>|{_OTHER}|<!\[CDATA\[.*?\]\]>"
    rf"|<!DOCTYPE(?:{_QUOTED}|\[(?:{_OTHER}|{_QUOTED}|[^\]])*+\]|[^>])*+>",
    re.DOTALL,
)
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


@dataclass(slots=True)
class Element:
    # As written, with any prefix.
    tag: str
    start: int
    # Where its content starts and ends.
    inner_start: int
    inner_end: int = 0
    end: int = 0
    children: list["Element"] = field(default_factory=list)

    @property
    def name(self) -> str:
        return self.tag.rpartition(":")[2]

    def named(self, *names: str) -> list["Element"]:
        return [child for child in self.children if child.name in names]


def elements_in(text: str, names: Collection[str]) -> Iterator[Element]:
    """The elements with one of these names, in the order of their ends.

    >>> text = "<a><!-- <b> --><x:b k='>'>1<c/></x:b></a>"
    >>> [(text[b.start : b.end], len(b.children)) for b in elements_in(text, ["b"])]
    [("<x:b k='>'>1<c/></x:b>", 1)]
    """
    unclosed: list[Element] = []
    for found in _MARKUP.finditer(text):
        if not found[2]:
            continue
        if not found[1]:
            unclosed.append(Element(found[2], *found.span()))
            if text[found.end() - 2] != "/":
                continue
        element = unclosed.pop()
        element.inner_end, element.end = max(found.start(), element.inner_start), found.end()
        if element.name in names:
            yield element
        elif unclosed:
            unclosed[-1].children.append(element)


def marked(text: str, keywords: Iterable[Element]) -> list[Element]:
    """Those that hetnet added, whatever markup a program has put around their text since."""
    contents = ((k, _MARKUP.sub("", text[k.inner_start : k.inner_end])) for k in keywords)
    return [keyword for keyword, found in contents if is_marked(html.unescape(found).strip())]


def removal(text: str, element: Element) -> Edit:
    return Edit(element.start - len(space_before(text, element.start)), element.end)


def insertion(text: str, after: Element, markup: Iterable[str]) -> Edit:
    """New elements, indented as the one that they follow. `removal` undoes it."""
    indent = space_before(text, after.start)
    return Edit(after.end, after.end, "".join(indent + element for element in markup))


def renewed(text: str, parent: Element, old: list[Element], new: list[str]) -> Iterator[Edit]:
    """Some children go, and new ones follow the last of the others."""
    yield from (removal(text, child) for child in old)
    last = next((child for child in reversed(parent.children) if child not in old), None)
    if new and last:
        yield insertion(text, last, new)
    elif new and parent.inner_start == parent.end:
        yield Edit(parent.end - len("/>"), parent.end, f">{''.join(new)}</{parent.tag}>")
    elif new:
        yield Edit(parent.inner_start, parent.inner_start, "".join(new))


def wrapped(text: str, like: Element | None, opening: str, children: list[str], tag: str) -> str:
    """An element whose children are indented as those of `like` are."""
    indent = space_before(text, like.children[0].start) if like and like.children else ""
    closing = space_before(text, like.inner_end) if like and like.children else ""
    return f"{opening}{''.join(indent + child for child in children)}{closing}</{tag}>"


def permitted(text: str) -> str:
    return _FORBIDDEN.sub(" ", text)


def content(text: str) -> str:
    """Text for an element, or for an attribute in double quotes."""
    return escape(permitted(text), {'"': "&quot;", "\r": "&#13;"})
