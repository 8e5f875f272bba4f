"""Which records are one paper: the pairs worth weighing, and the clusters that they allow."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import product

from hetnet_adapters.bibliographic.cleaning import words
from hetnet_adapters.bibliographic.merging.authors import surname
from hetnet_adapters.bibliographic.merging.clusters import Clusters, with_iri
from hetnet_adapters.bibliographic.merging.evidence import Description, Verdict, weigh
from hetnet_adapters.bibliographic.merging.fields import spans
from hetnet_adapters.bibliographic.merging.titles import Title
from hetnet_adapters.bibliographic.record import Record

Pair = tuple[int, int]
# Up to this many records with one key are all compared; of more, only neighbours when sorted.
_LARGEST_BLOCK, _NEIGHBOURS = 12, 3
# The letters at either end of a title that, with the first author, make a key.
_END = 16


def title_key(title: str) -> str:
    return "".join(words(title))


def similar_titles(first: Record, second: Record) -> bool:
    a, b = set(words(first.title)), set(words(second.title))
    return 2 * len(a & b) >= max(len(a), len(b))


class Papers(Clusters):
    """Clusters of records in which no two contradict each other.

    `matches` holds the pairs within clusters, first those that made them. `doubts` holds the
    pairs that stay apart though much speaks for them.
    """

    def __init__(self, records: Sequence[Record], merge: bool = True) -> None:
        super().__init__([with_iri(record.identifiers, record.iri) for record in records])
        self.matches: dict[Pair, str] = {}
        self.doubts: dict[Pair, Verdict] = {}
        self._described = _described(records) if merge else []
        pairs = dict.fromkeys(_candidates(self._described))
        self._verdicts = {pair: self._weigh(*pair) for pair in pairs}
        self._members: dict[int, list[int]] = {}
        # For a cluster, the fields in which its own records are known to differ.
        self._tolerated: dict[int, frozenset[str]] = defaultdict(frozenset)
        self._join_matches()
        for pair, verdict in self._verdicts.items():
            if verdict.outcome == "doubtful":
                self.doubts.setdefault(pair, verdict)
            elif verdict.outcome == "same" and self.root(pair[0]) == self.root(pair[1]):
                self.matches.setdefault(pair, verdict.reason)
        self._join_known_copies()
        self.doubts = {p: v for p, v in self.doubts.items() if self.root(p[0]) != self.root(p[1])}
        self._described, self._verdicts = [], {}

    def _weigh(self, first: int, second: int) -> Verdict:
        return weigh(self._described[first], self._described[second])

    def _join_matches(self) -> None:
        """The best matches first. A record that fits two different works equally joins neither."""
        matches = [pair for pair, verdict in self._verdicts.items() if verdict.outcome == "same"]
        partners = defaultdict(list)
        for first, second in matches:
            strength = self._verdicts[first, second].strength
            partners[first, strength].append(second)
            partners[second, strength].append(first)
        for pair in sorted(matches, key=lambda pair: (-self._verdicts[pair].strength, pair)):
            verdict, roots = self._verdicts[pair], tuple(map(self.root, pair))
            if roots[0] == roots[1]:
                continue
            tolerated = verdict.outweighed | self._tolerated[roots[0]] | self._tolerated[roots[1]]
            ours, theirs = (self._members.get(root, [root]) for root in roots)
            rivals = [
                (item, rival)
                for item, other in (pair, pair[::-1])
                for rival in partners[other, verdict.strength]
            ]
            if against := self._contradiction([*product(ours, theirs), *rivals], tolerated):
                reason = f"{verdict.reason}, but one also matches a record with another {against}"
                self.doubts[pair] = verdict._replace(outcome="doubtful", reason=reason)
            else:
                self.join(*pair, verdict.reason)
                self.matches[pair] = verdict.reason
                self._members[min(roots)] = self._distinct([*ours, *theirs])
                self._tolerated[min(roots)] = tolerated

    def _join_known_copies(self) -> None:
        """A sparse record is the known graph's paper if they alone say the very same."""
        copies = [
            pair
            for pair, verdict in self.doubts.items()
            if not verdict.against and _is_copy(*(self._described[item] for item in pair))
        ]
        uses = Counter(self.root(item) for pair in copies for item in pair)
        for pair in copies:
            if all(uses[item] == 1 and item not in self._members for item in pair):
                self.join(*pair, "the only record with this description")

    def _contradiction(self, pairs: list[Pair], tolerated: frozenset[str]) -> str:
        for first, second in pairs:
            if self.root(first) != self.root(second):
                pair = min(first, second), max(first, second)
                if against := (self._verdicts.get(pair) or self._weigh(*pair)).against - tolerated:
                    return min(against)
        return ""

    def _distinct(self, items: list[int]) -> list[int]:
        """Copies of a record add nothing that could contradict."""
        if len(items) <= _NEIGHBOURS:
            return items
        return list({_content(self._described[item]): item for item in items}.values())


