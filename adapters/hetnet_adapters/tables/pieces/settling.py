"""What one piece of a table cannot know, and SQL can."""

from hetnet.formats.protocol import NotInPieces
from hetnet.graph import names
from hetnet.graph.descriptions import Description
from hetnet.graph.identity import keys_are_stable
from hetnet.large.coding import Coded
from hetnet.large.said import PIECE


def settle(own_values: list[str], may_type_rows: bool, coded: Coded) -> Coded:
    """The arguments are as `DecidedTables` gives them."""
    _check_ids(coded, coded.uses(*own_values))
    if may_type_rows:
        # Rows come first, and their types alone count.
        is_type = coded.uses(names.RDF_TYPE)
        coded.space.store(
            "statements",
            f"""SELECT * FROM statements WHERE NOT {is_type} UNION ALL
            SELECT statements.* FROM statements JOIN (
                SELECT subject, min(place // {PIECE}) AS piece FROM statements
                WHERE {is_type} GROUP BY subject) AS firsts USING (subject)
            WHERE {is_type} AND place // {PIECE} = piece""",
        )
    return coded


def _check_ids(coded: Coded, texts: str) -> None:
    """In memory, rows that only share an id stay apart. Here they would become one entity."""
    piece = f"place // {PIECE}"
    twins = coded.space.rows(f"""
        SELECT id, subject, place, value FROM statements JOIN nodes ON node = subject
        JOIN (SELECT subject, predicate FROM statements WHERE {texts} GROUP BY subject, predicate
            HAVING min({piece}) < max({piece}) AND min(hash(value)) < max(hash(value))
            ORDER BY hash(subject), subject, predicate LIMIT 200
        ) AS twins USING (subject, predicate)
        WHERE starts_with(iri, '{names.ID}') ORDER BY subject, predicate, place LIMIT 10000""")
    values: dict[tuple[str, int], list[str]] = {}
    for id, subject, _, value in twins:
        values.setdefault((id, subject), []).append(value)
    pairs = [(_as_record(own[0]), _as_record(own[-1])) for own in values.values()]
    if not keys_are_stable(pairs):
        raise NotInPieces(
            f"ids such as {next(iter(values))[0]!r} name several rows that say different things",
            file=coded.start.report.place,
            cure="Give each row an id of its own, or train on one file and predict the other.",
        )


def _as_record(text: str) -> Description:
    return Description.of([("text", text)])
