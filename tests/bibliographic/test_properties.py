"""The parsers on generated input."""

from contextlib import suppress

import pytest
from hypothesis import given, settings, strategies as st
from pylatexenc.latex2text import LatexNodes2Text

import hetnet
from hetnet.core.errors import InputError
from hetnet.formats import Reading, ReadOptions, Source
from hetnet_adapters.bibliographic import ris
from hetnet_adapters.bibliographic.syntax import latex
from hetnet_adapters.bibliographic.syntax.bibtex import Scanner

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
words = st.text("abcÄé漢 ,=#@%()", max_size=12)
balanced = st.recursive(
    words, lambda inner: st.lists(inner | inner.map("{{{}}}".format)).map("".join), max_leaves=5
)
newlines = st.sampled_from(["\n", "\r\n", "\r"])


def reading():
    return Reading(ReadOptions())


@seeded
@given(
    st.lists(st.dictionaries(st.sampled_from(["title", "note", "x-y"]), balanced), max_size=4),
    st.sampled_from(["{%s}", '"%s"', '{} # "%s" #empty']),
    newlines,
)
def test_bibtex_gives_back_every_value(entries, form, newline):
    blocks = (
        f"@misc{{k{i}," + ",".join(f"{newline} {n} = {form % v}" for n, v in fields.items()) + "}"
        for i, fields in enumerate(entries)
    )
    text = newline.join(['@string{empty = ""}', *blocks])
    found = Scanner(text, Source.of_bytes(b"", "a.bib"), reading()).entries()
    assert [(e.key, e.fields) for e in found] == [(f"k{i}", f) for i, f in enumerate(entries)]


@seeded
@given(st.text("ab é\\{}%&_$#~^", max_size=20))
def test_latex_escapes_come_back(text):
    assert latex.decode(latex.encode(text)) == text


@pytest.mark.parametrize("accent", "`'^~=.\"urHvckd")
def test_accents_agree_with_pylatexenc(accent):
    text = f"\\{accent}{{u}}"
    assert latex.decode(text) == LatexNodes2Text().latex_to_text(text)


@seeded
@given(
    st.lists(st.lists(words.map("t{}t".format), min_size=1, max_size=3), min_size=1, max_size=4),
    st.sampled_from(["", "12.", "Record #1 of 9"]),
    newlines,
)
def test_ris_gives_back_every_title(titles, between, newline):
    records = (
        [between, "TY  - JOUR", f"TI  - {first}", *rest, "ER  - "] for first, *rest in titles
    )
    data = newline.join(line for record in records for line in record).encode()
    found = ris.parse(Source.of_bytes(data, "a.ris", "utf-8"), reading())
    assert [record.title for record in found] == [" ".join(lines) for lines in titles]


SAMPLES = {
    "a.bib": '@string{j="J"}\n@article{k,\n title={\\"o \\frac{a}{b} $x$}, author={A, B and C D},\n'
    "journal=j # {x}, keywords={a, b}, crossref={k}}",
    "a.ris": "TY  - JOUR\nTI  - T\nAU  - Li, A.\nAD  - U, V\nN1  - References: A (1999)\nER  - \n",
    "a.nbib": "PMID- 1\nTI  - T\nFAU - Li, A\nAUID- ORCID: 0\nAD  - U\nMH  - *A/b\nSO  - J\n",
    "a.txt": "FN x\nVR 1\nPT J\nAU Li, A\nTI T\nC1 [Li, A] U\nOI Li, A/0\nCR A, 1999, V1\nER\nEF",
    "a.csv": 'Authors,Author(s) ID,Title,Funding Text 1,EID\n"Li A., Wu B.",1;2,T,f,2-s2.0-1\n',
    "a.json": '[{"id":1,"author":[{"family":"L","given":"A"}],"issued":{"date-parts":[[1]]}}]',
    "a.jsonl": '{"id":"https://openalex.org/W1","abstract_inverted_index":{"a":[0]},"topics":[{}]}',
    "a.xml": '<dblp><book key="k"><author>A &ouml;</author><cite>x/y</cite></book></dblp>',
    "a.mrc": "00062nam a2200049   4500001000200000245001000002\x1e1\x1e00\x1faTitle\x1e\x1d",
}


@pytest.mark.parametrize("name", SAMPLES)
@settings(seeded, max_examples=40)
@given(st.data())
def test_damage_gives_a_graph_or_a_message(name, data):
    text = SAMPLES[name]
    assert hetnet.load(Source.of_bytes(text.encode(), name)).report.records == 1
    start = data.draw(st.integers(0, len(text)))
    noise = data.draw(st.text('{}[]"\\,;:=@<>&-/ \n\t019aA', max_size=3))
    text = text[:start] + noise + text[start + data.draw(st.integers(0, 6)) :]
    with suppress(InputError):
        assert len(hetnet.load(Source.of_bytes(text.encode(), name, "utf-8")))
