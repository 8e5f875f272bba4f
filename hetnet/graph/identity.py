"""Which record is which: by identifiers, then by content, and never by a local key alone."""

from collections.abc import Collection, Sequence
from itertools import pairwise
from statistics import fmean
from typing import NamedTuple, TypeVar

from hetnet.graph.descriptions import Description, are_comparable, similarity
from hetnet.graph.minting import is_place
from hetnet.graph.names import is_local
from hetnet.graph.records import NEIGHBOURS, NamedRecords, Records

T = TypeVar("T")

# The least similarity of a record corrected under its key, of one under another key, and of one
# that matches beyond doubt.
_CORRECTED, _MOVED, _CLEAR = 0.5, 0.7, 0.9
# Where only a name is known, assume a nearest neighbour this similar, which a match must beat.
_NAME_RUNNER_UP = 0.9
_SAMPLE = 200


class Mention(NamedTuple):
    """A record as another file had it."""

    iri: str
    id: str
    description: Description
    # The similarity of its nearest neighbour in that file, which a match must beat.
    runner_up: float = 0.0


def mention_by_name(iri: str, id: str, name: str, records: NamedRecords) -> Mention:
    """A name that others have too, or one short word, finds a record only under its own key."""
    is_distinctive = len(records.called(name)) < 2 and (" " in name or len(name) > 20)
    return Mention(
        iri, id, Description.of([("name", name)]), _NAME_RUNNER_UP if is_distinctive else 1.0
    )


def keys_are_stable(pairs: Sequence[tuple[Description, Description]]) -> bool:
    """Whether two files give their keys to the same records, by the pairs that share a key."""
    pairs = _sample(pairs)
    same = [score for pair in pairs if (score := similarity(*pair)) is not None]
    shifted = pairwise(pairs)
    chance = fmean([similarity(first, second) or 0 for (first, _), (_, second) in shifted] or [0])
    return not same or fmean(same) >= chance + _CORRECTED * (1 - chance)


def is_same(first: Description, second: Description, by_key: bool, runner_up: float = 0.0) -> bool:
    """Whether two records with one key are one. `by_key` is what `keys_are_stable` said."""
    if not by_key:
        is_distinctive = first.texts == second.texts and runner_up < 1 and not first.is_generic
        return is_distinctive and similarity(first, second) == 1
    score = similarity(first, second)
    return score is None or score == 1 or (score >= _CORRECTED and score > runner_up)


def same_by_key(pairs: Sequence[tuple[Description, Description]]) -> list[bool]:
    """For the records of two files that share a key: which pairs are one record."""
    by_key = keys_are_stable(pairs)
    return [is_same(first, second, by_key) for first, second in pairs]


def find(
    mentions: Sequence[Mention],
    records: Records,
    *,
    distinct: bool = False,
    staying: Collection[int] = (),
) -> dict[int, int]:
    """The member that each mention is, by the mention's position; some are none.

    `distinct` mentions are all the records of a file, so that no two are one member. Those at
    the positions `staying` are looked for under their own key alone.
    """
    named = {i: e for i, m in enumerate(mentions) if (e := _by_iri(m, records)) is not None}
    found = {
        i: entity for i, entity in named.items() if _is_same_by_iri(mentions[i], entity, records)
    }
    unnamed = ((i, m) for i, m in enumerate(mentions) if i not in named)
    keyed = named | {i: e for i, m in unnamed if (e := _by_id(m, records)) is not None}
    if len(found) == len(mentions):
        return found
    rest = [i for i in range(len(mentions)) if i not in found and i not in staying]
    moved = _by_content(mentions, records, rest, keyed, found, distinct)
    found |= moved

    # The rest can match only by key. Whether keys are stable is judged on matches by IRI, if any.
    telling = _sample(list((named or keyed).items()))
    by_key = keys_are_stable([(mentions[i].description, records.describe(e)) for i, e in telling])
    shifted = {entity for i, entity in moved.items() if keyed.get(i) != entity}
    for i, entity in keyed.items():
        if i in found or entity in shifted:
            continue
        wanted, there = mentions[i].description, records.describe(entity)
        if not by_key and wanted != there:
            continue
        is_exact = similarity(wanted, there) in (None, 1) and mentions[i].runner_up < 1
        is_trusted = by_key and (
            is_exact or (not shifted and (i in named or not named or wanted == there))
        )
        is_comparable = distinct or are_comparable(wanted, there)
        if is_comparable and is_same(wanted, there, is_trusted, mentions[i].runner_up):
            found[i] = entity
    return found


