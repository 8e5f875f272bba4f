"""Votes that were given elsewhere: known papers, and the decisions in an export."""

from collections.abc import Iterable

import numpy as np

from hetnet.core.errors import listed
from hetnet.core.notices import notice
from hetnet.formats.votes import INCLUDE, Vote
from hetnet.graph import Graph
from hetnet.review.matching import described_entry, report_lost
from hetnet.review.screening.content import Content
from hetnet.review.screening.given import placed_votes, row_of_paper, same_records
from hetnet.review.screening.ledger import Ledger
from hetnet.review.screening.tally import IMPORTED, KNOWN, vote_of


def add_known(ledger: Ledger, papers: Graph | Iterable[str], reviewer: str) -> None:
    if isinstance(papers, Graph):
        theirs = Content.of(papers)
        found = same_records(theirs.X, ledger.X)
        rows = ledger.rows[list(found.values())].tolist()
        absent = np.flatnonzero(~np.isin(theirs.X.index, list(found))).tolist()
        texts = [f"{r['title']}\n{r['abstract']}" for r in map(theirs.describe, absent)]
        ledger.add_texts([ledger.text(text, reviewer) for text in texts])
        if absent:
            notice(f"The search lacks known papers: {listed(theirs.X[absent].names)}.")
    else:
        names = [papers] if isinstance(papers, str) else papers
        rows = [row_of_paper(ledger.X, str(name)) for name in names]
    votes = ledger.tally().votes
    new = (r for r in dict.fromkeys(rows) if reviewer not in votes.get(r, ()))
    ledger.record([(row, Vote(reviewer, INCLUDE)) for row in new], KNOWN)


def add_votes(ledger: Ledger, graph: Graph, reviewer: str, column: str | None) -> int:
    tally = ledger.tally()
    votes, theirs, found = placed_votes(graph, column, ledger.X)
    lost = sorted(votes.keys() - found.keys())
    report_lost((described_entry(theirs, e, "skip", reviewer) for e in lost), "file")
    wanted: dict[tuple[int, str | None], Vote] = {}
    for entity, vote in ((e, vote) for e in votes if e in found for vote in votes[e]):
        vote = vote._replace(reviewer=vote.reviewer.strip() or reviewer)
        key = int(ledger.rows[found[entity]]), None if vote.settles else vote.reviewer
        # Of duplicates that were decided differently, the included one counts.
        if key not in wanted or vote.decision == INCLUDE:
            wanted[key] = vote
    new = []
    for (row, name), vote in wanted.items():
        old = tally.votes.get(row, {}).get(name) if name else tally.settlements.get(row)
        if old is None or (old.occasion == IMPORTED and vote_of(old)[:4] != vote[:4]):
            new.append((row, vote))
    ledger.record(new, IMPORTED)
    return len(new)
