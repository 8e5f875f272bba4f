"""hetnet find"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

import hetnet
from hetnet.cli.options import Files, Hide, Input
from hetnet.cli.output import check_table, write_ranking
from hetnet.core.errors import InputError
from hetnet.core.notices import notice

if TYPE_CHECKING:
    import numpy as np


def find(
    files: Files,
    reading: Input,
    like: Annotated[
        list[str] | None, Option(metavar="ENTITY", help="An example; repeat for more.")
    ] = None,
    examples: Annotated[Path | None, Option(metavar="FILE", help="A table of examples.")] = None,
    query: Annotated[str | None, Option(metavar="TEXT", help="Words to search for.")] = None,
    method: Annotated[
        str | None, Option(metavar="NAME", help="For --query: tf-idf or language-model.")
    ] = None,
    target: Annotated[
        str | None, Option(metavar="TYPE", help="The type to rank; by default, the examples'.")
    ] = None,
    hide: Hide = None,
    top: Annotated[int | None, Option(metavar="N", min=1, help="List only the N best.")] = None,
    out: Annotated[
        Path | None,
        Option("-o", "--out", metavar="OUT", help="A table; by default CSV on standard output."),
    ] = None,
) -> None:
    """Rank entities by likeness to some examples, or for a query.

    \b
    Example:
      hetnet find library.bib --like smith2020 --like lee2019 --top 20
      hetnet find library.bib --query "sparse graphs" --top 20
    """
    import numpy as np

    from hetnet.graph import LabelRow

    if bool(like or examples) == (query is not None):
        cure = "Give either examples (--like ENTITY, --examples FILE) or --query TEXT."
        raise InputError("it is not clear what to find", cure=cure)
    if method and query is None:
        raise InputError("--method is for --query", cure="Leave it out.")
    check_table(out)
    rows = [*map(LabelRow, like or ()), *(reading.entities(examples) or ())]
    graph = reading.load(files)
    among = np.sort(graph.entities(target).index) if target else None
    given = [graph.naming.find(row.entity, among, file=row.file, line=row.line) for row in rows]
    X = _candidates(graph, target, np.array(given, np.int32), hide or [])
    if query is None:
        found = hetnet.more_like(X, X.select(np.array(given)), top=top)
    else:
        found = hetnet.search(X, query, top=top, method=method or "tf-idf")
    if not found:
        notice(f"None of the {len(X):,} entities has anything in common with that.")
    write_ranking(found, out)


def _candidates(
    graph: "hetnet.Graph", target: str | None, examples: "np.ndarray", hide: list[str]
) -> "hetnet.Entities":
    """The target type; else that of the examples, or the one that has the most text."""
    from hetnet.graph import term_counts
    from hetnet.graph.hiding import Hiding

    hidden = tuple(map(graph.predicate_catalog.iri, hide))
    visible = Hiding(hidden=hidden).apply(graph, examples)
    if not target and len(examples):
        target = graph.covering_type(examples)
    elif not target:
        sizes = {name: term_counts(visible).of(m).sum() for name, m in graph.types.items()}
        target = max(filter(sizes.get, sizes), key=sizes.__getitem__, default=None)
        if target and len(sizes) > 1:
            notice(f"Searching the type {target}; --target names another.")
    return hetnet.Entities(visible, graph.entities(target).index)
