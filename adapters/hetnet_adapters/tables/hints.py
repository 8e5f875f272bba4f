"""Which tables the name of a column points to."""

import re
from collections import Counter, defaultdict
from enum import IntEnum
from functools import cached_property
from itertools import islice

from hetnet.text.nouns import singular
from hetnet_adapters.tables import headings
from hetnet_adapters.tables.nodes import NodeTables, name_of


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


_ID = _words("id key no nr num number code ref fk pk sk uuid guid")
_COUNT = _words("n num number count total amount qty quantity max min avg mean sum per")
# Tables of people, and what a column calls one of them.
_STAFF = _words("employee emp staff personnel worker")
_PEOPLE = _STAFF | _words("person user customer client member account contact player")
_SUPERIOR = _words("manager mgr supervisor boss mentor superior")
_JOB = _SUPERIOR | _words("rep representative agent clerk cashier salesperson salesman head lead")
_PART_PLAYED = _words(
    "owner author creator editor assignee reporter reviewer approver sender recipient receiver "
    "buyer seller follower followee friend host guest director actor winner loser"
)
_KIN = _words("parent mother father spouse predecessor successor previous prev next reply")
# As in created_by, assigned_to and ShipVia.
_PREPOSITIONS = _words("by to via from")
# PostgreSQL and Oracle fold the case of names, which runs their words together: supportrepid.
_RUN_ON = re.compile(rf"(.{{4,}}?)({'|'.join(sorted(_JOB | _PART_PLAYED))}|via|(?<=ed)(?:by|to))")
_MOST = 20


class Hint(IntEnum):
    """From the weakest to the strongest."""

    NONE, PERSON, STAFF, LIKE, SELF, PART, ID, TABLE = range(8)

    @property
    def reason(self) -> str:
        return (
            "",
            "its name is a person's role",
            "its name is a job",
            "its name is like the table's",
            "its name means another such row",
            "its name holds the table's",
            "it is named like the table's id",
            "it is named after the table",
        )[self]


def _tokens(name: str) -> list[str]:
    spaced = re.sub(
        r"(?<=[a-z])(?=[A-Z])|(?<=ID)(?=[a-z]{2})|(?<=[A-Z])(?<!I)(?=[A-Z][a-z]{2})", " ", name
    )
    parts = (headings.words(part) for part in re.findall(r"[^\W\d_]+", spaced))
    return [token for part in parts for token in part.split("_")]


class Name:
    """The name of a column, in words.

    >>> [(name.stem, name.is_id) for name in map(Name, ["SupportRepId", "id_user", "orders"])]
    [(['support', 'rep'], True), (['user'], True), (['order'], False)]
    """

    def __init__(self, name: str) -> None:
        parted = (m.groups() if (m := _RUN_ON.fullmatch(t)) else [t] for t in _tokens(name))
        tokens = self.tokens = [token for parts in parted for token in parts] or [""]
        own = [singular(token) if token != "ids" else "id" for token in tokens]
        self.is_id = own[-1] in _ID or "id" in own or own[0] == "fk"
        self.is_id |= bool(re.fullmatch(r"\w{3,}(?<!mon|tur|hoc)key|\w{3,}(?<=[pt])no", own[-1]))
        self.stem = [word for word in own if word not in _ID]
        self.is_count = own[-1] != tokens[-1] or not _COUNT.isdisjoint(own)
        self.bare = re.sub(r"_ids?$", "", headings.words(name))
        last = "".join(self.stem[-1:])
        self.is_superior = last in _SUPERIOR or "".join(self.stem) == "reportto"
        # Whether it says who or what took part, which no measure does.
        self.is_agent = last in _PREPOSITIONS | _JOB | _PART_PLAYED and last not in ("head", "lead")

    def ends_like(self, other: str) -> bool:
        return self.tokens[-1:] == _tokens(other)[-1:]


