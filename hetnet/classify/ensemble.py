"""Classifiers that are made of named parts."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

from hetnet.classify.base import Classifier
from hetnet.core.errors import InputError
from hetnet.graph import Entities, Labels

Members = Sequence[tuple[str, Classifier]] | Mapping[str, Classifier]


class Ensemble(Classifier):
    """Has parts, as pairs with their names or as a mapping. Each gets its augmenters of vectors."""

    _takes_weights = True
    # The setting that holds the parts.
    _parts_setting = "members"

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, a named part's settings too, as `name__setting`."""
        params = super().get_params(deep)
        for name, part in self._given_parts() if deep else ():
            if name:
                params |= {f"{name}__{key}": value for key, value in part.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        if self._parts_setting in params:
            setattr(self, self._parts_setting, params.pop(self._parts_setting))
        for name, part in self._given_parts():
            if keys := [key for key in params if name and key.startswith(f"{name}__")]:
                part.set_params(**{key.partition("__")[2]: params.pop(key) for key in keys})
        return super().set_params(**params)

    def _given_parts(self) -> list[tuple[str | None, Any]]:
        """Each part after its name, if it has one."""
        given = getattr(self, self._parts_setting, None) or ()
        if isinstance(given, Mapping):
            return list(given.items())
        items = given if isinstance(given, list | tuple) else [given]
        pairs = [(p[0], p[-1]) if isinstance(p, tuple | list) else (None, p) for p in items]
        if len(names := [name for name, _ in pairs if name]) > len(set(names)):
            raise InputError(f"two {self._parts_setting} share a name", cure="Rename one.")
        return pairs

    def _given_members(self) -> dict[str, Classifier]:
        for name, member in self._given_parts():
            if not name or not isinstance(member, Classifier):
                cure = 'Give pairs like ("text", ContentClassifier(KNN())).'
                raise InputError(f"the member {member!r} is no name with a classifier", cure=cure)
        return {str(name): member for name, member in self._given_parts()}

    def _check(self, X: Entities, labels: Labels) -> None:
        super()._check(X, labels)
        self._check_parts(X, labels)

    def _check_parts(self, X: Entities, labels: Labels) -> None:
        for member in self._given_members().values():
            member._check(X, labels)
