"""People and organisations, from the many ways in which exports write them."""

import re
from functools import lru_cache

from hetnet_adapters.bibliographic.cleaning import plain, split, words
from hetnet_adapters.bibliographic.identifiers import orcids_in
from hetnet_adapters.bibliographic.memory import remembered
from hetnet_adapters.bibliographic.record import Author, Organisation, Person

_NOBODY = re.compile(
    r"\[?(?:others|et\.? al\.?|anonymous|anon\.?|no author.*|n/?a"
    r"|deleted author|null author_id)\]?",
    re.IGNORECASE,
)
# Words that no person's name has.
_NO_NAME = re.compile(
    r"\b(?:of|for|the|on|univ\w*|institut\w*|depart\w*|ministry|cent(?:er|re)s?|group|committee"
    r"|council|society|association|organi[sz]ation|agency|administration|commission|office|board"
    r"|national|health|research|services?|sciences?|inc|ltd|ph\.?d)\b",
    re.IGNORECASE,
)
_SUFFIXES = re.compile("Jr|JR|Sr|II|III|IV|2nd|3rd")
_SUFFIX = re.compile(rf"(?:,\s*|\s+)(?:{_SUFFIXES.pattern})\b\.?(?=,|$|\s+[A-Z]\.)")
_NAMESAKE = re.compile(r"\s+(0\d{3})\b")
_INITIALS = re.compile(r"(?:-?[^\W\d_]{1,2}\.-?)+[^\W\d_]?|[^\W\d_]{1,3}|[^\W\d_](?:-[^\W\d_])+")
_PARTICLE = re.compile("v[ao]n|de[rnl]?|della|d[ia]|dos|l[ae]|ter")
# The part of an address that names the institution, the likeliest first.
_INSTITUTIONS = (
    re.compile(r"\buniv|yliopisto|polyte[ck]hni|politecni|hochschule", re.IGNORECASE),
    re.compile(r"\b(?:hosp|coll|acad|inst|clinic|klinik|muse|inc\b|ltd|corp|gmbh)", re.IGNORECASE),
)
_BARE = re.compile(r"univ(?:ersit\w+)?", re.IGNORECASE)
_SUBUNIT = re.compile(r"(?:the )?(?:dep|div|fac|sch|lab|unit |section|chair)|\d", re.IGNORECASE)
# As Web of Science and Ovid write them.
_NAMED_ORCID = re.compile(r"([^/;\d]{1,80})(?:/|;[ A-Za-z:/.]{0,40})(\d{4}-\d{4}-\d{4}-\d{3}[\dX])")
# As in "Li A. B.Wu C.", which is left when the markup between EndNote's authors is taken out.
_RUN_TOGETHER = re.compile(r"(?<=[ .-][^\W\d_]\.)(?=[^\W\d_][\w'’])")
_EMAIL = re.compile(r"(?:Electronic address: )?(?<!\S)[^\s@]+@\S+")


def person(name: str) -> Person | None:
    """A name in any of the usual orders; None for a stand-in such as "et al.".

    >>> [person(n).name for n in ("Powell, WW", "Kalé L.", "Zaidat OO", "van Dijk, Jr., Ada")]
    ['W. W. Powell', 'L. Kalé', 'O. O. Zaidat', 'Ada van Dijk']
    >>> person("Wei Wang 0001").family
    'Wang 0001'
    """
    name = plain(name).strip(" ,;")
    if not ("A" <= name[:1] <= "Z" or words(name)) or _NOBODY.fullmatch(name):
        return None
    if number := "0" in name and _NAMESAKE.search(name):
        name = _NAMESAKE.sub("", name)
    if _SUFFIXES.search(name):
        name = _SUFFIX.sub("", name)
    # Scopus has also written "J., Smith, John".
    if name.count(",") == 2 and re.match(r"(?:-?\w\. ?)+,", name):
        name = name.partition(",")[2]
    family, comma, given = map(str.strip, name.partition(","))
    if not comma:
        family, given = _without_comma(name.split())
    if given.isupper() or not given.isalpha():
        given = " ".join([_spaced(word, family) for word in given.replace(",", " ").split()])
    return Person(f"{family} {number[1]}" if number else family, given)


def _without_comma(parts: list[str]) -> tuple[str, str]:
    cut = len(parts)
    while cut > 1 and _is_initials(parts[cut - 1]):
        cut -= 1
    # The capitals are a surname in "JOHN LEE", and initials in "Li WE".
    is_surname = "." not in parts[-1] and len(parts[-1]) > 2 and parts[0].isupper()
    if cut < len(parts) and not is_surname and "." not in parts[0]:
        return " ".join(parts[:cut]), " ".join(parts[cut:])
    if len(parts) == 2:
        return parts[1], parts[0]
    particles = (i for i, part in enumerate(parts[1:-1], 1) if _PARTICLE.fullmatch(part))
    cut = next(particles, len(parts) - 1)
    return " ".join(parts[cut:]), " ".join(parts[:cut])


def _is_initials(word: str) -> bool:
    is_capital = word.isupper() or ("." in word and word[0].isupper())
    return is_capital and bool(_INITIALS.fullmatch(word))


def _spaced(word: str, family: str) -> str:
    """Initials in one spelling: `WW` and `W.W.` become `W. W.`."""
    if not word.isupper() or "-" in word or not _INITIALS.fullmatch(word):
        return word
    if word.isalpha() and len(word) == 3 and family.isupper() and set(word) & set("AEIOU"):
        return word
    return " ".join(f"{letter}." for letter in word if letter != ".")


