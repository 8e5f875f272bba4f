"""Titles, compared without what databases add to them."""

import re
from enum import Enum, auto
from typing import NamedTuple

from rapidfuzz.distance import DamerauLevenshtein, Indel

from hetnet.text.languages import guess_language, stem
from hetnet_adapters.bibliographic.cleaning import words

# As in "[Review] [45 refs]" and ".[Erratum appears in …]". "[Part 2]" belongs to the title.
_NOTE = re.compile(
    r"(?:\[(?!(?:part|vol\w*|no)\W+[\divx]+\]|errat\w+\]|corr\w+(?:ion|dum)\])"
    r"(?:[^\[\]]|\[[^\[\]]*\])*+(?:\]|$)|\((?:review|(?:structured |provisional )?abstract)\))"
    r'[ ."]*$',
    re.IGNORECASE,
)
_MOST_NOTES, _LONGEST_NOTE = 6, 600
_ORIGINAL = re.compile(r"<ORIGINAL>.*| LA: \w+$")
# Each database marks an erratum in its own way: by a word, by citing the article, or by both.
_ERRATUM = re.compile(
    r"^(?:\W*(?:(?:erratum|corrigendum)(?: to| for)?\b"
    r"|(?:author |publisher )?correction(?: to)? ?:))+"
    r"|[\[(](?:erratum|corrigendum|correction)[\])]\W*$",
    re.IGNORECASE,
)
_CITED = re.compile(
    r"\((?:vol \w+, (?:pg|artn?) [^()]+"
    r"|[^()]{3,150}\([^()]{0,20}(?:19|20)\d\d\),? \(?\d(?:[^()]|\([^()]*\))*+)\)+\W*$",
    re.IGNORECASE,
)
# Scopus adds the original in brackets. A database's own notes are short, or have numbers.
_OTHER_TITLE = re.compile(r"\[(?:[^\s\d\]]+ ){4}[^\d\]]+\]")
_LOST_LETTER = re.compile(r"(?<=\w)[?\ufffd](?=\w)")
# C, C++ and C# are different subjects. Web of Science spells the signs out.
_LANGUAGE = re.compile(r"(?<=\bc)(?: ?\+\+| plus plus\b)|(?<=\b[cf])#", re.IGNORECASE)
# What a text about another work adds to that work's title.
_CORRECTION = re.compile(r"errat(?:um|a)|corrigend(?:um|a)|correction|retraction|addendum|vol|pg")
_NOTICE = re.compile(
    rf"{_CORRECTION.pattern}|reply|response|re|comments?|commentary|discussion|rejoinder|letter"
    r"|editorial|supplementa\w+"
)
# Titles made of these words alone head a section in many journals and books.
_GENERIC = re.compile(
    rf"(?:(?:{_NOTICE.pattern}|introduction|preface|foreword|afterword|conclusions?|index|summary"
    r"|overview|abstracts?|contents|table|news|notes?|views|books?|reviews?|letters|editors?|guest"
    r"|authors?|correspondence|obituary|announcements?|acknowledge?ments?|front|back|matter|board"
    r"|message|presidents?|chairs?|special|issue|this|invited|case|report|annual|untitled|title|no"
    r"|not|available|references|appendix|vorwort|einleitung|from|to|in|of|for|\d+) )*"
)
_GREEK = {"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "κ": "kappa", "μ": "mu"}
_SPELT = str.maketrans(_GREEK)
_ROMAN = ["i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix", "x"]
_COUNTS = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_SYNONYMS = {
    **{word: str(n) for series in (_ROMAN, _COUNTS) for n, word in enumerate(series, 1)},
    **dict.fromkeys(("the", "an", "and", "plus"), ""),
    "versus": "vs",
}
# A shorter title may well be that of several works. Bytes, as a Chinese character says more.
_DISTINCTIVE = 16


class Similarity(Enum):
    EQUAL = auto()
    MISSPELT = auto()
    # One has words that the other lacks, such as a subtitle.
    LONGER = auto()
    # Both are long, and a few words are others.
    NEARLY_EQUAL = auto()
    # They share most words, but each has some of its own.
    REWORDED = auto()
    # They differ by a number, as parts do.
    NUMBERED = auto()
    # One has a word that may make it a comment on the other, or a reply.
    COMMENT = auto()
    # One is an erratum, and the other is not.
    ERRATUM = auto()
    UNLIKE = auto()


class Title(NamedTuple):
    # Its words with a space between them, and without.
    text: str
    letters: str
    # MEDLINE puts a translation in brackets, and others name the original or its language.
    is_translated: bool

    @classmethod
    def of(cls, text: str) -> "Title":
        """
        >>> Title.of("[The Phase II trial]. [Review] [4 refs]").text
        'phase 2 trial'
        >>> Title.of("Erratum: Cod (J Fish (2003) 4 (1-9))") == Title.of("Cod (vol 4, pg 1, 2003)")
        True
        """
        core = _ORIGINAL.sub("", text) if "<" in text or "LA:" in text else text
        is_translated = core != text or text.lstrip('"').startswith("[")
        for _ in range(_MOST_NOTES if "[" in core or ")" in core else 0):
            # Brackets at the very start hold the title itself.
            if not (note := _NOTE.search(core, max(4, len(core) - _LONGEST_NOTE))):
                break
            is_translated |= bool(_OTHER_TITLE.match(note[0]))
            core = core[: note.start()]
        core = _as_erratum(core)
        core = _LOST_LETTER.sub("", core) if "?" in core or not core.isascii() else core
        if "++" in core or "#" in core or "lus " in core:
            core = _LANGUAGE.sub(lambda sign: "sharp" if sign[0] == "#" else "pp", core)
        found = words(core if core.isascii() else core.casefold().translate(_SPELT))
        kept = list(filter(None, map(_SYNONYMS.get, found, found)))
        if "a" in kept[:2] and kept[start := int(kept[0] == "erratum")] == "a":
            del kept[start]
        kept = kept or found
        return cls(" ".join(kept), "".join(kept), is_translated)

    @property
    def is_generic(self) -> bool:
        return bool(_GENERIC.fullmatch(f"{self.text} "))

    @property
    def is_distinctive(self) -> bool:
        return len(self.letters.encode()) >= _DISTINCTIVE and not self.is_generic

    @property
    def is_very_long(self) -> bool:
        """Long enough to name a work within its year."""
        return len(self.letters) >= 4 * _DISTINCTIVE

    @property
    def language(self) -> str:
        """A guess. Scripts other than Latin count as one language."""
        is_latin = 2 * sum(map(str.isascii, self.letters)) >= len(self.letters)
        return guess_language(self.text.split(), least=2) if is_latin else ""


def _as_erratum(title: str) -> str:
    """Errata in one wording. Other titles stay, less the citation of what they comment on."""
    uncited = _CITED.sub("", title) if ")" in title[-4:] else title
    small = uncited.lower()
    bare = _ERRATUM.sub("", uncited) if "erratum" in small or "corr" in small else uncited
    if bare == title or (bare == uncited and any(map(_NOTICE.fullmatch, words(bare)[:2]))):
        return bare
    return f"erratum {bare}"


def similarity(first: Title, second: Title) -> Similarity:
    """
    >>> others = "Cod stocks, part 1", "Cod stoks part I", "Cod stocks", "Cod stocks, part II"
    >>> [similarity(Title.of("Cod stocks. Part I"), Title.of(other)).name for other in others]
    ['EQUAL', 'MISSPELT', 'LONGER', 'NUMBERED']
    """
    if first.letters == second.letters:
        return Similarity.EQUAL
    a, b = first.text.split(), second.text.split()
    if 2 * len(set(a) & set(b)) < min(len(set(a)), len(set(b))):
        return Similarity.UNLIKE
    ours, theirs = _own_words(a, b)
    if any(map(_CORRECTION.fullmatch, ours)) != any(map(_CORRECTION.fullmatch, theirs)):
        return Similarity.ERRATUM
    numbers = [re.findall(r"\d+", " ".join(own)) for own in (ours, theirs)]
    if all(numbers) and numbers[0] != numbers[1]:
        return Similarity.NUMBERED
    if any(map(_NOTICE.fullmatch, ours)) != any(map(_NOTICE.fullmatch, theirs)):
        return Similarity.COMMENT
    if ours and theirs:
        shared = min(len(a) - len(ours), len(b) - len(theirs))
        is_slight = shared >= 8 and len(ours) + len(theirs) <= shared
        return Similarity.NEARLY_EQUAL if is_slight else Similarity.REWORDED
    return Similarity.LONGER if ours or theirs else Similarity.MISSPELT


def _own_words(first: list[str], second: list[str]) -> tuple[list[str], list[str]]:
    """The words of each that the other lacks, less those that are merely spelt otherwise."""
    ours: list[str] = []
    theirs: list[str] = []
    i = j = 0
    for block in Indel.opcodes(first, second).as_matching_blocks():
        a, b = first[i : block.a], second[j : block.b]
        i, j = block.a + block.size, block.b + block.size
        while a and b and _is_misspelt(a[0], b[0]):
            del a[0], b[0]
        # Some databases cut a title off at a fixed length.
        is_cut = not block.size and _is_cut(a, b) and min(len(first), len(second)) > 8
        if is_cut:
            del a[0], b[0]
        if not _is_misspelt("".join(a), "".join(b)):
            ours += a
            theirs += b
    return ours, theirs


def _is_cut(first: list[str], second: list[str]) -> bool:
    short, long = sorted((first, second), key=lambda found: len("".join(found)))
    return len(short) == 1 and short[0].isalpha() and long[0].startswith(short[0])


def _is_misspelt(first: str, second: str) -> bool:
    """Another ending, or one slip in a long word. Two would make hypertension hypotension."""
    if first == second:
        return True
    is_word = max(len(first), len(second)) >= 6 and (first + second).isalpha()
    if is_word and DamerauLevenshtein.distance(first, second, score_cutoff=1) <= 1:
        return True
    return is_word and first[:5] == second[:5] and len(set(stem([first, second], "en"))) == 1
