"""hetnet convert"""

from pathlib import Path
from typing import Annotated

from typer import Option

from hetnet.cli.options import Files, Input, Terms
from hetnet.cli.output import check_destination
from hetnet.core.notices import notice


def convert(
    files: Files,
    out: Annotated[Path, Option("-o", "--out", metavar="OUT", help="Its suffix picks the format.")],
    reading: Input,
    terms: Terms = False,
) -> None:
    """Write files as one graph in another format.

    \b
    Example:
      hetnet convert nodes.csv edges.csv -o graph.ttl
    """
    from hetnet.formats import save
    from hetnet.formats.registry import writer_for

    format = writer_for(out, "write", "write_folder")
    check_destination(out, folder=bool(format and format.write_folder))
    save(reading.load(files), out, terms=terms)
    notice(f"Wrote the graph to {out}.")
