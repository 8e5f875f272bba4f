"""Ids that several files of one reading use for different records."""

import zlib
from collections.abc import Callable, Sequence

from hetnet.core.errors import listed
from hetnet.formats.protocol import Reading
from hetnet.formats.source import Source
from hetnet.graph import names
from hetnet.graph.descriptions import Description
from hetnet.graph.identity import same_by_key

Describe = Callable[[int], Description]


def place_iri(source: Source, number: int | str, sheet: str | None = None) -> str:
    """For a record with no key of its own, until `load` gives it an IRI made from its content."""
    mark = f"{zlib.crc32(source.name.encode(errors='replace')):012x}" if source.is_folder else ""
    return names.mint(names.ID, str(number), f"row-{mark or source.digest}{sheet or ''}")


class UsedKeys:
    """Remembers each file's ids, to compare a later file's records with their namesakes."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        # The first record with each IRI: its file, and its position there.
        self._first: dict[str, tuple[Describe, int]] = {}
        # The first file's, which need no index unless another file follows.
        self._unlisted: tuple[Describe, Sequence[str]] | None = None

    def finish(self) -> None:
        self._first, self._unlisted = {}, None

    def others(
        self, source: Source, iris: Sequence[str], describe: Describe, *, repeats: bool = False
    ) -> dict[int, int]:
        """The records of a file that are not what their IRIs named before, by position.

        Each comes with the first position of the same record. With `repeats`, one id is one
        record within the file, whatever its texts.
        """
        if self._unlisted:
            (described, earlier), self._unlisted = self._unlisted, None
            self._first = {iri: (described, j) for j, iri in enumerate(earlier)}
        if not self._first and len(set(iris)) == len(iris):
            self._unlisted = describe, iris
            return {}
        first: dict[str, int] = {}
        later = [i for i, iri in enumerate(iris) if first.setdefault(iri, i) != i]
        others = {} if repeats else _restarted(iris, first, later, describe)
        by_file: dict[Describe, list[tuple[int, int]]] = {}
        for iri, i in first.items():
            described, j = self._first.setdefault(iri, (describe, i))
            if described is not describe and names.is_local(iri):
                by_file.setdefault(described, []).append((i, j))
        for described, shared in by_file.items():
            same = same_by_key([(describe(i), described(j)) for i, j in shared])
            others |= {i: i for (i, _), is_one in zip(shared, same, strict=True) if not is_one}
        others |= {i: first[iris[i]] for i in later if i not in others and first[iris[i]] in others}
        if others:
            ids = listed(dict.fromkeys(names.local_name(iris[i]) for i in sorted(others)))
            self._reading.warn(f"ids that other records have too do not join them: {ids}", source)
        return others


def _restarted(
    iris: Sequence[str], first: dict[str, int], later: list[int], describe: Describe
) -> dict[int, int]:
    """Rows that repeat an id may add values to it. With other texts they are other records."""
    pairs = {}
    for i in later:
        if names.is_local(iris[i]):
            ours, theirs = describe(i).texts, describe(first[iris[i]]).texts
            if ours and theirs and set(ours).isdisjoint(theirs):
                pairs[i] = Description(ours), Description(theirs)
    leaders: dict[tuple[str, Description], int] = {}
    verdicts = zip(pairs.items(), same_by_key(list(pairs.values())), strict=True)
    return {i: leaders.setdefault((iris[i], pair[0]), i) for (i, pair), one in verdicts if not one}
