"""A model file that carries its decision log, so that a review can go on from that file alone."""

import shutil
import tempfile
import zipfile
from pathlib import Path

from hetnet.classify import Classifier
from hetnet.core.files import PathLike, atomic_path, names_in_zip
from hetnet.formats.packing import damage_reported
from hetnet.models.files import save_model
from hetnet.review.log import DecisionLog, forget_places

_MEMBER = "decisions.sqlite"


def save_with_log(model: Classifier, log: DecisionLog, path: PathLike) -> None:
    save_model(model, path)
    if len(log):
        with tempfile.TemporaryDirectory() as folder, zipfile.ZipFile(path, "a") as archive:
            log.save_copy(copy := Path(folder, _MEMBER))
            archive.write(copy, _MEMBER, zipfile.ZIP_DEFLATED)


def carries_log(model_file: Path) -> bool:
    return _MEMBER in names_in_zip(model_file)


def unpack_log(model_file: Path, path: Path) -> None:
    """Make the new file `path`. Loading the model has checked how far its members expand."""
    with atomic_path(path) as draft:
        with (
            damage_reported(str(model_file)),
            zipfile.ZipFile(model_file) as archive,
            archive.open(_MEMBER) as source,
            draft.open("xb") as stream,
        ):
            shutil.copyfileobj(source, stream)
        forget_places(draft)