class Hints:
    def __init__(self, groups: list[NodeTables]) -> None:
        self._groups = groups
        self._by_name: dict[str, dict[NodeTables, Hint]] = defaultdict(dict)
        self._by_part: dict[str, list[NodeTables]] = defaultdict(list)
        names = {g: [list(map(singular, _tokens(name_of(t)))) for t in g.tables] for g in groups}
        # Such as the tbl of tblOrders, or a project's name before each table's.
        uses = Counter(word for own in names.values() for word in set(own[0]))
        filler = {word for word in uses if uses[word] == len(groups) > 2} | {"tbl", "dim", "table"}
        self._called = {g: [w for w in own[0] if w not in filler] for g, own in names.items()}
        for group in groups:
            for key in group.id_columns if group.naming else ():
                stem = Name(group.headings[key]).stem
                if key not in (*headings.ROW_ID, *group.indexes, "name"):
                    self._by_name[_unprefixed(stem)][group] = Hint.ID
            for words in (*names[group], self._called[group]):
                self._by_name["".join(words)][group] = Hint.TABLE
            for table in group.tables:
                # As campuses, whose singular no rule tells from that of houses.
                self._by_name["".join(_tokens(name_of(table))).removesuffix("es")][group] = (
                    Hint.TABLE
                )
            last = "".join(self._called[group][-1:])
            for part in {last, *_abbreviations("".join(self._called[group]))}:
                self._by_part[part].append(group)
        self._by_name.pop("", None)

    def is_called(self, group: NodeTables, name: Name) -> bool:
        return self._by_name.get("".join(name.stem), {}).get(group) == Hint.TABLE

    def of(self, name: Name, own: NodeTables) -> dict[NodeTables, Hint]:
        """The tables that a column of the table `own` may refer to."""
        stem, found = name.stem[-6:], dict[NodeTables, Hint]()
        last = "".join(stem[-1:])
        if last in _JOB | _PART_PLAYED or last == "by" or name.is_superior or "assigned" in stem:
            for group, is_staff in self._people.items():
                found[group] = Hint.STAFF if is_staff and last in _JOB else Hint.PERSON
        like = next(iter(stem[-2:]), "") if last in _PREPOSITIONS else last
        found |= dict.fromkeys(self._by_part.get(like, [])[:_MOST], Hint.LIKE)
        is_kin = not _KIN.isdisjoint(stem) and (name.is_id or last in _KIN | _PREPOSITIONS)
        is_superior = name.is_superior and (own in self._people or not self._people)
        if is_kin or is_superior or headings.REFERENCE.fullmatch(name.bare):
            found[own] = Hint.SELF
        # In home_team and team_id_home, but not in team_size.
        ends = range(1, len(stem) + 1) if name.is_id and name.tokens[-1] not in _ID else [len(stem)]
        parts = ["".join(stem[start:end]) for end in ends for start in range(end)]
        if name.is_id and len(stem) == 1:
            # In billingaddressid.
            parts += [last[-length:] for length in range(4, min(len(last) - 2, 30))]
        for part in parts:
            found |= dict.fromkeys(islice(self._by_name.get(part, ()), _MOST), Hint.PART)
        for whole in (_unprefixed(name.stem), "".join(name.stem)):
            named = self._by_name.get(whole, {})
            found |= {group: named[group] for group in islice(named, _MOST) if group is not own}
        return found

    @cached_property
    def _people(self) -> dict[NodeTables, bool]:
        """The tables of people, each with whether they are staff."""
        found = {}
        for group in self._groups:
            last, keys = "".join(self._called[group][-1:]), "".join(group.names).replace("_", "")
            if last in _PEOPLE or re.search("lastname|surname", keys):
                found[group] = last in _STAFF or bool(re.search("hire|salary", keys))
        return dict(list(found.items())[:_MOST])


def _unprefixed(stem: list[str]) -> str:
    """Without the letter that some schemas put before each column of a table: o_custkey."""
    return "".join(stem[1:] if len(stem) > 1 and len(stem[0]) == 1 else stem)


def _abbreviations(word: str) -> set[str]:
    """As cust is short for customer, and dept for department."""
    starts = {word[:length] for length in range(3, min(len(word), 12))}
    return starts | {word[:3] + word[-1:]}
