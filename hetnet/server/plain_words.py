"""What a source of evidence is called for a reader who knows the records, and not the model."""

import re

from hetnet.results.explanation import Contribution

OWN_WORDS = "Its own words"
LACKING = "It has few of the words that are usual in this class"
_ALIKE = "Labelled records that resemble it"
# By the source's own name. Any other, such as a rule or a user's part, keeps that name.
_TITLES = {
    "^labelled examples|^training entities with similar": _ALIKE,
    "own (?:text|content)|^the embedding|^(?:its|the) (?:text|content|words)$": OWN_WORDS,
    "'s own |'s values |^its (?:dates|length|numbers?)": "Its own details",
    "class's name|words that training never saw": OWN_WORDS,
    "nearby|community in the graph|near and far|^all of .* links|linked entities": (
        "What it is linked with"
    ),
    "other likely classes": "The other classes that it is likely to have",
    "up to its date|rows before it": "What came before it",
    "^the augmenters": "What is known of related words and classes",
}
# "Its cites" and "the same is part of" would be no English.
_NO_NOUN = re.compile(r"^(?:is|has|in)\b|(?:ed|\b(?:of|by|to|in))$")
_CITING = {
    frozenset(["cites"]): "What it cites",
    frozenset(["^cites"]): "What cites it",
    frozenset(["cites", "^cites"]): "What it cites, and what cites it",
}
_STEPS = re.compile(r"\([^()]*\)|[^/]+")


def plain_title(source: Contribution) -> str:
    """
    >>> for path in ("author", "author/^author", "^cites", "inVenue/^inVenue/author"):
    ...     print(plain_title(Contribution("the labels of…", 1, path)))
    Its author
    Records with the same author
    What cites it
    Records further away, by way of “in venue”
    >>> plain_title(Contribution("the paper's own types and attributes", 1, ""))
    'Its own details'
    """
    if not source.path:
        found = (title for name, title in _TITLES.items() if re.search(name, source.source))
        return next(found, source.source[:1].upper() + source.source[1:])
    first, *rest = _STEPS.findall(source.path)
    ways = first.strip("()").split("|")
    name = " or ".join(dict.fromkeys(map(in_words, ways)))
    is_forward = not any(way.startswith("^") for way in ways)
    is_noun = is_forward and not _NO_NOUN.search(name)
    if frozenset(ways) in _CITING:
        return "Records further away, by way of citations" if rest else _CITING[frozenset(ways)]
    if rest == [f"^{first}"]:
        return f"Records with the same {name}" if is_noun else f"Records that share a link “{name}”"
    if rest:
        return f"Records further away, by way of “{name}”"
    if is_noun:
        return f"Its {name}"
    if len(ways) > 1:
        return f"What it is linked with by “{name}”"
    return f"What it links to by “{name}”" if is_forward else f"What links to it by “{name}”"


def in_words(name: str) -> str:
    """
    >>> in_words("^dc:isPartOf"), in_words("source_title")
    ('is part of', 'source title')
    """
    return re.sub(r"(?<=[a-z])(?=[A-Z])|_", " ", name.lstrip("^").rpartition(":")[2]).lower()
