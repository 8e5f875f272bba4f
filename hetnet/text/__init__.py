"""Tokens, stop words and stems."""

from hetnet.text.analyzer import Analyzer, Counted, tokenize
from hetnet.text.languages import guess_language, stop_words

__all__ = ["Analyzer", "Counted", "guess_language", "stop_words", "tokenize"]
