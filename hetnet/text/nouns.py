"""The singular and plural of the English nouns that name tables and columns."""

import re

_PLURALS = {"person": "people", "child": "children", "man": "men", "woman": "women"}
_SINGULARS = {many: one for one, many in _PLURALS.items()}


def without_s(word: str) -> str:
    """The singular by the commonest rules. Types' IRIs are made with it, so it must not change."""
    if word.endswith(("series", "species", "news")):
        return word
    word = re.sub(r"(?<=\w\w)(?<!mov)ies$", "y", word)
    return re.sub(r"(?<=ss)es$|(?<=\w[^sui])s$", "", word)


def singular(noun: str) -> str:
    """
    >>> [singular(noun) for noun in ("entries", "sales people", "matches", "status", "series")]
    ['entry', 'sales person', 'match', 'status', 'series']
    """
    first, space, last = noun.rpartition(" ")
    last = _SINGULARS.get(last) or without_s(re.sub(r"(?<=tus|\wch|\wsh)es$|(?<=x)es$", "", last))
    return first + space + last


def plural(noun: str) -> str:
    """
    >>> [plural(noun) for noun in ("entry", "sales person", "match", "status", "series")]
    ['entries', 'sales people', 'matches', 'statuses', 'series']
    """
    first, space, last = noun.rpartition(" ")
    if last in _PLURALS:
        return first + space + _PLURALS[last]
    if re.search("[^aeiou]y$", noun):
        return noun[:-1] + "ies"
    return noun + ("es" if re.search("(ss|tus|x|ch|sh)$", noun) else "" if noun[-1] == "s" else "s")
