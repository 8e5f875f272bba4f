"""The fields that hetnet adds to a MARC record: headings as it learned them, each with an 883."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import date
from functools import cache
from itertools import count
from typing import NamedTuple

from hetnet.formats import WriteBack
from hetnet_adapters.bibliographic.marc.fields import (
    TASK,
    Field,
    added_by_hetnet,
    origin_of,
    task_of,
)
from hetnet_adapters.bibliographic.marks import MARKS
from hetnet_adapters.bibliographic.write_back.marc_headings import LearnedHeadings
from hetnet_adapters.bibliographic.write_back.records import Marks

_LINKING_NUMBER = re.compile(r"\s*(\d{1,20})")


class Change(NamedTuple):
    """The places of the fields that go, and the new fields by the place of the one they follow."""

    removed: list[int]
    added: dict[int, list[Field]]

    def applied(self, fields: list[Field]) -> list[Field]:
        kept = self.added.get(-1, []).copy()
        for place, field in enumerate(fields):
            kept += [field] * (place not in self.removed) + self.added.get(place, [])
        return kept


class FieldWriter:
    def __init__(self, job: WriteBack) -> None:
        self._heading = cache(LearnedHeadings(job).field)

    def change(self, fields: list[Field], marks: Marks) -> Change:
        notes = added_by_hetnet(fields)
        earlier = sorted(
            place
            for place, note in notes.items()
            if origin_of(note) == "model" or task_of(note) == marks.task
        )
        tasks = {task_of(note) for place, note in notes.items() if place not in earlier}
        wanted = [*(other for other in marks.other_tasks if other.task not in tasks), marks]
        kept = [(place, field) for place, field in enumerate(fields) if place not in earlier]
        free = _free_numbers(field for _, field in kept)
        new = sorted((f for each in wanted for f in self._fields(each, free)), key=lambda f: f.tag)
        # The date of a mark is the day on which it was first written.
        if list(map(_undated, new)) == [_undated(fields[place]) for place in earlier]:
            return Change([], {})
        added = defaultdict(list)
        for field in new:
            # After the last field whose tag is not greater: catalogues keep an order of their own.
            added[max((p for p, f in kept if f.tag <= field.tag), default=-1)].append(field)
        return Change(earlier, added)

    def _fields(self, marks: Marks, free: Iterator[int]) -> Iterator[Field]:
        process, today = ("a", MARKS[marks.origin]), ("d", f"{date.today():%Y%m%d}")
        task = [("u", TASK + marks.task)] if marks.task else []
        for (label, score), number in zip(marks.labels, free, strict=False):
            link, heading = ("8", f"{number}\\p"), self._heading(label)
            yield heading._replace(subfields=[link, *heading.subfields])
            if marks.origin == "model":
                confidence = ("c", f"{min(max(score, 0), 1):.3f}")
                yield Field("883", "0 ", [link, process, confidence, today])
            else:
                yield Field("883", "2 ", [link, process, today, *task])
        if marks.origin == "person" and not marks.labels:
            yield Field("883", "2 ", [process, today, *task])


def _free_numbers(fields: Iterable[Field]) -> Iterator[int]:
    links = (_LINKING_NUMBER.match(link) for field in fields for link in field.all("8"))
    taken = {int(link[1]) for link in links if link}
    return (number for number in count(1) if number not in taken)


def _undated(field: Field) -> Field:
    return field.without("d") if field.tag == "883" else field
