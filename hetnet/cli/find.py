"""hetnet find"""

from pathlib import Path
from typing import TYPE_CHECKING

import hetnet
from hetnet.cli.command import option
from hetnet.cli.options import Files, Hide, Input
from hetnet.cli.output import check_table, write_ranking
from hetnet.core.errors import InputError
from hetnet.core.notices import notice

if TYPE_CHECKING:
    import numpy as np


def find(
    files: Files,
    reading: Input,
    like: list[str] | None = option("ENTITY", "An example; repeat for more."),
    examples: Path | None = option("FILE", "A table of examples."),
    query: str | None = option("TEXT", "Words to search for."),
    method: str | None = option("NAME", "For --query: tf-idf or language-model."),
    target: str | None = option("TYPE", "The type to rank; by default, the examples'."),
    hide: Hide = None,
    top: int | None = option("N", "List only the N best.", min=1),
    out: Path | None = option("-o --out OUT", "A table; by default CSV on standard output."),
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
