"""hetnet share"""

from pathlib import Path
from typing import Annotated

from typer import Option

from hetnet.cli.options import ModelFile
from hetnet.cli.output import check_model_file


def share(
    model_file: ModelFile,
    out: Annotated[Path, Option("-o", "--out", metavar="OUT.hetnet", help="Where to save.")],
    min_records: Annotated[
        int, Option(metavar="N", min=2, help="Keep the words that this many records use.")
    ] = 3,
) -> None:
    """Make a model to give away, without the records.

    \b
    Example:
      hetnet share library.hetnet -o public.hetnet
    """
    from hetnet.models import load_model, save_model, share_model

    check_model_file(out)
    shared = share_model(load_model(model_file), min_records)
    save_model(shared, out)
    print(f"{out} holds no record, link or file name. It does hold:", *shared.holds_, sep="\n  ")
    if (new := shared.quality_) and (old := shared.original_quality_):
        print(
            f"Cross-validated micro F1 {new['micro_f1']:.3f}; the original's {old['micro_f1']:.3f}."
        )
