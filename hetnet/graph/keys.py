"""When two ids, two labels or two names of columns are the same: when their keys are equal."""

import html
import html.entities
import re
import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from decimal import Decimal

from hetnet.core.errors import listed
from hetnet.core.notices import notice
from hetnet.graph.names import bare, is_iri

# pandas writes 5 as 5.0 once its column has a gap, and R writes 100000 as 1e+05.
_WHOLE_FLOAT = re.compile(r"-?(?:(?:0|[1-9]\d*)[.,]0|[1-9](?:[.,]\d+)?e\+(?:0\d|1[0-4]))", re.ASCII)
_FRACTION = re.compile(r"-?\d+[.,]\d*[1-9]\d*", re.ASCII)
# East Asian keyboards also type the letters of ASCII at full width.
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
# Without its semicolon, the "&not" in "R&notes" is no entity.
_ENTITY = re.compile(r"&(?:amp;)*([A-Za-z][A-Za-z0-9]{1,30};|#\d{1,7};|#[xX][0-9A-Fa-f]{1,6};)")
# A chemical symbol or formula, such as Co, CO or NaCl.
_SYMBOL = re.compile(r"(?:[A-Z][a-z]?\d*){1,4}")
_TICKED = frozenset("1 true t yes y x ✓ ✔ wahr vrai ja oui si sí".split())  # noqa: SIM905
_UNTICKED = frozenset({"0", "false", "f", "no", "n", "falsch", "faux", "nein", "non"})


def column_key(name: str) -> str:
    """A column's name, less what differs from one saving to the next.

    >>> column_key(" Source  Title")
    'source_title'
    """
    return "_".join(name.casefold().replace("_", " ").split())


def id_key(id: object) -> str:
    """An id without what programs add in saving it. Case and leading zeros count.

    >>> [id_key(id) for id in (5, 5.0, " 5.0", "1e+05", "007", "5.10", "<urn:x:a>")]
    ['5', '5', '5', '100000', '007', '5.10', 'urn:x:a']
    """
    text = str(id).strip()
    if text.isdigit():
        return text
    if _WHOLE_FLOAT.fullmatch(text):
        value = Decimal(text.replace(",", "."))
        return str(int(value)) if value == int(value) else text
    text = bare(text)
    return text if text.isascii() or is_iri(text) else unicodedata.normalize("NFC", text)


def are_own_keys(ids: Iterable[str]) -> bool:
    """A quick test of many ids: true only if `id_key` changes none."""
    text = "|".join(["", *ids, ""])
    signs = "| ", " |", ".0|", ",0|", "e+", "<"
    return text.isascii() and text.isprintable() and not any(sign in text for sign in signs)


def label_text(label: object) -> str:
    """A label as it is shown: its id, with single spaces and without HTML's escapes.

    >>> label_text(" Fish &amp;  nets"), label_text(1.0)
    ('Fish & nets', '1')
    """
    text = str(label)
    is_plain = text.isascii() and text[:1].isalpha() and "&" not in text
    return " ".join((text if is_plain else id_key(unescaped(text))).split())


def unescaped(text: str) -> str:
    """With the characters that HTML's entities stand for.

    >>> unescaped("R&amp;D;R&notes;R&D")
    'R&D;R&notes;R&D'
    """

    def character(entity: re.Match[str]) -> str:
        is_known = entity[1][0] == "#" or entity[1] in html.entities.html5
        return html.unescape(f"&{entity[1]}") if is_known else f"&{entity[1]}"

    return _ENTITY.sub(character, text) if "&" in text and not is_iri(text) else text


def label_key(label: object) -> str:
    """A label's text, whose case and width count only in an IRI.

    >>> label_key("KDD ") == label_key("kdd"), label_key("530.1") == label_key("530.10")
    (True, False)
    """
    return _folded(label_text(label))


def one_spelling(uses: Mapping[str, int]) -> dict[str, str]:
    """For each label of a column, given with its count, the commonest spelling of its class.

    >>> one_spelling({"kdd": 1, "KDD": 2, "1.0": 1})
    {'KDD': 'KDD', 'kdd': 'KDD', '1.0': '1'}
    """
    # Beside 401.9, the diagnosis 428.0 is no whole number that a program saved as a float.
    has_fractions = any(map(_FRACTION.fullmatch, uses))
    key = str if _case_counts(uses) else _folded
    first: dict[str, str] = {}
    return {
        label: label
        if has_fractions and _WHOLE_FLOAT.fullmatch(label)
        else first.setdefault(key(text := label_text(label)), text)
        for label in sorted(uses, key=uses.__getitem__, reverse=True)
    }


def report_respelt(spelling: Mapping[str, str]) -> None:
    """Tell the user of the labels that `one_spelling` has joined across case."""
    changed = (pair for pair in spelling.items() if pair[0] != pair[1])
    if pairs := [f"{a!r} as {b!r}" for a, b in changed if label_text(a) != label_text(b)]:
        notice(f"Counting {listed(pairs, 3)}. --exact-labels keeps such labels apart.")


def flags_in(values: Iterable[str]) -> dict[str, bool] | None:
    """Whether each of a column's values is a tick; None if the column holds anything else.

    >>> flags_in(["1.0", "0.0"]), flags_in(["1", "2"])
    ({'1.0': True, '0.0': False}, None)
    """
    keys = {value: label_key(value) for value in set(values)}
    # Either letter is a tick, but together they are two classes.
    if not (_TICKED | _UNTICKED).issuperset(keys.values()) or {"x", "y"} <= set(keys.values()):
        return None
    return {value: keys[value] in _TICKED for value in sorted(keys, reverse=True)}


def _folded(text: str) -> str:
    return (
        text if is_iri(text) else (text if text.isascii() else text.translate(_NARROW)).casefold()
    )


def _case_counts(labels: Collection[str]) -> bool:
    """Whether a column sets labels apart by case: symbols, several as hid and hId, or letters."""
    if all(map(_SYMBOL.fullmatch, labels)) and flags_in(labels) is None:
        spellings = Counter(map(str.upper, labels))
        others = [label for label in labels if spellings[label.upper()] == 1]
        # Beside Fe or CH4, Co is not CO. Beside NY and TX, it is.
        return not others or not all(label.isalpha() and label.isupper() for label in others)
    twins = [label for label in labels if label.lower() != label and label.lower() in labels]
    inner = {label.lower() for label in twins if label[0].islower() and " " not in label}
    return len(inner) > max(1, len(labels) / 10) or sum(len(label) == 1 for label in twins) >= 10
