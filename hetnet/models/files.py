"""Saving and loading models."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import IO, Any

import sklearn
from sklearn.base import BaseEstimator
from sklearn.utils.validation import check_is_fitted

from hetnet.classify import Classifier
from hetnet.core.errors import HetnetError, InputError, placed
from hetnet.core.files import PathLike, atomic_output
from hetnet.core.registry import name_of
from hetnet.formats import Source
from hetnet.graph import Graph
from hetnet.models.archive import (
    Stored,
    pack_estimators,
    read_archive,
    unpack_estimators,
    write_archive,
)
from hetnet.models.encoding import Decoder, Encoder
from hetnet.models.format1 import Converter
from hetnet.models.sharing import SharedModel, estimated_quality

FORMAT_VERSION = 2


def save_model(model: Classifier, path: PathLike) -> None:
    """Write a trained model with its graph. The file appears whole or not at all."""
    write_model(model, path, None)


def write_model(model: Classifier, path: PathLike, beside: Any) -> None:
    """What is stored `beside` the model may share its graph, and only `read_model` returns it."""
    check_is_fitted(model)
    # Asking for these computes them, so that a loaded model never has to cross-validate.
    quality, _ = estimated_quality(model), model.certainty_
    encoder = Encoder()
    root = encoder.encode(model)
    manifest = {
        "format": "hetnet model",
        "format_version": FORMAT_VERSION,
        "hetnet_version": version("hetnet"),
        "scikit_learn_version": sklearn.__version__,
        "model": name_of(type(model)),
        "settings": {k: _setting(v) for k, v in model.get_params(deep=False).items()},
        "classes": [
            label if isinstance(label, int | float) else str(label)
            for label in model.labels_.classes.tolist()
        ],
        "multilabel": model.labels_.multilabel,
        "quality": quality,
        "holds": ["the whole graph, with its texts, names and labels"],
    }
    if model.training_.graph.report.sampled_from:
        manifest["holds"] = ["a sample of the graph, with its texts, names and labels"]
    if isinstance(model, SharedModel):
        manifest |= {"holds": model.holds_, "original_quality": model.original_quality_}
    if beside is not None:
        manifest["beside"] = encoder.encode(beside)
    estimators = pack_estimators(encoder.estimators)
    with atomic_output(path) as stream:
        write_archive(Stored(manifest, root, encoder.objects, encoder.arrays, estimators), stream)


def load_model(path: PathLike) -> Classifier:
    """Read a model file. Nothing in it is run as code."""
    return read_model(path)[0]


def read_model(path: PathLike) -> tuple[Classifier, Any]:
    try:
        stream = Path(path).open("rb")  # noqa: SIM115
    except OSError as error:
        cure = "Check the name; hetnet train makes a model file."
        raise InputError(f"it cannot be read: {error.strerror}", file=path, cure=cure) from error
    with stream, _damage_reported(path, "a model file", "make a new one with hetnet train"):
        return _read(stream)


def write_graph(graph: Graph, stream: IO[bytes], notes: Any) -> None:
    """A graph alone, stored as in a model file. `notes` are plain values."""
    encoder = Encoder()
    root = encoder.encode(graph)
    manifest = {"format": "hetnet model", "format_version": FORMAT_VERSION, "notes": notes}
    write_archive(Stored(manifest, root, encoder.objects, encoder.arrays, None), stream)


def read_graph(source: Source) -> tuple[Graph, Any]:
    """What `write_graph` wrote."""
    with _damage_reported(source, "a graph file", "remove it"):
        stored = read_archive(io.BytesIO(source.bytes()), FORMAT_VERSION)
        graph = Decoder(stored.objects, stored.arrays, []).decode(stored.root)
        if not isinstance(graph, Graph):
            raise TypeError("the root is no graph")
        return graph, stored.manifest["notes"]


@contextmanager
def _damage_reported(file: object, what: str, cure: str) -> Iterator[None]:
    try:
        with placed(file):
            yield
    except (HetnetError, MemoryError):
        raise
    except Exception as error:
        # Damage makes zipfile, zlib, json, NumPy and skops raise errors of nearly every kind.
        problem = f"this is not {what}, or it is damaged"
        raise InputError(problem, file=file, cure=f"Copy it again, or {cure}.") from error


def _read(stream: IO[bytes]) -> tuple[Classifier, Any]:
    stored = read_archive(stream, FORMAT_VERSION)
    if stored.manifest["format_version"] == 1:
        Converter(stored).run()
    estimators = unpack_estimators(stored.estimators, stored.manifest["scikit_learn_version"])
    decoder = Decoder(stored.objects, stored.arrays, estimators)
    model = decoder.decode(stored.root)
    if not isinstance(model, Classifier):
        raise TypeError("the root is no classifier")
    check_is_fitted(model, ["training_", "labels_"])
    return model, decoder.decode(stored.manifest.get("beside"))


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
