"""Label the entities of a typed graph from their text and links together.

The names in `__init__.pyi` are imported on first use, so the command line starts without NumPy.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
