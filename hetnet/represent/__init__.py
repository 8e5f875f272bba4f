"""Weighting and term selection."""

from hetnet.represent.representation import Representation

__all__ = ["Representation"]
