"""Model files: a zip of a JSON manifest, JSON objects and NumPy arrays."""

import json
import zipfile
import zlib
from importlib.metadata import version
from typing import IO, Any

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hetnet.classify import Classifier
from hetnet.components import name_of
from hetnet.errors import HetnetError, InputError
from hetnet.files import PathLike, atomic_output
from hetnet.models.encoding import Decoder, Encoder

FORMAT_VERSION = 1
_DAMAGE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    LookupError,
    ValueError,
    TypeError,
    RuntimeError,
)
# Parts of scikit-learn's own estimators that skops does not vouch for by itself.
_TRUSTED_PACKAGES = ("sklearn.", "scipy.sparse.")


def save_model(model: Classifier, path: PathLike) -> None:
    """Write a trained model with its graph. The file appears whole or not at all."""
    check_is_fitted(model)
    # Asking for these computes them, so that a loaded model never has to cross-validate.
    quality, _ = model.held_out_.quality(), model.certainty_
    encoder = Encoder()
    root = encoder.encode(model)
    manifest = {
        "format": "hetnet model",
        "format_version": FORMAT_VERSION,
        "hetnet_version": version("hetnet"),
        "model": name_of(type(model)),
        "settings": {k: _setting(v) for k, v in model.get_params(deep=False).items()},
        "classes": model.labels_.classes.tolist(),
        "multilabel": model.labels_.multilabel,
        "quality": {"micro_f1": quality.micro_f1, "macro_f1": quality.macro_f1},
        "arrays": len(encoder.arrays),
    }
    with (
        atomic_output(path) as stream,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):

        def member(name: str) -> IO[bytes]:
            return archive.open(name, "w", force_zip64=True)

        with member("manifest.json") as out:
            out.write(json.dumps(manifest, indent=1).encode())
        with member("objects.json") as out:
            out.write(json.dumps({"root": root, "objects": encoder.objects}).encode())
        for number, array in enumerate(encoder.arrays):
            with member(f"arrays/{number}.npy") as out:
                np.save(out, array, allow_pickle=False)
        if encoder.estimators:
            import skops.io

            packed = skops.io.dumps(encoder.estimators)
            _trusted_types(packed)
            with member("estimators.skops") as out:
                out.write(packed)


def load_model(path: PathLike) -> Classifier:
    """Read a model file. Nothing in it is run as code."""
    try:
        with zipfile.ZipFile(path) as archive:
            return _read(archive)
    except HetnetError as error:
        if isinstance(error, InputError):
            error.file = str(path)
        raise
    except OSError as error:
        cure = "Check the name; hetnet train makes a model file."
        raise InputError(f"it cannot be read: {error.strerror}", file=path, cure=cure) from error
    except _DAMAGE as error:
        cure = "Copy it again, or make a new one with hetnet train."
        raise InputError(
            "this is not a model file, or it is damaged", file=path, cure=cure
        ) from error


def _read(archive: zipfile.ZipFile) -> Classifier:
    manifest = json.loads(archive.read("manifest.json"))
    if manifest["format_version"] > FORMAT_VERSION:
        raise InputError(
            f"it has format version {manifest['format_version']}, and this hetnet reads up to "
            f"{FORMAT_VERSION}",
            cure="Upgrade hetnet to a newer release.",
        )
    arrays = []
    for number in range(manifest["arrays"]):
        with archive.open(f"arrays/{number}.npy") as stream:
            arrays.append(np.lib.format.read_array(stream, allow_pickle=False))
    estimators = []
    if "estimators.skops" in archive.namelist():
        import skops.io

        packed = archive.read("estimators.skops")
        estimators = skops.io.loads(packed, trusted=_trusted_types(packed))
    content = json.loads(archive.read("objects.json"))
    model = Decoder(content["objects"], arrays, estimators).decode(content["root"])
    if not isinstance(model, Classifier):
        raise TypeError("the root is no classifier")
    return model


def _trusted_types(packed: bytes) -> list[str]:
    import skops.io

    types = skops.io.get_untrusted_types(data=packed)
    for name in types:
        is_class = name.rpartition(".")[2].lstrip("_")[:1].isupper() or "sparse" in name
        if not (name.startswith(_TRUSTED_PACKAGES) and is_class):
            raise InputError(
                f"the model holds a {name}, which a model file may not contain",
                cure="Use only scikit-learn's own estimators inside one another.",
            )
    return types


def _setting(value: Any) -> Any:
    """A setting as people can read it in the manifest."""
    if isinstance(value, BaseEstimator):
        params = value.get_params(deep=False)
        return {"type": name_of(type(value)) or type(value).__name__} | _setting(params)
    if isinstance(value, dict):
        return {str(key): _setting(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_setting(item) for item in value]
    return value if isinstance(value, str | int | float | None) else str(value)
