"""The scikit-learn estimators inside a model, stored by skops and never by pickle."""

import io
import pkgutil
import warnings
from typing import Any

import sklearn
from sklearn.exceptions import InconsistentVersionWarning

from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.models.archive import opened_zip

# Parts of scikit-learn's own estimators that skops does not vouch for by itself.
_TRUSTED_PACKAGES = ("sklearn.", "scipy.sparse.")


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
