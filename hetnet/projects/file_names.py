"""Names that are safe for a file on any system, made from those that clients send."""

import re
import unicodedata
from collections.abc import Iterable

_UNSAFE = re.compile(r'[<>:"|?*]')
_DEVICE = re.compile(r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[\d¹²³]) *(?:\.|$)", re.I)
# The suffixes pick the reader, as in data.csv.gz.
_PARTS = re.compile(r"(.*?)((?:\.[A-Za-z0-9]{1,10})?(?:\.(?:gz|bz2|xz))?)", re.I)
_STEM_BYTES = 150


def safe_name(given: str) -> str:
    """The last part of a path, without what a system would refuse, hide or misread.

    >>> safe_name("../../.ssh/a:b.ris"), safe_name("C:\\\\data\\\\NUL.csv"), safe_name("..")
    ('a_b.ris', '_NUL.csv', 'file')
    """
    name = "".join(c if c.isprintable() else " " for c in re.split(r"[/\\]", given)[-1][-1000:])
    stem, suffix = _parts(_UNSAFE.sub("_", unicodedata.normalize("NFC", name)).rstrip(". "))
    stem = stem.lstrip(". -~").encode()[:_STEM_BYTES].decode(errors="ignore").rstrip(". ") or "file"
    return "_" * bool(_DEVICE.match(stem)) + stem + suffix


def free_name(name: str, taken: Iterable[str]) -> str:
    """Databases give all their exports one name. Some systems ignore case.

    >>> free_name("savedrecs.txt.gz", ["SavedRecs.txt.gz"])
    'savedrecs (2).txt.gz'
    """
    used, (stem, suffix), number = {other.casefold() for other in taken}, _parts(name), 1
    while name.casefold() in used:
        number += 1
        name = f"{stem.encode()[: _STEM_BYTES - 10].decode(errors='ignore')} ({number}){suffix}"
    return name


def slug(name: str) -> str:
    """For a folder and an address.

    >>> slug("Bücher & Karten"), slug("図書")
    ('bucher-karten', '')
    """
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    return "-".join(re.findall("[a-z0-9]+", plain))[:40].strip("-")


def _parts(name: str) -> tuple[str, str]:
    found = _PARTS.fullmatch(name)
    assert found
    return found[1], found[2]
