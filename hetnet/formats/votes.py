"""Screeners' votes, as readers find them in exports and as hetnet writes them."""

import json
from typing import NamedTuple

from hetnet.graph import Graph, names

# Like all of hetnet's own terms, this is never evidence.
VOTE = names.HN + "vote"
# What starts a vote among a record's notes.
NOTE = "hetnet-screening: "
INCLUDE, EXCLUDE, MAYBE = DECISIONS = ("include", "exclude", "maybe")


class Vote(NamedTuple):
    """What one person made of a record. Some tools do not say who."""

    reviewer: str
    decision: str
    reason: str = ""
    note: str = ""
    time: str = ""
    # Whether it stands in place of the others' votes.
    settles: bool = False

    def as_json(self) -> str:
        """
        >>> Vote("first", "exclude", "no trial").as_json()
        '{"reviewer": "first", "decision": "exclude", "reason": "no trial"}'
        """
        return json.dumps({k: v for k, v in self._asdict().items() if v}, ensure_ascii=False)

    @classmethod
    def of(cls, values: object) -> "Vote | None":
        """From the object that `as_json` wrote; none if it is something else."""
        if not isinstance(values, dict) or values.get("decision") not in DECISIONS:
            return None
        reviewer, decision, reason, note, time = (str(values.get(k, "")) for k in cls._fields[:5])
        return cls(reviewer, decision, reason, note, time, values.get("settles") is True)


# In place of votes, on a record whose notes hold only those of another tool.
UNREAD = Vote("", "unread")


def votes_in(graph: Graph) -> dict[int, list[Vote]]:
    """The votes that the files held, by entity."""
    found: dict[int, list[Vote]] = {}
    field = graph.whole.values_of(VOTE)
    for entity, text in zip(field.entities.tolist(), field.values, strict=True):
        if vote := Vote.of(json.loads(text)):
            found.setdefault(entity, []).append(vote)
    return found
