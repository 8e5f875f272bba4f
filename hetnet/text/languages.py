"""What differs between languages: stop words and stemmers."""

import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

import Stemmer
import stopwordsiso

from hetnet.core.errors import InputError

# The packaged English lists hold topic words such as "computer", "system" and "interest".
_ENGLISH = """
a about above after again against all also although am among an and another any are as at be
because been before being below between both but by can cannot could did do does doing down
during each either else ever every few for from further had has have having he her here hers
herself him himself his how however i if in into is it its itself just ll may me might more most
much must my myself neither no nor not now of off on once only onto or other our ours ourselves
out over own per re s same shall she should since so some such t than that the their theirs them
themselves then there therefore these they this those though through thus to too toward towards
under until up upon ve very via was we were what when where whether which while who whom whose
why will with within without would yet you your yours yourself yourselves
"""
_CODE = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]+)*")
_GUESSED = "da de el es fi fr hu it nl no pl pt ru sv tr"


def language_code(language: str) -> str:
    """The bare code of a language tag.

    >>> language_code("en-GB")
    'en'
    """
    match = _CODE.fullmatch(language.strip().lower())
    if match is None:
        raise InputError(
            f"{language!r} is not a language code", cure="Use an ISO 639-1 code, such as en or fi."
        )
    return match[1]


@cache
def stop_words(language: str) -> frozenset[str]:
    """The function words of a language; none if it has no list."""
    code = language_code(language)
    return frozenset(_ENGLISH.split() if code == "en" else stopwordsiso.stopwords(code))


def stem(words: list[str], language: str) -> list[str]:
    """Snowball stems; the words themselves if the language has no stemmer."""
    try:
        # A stemmer is cheap to make and must not be shared between threads.
        stemmer = Stemmer.Stemmer(language_code(language), 0)
    except KeyError:
        return words
    return stemmer.stemWords(words)


def guess_language(words: Iterable[str], least: int = 5) -> str:
    """The language whose stop words are clearly the commonest among `words`, else English.

    It takes at `least` so many different ones.

    >>> guess_language("die katze und der hund sind nicht auf dem sofa".split())
    'de'
    """
    counts = Counter(word for word in words if len(word) > 1)

    def found(language: str) -> list[int]:
        return [counts[word] for word in stop_words(language) & counts.keys()]

    best = max(_GUESSED.split(), key=lambda language: sum(found(language)))
    hits = found(best)
    clear = len(hits) >= least and sum(hits) > max(2 * sum(found("en")), 0.04 * counts.total())
    return best if clear else "en"
