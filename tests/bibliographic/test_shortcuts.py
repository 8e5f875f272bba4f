"""Each shortcut of the readers gives what the long way gives."""

import random
import re
import warnings
from dataclasses import replace
from urllib.parse import quote

import pytest

from hetnet.formats import Reading, ReadOptions, Source
from hetnet.graph import names
from hetnet.graph.keys import are_own_keys, id_key
from hetnet_adapters.bibliographic import endnote, ris, wos
from hetnet_adapters.bibliographic.cleaning import folded, single_spaced, words
from hetnet_adapters.bibliographic.syntax import bibtex
from hetnet_adapters.bibliographic.syntax.tagged import entries


def drawn(pieces, count, most):
    draw = random.Random(0)
    return ["".join(draw.choices(pieces, k=draw.randrange(most))) for _ in range(count)]


def outcome(text, read):
    reading = Reading(ReadOptions(skip_bad=True, encoding="utf-8"))
    with warnings.catch_warnings(action="ignore"):
        found = list(read(Source.of_bytes(text.encode(), "a.txt", "utf-8"), reading))
    return found, reading.builder.report.warnings


def test_words_spaces_and_iris():
    texts = drawn([*"aZ09_'% \t\x1f\x7f\xa0éø™-.\0", "x" * 120, ".0", "e+05"], 2000, 7)
    for text in texts:
        assert words(text) == re.findall(r"[^\W_]+", folded(text))
        assert single_spaced(text) == " ".join(text.split())
        assert names.mint("", text) == quote(text, safe="")
        assert id_key(text) == text or not are_own_keys([text])
    for some in (texts, [text for text in texts if "\0" not in text]):
        assert names.mint_all("", some) == [quote(text, safe="") for text in some]


@pytest.mark.parametrize("dialect", [ris.DIALECT, wos.DIALECT, endnote.DIALECT])
def test_tags_that_are_known_by_their_margin(dialect):
    tags = ["TY  - ", "TI  - ", "AU - ", "ER  - ", "ER - ", "PT ", "TI ", "ER", "EF ", "%0 ", "%T "]
    pieces = [*(f"\n{tag}" for tag in tags), "\n", " ", "a", "\ufeff"]
    for text in drawn(pieces, 60, 80):
        quick, slow = (
            outcome(text, lambda source, reading, own=own: entries(source, reading, own))
            for own in (dialect, replace(dialect, margin=0))
        )
        assert quick == slow


def test_usual_fields_of_bibtex(monkeypatch):
    fields = [",title = {a}", ", keywords={b c}", ",\n x-y = {a {b} c}", ',n="d"', ",year=2"]
    pieces = [*fields * 4, "}\n@book{k", *'{}\\#%=" \n', " # {e}"]
    texts = [f"@misc{{k{text}}}" for text in drawn(pieces, 300, 12)]

    def scanned(text):
        return outcome(
            text, lambda source, reading: bibtex.Scanner(text, source, reading).entries()
        )

    quick = list(map(scanned, texts))
    monkeypatch.setattr(bibtex, "_USUAL", re.compile("(?!)"))
    assert quick == list(map(scanned, texts))
    assert sum(bool(found) for found, _ in quick) > 100
