"""Marks in JSON whose records are objects, one after another or in an array."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any, BinaryIO

from hetnet.formats import Reading, Source
from hetnet_adapters.bibliographic.write_back.json_text import escaped, objects, quoted
from hetnet_adapters.bibliographic.write_back.records import LabelledRecords
from hetnet_adapters.bibliographic.write_back.splicing import Edit, TextOutput, space_before


@dataclass(frozen=True)
class JsonRecords:
    # The items of a file with their lines, as its reader finds them.
    items: Callable[[Source, Reading], Iterable[tuple[int, Any]]]
    # From the text of an item, and marks that are escaped as in a JSON string.
    relabelled: Callable[[str, list[str]], str]
    # Whether items with no array around them stay so when more are added.
    may_be_lines: bool = False

    def write(self, labelled: LabelledRecords, stream: BinaryIO, new: Iterable[str] = ()) -> None:
        """The first file, with the items of the others and the `new` ones after its own."""
        out = TextOutput(labelled.own, escaped)
        first, *rest = [list(self._edits(source, labelled, out)) for source in labelled.own] or [[]]
        more = [edit.text for edits in rest for edit in edits]
        more += [out.writable(item).replace("\n", out.newline) for item in new]
        end = first[-1].end if first else 0
        if first and (not more or out.text[end:].lstrip().startswith("]")):
            comma = f",{space_before(out.text, first[-1].start)}"
            out.write(stream, [*first, Edit(end, end, "".join(comma + item for item in more))])
        elif first and self.may_be_lines and next(iter(labelled.own)).suffix != ".json":
            lines = (out.newline + re.sub(r"[\r\n]\s*", "", item) for item in more)
            out.write(stream, [*first, Edit(end, end, "".join(lines))])
        else:
            write_array(out, stream, [*(edit.text for edit in first), *more])

    def _edits(self, source: Source, labelled: LabelledRecords, out: TextOutput) -> Iterator[Edit]:
        """Every item of a file, whether it changes or not."""
        text, marks, positions = source.text(), labelled.own[source], list[int]()

        def wanted() -> Iterator[Any]:
            for position, (_, item) in enumerate(self.items(source, labelled.reading)):
                if isinstance(item, dict):
                    positions.append(position)
                    yield item

        for span in objects(text, wanted()):
            item = text[span]
            if found := marks.get(positions[-1]):
                item = self.relabelled(item, [out.writable(quoted(k)) for k in found.keywords])
            yield Edit(span.start, span.stop, item)


def write_array(out: TextOutput, stream: BinaryIO, items: Iterable[str]) -> None:
    indent = f"{out.newline}  "
    text = f"[{indent}{f',{indent}'.join(items)}{out.newline}]{out.newline}"
    out.write(stream, [Edit(0, len(out.text), text)])
