"""When two ids are the same, and when two labels are: when their keys are equal."""

import html
import html.entities
import re
import unicodedata
from collections.abc import Collection, Mapping
from decimal import Decimal

from hetnet.core.errors import listed
from hetnet.core.notices import notice
from hetnet.graph.names import is_iri

# pandas writes 5 as 5.0 once its column has a gap, and R writes 100000 as 1e+05.
_WHOLE_FLOAT = re.compile(r"-?(?:(?:0|[1-9]\d*)[.,]0|[1-9](?:[.,]\d+)?e\+(?:0\d|1[0-4]))", re.ASCII)
_FRACTION = re.compile(r"-?\d+[.,]\d*[1-9]\d*", re.ASCII)
# East Asian keyboards also type the letters of ASCII at full width.
_NARROW = {code + 0xFEE0: code for code in range(0x21, 0x7F)}
# Without its semicolon, the "&not" in "R&notes" is no entity.
_ENTITY = re.compile(r"&(?:amp;)*([A-Za-z][A-Za-z0-9]{1,30};|#\d{1,7};|#[xX][0-9A-Fa-f]{1,6};)")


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
    if text[:1] == "<" and text[-1] == ">" and is_iri(text[1:-1]):
        return text[1:-1]
    return text if text.isascii() or is_iri(text) else unicodedata.normalize("NFC", text)


def label_text(label: object) -> str:
    """A label as it is shown: its id, with single spaces and without HTML's escapes.

    >>> label_text(" Fish &amp;  nets"), label_text(1.0)
    ('Fish & nets', '1')
    """
    return " ".join(id_key(unescaped(str(label))).split())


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
    text = label_text(label)
    return text if is_iri(text) else text.translate(_NARROW).casefold()


def one_spelling(uses: Mapping[str, int]) -> dict[str, str]:
    """For each label of a column, given with its count, the commonest spelling of its class.

    >>> one_spelling({"kdd": 1, "KDD": 2, "1.0": 1})
    {'KDD': 'KDD', 'kdd': 'KDD', '1.0': '1'}
    """
    # Beside 401.9, the diagnosis 428.0 is no whole number that a program saved as a float.
    has_fractions = any(map(_FRACTION.fullmatch, uses))
    key = label_text if _case_counts(uses) else label_key
    first: dict[str, str] = {}
    return {
        label: label
        if has_fractions and _WHOLE_FLOAT.fullmatch(label)
        else first.setdefault(key(label), label_text(label))
        for label in sorted(uses, key=uses.__getitem__, reverse=True)
    }


def report_respelt(spelling: Mapping[str, str]) -> None:
    """Tell the user of the labels that `one_spelling` has joined across case."""
    changed = (pair for pair in spelling.items() if pair[0] != pair[1])
    if pairs := [f"{a!r} as {b!r}" for a, b in changed if label_text(a) != label_text(b)]:
        notice(f"Counting {listed(pairs, 3)}. --exact-labels keeps such labels apart.")


def _case_counts(labels: Collection[str]) -> bool:
    """Whether a column sets labels apart by case: several as hid and hId, or an alphabet."""
    twins = [label for label in labels if label.lower() != label and label.lower() in labels]
    inner = {label.lower() for label in twins if label[0].islower() and " " not in label}
    return len(inner) > max(1, len(labels) / 10) or sum(len(label) == 1 for label in twins) >= 10
