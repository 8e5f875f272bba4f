"""The votes that ASReview, Rayyan and hetnet leave in a record's notes or in columns."""

import html
import json
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from hetnet.core.files import unguard_cell
from hetnet.formats.cells import column_key
from hetnet.formats.votes import EXCLUDE, INCLUDE, MAYBE, NOTE, UNREAD, Vote
from hetnet.graph.keys import flags_in

_STRING = r'"(?:[^"\\]|\\.)*+"'
_OWN = re.compile(rf'{NOTE}(\{{(?:{_STRING}|[^"{{}}])*+\}})')
_ASREVIEW = re.compile(r"ASReview_(relevant|irrelevant)")
_ASREVIEW_DETAIL = re.compile(rf"(asreview_\w+): ({_STRING})")
# As in RAYYAN-INCLUSION: {"Ann"=>"Included", "Bo"=>"Excluded"}, which exports escape variously.
_RAYYAN = re.compile(r"RAYYAN-(INCLUSION|EXCLUSION-REASONS):((?:(?!RAYYAN-|USER-NOTES)[^|])*)")
_RAYYAN_VOTE = re.compile(r'(?:>|greater|":)\W*(included|true|excluded|false|maybe)\b', re.I)
_RAYYAN_NOTES = re.compile(rf"({_STRING})\s*(?:=>|:)\s*(\[(?:{_STRING}|[\s,])*+\])")
_DECISIONS = {"included": INCLUDE, "true": INCLUDE, "excluded": EXCLUDE, "false": EXCLUDE}
_REVIEWER_COLUMN = re.compile(r"(.+):\s*(decision|reason|note|time)", re.IGNORECASE)


def own_votes(notes: str) -> tuple[list[Vote], str]:
    """The votes that hetnet wrote, and the rest of the notes."""
    found = (Vote.of(_decoded(text)) for text in _OWN.findall(notes))
    is_unread = NOTE + UNREAD.as_json() in notes
    return list(filter(None, found)) or [UNREAD] * is_unread, _OWN.sub("", notes)


def tools_votes(notes: str) -> list[Vote]:
    """ASReview keeps one decision, and Rayyan one for each screener.

    >>> notes = 'RAYYAN-INCLUSION: {"A"=>"Excluded", "B"=>"Maybe"} | RAYYAN-EXCLUSION-REASONS: age'
    >>> [vote[:3] for vote in tools_votes(notes)]
    [('A', 'exclude', 'age'), ('B', 'maybe', '')]
    """
    if found := _ASREVIEW.search(notes):
        details = {key: str(_decoded(text) or "") for key, text in _ASREVIEW_DETAIL.findall(notes)}
        return [_asreview_vote(found[1] == "relevant", details)]
    return list(_rayyan_votes(html.unescape(notes))) if "RAYYAN-" in notes else []


def has_vote_columns(header: list[str]) -> bool:
    return any(
        column_key(name).startswith(("asreview_", "exported_notes"))
        or _REVIEWER_COLUMN.fullmatch(name)
        for name in header
    )


def votes_in_row(row: Mapping[str, str]) -> list[Vote]:
    """From the columns of hetnet's table, or else of ASReview's."""
    cells = {column_key(name): unguard_cell(cell) for name, cell in row.items()}
    parts: dict[str, dict[str, Any]] = {}
    for name, cell in row.items():
        if found := _REVIEWER_COLUMN.fullmatch(unguard_cell(name)):
            own, key = parts.setdefault(found[1], {"reviewer": found[1]}), found[2].lower()
            own[key] = cell.lower() if key == "decision" else unguard_cell(cell)
    if cells.get("settled_by"):
        columns = ("settled_by", "status", "reason", "settlement_note")
        settler, decision, reason, note = (cells.get(key, "") for key in columns)
        own = {"reviewer": settler, "decision": decision.lower(), "reason": reason, "note": note}
        parts[""] = own | {"settles": True}
    # Before its version 2, ASReview called the column "included".
    label = cells.get("asreview_label", cells.get("included", ""))
    if not parts and (flags := flags_in([label])):
        return [_asreview_vote(flags[label], cells)]
    return list(filter(None, map(Vote.of, parts.values())))


def _asreview_vote(is_relevant: bool, details: Mapping[str, str]) -> Vote:
    notes = (text for key, text in details.items() if re.match("asreview_note|exported_notes", key))
    return Vote(
        details.get("asreview_user_name", ""),
        INCLUDE if is_relevant else EXCLUDE,
        note=" ".join(filter(None, notes)),
    )


def _rayyan_votes(text: str) -> Iterator[Vote]:
    parts = dict(reversed(_RAYYAN.findall(text)))
    notes = {
        str(_decoded(name)).strip(): "; ".join(items)
        for name, found in _RAYYAN_NOTES.findall(text.partition("USER-NOTES")[2])
        if isinstance(items := _decoded(found), list)
    }
    pieces = _RAYYAN_VOTE.split(parts.get("INCLUSION", ""))
    for before, word in zip(pieces[::2], pieces[1::2], strict=False):
        name = re.split(r'\\?"|=', re.sub(r"^\W+", "", before))[0].strip()
        decision = _DECISIONS.get(word.lower(), MAYBE)
        # The export does not say whose the reasons are.
        reason = parts.get("EXCLUSION-REASONS", "").strip() if decision == EXCLUDE else ""
        yield Vote(name, decision, reason, notes.get(name, ""))


def _decoded(text: str) -> object:
    with suppress(ValueError):
        return json.loads(text, strict=False)
    return None