def _is_copy(known: Description, new: Description) -> bool:
    first, second = (
        (title.letters, r.abstract, r.year, r.volume, r.pages, len(r.authors), bool(r.venue))
        for r, title, _ in (known, new)
    )
    return known.record.file < 0 <= new.record.file and first == second and not new.title.is_generic


def disagreements(records: Sequence[Record]) -> list[str]:
    """The fields of labels in which a paper's records have one value each, but not the same."""
    values: dict[str, dict[Record, set[str]]] = defaultdict(lambda: defaultdict(set))
    for record in records:
        keywords = (("keyword", keyword) for keyword in record.keywords)
        subjects = (("subject", s.label or s.authority) for s in record.subjects)
        for name, value in (*record.categories, *keywords, *subjects):
            values[name][record].add(value)
    return [
        name
        for name, found in values.items()
        if all(len(own) == 1 for own in found.values()) and len(set().union(*found.values())) > 1
    ]


def _described(records: Sequence[Record]) -> list[Description]:
    by_file = defaultdict(list)
    for record in records:
        if record.issue:
            by_file[record.file].append(record)
    numbered = {file for file, found in by_file.items() if _has_running_numbers(found)}
    return [
        Description(r, Title.of(r.full_title), "" if r.file in numbered else r.issue)
        for r in records
    ]


def _has_running_numbers(records: list[Record]) -> bool:
    """The issues of many journals repeat. Numbers that do not are those of the records."""
    venues = {record.venue for record in records}
    return len(venues) >= 30 and len({record.issue for record in records}) > 0.9 * len(records)


def _candidates(described: list[Description]) -> Iterator[Pair]:
    """The pairs that share a key. Their number grows no faster than that of the records."""
    firsts: dict[str, int] = {}
    blocks: dict[int, dict[str, list[int]]] = defaultdict(dict)
    for item, description in enumerate(described):
        for key in _keys(description):
            if (first := firsts.setdefault(key, item)) != item:
                blocks[first].setdefault(key, [first]).append(item)
    for found in blocks.values():
        for items in dict.fromkeys(map(tuple, found.values())):
            reach, ordered = len(items), list(items)
            if len(items) > _LARGEST_BLOCK:
                reach = _NEIGHBOURS
                ordered.sort(key=lambda item: _content(described[item]))
            for position, item in enumerate(ordered):
                for other in ordered[max(position - reach, 0) : position]:
                    yield min(item, other), max(item, other)


def _keys(description: Description) -> list[str]:
    record, letters = description.record, description.title.letters
    keys = with_iri(record.identifiers, record.iri)
    if letters:
        keys.append(letters)
    author = _first_author(record)
    if author and len(letters) > _END:
        keys += f"{author}<{letters[:_END]}", f"{author}>{letters[-_END:]}"
    if record.pages and (found := spans(record.pages)):
        _, first, last = found[0]
        keys.append(f"{author} {first} {record.year}")
        if 1 < first < last:
            keys.append(f"{first}-{last} {record.year} {record.volume}")
    return keys


def _first_author(record: Record) -> str:
    return surname(record.authors[0].person) if record.authors else ""


def _content(description: Description) -> tuple[object, ...]:
    """What records are compared by, in an order that sorts duplicates side by side."""
    record = description.record
    return (
        *(description.title.letters, _first_author(record), record.year or 0, record.volume),
        *([span.first for span in spans(record.pages)[:1]] or [0]),
        *(description.issue, record.venue.name.lower() if record.venue else "", record.iri),
        *(" ".join(record.identifiers), record.kind, len(record.authors), record.abstract),
        *(str(record.numbers), record.parted),
    )
