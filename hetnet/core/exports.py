"""A package's public names, which are those that it imports."""

from types import ModuleType
from typing import Any


def export_imports(namespace: dict[str, Any]) -> None:
    """Set `__all__`, so that `import *` brings no submodule. Type checkers go by `x as x`."""
    namespace["__all__"] = [
        name
        for name, value in namespace.items()
        if name[0] != "_" and value is not export_imports and not isinstance(value, ModuleType)
    ]
