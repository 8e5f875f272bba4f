"""Classes as people look for them and write them."""

import difflib
import re
from collections.abc import Iterable

from hetnet.core.errors import InputError
from hetnet.graph import Class, Classes
from hetnet.graph.classes import NO_CLASS


def search_classes(classes: Classes, text: str, limit: int) -> list[Class]:
    wanted = text.casefold().strip()

    def rank(member: Class) -> tuple[bool, bool, int]:
        name = member.name.casefold()
        return name != wanted, not name.startswith(wanted), len(name)

    found = [
        member
        for member in classes
        for spellings in ["\n".join([member.id, *member.names]).casefold()]
        if all(word in spellings for word in wanted.split())
    ]
    if found:
        return sorted(found, key=rank)[:limit]
    by_name = {member.name.casefold(): member for member in classes}
    return [by_name[name] for name in difflib.get_close_matches(wanted[:100], by_name, limit)]


def class_ids(
    classes: Classes, labels: Iterable[str], new_classes: bool = False
) -> tuple[str, ...]:
    """The ids of classes that are given by id or name, each once."""
    ids = dict[str, None]()
    for label in [labels] if isinstance(labels, str) else map(str, labels):
        member = classes.find(label)
        if member is None and not (new_classes and label.strip()):
            close = " or ".join(member.name for member in search_classes(classes, label, 3))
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