def _by_content(
    mentions: Sequence[Mention],
    records: Records,
    wanted: list[int],
    keyed: dict[int, int],
    settled: dict[int, int],
    distinct: bool,
) -> dict[int, int]:
    """The members that the `wanted` mentions resemble, whatever their keys."""

    def search(positions: Sequence[int], width: int) -> dict[int, tuple[float, int]]:
        pairs = ((i, _best(mentions[i], records, keyed.get(i), width, distinct)) for i in positions)
        return {i: match for i, match in pairs if match}

    best = search(wanted, 0)
    rest = [i for i in wanted if i not in best or best[i][0] < 1]
    # A large new file is not worth a wide search if a sample of it finds next to nothing.
    if not distinct or len(rest) <= 2 * _SAMPLE or len(search(_sample(rest), NEIGHBOURS)) > 3:
        best |= search(rest, NEIGHBOURS)
    # Among many records, a few are alike by chance. They count if the file is an export again.
    is_reexport = len(settled) + len(best) >= min(len(mentions), len(records.members)) / 3
    found, taken = {}, set(settled.values())
    for i, (score, entity) in sorted(best.items(), key=lambda item: -item[1][0]):
        is_clear = score >= _CLEAR and not mentions[i].description.is_generic
        if (is_clear or is_reexport) and not (distinct and entity in taken):
            found[i] = entity
            taken.add(entity)
    return found


def _best(
    mention: Mention, records: Records, keyed: int | None, width: int, distinct: bool
) -> tuple[float, int] | None:
    """The one member that is more like the record than any other record was or is."""
    wanted = mention.description
    near = records.near(wanted, width) | ({keyed} if width and keyed is not None else set())
    scores = {
        entity: similarity(wanted, there) or 0.0
        for entity in near
        if are_comparable(wanted, there := records.describe(entity))
    }
    score = max(scores.values(), default=0.0)
    winners = [entity for entity, found in scores.items() if found == score]
    if score < _MOVED or len(winners) > 1:
        return None
    runner_up = records.runner_up(winners[0]) if distinct and score < 1 else mention.runner_up
    # Of two records that said the same, either may be the one that is left.
    return (score, winners[0]) if runner_up < 1 and score >= (1 + runner_up) / 2 else None


def _is_same_by_iri(mention: Mention, entity: int, records: Records) -> bool:
    """Whether the member with the record's IRI is that record, whatever the others are."""
    if not is_local(mention.iri) or is_place(mention.iri):
        return True
    wanted = mention.description
    return bool(wanted.texts) and mention.runner_up < 1 and wanted == records.describe(entity)


def _by_iri(mention: Mention, records: Records) -> int | None:
    nodes = records.graph.nodes
    for node in (nodes.by_iri.get(mention.iri), nodes.renamed.get(mention.iri)):
        if node is not None and (entity := int(nodes.canonical[node])) in records.member_set:
            return entity
    return None


def _by_id(mention: Mention, records: Records) -> int | None:
    """A minted IRI may depend on the other files that were read; the id does not."""
    if not mention.id or not mention.description or not is_local(mention.iri):
        return None
    found = [e for e in records.graph.naming.candidates(mention.id) if e in records.member_set]
    return found[0] if len(found) == 1 else None


def _sample(items: Sequence[T]) -> Sequence[T]:
    return items[:: len(items) // _SAMPLE + 1]
