"""The zip that holds a model: members with checksums, and a manifest that lists them.

The scikit-learn estimators inside a model are stored by skops, and never by pickle.
"""

import io
import json
import pkgutil
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import IO, Any

import numpy as np
import sklearn
from sklearn.exceptions import InconsistentVersionWarning

from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.formats import limits

_MANIFEST, _OBJECTS, _ESTIMATORS = "manifest.json", "objects.json", "estimators.skops"
# Parts of scikit-learn's own estimators that skops does not vouch for by itself.
_TRUSTED_PACKAGES = ("sklearn.", "scipy.sparse.")


@dataclass
class Stored:
    """What a model file holds, before any object is made of it."""

    manifest: dict[str, Any]
    root: Any
    # Each is {"class": registered name, "state": what the class stores}.
    objects: list[dict[str, Any]]
    arrays: list[np.ndarray]
    # In the format of skops.
    estimators: bytes | None


def write_archive(stored: Stored, stream: IO[bytes]) -> None:
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        with archive.open(_OBJECTS, "w", force_zip64=True) as out:
            out.write(json.dumps({"root": stored.root, "objects": stored.objects}).encode())
        for number, array in enumerate(stored.arrays):
            with archive.open(f"arrays/{number}.npy", "w", force_zip64=True) as out:
                np.save(out, array, allow_pickle=False)
        if stored.estimators is not None:
            with archive.open(_ESTIMATORS, "w", force_zip64=True) as out:
                out.write(stored.estimators)
        listing = {"arrays": len(stored.arrays), "crc32": _checksums(archive)}
        with archive.open(_MANIFEST, "w") as out:
            out.write(json.dumps(stored.manifest | listing, indent=1).encode())


def read_archive(stream: IO[bytes], newest: int) -> Stored:
    """Read a file whose format version is at most `newest`."""
    with opened_zip(stream, limits.EXPANSION) as archive:
        manifest = json.loads(_read(archive, _MANIFEST))
        if (version := manifest["format_version"]) > newest:
            raise InputError(
                f"it has format version {version}, and this hetnet reads up to {newest}",
                cure="Upgrade hetnet to a newer release.",
            )
        if version < 1:
            raise ValueError("versions start at 1")
        # The zip's own checksums miss a member that was edited, or taken from another model.
        if not manifest["crc32"].items() <= _checksums(archive).items():
            raise ValueError("the members are not those that the manifest lists")
        content = json.loads(_read(archive, _OBJECTS))
        arrays = [
            np.load(io.BytesIO(_read(archive, f"arrays/{number}.npy")), allow_pickle=False)
            for number in range(manifest["arrays"])
        ]
        estimators = _read(archive, _ESTIMATORS) if _ESTIMATORS in manifest["crc32"] else None
    return Stored(manifest, content["root"], content["objects"], arrays, estimators)


@contextmanager
def opened_zip(stream: IO[bytes], expansion: int) -> Iterator[zipfile.ZipFile]:
    """A zip that is small, or unpacks to at most `expansion` times its size."""
    packed = stream.seek(0, io.SEEK_END)
    with zipfile.ZipFile(stream) as archive:
        members = archive.infolist()
        # Other methods unpack without a bound, whatever size a member declares.
        if not {m.compress_type for m in members} <= {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
            raise ValueError("a member is packed as hetnet never does")
        unpacked = sum(member.file_size for member in members)
        if unpacked > max(limits.FREE_EXPANSION, packed * expansion):
            raise InputError(
                "it unpacks to more than any model file of its size",
                cure="Copy it again, or make a new one with hetnet train.",
            )
        yield archive


def _checksums(archive: zipfile.ZipFile) -> dict[str, int]:
    return {member.filename: member.CRC for member in archive.infolist()}


def _read(archive: zipfile.ZipFile, name: str) -> bytes:
    """No more than the declared size. Reading to the end checks the CRC before any parsing."""
    with archive.open(name) as stream:
        return stream.read(archive.getinfo(name).file_size + 1)


def pack_estimators(estimators: list[Any]) -> bytes | None:
    if not estimators:
        return None
    import skops.io

    packed = skops.io.dumps(estimators)
    _trusted_types(packed)
    return packed


def unpack_estimators(packed: bytes | None, saved_with: str) -> list[Any]:
    """`saved_with` is the version of scikit-learn, which promises nothing across versions."""
    if packed is None:
        return []
    import skops.io

    problem = f"was saved with scikit-learn {saved_with}, and this is {sklearn.__version__}"
    cure = f"Train it again, or run: pip install scikit-learn=={saved_with}"
    same = saved_with.split(".")[:2] == sklearn.__version__.split(".")[:2]
    try:
        # skops never compresses, so the inner zip may not expand at all.
        with opened_zip(io.BytesIO(packed), 1), warnings.catch_warnings():
            warnings.simplefilter("ignore", InconsistentVersionWarning)
            estimators = skops.io.loads(packed, trusted=_trusted_types(packed))
    except Exception as error:
        if same:
            raise
        raise InputError(f"it {problem}, which cannot read it", cure=cure) from error
    if not same:
        notice(f"The model {problem}, whose results may differ. {cure}")
    return estimators


def _trusted_types(packed: bytes) -> list[str]:
    import skops.io

    types = skops.io.get_untrusted_types(data=packed)
    for name in types:
        # A module also holds functions, and the classes that it imports from elsewhere.
        found = pkgutil.resolve_name(name) if name.startswith(_TRUSTED_PACKAGES) else None
        if not (isinstance(found, type) and found.__module__.startswith(_TRUSTED_PACKAGES)):
            raise InputError(
                f"the model holds a {name}, which a model file may not contain",
                cure="Use only scikit-learn's own estimators inside one another.",
            )
    return types
