"""Models by name and from TOML, comparisons of them, and model files."""

from hetnet.models.comparison import Comparison, Trial, compare, cross_validate
from hetnet.models.config import make_model, model_from
from hetnet.models.files import load_model, save_model
from hetnet.models.new_data import entities_for, load_for
from hetnet.models.sharing import share_model
from hetnet.models.stream import RecordFilter

__all__ = [
    "Comparison",
    "RecordFilter",
    "Trial",
    "compare",
    "cross_validate",
    "entities_for",
    "load_for",
    "load_model",
    "make_model",
    "model_from",
    "save_model",
    "share_model",
]
