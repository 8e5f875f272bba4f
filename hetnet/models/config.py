"""Models by name and from TOML, where a table has a `type` and that type's settings."""

import inspect
import re
import tomllib
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sklearn.base import BaseEstimator

from hetnet.classify import (
    AutoClassifier,
    Classifier,
    Combiner,
    ContentClassifier,
    EvidenceSource,
    Stack,
)
from hetnet.core.errors import InputError, listed, unknown_name
from hetnet.core.files import PathLike
from hetnet.core.registry import components, name_of
from hetnet.core.settings import check_choice
from hetnet.decide import Decider
from hetnet.features import Representation, View
from hetnet.formats import Source
from hetnet.learners import Learner, Ridge
from hetnet.learners.scikit import as_learner
from hetnet.models.catalog import MODELS, NEED_THEIR_VIEW, model_names, settings_of

# The keys that lead to a table or a value; a number is a place in an array.
Place = tuple[str | int, ...]
# The keys that take a registered part, or a list of them, with its kind.
_PARTS = {"decide": "way to decide", "combiner": "combiner", "view": "view"}
_LISTS_OF_PARTS = {"views": "view", "augment": "augmenter", "augmenters": "augmenter"}
# How the classes of each kind are known.
_KINDS: dict[str, Callable[[type], bool]] = {
    "way to decide": lambda cls: issubclass(cls, Decider),
    "combiner": lambda cls: issubclass(cls, Combiner),
    "view": lambda cls: issubclass(cls, View),
    "representation": lambda cls: hasattr(cls, "fit_transform"),
    "augmenter": lambda cls: hasattr(cls, "transform") and not issubclass(cls, View),
    "component": lambda cls: issubclass(cls, BaseEstimator),
}
# The type of a table that names none, by its keys.
_IMPLIED = {
    "members": "hybrid",
    "sources": "stack",
    "learner": "content-classifier",
    "representation": "content-classifier",
}


def make_model(spec: PathLike = "auto", seed: int = 0) -> Classifier:
    """An untrained model: by name, from a TOML file, or from a rule program.

    >>> make_model("rocchio")
    ContentClassifier(learner=Rocchio())
    """
    return _Reader(seed).classifier(str(spec))


def model_from(settings: Mapping[str, Any], seed: int = 0) -> Classifier:
    """The untrained model that a mapping describes, as a TOML file would.

    >>> model_from({"type": "svm", "C": 5, "decide": "pcut"})
    ContentClassifier(decide=PCut(), learner=SVM(C=5))
    """
    return _Reader(seed).classifier(settings)


