"""All the solutions of a query, or an error. Servers cut answers short without saying so."""

import json
from collections.abc import Sequence
from itertools import accumulate, chain
from typing import Any

from hetnet.core.errors import InputError
from hetnet.core.notices import track
from hetnet.formats import limits
from hetnet_adapters.rdf.endpoints.client import Client, Failure, Refusal
from hetnet_adapters.rdf.endpoints.queries import Construct

RESULTS = "application/sparql-results+json, application/json;q=0.5"
FIRST_PAGE = 10_000
_LARGEST_PAGE = 320_000
# Servers say in these ways that a request was too much for them.
_TOO_LARGE = (413, 422)
_NARROW = "Ask for less with --construct, or load a dump of the data."

# The kind, value, language and datatype; all empty for an unbound variable.
Term = tuple[str, Any, str, str]
Row = tuple[Term, ...]
UNBOUND: Term = "", "", "", ""


class Solutions:
    def __init__(self, client: Client, query: Construct) -> None:
        self._client, self._query = client, query
        self._size, self._largest = FIRST_PAGE, _LARGEST_PAGE
        # Rows share their terms, which takes a fraction of the memory.
        self._terms: dict[Term, Term] = {}

    def all(self) -> list[Row]:
        """As many distinct rows as the server counts, in an order that is not the server's."""
        total = self._count()
        if total > limits.ENDPOINT_ROWS:
            problem = f"the answer has {total:,} rows, and the limit is {limits.ENDPOINT_ROWS:,}"
            raise InputError(problem, cure=_NARROW)
        # Sorting is dear for a server, and most keep one order without it.
        for ordered in (False, True):
            pages = self._pages(total, ordered)
            if len(rows := set(chain.from_iterable(pages))) >= total:
                break
        if len(pages) > 1 and (now := self._count()) != total:
            problem = f"the data changed while it was read, from {total:,} rows to {now:,}"
            raise InputError(problem, cure="Try again.")
        if len(rows) > total or self._page(total, 1, ordered):
            raise InputError(f"the server counts {total:,} rows, but gives more", cure=_NARROW)
        if sum(any(map(_blanks, page)) for page in pages) > 1 and not (
            len(rows) == total and self._are_blanks_lasting(pages, ordered)
        ):
            return self._with_blanks_at_once(rows, total)
        if len(rows) != total:
            problem = f"the server counts {total:,} rows, but gives {len(rows):,}"
            raise InputError(problem, cure=_NARROW)
        return sorted(rows)

    def has_any(self) -> bool:
        return bool(self._client.retried(lambda: self._select(self._query.any(), ())))

    def _pages(self, total: int, ordered: bool) -> list[list[Row]]:
        """Each starts where the last has ended, however short that was."""
        pages, offset = list[list[Row]](), 0
        for percent in track(range(1, 101), "Reading pages"):
            while offset * 100 < total * percent:
                if not (page := self._page(offset, None, ordered)):
                    return pages
                pages.append(page)
                offset += len(page)
        return pages

    def _page(self, offset: int, size: int | None, ordered: bool) -> list[Row]:
        """Pages grow, as a server skips over all the earlier ones; and shrink when one fails."""

        def attempt() -> list[Row]:
            asked = size or self._size
            try:
                page = self._select(self._query.page(offset, asked, ordered), self._query.variables)
            except Refusal as refusal:
                if refusal.status not in (429, 503):
                    self._size = self._largest = max(self._size // 4, 1)
                if refusal.status in _TOO_LARGE and not size and asked > 1:
                    return attempt()
                raise
            self._size = min(self._size * 2, self._largest)
            return page

        return self._client.retried(attempt)

    def _count(self) -> int:
        def attempt() -> int:
            rows = self._select(self._query.count(), ["hetnet_rows"])
            if len(rows) != 1 or not str(rows[0][0][1]).isdecimal():
                raise Failure("the server gave no count of the rows", cure=_NARROW)
            return int(rows[0][0][1])

        return self._client.retried(attempt)

    def _are_blanks_lasting(self, pages: list[list[Row]], ordered: bool) -> bool:
        """SPARQL lets a server name blank nodes anew in each answer, as b0, b1 and so on.

        A row whose node came late in its page then has another name when it comes alone.
        """
        for start, page in zip(accumulate(map(len, pages), initial=0), pages, strict=False):
            seen: set[Term] = set()
            for offset, row in enumerate(page, start):
                if len(seen) >= len(own := _blanks(row)) and not seen.issuperset(own):
                    return self._page(offset, 1, ordered) == [row]
                seen.update(own)
        return False

    def _with_blanks_at_once(self, rows: set[Row], total: int) -> list[Row]:
        named = [row for row in rows if not _blanks(row)]
        query = self._query.with_blank_nodes()
        blank = set(Solutions(self._client, query)._page(0, total, ordered=False))
        if len(named) + len(blank) != total:
            problem = "its blank nodes do not fit in one answer, and cannot be matched across pages"
            cure = "Leave them out with a FILTER in --construct, or load a dump of the data."
            raise InputError(problem, cure=cure)
        return sorted([*named, *blank])

    def _select(self, query: str, variables: Sequence[str]) -> list[Row]:
        body = self._client.get(RESULTS, query).body
        try:
            bindings = json.loads(body, strict=False)["results"]["bindings"]
            return [tuple([self._term(one.get(name)) for name in variables]) for one in bindings]
        except (AttributeError, KeyError, TypeError, ValueError, RecursionError):
            raise Failure("the answer broke off, or is no table of results", cure=_NARROW) from None

    def _term(self, given: dict[str, Any] | None) -> Term:
        if given is None:
            return UNBOUND
        kind, value = given["type"].removeprefix("typed-"), given["value"]
        if kind == "triple":
            value = tuple(self._term(value[part]) for part in ("subject", "predicate", "object"))
        term = kind, value, given.get("xml:lang", ""), given.get("datatype", "")
        return self._terms.setdefault(term, term)


def _blanks(row: Row) -> list[Term]:
    return [term for term in row if term[0] == "bnode"]
