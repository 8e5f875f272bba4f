"""Predictions added to the user's own records."""

import csv
import json
import re

import pymarc
import pytest

import hetnet
from hetnet.formats import ReadOptions, WriteBack
from hetnet.formats.loading import resolve
from hetnet.formats.registry import writer_for
from hetnet.graph import Class

LABEL = Class("urn:x:1", ('R&D, "50%" {Ünï',), "urn:x:1")


def written(path, out, *more, label=LABEL):
    """Give every paper of the files one label, and write them to `out`."""
    graph, options = hetnet.load(path, *more), ReadOptions()
    sources = [pair for file in (path, *more) for pair in resolve(file, options)]
    labels = {int(paper): [(label, 0.75)] for paper in graph.types["paper"]}
    with out.open("wb") as stream:
        writer_for(out, "write_back").write_back(WriteBack(graph, sources, options, labels), stream)
    return graph


@pytest.mark.parametrize(
    ("file", "added"),
    [
        ("bibtex/dblp-crossref.bib", r",\n  keywords = \{hetnet: x\}"),
        ("bibtex/zotero.bib", r",\n\tkeywords = \{hetnet: x\}|, hetnet: x"),
        ("ris/zotero-asreview-labels.ris", r"KW  - hetnet: x\r\n"),
        ("ris/ovid-psycinfo.ris", r"KW  - hetnet: x\n"),
        ("scopus-csv/new-layout.csv", r",(?:hetnet_predicted|x)(?=\n)"),
    ],
)
def test_every_other_byte_stays(shared, tmp_path, file, added):
    path = shared / "formats" / file
    graph = written(path, out := tmp_path / f"out{path.suffix}", label=Class("x"))
    rest, count = re.subn(added.encode(), b"", out.read_bytes())
    assert rest == path.read_bytes() and count >= graph.report.records


@pytest.mark.parametrize("file", ["loc-utf8.mrc", "marc8-accents.mrc", "loc-marcxml.xml"])
def test_marc_gets_a_650_linked_to_an_883(shared, tmp_path, file):
    def read(path):
        if path.suffix == ".xml":
            return pymarc.parse_xml_to_array(str(path))
        return list(pymarc.MARCReader(path.read_bytes()))

    path = shared / "formats/marc" / file
    written(path, out := tmp_path / file, label=Class("urn:x:1", ("Sea",), "urn:x:1"))
    for before, after in zip(read(path), read(out), strict=True):
        heading, note = after.get_fields("650")[-1], after["883"]
        assert (heading["a"], heading["0"], heading["8"]) == ("Sea", "urn:x:1", note["8"])
        assert (note["a"], note["c"]) == ("hetnet", "0.750")
        after.remove_field(heading, note)
        assert list(map(str, after.fields)) == list(map(str, before.fields))
        assert str(after.leader)[5:12] == str(before.leader)[5:12]


def test_csl_keeps_its_other_fields(shared, tmp_path):
    path = shared / "formats/csl-json/zotero-citekeys.json"
    written(path, out := tmp_path / "out.json", label=Class("x"))
    items = json.loads(path.read_bytes())
    assert json.loads(out.read_bytes()) == [item | {"keyword": "hetnet: x"} for item in items]


@pytest.mark.parametrize("suffix", [".bib", ".ris", ".json", ".mrc", ".xml"])
def test_other_formats_are_converted_with_each_paper_once(shared, tmp_path, shelf, suffix):
    files = (
        "pubmed/medline-old.txt",
        "ris/endnote.ris",
        "other-csv/zotero.csv",
        "bibtex/zotero.bib",
    )
    first, *more = (shared / "formats" / file for file in files)
    graph = written(first, out := tmp_path / f"out{suffix}", *more)
    again = hetnet.load(out)
    assert again.report.records == shelf.count(graph, "paper") == 19
    assert out.read_text("utf-8").count("Ünï") == 19
    assert shelf.count(again, "author") == shelf.count(graph, "author")
    for type in ("keyword", "class"):
        kept = {
            n.lower() for t in {"keyword", type} & {*again.types} for n in again.entities(t).names
        }
        assert kept >= {name.lower() for name in graph.entities(type).names}
    titles = [{name.rstrip(".") for name in g.entities("paper").names} for g in (graph, again)]
    assert titles[0] == titles[1]


@pytest.mark.parametrize(
    ("header", "row", "label"),
    [
        ("id;text;topic", '{i};"{text}\nmore";{topic}', "topic"),
        ("document_id;text;subject_uris", "{i};{text};{uri}", "subject"),
    ],
)
def test_a_flag_adds_a_column_to_a_table(shelf, run, header, row, label):
    texts = [("tide wave", "sea"), ("mast hull", "ship")] * 6 + [("the tide", "")]
    rows = [
        row.format(i=f"d{i}", text=f"{text} {i}", topic=topic, uri=topic and f"urn:x:{topic}")
        for i, (text, topic) in enumerate(texts)
    ]
    path, out = shelf.put("a.csv", "\r\n".join([header, *rows])), shelf.folder / "b.csv"
    result = run("classify", path, "--label", label, "--model", "knn", "--write-back", "-o", out)
    assert result.status == 0, result.err
    before, after = (list(csv.reader(p.open(newline=""), delimiter=";")) for p in (path, out))
    assert [cells[:-1] for cells in after] == before
    assert [cells[-1] for cells in after] == ["hetnet_predicted", *[""] * 12, "sea"]
    first, again = (hetnet.load(file, label=label) for file in (path, out))
    assert ([*again.fields], [*again.relations]) == ([*first.fields], [*first.relations])