class _Reader:
    def __init__(self, seed: int, file: Path | None = None, outer: tuple[Path, ...] = ()) -> None:
        self.seed, self.file, self.outer = seed, file, outer
        self.folder = file.parent if file else Path()
        self.text = ""

    def read(self) -> Classifier:
        self.text = Source.at(self.file or "").text()
        try:
            table = tomllib.loads(self.text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            found = re.fullmatch(r"(.*) \(at line (\d+), column \d+\)", str(error))
            raise InputError(
                f"it is not valid TOML: {found[1] if found else error}",
                file=self.file,
                line=int(found[2]) if found else None,
                cure='Write settings like type = "knn".',
            ) from error
        return self.classifier(table)

    def classifier(self, given: Any, place: Place = ()) -> Classifier:
        with self._at(place):
            settings = _table(given)
            implied = next((name for key, name in _IMPLIED.items() if key in settings), "")
            if isinstance(sources := settings.get("sources"), list) and "auto" in sources:
                implied = "auto"
            name, settings = _typed({"type": implied} | settings, model_names)
        if name in components(View):
            return Stack([self._part(given, place, "view")], random_state=self.seed)
        with self._at((*place, "type")):
            model = self._named_model(name)
        has_learner = isinstance(model, ContentClassifier) and "learner" in settings
        if has_learner and settings["learner"] != "none" and not hasattr(model.learner, "learner"):
            model.learner = self._learner(settings.pop("learner"), (*place, "learner"))
        # A learner's settings stand beside those of the content classifier that holds it.
        if isinstance(model, ContentClassifier) and model.learner is not None:
            own = settings_of(type(model)).keys() - {"learner"}
            inner = {key: settings.pop(key) for key in list(settings) if key not in own}
            model.learner = self._changed(model.learner, inner, place, also=own)
        return self._changed(model, settings, place)

    def _from_file(self, name: str) -> Classifier:
        path = self.folder / name
        if path.resolve() in self.outer:
            raise InputError(f"{name} includes itself", cure="Name another model.")
        outer = (*self.outer, path.resolve())
        if path.suffix.lower() == ".toml":
            return _Reader(self.seed, path, outer).read()
        # The rule engine is slow to import.
        from hetnet.models.programs import load_program

        return load_program(path, _Reader(self.seed, None, outer).classifier, self.seed)

    def _named_model(self, name: str) -> Any:
        if Path(name).suffix.lower() in (".pd", ".toml"):
            return self._from_file(name)
        if components().get(name) in NEED_THEIR_VIEW:
            cure = "In TOML, make it the learner of a source that has a view."
            raise InputError(f"{name} is no model by itself", cure=cure)
        if name in MODELS:
            model = MODELS[name]()
        elif name in components(Classifier):
            model = _blank(components(Classifier)[name])
        else:
            model = ContentClassifier(_blank(_learner_class(name, "model", model_names())))
        model.random_state = self.seed
        return model

    def _learner(self, given: Any, place: Place) -> Any:
        with self._at(place):
            name, settings = _typed(given, lambda: components(Learner))
            blank = _blank(_learner_class(name, "learner", components(Learner)))
        return self._changed(blank, settings, place)

    def _part(self, given: Any, place: Place, kind: str) -> Any:
        choices = {name: cls for name, cls in components().items() if _KINDS[kind](cls)}
        with self._at(place):
            name, settings = _typed(given, choices.keys)
            check_choice(kind, name, choices)
        return self._made(choices[name], settings, place)

    def _changed(self, part: Any, settings: dict[str, Any], place: Place, also: Any = ()) -> Any:
        return self._made(type(part), settings, place, part, also)

    def _made(
        self, cls: type, settings: dict[str, Any], place: Place, owner: Any = None, also: Any = ()
    ) -> Any:
        """An instance with these settings, and for the rest those of `owner`."""
        parameters, values = settings_of(cls), {} if owner is None else owner.get_params(deep=False)
        signature = inspect.signature(cls).parameters.values()
        takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature)
        for key, value in settings.items():
            with self._at((*place, key)):
                if key not in parameters and not takes_any:
                    raise unknown_name("key", key, ["type", *parameters, *also])
                values[key] = self._setting(value, (*place, key), parameters.get(key), owner)
        with self._at(place, settings):
            for key, parameter in parameters.items():
                if values.get(key, parameter.default) is parameter.empty:
                    raise InputError(f"{name_of(cls) or cls.__name__} needs the key {key!r}")
            made = cls(**values)
            if isinstance(made, Decider | Learner):
                made.check()
            elif cls.__module__.startswith("sklearn.") and hasattr(made, "predict"):
                as_learner(made)
        return made

    def _setting(self, value: Any, place: Place, parameter: Any, owner: Any) -> Any:
        key, default = str(place[-1]), getattr(parameter, "default", inspect.Parameter.empty)
        if isinstance(value, str) and value == "none" and default is None:
            return None
        if getattr(parameter, "annotation", None) in (bool, "bool") and not isinstance(value, bool):
            raise InputError(f"{key} is {value!r}", cure="Use true or false, without quotes.")
        if key == "file" and isinstance(value, str) and self.file:
            return str((self.folder / value).resolve())
        if key in ("learner", "estimator"):
            return self._learner(value, place)
        if key in ("classifier", "first_pass"):
            return self.classifier(value, place)
        if key == "members" and isinstance(owner, Classifier):
            return self._members(value, place)
        if key == "representation":
            return self._representation(value, place, owner)
        if key in _PARTS:
            return self._part(value, place, _PARTS[key])
        if key in _LISTS_OF_PARTS:
            return [self._part(v, (*place, i), _LISTS_OF_PARTS[key]) for i, v in _items(value)]
        if key == "sources" and isinstance(owner, Stack):
            return [self._source(v, (*place, i), owner) for i, v in _items(value)]
        return self._value(value, place, "Path" in str(getattr(parameter, "annotation", "")))

    def _source(self, given: Any, place: Place, stack: Stack) -> Any:
        if given == "auto" and isinstance(stack, AutoClassifier):
            return given
        settings = _table(given)
        name, kind = settings.pop("name", None), settings.get("type", "evidence-source")
        if kind == "evidence-source" and not settings.keys() & {"members", "sources"}:
            settings.pop("type", None)
            source = self._changed(EvidenceSource(None), settings, place)
            if source.view is None:
                learner = Ridge() if source.learner is None else as_learner(source.learner)
                source.view = learner.representation()
        elif isinstance(kind, str) and kind in components(View):
            source = self._part(settings, place, "view")
        else:
            source = self.classifier(settings, place)
        return (str(name), source) if name else source

    def _members(self, given: Any, place: Place) -> list[tuple[str, Classifier]]:
        if isinstance(given, Mapping) and given:
            return [(name, self.classifier(v, (*place, name))) for name, v in given.items()]
        if not isinstance(given, list) or not given:
            raise InputError("members has none", cure="Add a table [members.NAME] for each.")
        tables = list(map(_table, given))
        names = [str(t.pop("name", t.get("type", n))) for n, t in enumerate(tables, 1)]
        return [(names[i], self.classifier(table, (*place, i))) for i, table in enumerate(tables)]

    def _representation(self, given: Any, place: Place, owner: Any) -> Any:
        """Changes to the representation that the model would have had."""
        settings = {"weighting": given} if isinstance(given, str) else _table(given)
        if settings.get("type", "representation") != "representation":
            return self._part(settings, place, "representation")
        settings.pop("type", None)
        start, learner = getattr(owner, "representation", None), getattr(owner, "learner", None)
        if start is None:
            start = learner.representation() if isinstance(learner, Learner) else Representation()
        return self._changed(start, settings, place)

    def _value(self, value: Any, place: Place, may_be_path: bool) -> Any:
        if isinstance(value, list):
            return [self._value(v, (*place, i), may_be_path) for i, v in enumerate(value)]
        if isinstance(value, Mapping):
            if isinstance(value.get("type"), str):
                if issubclass(components().get(value["type"], Classifier), Classifier | Learner):
                    return self.classifier(value, place)
                return self._part(value, place, "component")
            return {k: self._value(v, (*place, k), may_be_path) for k, v in value.items()}
        if isinstance(value, str) and self.file and 0 < len(value) < 256 and value.isprintable():
            # A bare word is a relation or a choice, unless the setting is known to take a path.
            looks_like_one = re.search(r"\.[A-Za-z]\w*$|^\.\.?/", value)
            if (looks_like_one or may_be_path) and (self.folder / value).exists():
                return str((self.folder / value).resolve())
        return value

    @contextmanager
    def _at(self, place: Place, settings: Mapping[str, Any] | None = None) -> Iterator[None]:
        """Give an error its place: this one, or the setting there that its message starts with."""
        try:
            yield
        except InputError as error:
            if error.file is None and self.file:
                named = [key for key in settings or () if key in error.problem.split()[:5]]
                error.at(self.file, _line(self.text, (*place, *named[:1])))
            raise