def author(
    name: str, identifiers: tuple[str, ...] = (), addresses: tuple[str, ...] = ()
) -> list[Author]:
    """The author with this name, or none."""
    if (found := _author(name)) is None:
        return []
    if not identifiers and not any(addresses):
        return [found]
    named = Person(*found.person[:2], identifiers) if identifiers else found.person
    return [Author(named, tuple(organisations(addresses)) if addresses else ())]


@remembered
def _author(name: str) -> Author | None:
    return Author(found) if (found := person(name)) else None


def body(name: str) -> list[Author]:
    """A group or an institution as an author."""
    return [Author(Person(text))] if words(text := plain(name)) else []


def authors(names: list[str]) -> list[Author]:
    return list(filter(None, map(_author, names)))


def with_orcids(found: list[Author], texts: list[str]) -> list[Author]:
    """Each text names authors and their ORCIDs. Give each to the one author whom its name fits.

    >>> with_orcids(authors(["Li, Ann"]), ["Li, A/0000-0001-2345-6789"])[0].person.identifiers
    ('orcid:0000-0001-2345-6789',)
    """
    if not any(texts):
        return found

    def start(named: Person) -> tuple[str, str]:
        return "".join(words(named.family)), "".join(words(named.given))[:1]

    places: dict[tuple[str, str], int | None] = {}
    for place, (named, _) in enumerate(found):
        places[start(named)] = None if start(named) in places else place
    for name, code in (pair for text in texts for pair in _NAMED_ORCID.findall(text)):
        owner = person(name)
        if owner and (at := places.get(start(owner))) is not None:
            found[at] = found[at]._replace(
                person=found[at].person._replace(identifiers=orcids_in(code))
            )
    return found


def name_list(text: str) -> list[str]:
    """The names in one cell.

    >>> name_list("Phillips J.C., Braun R."), name_list("Ricard, N"), name_list("Li, A., Wu, B.")
    (['Phillips J.C.', 'Braun R.'], ['Ricard, N'], ['Li, A.', 'Wu, B.'])
    >>> name_list("Li A. B.Wu C."), name_list("Li A.Th.")
    (['Li A. B.', 'Wu C.'], ['Li A.Th.'])
    """
    if quoted := re.fullmatch(r"""\[(['"].*['"])\]""", text):
        return re.split(r"""['"], *['"]""", quoted[1][1:-1])
    # Scopus ends each full name with the author's number.
    if ";" in text or "|" in text or re.search(r"\(\d+\)$", text):
        return split(text, ";|")
    parts = _RUN_TOGETHER.split(text) if "," not in text else []
    if len(parts) > 1 and all(" " in part and part.endswith(".") for part in parts):
        return parts
    if " and " in text:
        return [name for part in text.split(" and ") for name in name_list(part.strip(" ,"))]
    parts = split(_SUFFIX.sub("", text), ",")
    if len(parts) % 2 == 0 and all(_is_given(*parts[i : i + 2]) for i in range(0, len(parts), 2)):
        return [f"{parts[i]}, {parts[i + 1]}" for i in range(0, len(parts), 2)]
    return parts


def names_on_line(text: str) -> list[str]:
    """The names on a line that should hold one. It is cut only into pieces that each name someone.

    >>> names_on_line("Gorse G., Holly H."), names_on_line("Food and Drug Administration")
    (['Gorse G.', 'Holly H.'], ['Food and Drug Administration'])
    """
    text = plain(text)
    if ";" in text or may_be_two(text):
        return split(text)
    parts = [part.strip(" ,") for part in re.split(" and | & ", text)]
    if len(parts) == 1 or not all(part.count(",") == 1 for part in parts):
        parts = [name for part in parts for name in name_list(part)]
    are_people = all(" " in name and not _NO_NAME.search(name) for name in parts)
    return parts if are_people and len(parts) > 1 else [text]


def may_be_two(text: str) -> bool:
    """Whether the one comma could stand between two people as well as inside one long name."""
    if text.count(",") != 1 or re.search("[;&]| and ", text) or _NO_NAME.search(text):
        return False
    first, second = (part.split() for part in text.split(","))
    if len(first) < 2 or len(second) < 2 or all(map(_is_initials, second)):
        return False
    return not any(_is_initials(first[end]) and _is_initials(second[end]) for end in (0, -1))


def _is_given(before: str, part: str) -> bool:
    if " " in before and _is_initials(before.split()[-1]):
        return False
    return " " not in before or " " not in part or all(map(_is_initials, part.split()))


def organisations(addresses: tuple[str, ...] | list[str]) -> list[Organisation]:
    return list(filter(None, map(_institution, addresses)))


@lru_cache(maxsize=50_000)
def _institution(address: str) -> Organisation | None:
    """
    >>> _institution("Dept of Geology, University of Campinas (Unicamp), Campinas, Brazil").name
    'University of Campinas'
    """
    address = _EMAIL.sub("", re.sub(r"\([^()]*\)", "", plain(address)))
    parts = [part for piece in re.split("[,;]", address) if words(part := piece.strip(" ."))]
    whole = [part for part in parts if not _SUBUNIT.match(part)] or parts
    named = (part for pattern in _INSTITUTIONS for part in whole if pattern.search(part))
    name = next(named, whole[0] if whole else "")
    # As in "Univ., Karlsruhe", where the place is all that names it.
    if _BARE.fullmatch(name):
        name = " ".join(whole[whole.index(name) :][:2])
    return Organisation(name.removeprefix("From the ")) if name else None
