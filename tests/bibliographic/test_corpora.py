"""Corpora and vocabularies for subject indexing. All but the last test's are synthetic."""

import csv
import gzip
import io

import pytest

import hetnet
from hetnet.core.errors import InputError

TSV = "Tide tables\t<urn:x:sea> urn:x:ship\nNo subjects yet\t\n"
CORPORA = {
    "a.tsv": TSV,
    "quoted.tsv": '"Tide tables"\t"<urn:x:sea> urn:x:ship"\n"Other"\t""\n',
    "a.tsv.gz": gzip.compress(TSV.encode("utf-8-sig")),
    "a.csv": "document_id,text,subject_uris\nd7,Tide tables,urn:x:sea <urn:x:ship>\nd8,Other,\n",
    "a.jsonl": '{"metadata": {"title": "Tide tables"}, "subjects": [{"label": "Sea"}, '
    '{"uri": "urn:x:ship", "label": "Sea"}]}\n{"text": "Other"}\n',
}
SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <urn:x:> .
@prefix owl: <http://www.w3.org/2002/07/owl#> . @prefix dct: <http://purl.org/dc/terms/> .
"""
VOCABULARIES = {
    "v.tsv": "<urn:x:sea>\tSea\t55.4\nurn:x:ship\tShip\n<urn:x:net>\tNet\n<urn:x:old>\t\n",
    "v.csv": "uri,label_sv,label_en\nurn:x:sea,Hav,Sea\nurn:x:ship,,Ship\n"
    "urn:x:net,,Net\nurn:x:old,,",
    "v.ttl": SKOS
    + """:sea a s:Concept ; s:prefLabel "Hav"@sv, "Sea"@en ; s:broader :ship .
    :ship a s:Concept ; s:prefLabel "Ship" ; s:broader :sea, :net .
    :net a s:Concept ; s:prefLabel "Net"@en .
    :old a s:Concept ; s:prefLabel "Sea"@en ; owl:deprecated true .""",
}


@pytest.mark.parametrize("vocabulary", VOCABULARIES)
@pytest.mark.parametrize("corpus", CORPORA)
def test_a_corpus_joins_its_vocabulary(shelf, corpus, vocabulary):
    graph = shelf.load(
        {corpus: CORPORA[corpus], vocabulary: VOCABULARIES[vocabulary]}, language="en"
    )
    task = graph.task()
    assert (task.X.names, len(task.unlabelled)) == (["Tide tables"], 1)
    assert task.labels.sets() == [["urn:x:sea", "urn:x:ship"]]
    assert [member.name for member in task.classes] == ["Sea", "Ship", "Net"]
    assert (graph.report.records, graph.report.warnings) == (6, [])


def test_a_folder_of_full_texts(shelf):
    files = {"a.txt": "A", "a.tsv": "<urn:x:sea>\tHav\n", "b.txt": "B", "b.key": "Ship\n"}
    files |= {"c.txt": "C", "d.json": '{"text": "D", "subjects": [{"label": "Net"}]}'}
    for name, text in files.items():
        shelf.put(f"texts/{name}", text)
    graph = hetnet.load(shelf.folder / "texts", shelf.put("v.tsv", VOCABULARIES["v.tsv"]))
    assert [shelf.linked(graph, id, "subject") for id in "abcd"] == [["Sea"], ["Ship"], [], ["Net"]]


def test_a_cut_uri_is_named_by_line(shelf):
    with pytest.raises(InputError, match="line 11"):
        shelf.load({"a.tsv": "Text\t<urn:x:sea>\n" * 10 + "Text\t<urn:x:s"})


def test_a_deprecated_subject_goes_to_its_replacement(shelf):
    vocabulary = VOCABULARIES["v.ttl"] + ":old dct:isReplacedBy :net ."
    graph = shelf.load({"a.tsv": "Text\t<urn:x:old>\n", "v.ttl": vocabulary})
    assert shelf.linked(graph, "1", "subject") == ["Net"]


@pytest.mark.parametrize("model", ["auto", "svm"])
def test_a_model_survives_a_change_to_its_vocabulary(shelf, run, model):
    words = {"sea": "tide wave", "ship": "mast hull", "net": "mesh knot"}
    corpus = "".join(f"{text} w{i}\t<urn:x:{s}>\n" for i in range(8) for s, text in words.items())
    files = shelf.put("a.tsv", corpus), shelf.put("v.ttl", VOCABULARIES["v.ttl"])
    assert run("train", *files, "--model", model, "-o", shelf.folder / "m.hetnet").status == 0
    changed = """:anchor a s:Concept ; s:prefLabel "Anchor"@en .
        :net a s:Concept ; owl:deprecated true ; dct:isReplacedBy :gear .
        :gear a s:Concept ; s:prefLabel "Gear"@en .
        :ship a s:Concept ; s:prefLabel "Vessel"@en . :sea a s:Concept ; s:prefLabel "Sea"@en ."""
    new = shelf.put("b.csv", "document_id,text\n1,mast hull\n2,mesh knot\n3,tide wave\n")
    result = run("predict", shelf.folder / "m.hetnet", new, shelf.put("w.ttl", SKOS + changed))
    rows = [
        (r["entity"], r["label"], r["label_name"]) for r in csv.DictReader(io.StringIO(result.out))
    ]
    assert rows == [
        ("1", "urn:x:ship", "Vessel"),
        ("2", "urn:x:gear", "Gear"),
        ("3", "urn:x:sea", "Sea"),
    ]


@pytest.mark.parametrize(
    ("vocabulary", "concepts"), [("subjects.tsv", 125), ("yso-archaeology.ttl", 130)]
)
def test_the_archaeology_corpus(shared, vocabulary, concepts):
    folder = shared / "data/annif-archaeology"
    graph = hetnet.load(folder / "documents.tsv", folder / vocabulary)
    assert (len(graph.types["document"]), graph.report.records) == (6404, 6404 + concepts)
    assert "lacks 1 label, used 2 times (http://example.org/dummy" in graph.report.warnings[0]
