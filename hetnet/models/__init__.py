"""Models by name, and model files."""

from hetnet.models.catalog import make_model
from hetnet.models.files import load_model, save_model
from hetnet.models.newcomers import entities_for, load_for

__all__ = ["entities_for", "load_for", "load_model", "make_model", "save_model"]
