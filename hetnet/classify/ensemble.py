"""What hybrids and committees share: named members."""

from collections.abc import Mapping, Sequence
from typing import Any, Self

import numpy as np

from hetnet.augment.base import with_augmenters
from hetnet.classify.base import Classifier
from hetnet.errors import InputError
from hetnet.graph import Entities, Labels
from hetnet.reporting import track

Members = Sequence[tuple[str, Classifier]] | Mapping[str, Classifier]


class Ensemble(Classifier):
    """Combines `members`: pairs of a name and a classifier, or a mapping.

    Each member also gets the ensemble's augmenters of vectors.
    """

    members: Members | None
    members_: dict[str, Classifier]

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """With `deep`, a member's settings too, as `name__setting`."""
        params = super().get_params(deep)
        for name, member in self._given_members().items() if deep else ():
            params |= {f"{name}__{key}": value for key, value in member.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        self.members = params.pop("members", self.members)
        for name, member in self._given_members().items():
            keys = [key for key in params if key.startswith(f"{name}__")]
            member.set_params(**{key.removeprefix(f"{name}__"): params.pop(key) for key in keys})
        return super().set_params(**params)

    def _check(self, X: Entities, labels: Labels) -> None:
        super()._check(X, labels)
        for member in self._given_members().values():
            member._check(X, labels)

    def _given_members(self) -> dict[str, Classifier]:
        given = self.members or ()
        pairs: Any = list(given.items() if isinstance(given, Mapping) else given)
        for pair in pairs:
            if not isinstance(pair, tuple | list) or not isinstance(pair[-1], Classifier):
                cure = 'Give pairs like ("text", ContentClassifier(KNN())).'
                raise InputError(f"the member {pair!r} is no name with a classifier", cure=cure)
        if len(members := dict(pairs)) < len(pairs):
            raise InputError("two members share a name", cure="Rename one.")
        return members

    def _stacked(self, arrays: Sequence[np.ndarray]) -> np.ndarray:
        """Entities by classes by members, less classes that only some of the members score."""
        return np.stack([array[:, : len(self.labels_.classes)] for array in arrays], axis=2)


def fitted_members(
    members: dict[str, Classifier], augmenters: Sequence[Any], X: Entities, labels: Labels
) -> dict[str, Classifier]:
    """Copies of the members, each trained with these further augmenters."""
    return {
        name: with_augmenters(member, augmenters).fit(X, labels)
        for name, member in track(list(members.items()), "Training")
    }
