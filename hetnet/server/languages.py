"""Which of some languages a text is in."""

from collections import Counter
from collections.abc import Callable, Iterable

import simplemma
from simplemma.strategies.dictionaries.dictionary_factory import SUPPORTED_LANGUAGES

from hetnet.core.errors import InputError
from hetnet.text import stop_words, tokenize

# Codes whose dictionary has another name.
_DICTIONARIES = {"no": "nb", "bs": "hbs", "hr": "hbs", "sr": "hbs"}
_COMMONEST_WORDS = 100


def language_shares(text: str, languages: Iterable[str]) -> dict[str | None, float]:
    """The share of the words that each language knows, and under None, that none does."""
    words = Counter(word for word in tokenize(text) if not word.isdigit())
    sample = {word for word, _ in words.most_common(_COMMONEST_WORDS)}
    known = {language: set(filter(_knows(language), sample)) for language in languages}
    shares: dict[str | None, float] = {
        language: len(found) / (len(sample) or 1) for language, found in known.items()
    }
    shares[None] = len(sample.difference(*known.values())) / len(sample) if sample else 1.0
    return shares


def _knows(language: str) -> Callable[[str], bool]:
    code = _DICTIONARIES.get(language.lower(), language.lower())
    if code in SUPPORTED_LANGUAGES:
        return lambda word: simplemma.is_known(word, code, low_memory=True)
    if not stop_words(code):
        raise InputError(f"the language {language!r} is not supported")
    return stop_words(code).__contains__
