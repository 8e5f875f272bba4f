"""Marks among the keywords of a JSON object. They come escaped as in a JSON string.

Spaces before the marks say what stood in their place, so that it returns when they go.
"""

import re
from collections.abc import Callable

from hetnet_adapters.bibliographic.csl import keywords_in
from hetnet_adapters.bibliographic.keyword_lists import JSON
from hetnet_adapters.bibliographic.marks import MARK
from hetnet_adapters.bibliographic.write_back.json_text import Container

# A mark as a string, or as the name of an object.
_MARKED = re.compile(rf'(?:\{{.*?"(?:display_name|keyword)"\s*:\s*)?"[ {{*]*{MARK.pattern}', re.S)


def in_text(text: str, added: list[str], key: str) -> str:
    """For keywords that are one text, unless the object has them otherwise."""
    item = Container(text)
    written = item.get(key)
    if written is None:
        return item.with_values({key: f'"{", ".join(added)}"'}) if added else text
    if written == "null" or (
        written.startswith('"  ')
        and not JSON.without_marks(written[1:-1])
        and MARK.match(written, 3)
    ):
        return item.with_values({key: f'"  {", ".join(added)}"' if added else "null"})
    if written[0] in "[{":
        return in_array(text, added, key)
    inside = written[1:-1] if written.startswith('"') else written
    rest = JSON.without_marks(inside)
    if not added and rest == inside:
        return text
    if not added and not rest and MARK.match(inside):
        return item.without(key)
    new = JSON.with_marks(rest, added, keywords_in)
    is_emptied = added and not rest and not MARK.match(inside)
    return item.with_values({key: f'" {new}"' if is_emptied else f'"{new}"'})


def in_array(
    text: str, added: list[str], key: str, value: Callable[[str], str] = '"{}"'.format
) -> str:
    """For keywords that are an array, to which each mark is added as its `value`."""
    item = Container(text)
    written, values = item.get(key), ", ".join(map(value, added))
    if written is not None and written.startswith("["):
        array = Container(written)
        ours = [place for place, part in enumerate(array.parts) if _MARKED.match(part.text)]
        lead = array.parts[0].gap if ours and not written[-2].isspace() else ""
        if lead == " " and len(ours) == len(array.parts):
            written = None
        elif lead == "  " and (len(ours) == len(array.parts) or _is_wrapped(array, ours)):
            written = "null" if ours[0] == 0 else array.parts[0].text
        else:
            return item.with_values({key: array.rebuilt(ours, list(map(value, added)))})
    if not added:
        return item.without(key) if written is None else item.with_values({key: written})
    start = {None: " ", "null": "  "}.get(written, f"  {written}, ")
    return item.with_values({key: f"[{start}{values}]"})


def _is_wrapped(array: Container, ours: list[int]) -> bool:
    """Whether it holds one value of the user's, and then marks."""
    return ours == list(range(1, len(array.parts)))
