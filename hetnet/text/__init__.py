"""Tokens, stop words and stems."""

from ..core.exports import export_imports
from .analyzer import Analyzer as Analyzer, Tokens as Tokens, tokenize as tokenize
from .languages import guess_language as guess_language, stop_words as stop_words

export_imports(globals())
