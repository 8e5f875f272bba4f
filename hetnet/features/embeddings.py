"""Entities as the dense vectors of a sentence-embedding model, kept on disk between runs."""

import hashlib
import os
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from dataclasses import KW_ONLY
from pathlib import Path
from typing import Any, Self

import numpy as np
from sklearn.base import TransformerMixin
from sklearn.utils.validation import check_is_fitted

from hetnet.core.errors import InputError
from hetnet.core.matrices import chunks
from hetnet.core.registry import register
from hetnet.core.settings import check_count, estimator
from hetnet.features.base import View
from hetnet.features.sentence_model import sentence_model
from hetnet.graph import Entities

# A run that is interrupted loses no more than this.
_TEXTS_AT_ONCE = 4096


def default_folder() -> Path:
    """`$HETNET_CACHE`, else `hetnet` in the user's cache folder."""
    shared = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache")
    return Path(os.environ.get("HETNET_CACHE") or shared / "hetnet")


class VectorCache:
    """Vectors by key, in a SQLite file that many threads and processes may use at once."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def get(self, keys: Sequence[bytes]) -> dict[bytes, np.ndarray]:
        """The vectors of those keys that have one."""
        found = {}
        with self._connection() as connection:
            for rows in chunks(len(keys), 500):
                marks = ",".join("?" * len(keys[rows]))
                query = f"SELECT key, vector FROM vectors WHERE key IN ({marks})"
                for key, vector in connection.execute(query, keys[rows]):
                    found[key] = np.frombuffer(vector, "<f4")
        return found

    def put(self, vectors: Mapping[bytes, np.ndarray]) -> None:
        rows = ((key, vector.astype("<f4").tobytes()) for key, vector in vectors.items())
        with self._connection() as connection:
            connection.executemany("INSERT OR IGNORE INTO vectors VALUES (?, ?)", rows)

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        try:
            self.path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self.path, timeout=120)) as connection, connection:
                connection.execute("CREATE TABLE IF NOT EXISTS vectors (key PRIMARY KEY, vector)")
                yield connection
        except (OSError, sqlite3.Error) as error:
            raise InputError(
                f"the cache of embeddings cannot be used: {error}",
                file=self.path,
                cure="Delete the file, or set HETNET_CACHE to a writable folder.",
            ) from error


@register("embeddings")
@estimator
class Embeddings(TransformerMixin, View):
    """The text of each entity as a unit vector; zeros for an entity without text.

    `model` is a Hugging Face name or a folder, with the network in ONNX form. A model file holds
    that name and a fingerprint, not the network. `prefix` goes before each text, for models that
    ask for one. `cache` is a folder, True for the default one, or False.
    """

    stores = ("fields_", "place_", "fingerprint_", "width_")
    description = "the embedding of its text"
    _may_use_labels = False

    model: str = "Xenova/all-MiniLM-L6-v2"
    _: KW_ONLY
    fields: Sequence[str] | None = None
    max_tokens: int = 256
    prefix: str = ""
    cache: str | bool = True

    def fit(self, X: Any, y: Any = None) -> Self:
        """Find the model. Nothing is learned, so the labels are not used."""
        check_count("max_tokens", self.max_tokens, 3)
        graph = Entities.of(X).graph
        names = [self.fields] if isinstance(self.fields, str) else self.fields
        self.fields_ = None if names is None else [graph.predicate_catalog.iri(n) for n in names]
        self.place_ = _place(self.model) or str(self.model)
        self.fingerprint_ = sentence_model(self.place_).fingerprint
        self.width_ = self.encode(["width"]).shape[1]
        return self

    def transform(self, X: Any) -> np.ndarray:
        check_is_fitted(self)
        texts = self._texts(Entities.of(X))
        rows = [row for row, text in enumerate(texts) if text]
        vectors = np.zeros((len(texts), self.width_), np.float32)
        for part in chunks(len(rows), _TEXTS_AT_ONCE):
            vectors[rows[part]] = self.encode([texts[row] for row in rows[part]])
        return vectors

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        """The vectors of one or more plain texts, such as the names of classes."""
        # A folder is looked for from here and then where it was in training, never on the hub.
        model = sentence_model(_place(self.model) or getattr(self, "place_", str(self.model)))
        if model.fingerprint != getattr(self, "fingerprint_", model.fingerprint):
            raise InputError(
                f"the sentence model {str(self.model)!r} has changed since training",
                cure="Restore its files, or train again.",
            )
        # No token is near this long, so the cut spares the tokenizer and changes no vector.
        cut = [
            (self.prefix + text[: 100 * self.max_tokens]).encode(errors="replace") for text in texts
        ]
        keys = [hashlib.sha256(b"%d %s" % (self.max_tokens, text)).digest() for text in cut]
        cache = self._cache(model.fingerprint)
        known = cache.get(keys) if cache else {}
        if new := {k: text.decode() for k, text in zip(keys, cut, strict=True) if k not in known}:
            made = dict(zip(new, model.encode(list(new.values()), self.max_tokens), strict=True))
            known |= made
            if cache:
                cache.put(made)
        return np.array([known[key] for key in keys])

    def get_feature_names_out(self, input_features: Any = None) -> np.ndarray:
        return np.array([f"embedding {column}" for column in range(self.width_)], object)

    def column_name(self, column: int) -> tuple[str, str]:
        return "the meaning of the text", ""

    def _texts(self, X: Entities) -> list[str]:
        graph = X.graph
        fields = graph.fields_of("text")
        if self.fields_ is not None:
            # A plain string has no fields to choose from, and counts whole.
            plain = fields if [field.name for field in fields] == ["text"] else []
            fields = [field for iri in self.fields_ if len(field := graph.values_of(iri))] or plain
        else:
            # Long texts are cut, so a title goes first; and the order must not depend on the file.
            fields = sorted(fields, key=lambda field: (field.name != "title", field.name))
        parts = ([value for f in fields for value in f.values_of(e)] for e in X.index.tolist())
        return ["\n".join(values).strip() for values in parts]

    def _cache(self, fingerprint: str) -> VectorCache | None:
        if self.cache is False:
            return None
        folder = default_folder() if self.cache is True else Path(self.cache).expanduser()
        return VectorCache(folder / f"embeddings-{fingerprint[:32]}.sqlite")


def _place(model: str) -> str | None:
    folder = Path(model).expanduser()
    return str(folder.resolve()) if folder.is_dir() else None