def _line(text: str, place: Place) -> int | None:
    """The line of a key. tomllib keeps no lines, so this parses more and more of the file."""
    lines = text.split("\n")
    for end in range(1, min(len(lines), 500) + 1) if place else ():
        try:
            found: Any = tomllib.loads("\n".join(lines[:end]) + "\n")
            for key in place:
                found = found[key] if not isinstance(found, str) else found
        except (tomllib.TOMLDecodeError, LookupError, TypeError):
            continue
        return end
    return None


def _table(given: Any) -> dict[str, Any]:
    if isinstance(given, str):
        return {"type": given}
    if not isinstance(given, Mapping):
        raise InputError(f"{given!r} is no component", cure="Give a name, or a table with a type.")
    return dict(given)


def _items(given: Any) -> Iterator[tuple[int, Any]]:
    return enumerate(given if isinstance(given, list) else [given])


def _typed(given: Any, choices: Callable[[], Iterable[str]]) -> tuple[str, dict[str, Any]]:
    """A table's type, and its other keys."""
    settings = _table(given)
    name = settings.pop("type", "")
    if not name or not isinstance(name, str):
        found = f", only {listed(settings)}" if settings else ""
        cure = f'Add type = "NAME". The choices are: {listed(sorted(choices()), 60)}.'
        raise InputError(f"the table has no type{found}", cure=cure)
    return name, settings


def _blank(cls: type) -> Any:
    """An instance whose required settings are marked as missing, for `_made` to ask for."""
    return cls(**{key: p.empty for key, p in settings_of(cls).items() if p.default is p.empty})


def _learner_class(name: str, kind: str, choices: Any) -> type:
    """A registered learner, or a scikit-learn classifier. No module is imported by its name."""
    known = components().get(name)
    if known and (issubclass(known, Learner) or hasattr(known, "predict")):
        return known
    from sklearn.utils import all_estimators

    classes = dict(all_estimators(type_filter="classifier"))
    short = name.rpartition(".")[2] if name.startswith("sklearn.") else name
    if short in classes:
        return classes[short]
    if name.startswith("sklearn."):
        raise unknown_name("scikit-learn classifier", short, classes)
    error = unknown_name(kind, name, choices)
    raise InputError(error.problem, cure=f"{error.cure} Or one like sklearn.RidgeClassifier.")
