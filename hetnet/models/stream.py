"""Filtering: labelling an endless stream of records."""

import gc
import json
import time
from collections.abc import Iterable, Iterator, Mapping
from io import BufferedIOBase
from typing import Any, NamedTuple

import numpy as np

from hetnet.classify import Classifier, ContentClassifier
from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.formats import Source, limits, load
from hetnet.formats.json import parse_json
from hetnet.formats.tables import column_key
from hetnet.graph import Entities
from hetnet.graph.keys import label_key
from hetnet.graph.labels import is_absent
from hetnet.models.new_data import by_name, read_options_for

_BLOCK = 1 << 16
_ID_KEYS = ("entity", "id", "@id", "_id")
# For a record without an id, which must not be taken for a known entity of the same number.
_UNNAMED = "urn:hetnet:record:"


class _Record(NamedTuple):
    line: int
    id: str
    values: dict[str, Any]


class RecordFilter:
    """Labels records, which are rows of a table like the one that the model was trained on.

    Each is joined to the model's graph alone and then forgotten. `options` are those of `load`.

    >>> model = ContentClassifier().fit(["cats purr", "dogs bark"], ["cat", "dog"])
    >>> [found["labels"] for found in RecordFilter(model).records([{"text": "a dog"}])]
    [['dog']]
    """

    def __init__(
        self,
        model: Classifier,
        *,
        top: int | None = None,
        min_score: float | None = None,
        name: str = "the stream",
        **options: Any,
    ) -> None:
        if top is None and min_score is None and model.decider_.needs_batch:
            raise InputError(
                "this model's decisions need a batch, and a stream comes record by record",
                cure="Give --top or --min-score, or train with --decide proportional.",
            )
        self._model, self._name, self._swept = model, name, time.monotonic()
        self._limits: dict[str, Any] = {"top": top, "min_score": min_score}
        self._options: dict[str, Any] = read_options_for(model) | options | {"format": "jsonl"}
        self._encoding = self._options.pop("encoding", None) or "utf-8-sig"
        self._roles = {column_key(k): v for k, v in self._options.pop("columns", {}).items()}
        earlier = model.training_.graph.whole.report.columns
        self._graph, self._columns = model.training_.graph, {column_key(c.name) for c in earlier}
        self._ends: dict[str, dict[str, str]] = {}
        self._id_keys = [
            *(key for key, role in self._roles.items() if role == "id"),
            *_ID_KEYS,
            *(column_key(column.name) for column in earlier[:1] if column.role == "id"),
        ]

    def records(self, records: Iterable[Mapping[str, Any]]) -> Iterator[dict[str, Any]]:
        """For each record, as soon as it comes: its best label's table row, with all `labels`."""
        for number, values in enumerate(records, 1):
            yield from self._labelled([self._record(number, values)])

    def json_lines(self, stream: BufferedIOBase) -> Iterator[dict[str, Any]]:
        """`records` of JSON Lines. It never waits for more input while an answer is due."""
        number, rest = 0, bytearray()
        while (block := stream.read1(_BLOCK)) or rest:
            rest += block or b"\n"
            lines: list[bytearray] = []
            if not block or b"\n" in block:
                *lines, rest = rest.split(b"\n")
            waiting: dict[str, _Record] = {}
            for line in lines:
                number += 1
                try:
                    record = self._parsed(number, line) if line.strip() else None
                except InputError as error:
                    yield from self._labelled(list(waiting.values()))
                    waiting, record = {}, None
                    self._bad(error, number)
                if record and record.id in waiting:
                    yield from self._labelled(list(waiting.values()))
                    waiting = {}
                if record:
                    waiting[record.id] = record
            yield from self._labelled(list(waiting.values()))
            limits.check_line(len(rest), self._name, number + 1)

    def _parsed(self, number: int, line: bytearray) -> _Record:
        try:
            text = line.decode(self._encoding)
        except (UnicodeError, LookupError) as error:
            cure = "Send UTF-8, or name the encoding with --encoding."
            raise InputError(f"it cannot be read as text ({error})", cure=cure) from error
        # Numbers stay as they were written: a long id must not pass through a float.
        values = parse_json(text, Source(self._name, ""), parse_int=str, parse_float=str)
        return self._record(number, values)

    def _record(self, number: int, values: Any) -> _Record:
        if not isinstance(values, Mapping):
            raise InputError("this is not a JSON object", cure='Write it like {"text": "…"}.')
        keys = {column_key(str(key)): key for key in values}
        given = (keys[key] for key in self._id_keys if key in keys)
        ids = {key: "" if is_absent(values[key]) else str(values[key]).strip() for key in given}
        key = next(filter(ids.get, ids), None)
        id, taken = ids.get(key), (key, keys.get("entity"))
        rest = (self._linked(name, value) for name, value in values.items() if name not in taken)
        return _Record(number, id or f"{_UNNAMED}{number}", dict(rest))

    def _linked(self, key: str, value: Any) -> tuple[str, Any]:
        """For a relation that came from no table: the IRIs of the ends that are known by name."""
        relation = self._graph.relations.get(key)
        if relation is None or column_key(key) in self._columns:
            return key, value
        self._roles.setdefault(column_key(key), "link")
        if key not in self._ends:
            named, iris = by_name(self._graph, np.unique(relation.targets)), self._graph.nodes.iris
            self._ends[key] = {name: iris[e[0]] for name, e in named.items() if len(e) == 1}
        ends, names = self._ends[key], value if isinstance(value, list) else [value]
        if any(isinstance(name, Mapping) for name in names):
            raise InputError(f"{key!r} holds an object", cure="Give the id or name in its place.")
        return key, [ends.get(label_key(name)) or name for name in names]

    def _labelled(self, batch: list[_Record]) -> Iterator[dict[str, Any]]:
        """Label records as one batch, which is faster, unless they could affect each other."""
        if not batch:
            return
        try:
            X = self._entities(batch)
        except InputError as error:
            if len(batch) == 1:
                return self._bad(error, batch[0].line)
            X = None
        if X is None or (len(batch) > 1 and X.graph.relations and not self._ignores_links):
            for record in batch:
                yield from self._labelled([record])
            return
        predictions = self._model.classify(X, together=False, **self._limits)
        rows = predictions.rows()
        for record, prediction in zip(batch, predictions, strict=True):
            own = [next(rows) for _ in range(len(prediction.labels) or 1)]
            found = own[0] | {"entity": record.id.removeprefix(_UNNAMED)}
            found |= {"labels": prediction.labels}
            for key in filter(own[0].__contains__, ("score", "tier")):
                found[f"{key}s"] = [row[key] for row in own if row["label"]]
            yield found
        # A joined graph is a few large arrays in a cycle, which Python is slow to notice.
        if time.monotonic() - self._swept > 1:
            gc.collect()
            self._swept = time.monotonic()

    @property
    def _ignores_links(self) -> bool:
        model = self._model
        return type(model) is ContentClassifier and not (
            model.augment or getattr(model.representation_, "augment", ())
        )

    def _entities(self, batch: list[_Record]) -> Entities:
        lines = (json.dumps({"entity": r.id} | r.values, default=str) + "\n" for r in batch)
        source = Source.of_bytes("".join(lines).encode(), f"{self._name} from line {batch[0].line}")
        present = {column_key(str(key)) for record in batch for key in record.values}
        roles = {key: role for key, role in self._roles.items() if key in present}
        graph = load(source, **self._options, columns={"entity": "id"} | roles)
        members = self._model.training_.hiding.members(graph)
        among = members if len(members) else np.unique(graph.statements.subject)
        return Entities(graph, np.array([graph.naming.find(r.id, among) for r in batch], np.int32))

    def _bad(self, error: InputError, line: int) -> None:
        if not self._options.get("skip_bad"):
            cure = f"{error.cure} --skip-bad passes over such lines.".strip()
            raise InputError(error.problem, file=self._name, line=line, cure=cure) from error
        notice(f"{self._name}, line {line}: skipped: {error.problem}")
