"""Weighting, term selection and embeddings."""

from hetnet.represent.embeddings import Embeddings
from hetnet.represent.representation import Representation

__all__ = ["Embeddings", "Representation"]
