"""A sentence-embedding model, run by ONNX Runtime."""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any

import numpy as np

from hetnet.core.errors import InputError, import_extra
from hetnet.core.matrices import unit_rows
from hetnet.core.notices import notice, track

_NETWORKS = ("onnx/model.onnx", "model.onnx")
_SETTINGS = ("config.json", "sentence_bert_config.json", "1_Pooling/config.json", "modules.json")
_TOKENS_AT_ONCE = 2048
_CURE = "Name a Hugging Face model or a folder that has tokenizer.json and onnx/model.onnx."


class SentenceModel:
    """The files of a sentence-transformers model in ONNX form. Texts become unit vectors."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder
        self._network = next(folder / name for name in _NETWORKS if (folder / name).is_file())
        modules = {module["type"].rpartition(".")[2] for module in self._settings("modules.json")}
        if others := modules - {"Transformer", "Pooling", "Normalize"}:
            problem = f"its {min(others)} layer is not part of its ONNX network"
            raise InputError(problem, file=folder, cure="Choose another model.")

    @cached_property
    def fingerprint(self) -> str:
        """Changes if any file that decides the vectors does."""
        digest = hashlib.sha256()
        for path in [self._network, *(self._folder / n for n in ("tokenizer.json", *_SETTINGS))]:
            if path.is_file():
                with path.open("rb") as stream:
                    digest.update(hashlib.file_digest(stream, "sha256").digest())
        return digest.hexdigest()

    def encode(self, texts: list[str], max_tokens: int) -> np.ndarray:
        """A row per text, of which only the first `max_tokens` tokens are read."""
        longest = self._settings("sentence_bert_config.json").get("max_seq_length") or 512
        cut = import_extra("tokenizers", "embeddings").Truncation(min(max_tokens, longest))
        encoded = self._tokenizer.encode_batch(texts, padding=None, truncation=cut)
        tokens = [np.array(encoding.ids, np.int32) for encoding in encoded]
        # Texts of like length go together, so that little of the work is padding.
        order = sorted(range(len(texts)), key=lambda row: -len(tokens[row]))
        batches, start = [], 0
        while start < len(order):
            size = max(1, _TOKENS_AT_ONCE // max(1, len(tokens[order[start]])))
            batches.append(order[start : start + size])
            start += size
        steps = track(batches, "Embedding")
        vectors = np.concatenate([self._pooled([tokens[row] for row in rows]) for rows in steps])
        return unit_rows(vectors)[np.argsort(order)].astype(np.float32)

    def _pooled(self, tokens: list[np.ndarray]) -> np.ndarray:
        lengths = np.array([len(row) for row in tokens])
        mask = np.arange(lengths.max()) < lengths[:, None]
        ids = np.zeros(mask.shape, np.int64)
        ids[mask] = np.concatenate(tokens)
        inputs = {
            "input_ids": ids,
            "attention_mask": mask.astype(np.int64),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.maximum(mask.cumsum(axis=1) - 1, 0),
        }
        session = self._session
        if unknown := {given.name for given in session.get_inputs()} - inputs.keys():
            raise InputError(f"it takes {min(unknown)}, not text", file=self._network, cure=_CURE)
        wanted = {given.name: inputs[given.name] for given in session.get_inputs()}
        states = session.run([session.get_outputs()[0].name], wanted)[0]
        pooling = self._settings("1_Pooling/config.json")
        if states.ndim == 2:
            return states
        if pooling.get("pooling_mode_cls_token"):
            return states[:, 0]
        if pooling.get("pooling_mode_lasttoken"):
            return states[np.arange(len(states)), lengths - 1]
        if pooling.get("pooling_mode_max_tokens"):
            return np.where(mask[..., None], states, -np.inf).max(axis=1)
        return (states * mask[..., None]).sum(axis=1)

    @cached_property
    def _tokenizer(self) -> Any:
        read = import_extra("tokenizers", "embeddings").Tokenizer.from_file
        return self._open(lambda path: read(path).compile(), self._folder / "tokenizer.json")

    @cached_property
    def _session(self) -> Any:
        runtime = import_extra("onnxruntime", "embeddings")
        options = runtime.SessionOptions()
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        return self._open(
            lambda path: runtime.InferenceSession(path, options, ["CPUExecutionProvider"]),
            self._network,
        )

    def _settings(self, name: str) -> Any:
        path = self._folder / name
        if not path.is_file():
            return {}
        return self._open(lambda _: json.loads(path.read_bytes()), path)

    def _open(self, read: Callable[[str], Any], path: Path) -> Any:
        try:
            return read(str(path))
        # Neither library has an error class below Exception.
        except Exception as error:
            cure = "Fetch the model again."
            raise InputError(f"it cannot be read: {error}", file=path, cure=cure) from error


@lru_cache(maxsize=2)
def sentence_model(name: str) -> SentenceModel:
    """The model in a folder, or of a Hugging Face name, which is downloaded only once."""
    folder = Path(name).expanduser()
    if not folder.is_dir():
        folder = _downloaded(name)
    if not _is_complete(folder):
        raise InputError(f"{name!r} is not a sentence model in ONNX form", cure=_CURE)
    return SentenceModel(folder)


def _is_complete(folder: Path) -> bool:
    return (folder / "tokenizer.json").is_file() and any((folder / n).is_file() for n in _NETWORKS)


def _downloaded(name: str) -> Path:
    hub = import_extra("huggingface_hub", "embeddings")
    try:
        for network in _NETWORKS:
            cached, depth = hub.try_to_load_from_cache(name, network), network.count("/")
            if isinstance(cached, str) and _is_complete(Path(cached).parents[depth]):
                return Path(cached).parents[depth]
        hub.utils.validate_repo_id(name)
        notice(f"Downloading the sentence model {name}.")
        # The network comes last, so that its presence means that the download was finished.
        for file in ("tokenizer.json", *_SETTINGS, *_NETWORKS):
            try:
                path = Path(hub.hf_hub_download(name, file))
            except hub.errors.EntryNotFoundError as error:
                # A mirror's plain "not found" arrives as the cause of another error.
                reply = getattr(error, "response", getattr(error.__cause__, "response", None))
                if getattr(reply, "status_code", None) != 404:
                    raise
                continue
            if file in _NETWORKS:
                return path.parents[file.count("/")]
    except (OSError, ValueError) as error:
        reason = str(error).strip().partition("\n")[0]
        problem = f"{name!r} is no folder, and it could not be downloaded ({reason})"
        raise InputError(problem, cure=_CURE) from error
    raise InputError(f"no sentence model in ONNX form was found under {name!r}", cure=_CURE)
