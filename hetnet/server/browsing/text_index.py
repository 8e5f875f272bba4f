"""Finding texts by their words, with SQLite's full-text index."""

import hashlib
import re
import sqlite3
import threading
import unicodedata
from collections.abc import Sequence
from weakref import WeakValueDictionary, finalize

import numpy as np

# Thai, Lao, Burmese, Khmer, kana and Chinese have no spaces, so each sign counts as a word.
_UNSPACED = re.compile("[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_TERM = re.compile(r'(-?)(?:["“„]([^"“”]*)["“”]?|([^\s"“”]+))')
# A shorter word would be the start of too many.
_SHORTEST_START = 3


class TextIndex:
    """
    >>> index = TextIndex(["Cod stocks", "Stock of códlings", "日本の漁業"])
    >>> [index.find(text).tolist() for text in ("cod stock", '"stock of"', "cod -stocks", "漁業")]
    [[True, True, False], [False, True, False], [False, True, False], [False, False, True]]
    """

    def __init__(self, texts: Sequence[str]) -> None:
        self._size, self._lock = len(texts), threading.Lock()
        self._db = sqlite3.connect(":memory:", check_same_thread=False)
        finalize(self, self._db.close)
        with self._db:
            self._db.execute(
                "CREATE VIRTUAL TABLE texts USING fts5"
                "(text, content='', columnsize=0, tokenize='unicode61 remove_diacritics 2')"
            )
            rows = enumerate(map(_folded, texts))
            self._db.executemany("INSERT INTO texts (rowid, text) VALUES (?, ?)", rows)

    def find(self, wanted: str) -> np.ndarray:
        """Whether each text has all of the words or "phrases", and none that follows a minus."""
        found = np.ones(self._size, bool)
        terms: dict[str, list[str]] = {"": [], "-": []}
        for minus, phrase, word in _TERM.findall(wanted):
            if re.search(r"[^\W_]", text := _folded(phrase or word).replace('"', " ")):
                is_start = len(word.rstrip("*")) >= _SHORTEST_START
                terms[minus].append(f'"{text}"{"*" * is_start}')
        if terms[""]:
            found = self._matching(" AND ".join(terms[""]))
        return found & ~self._matching(" OR ".join(terms["-"])) if terms["-"] else found

    def _matching(self, expression: str) -> np.ndarray:
        # As one text, since 100,000 rows would each wait for the interpreter's lock.
        query = "SELECT group_concat(rowid) FROM texts WHERE texts MATCH ?"
        with self._lock:
            [(rows,)] = self._db.execute(query, [expression])
        found = np.zeros(self._size, bool)
        found[np.fromstring(rows or "", int, sep=",")] = True
        return found


_IN_USE: WeakValueDictionary[bytes, TextIndex] = WeakValueDictionary()


def index_of(texts: Sequence[str]) -> TextIndex:
    """A new model mostly has the records of the one before it, and then shares its index."""
    digest = hashlib.blake2b()
    for text in texts:
        digest.update(text.encode(errors="replace") + b"\xff")
    found = _IN_USE.get(key := digest.digest())
    return found or _IN_USE.setdefault(key, TextIndex(texts))


def _folded(text: str) -> str:
    if not text.isascii():
        text = _UNSPACED.sub(r" \g<0> ", unicodedata.normalize("NFKC", text))
    return text.casefold().replace("\0", " ")
