"""hetnet convert"""

from pathlib import Path
from typing import Annotated

import typer

from hetnet.cli.options import Files, Input, Terms, grouped
from hetnet.cli.output import check_destination

app = typer.Typer()


@app.command()
@grouped
def convert(
    files: Files,
    out: Annotated[
        Path, typer.Option("-o", "--out", metavar="OUT", help="Its suffix picks the format.")
    ],
    reading: Input,
    terms: Terms = False,
) -> None:
    """Write files as one graph in another format.

    \b
    Example:
      hetnet convert nodes.csv edges.csv -o graph.ttl
    """
    from hetnet.formats import save

    check_destination(out, list(files))
    save(reading.load(files), out, terms=terms)
