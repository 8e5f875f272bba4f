"""Models by name and from TOML, comparisons of them, and model files."""

from ..core.exports import export_imports
from .comparison import (
    Comparison as Comparison,
    Trial as Trial,
    compare as compare,
    cross_validate as cross_validate,
)
from .config import make_model as make_model, model_from as model_from
from .files import load_model as load_model, save_model as save_model
from .new_data import entities_for as entities_for, load_for as load_for
from .sharing import share_model as share_model
from .stream import RecordFilter as RecordFilter

export_imports(globals())
