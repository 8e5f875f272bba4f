"""Tokens, stop words and stems."""

from hetnet.text.analyzer import Analyzer, Tokens, tokenize
from hetnet.text.languages import guess_language, stop_words

__all__ = ["Analyzer", "Tokens", "guess_language", "stop_words", "tokenize"]
