"""Classes as people look for them and write them."""

import difflib
import heapq
import re
from collections.abc import Iterable

from hetnet.core.cache import once_each
from hetnet.core.errors import InputError
from hetnet.graph import Class, Classes
from hetnet.graph.classes import NO_CLASS
from hetnet.graph.names import is_iri, local_name

# How alike a name must be to be taken for a misspelling.
_CLOSE = 0.8


def search_classes(classes: Classes, text: str, limit: int) -> list[Class]:
    """The classes that have all of the words in a name or the id, the closest first."""
    wanted = text.casefold().strip()

    def rank(member: Class) -> tuple[bool, bool, bool, int]:
        name = member.name.casefold()
        return member is not exact, name != wanted, not name.startswith(wanted), len(name)

    found, exact = _spellings(classes), classes.find(text)
    for word in wanted.split():
        found = [(member, spellings) for member, spellings in found if word in spellings]
    members = [member for member, _ in found if member is not exact]
    return heapq.nsmallest(limit, [exact, *members] if exact else members, key=rank)


def similar_classes(classes: Classes, text: str, limit: int) -> list[Class]:
    """The classes of whose name the text may be a misspelling."""
    by_name = {member.name.casefold(): member for member in classes}
    names = difflib.get_close_matches(text.casefold().strip()[:100], by_name, limit, _CLOSE)
    return [by_name[name] for name in names]


@once_each
def _spellings(classes: Classes) -> list[tuple[Class, str]]:
    # The words of an IRI's namespace are in every class, and find none.
    return [
        (c, "\n".join([local_name(c.id) if is_iri(c.id) else c.id, *c.names]).casefold())
        for c in classes
    ]


def class_ids(
    classes: Classes, labels: Iterable[str], new_classes: bool = False
) -> tuple[str, ...]:
    """The ids of classes that are given by id or name, each once."""
    ids = dict[str, None]()
    for label in [labels] if isinstance(labels, str) else map(str, labels):
        member = classes.find(label)
        if member is None and not (new_classes and label.strip()):
            near = search_classes(classes, label, 3) or similar_classes(classes, label, 3)
            close = " or ".join(member.name for member in near)
            cure = f"Did you mean {close}?" if close else "Use a class's name or id."
            raise InputError(f"there is no class {label!r}", cure=cure)
        ids[member.id if member else label.strip()] = None
    return tuple(ids)


def spelt(member: Class, classes: Classes) -> str:
    """A class's name if that leads back to it, else its id."""
    return member.name if classes.find(member.name) == member else member.id


def split_labels(cell: str, classes: Classes) -> list[str]:
    """Labels joined by | or ;, which may also be part of a class's name.

    >>> split_labels("c | a; b;d", Classes((Class("a; b"), Class("c"))))
    ['c', 'a; b', 'd']
    """
    if cell.casefold() == NO_CLASS and not classes.find(cell):
        return []
    pieces, labels, start = re.split(r"([|;\n])", cell), [], 0
    while start < len(pieces):
        ends = range(min(len(pieces), start + 21), start, -2)
        end = next((e for e in ends if classes.find("".join(pieces[start:e]).strip())), start + 1)
        labels.append("".join(pieces[start:end]).strip())
        start = end + 1
    return list(filter(None, labels))
