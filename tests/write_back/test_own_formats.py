"""Formats that take no converted records: where the labels go, and how their files are joined."""

import io
import json

import networkx
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import rdflib
from lxml import etree
from one_record import FILES

import hetnet
from hetnet.core.errors import InputError
from hetnet.formats import Source

OWN = ("wos.txt", "dblp.xml", "openalex.json", "schema.json", "zotero.rdf", "embase.csv")
OTHER = {"b.bib": b"@book{b, title = {Lava}}"}
HN = rdflib.Namespace("urn:hetnet:vocab#")
TOPICS = [("cod nets trawl", "fish"), ("lava rock magma", "rock")] * 4 + [("cod trawl", "")]


def papers(name, data):
    graph = hetnet.load(Source.of_bytes(data, name))
    return graph.report.files[0][1], sorted(graph.entities("paper").names)


@pytest.mark.parametrize("name", OWN)
def test_files_are_joined(write, name):
    data = FILES[name]
    second = data.replace(b"Cod", "Lavå".encode()).replace(b"W1", b"W2").replace(b'"k"', b'"l"')
    written = write(name, data, ["Eel"], more={f"b{name}": second})
    assert papers(name, written) == (papers(name, data)[0], ["Cod", "Lavå"])
    assert written.count(b"hetnet: Eel") == 2
    assert write(name, written, ["Eel"]) == written
    if name.endswith(".json"):
        assert len(json.loads(written)) == 2


@pytest.mark.parametrize("name", [*OWN, "a.nbib", "pubmed.xml", "endnote.xml"])
def test_records_that_cannot_be_converted_are_left_out_aloud(write, caplog, name):
    assert write(name, FILES[name], more=OTHER) == write(name, FILES[name])
    [said] = (message for message in caplog.messages if message.startswith("Left out"))
    assert ": 1. Write RIS" in said


@pytest.mark.parametrize("suffix", [".nbib", ".ciw", ".graphml", ".parquet"])
def test_a_format_that_could_hold_nothing_is_refused(write, suffix):
    with pytest.raises(InputError, match="Write RIS"):
        write("b.bib", OTHER["b.bib"], suffix=suffix)


def test_web_of_science_has_one_field_of_keywords_and_one_end(write):
    record = "PT J\nTI {}\n{}AB Text\nER\n\n"
    first, second = (
        f"FN W\nVR 1.0\n{record.format(*parts)}EF".encode()
        for parts in (("Cod", "DE nets;\n   quota\n"), ("Lava", ""))
    )
    both = record.format("Cod", "DE nets;\n   quota; hetnet: A; hetnet: B\n")
    both += record.format("Lava", "DE hetnet: A; hetnet: B\n")
    written = write("a.txt", first, ["A", "B"], more={"b.txt": second})
    assert written.decode() == f"FN W\nVR 1.0\n{both}EF"


def test_a_page_of_dblp_keeps_one_record_to_a_holder(write):
    page = b'<dblpperson><r><article key="p"><title>Eel</title></article></r></dblpperson>'
    more = {"b.xml": FILES["dblp.xml"].replace(b"Cod", b"G&ouml;del")}
    root = etree.fromstring(write("a.xml", page, ["<Ø>"], more=more))
    found = [(r.findtext("*/title"), r.findtext("*/note[@type='keyword']")) for r in root]
    assert found == [("Eel", "hetnet: <Ø>"), ("Gödel", "hetnet: <Ø>")]


def test_openalex_keeps_its_page_or_its_lines(write):
    work = json.loads(FILES["openalex.json"])
    other = {"b.json": json.dumps(work | {"id": "https://openalex.org/W2"}, indent=1).encode()}
    page = json.dumps({"meta": {"count": 2}, "results": [work]}).encode()
    written = json.loads(write("a.json", page, more=other))
    assert [w["keywords"] for w in written["results"]] == [[{"display_name": "hetnet: Cod"}]] * 2
    lines = write("a.jsonl", FILES["openalex.json"] + b"\n", more=other).splitlines()
    assert list(map(json.loads, lines)) == written["results"]


@pytest.mark.parametrize("kind", ["Article", "Dataset"])
def test_each_thing_without_an_iri_gets_its_own_label(run, tmp_path, kind):
    works = [
        {"@type": kind, "name": f"{title} {i}", "author": {"name": f"Li {i}"}}
        | ({"genre": topic} if topic else {})
        for i, (title, topic) in enumerate([*TOPICS, ("lava magma", "")])
    ]
    (path := tmp_path / "a.json").write_text(
        json.dumps({"@context": "https://schema.org", "@graph": works})
    )
    out = tmp_path / "o.json"
    command = "classify", path, "--label", "genre", "--model", "knn", "-o", out
    assert "Add --write-back" in run(*command).err and type(json.loads(out.read_text())) is list
    assert not run(*command, "--write-back").status
    found = [work["keywords"] for work in json.loads(out.read_text())["@graph"]]
    given = ["hetnet-given: fish (for genre)", "hetnet-given: rock (for genre)"] * 4
    assert found == [*given, "hetnet: fish", "hetnet: rock"]
    again = run("classify", out, *command[2:-1], twice := tmp_path / "twice.json", "--write-back")
    assert "10 labels are marked" in again.err and twice.read_text() == out.read_text()


def test_labels_of_authors_have_no_place_among_papers(run, tmp_path):
    records = (
        f"PT J\nAU Li{'abcdefghi'[i]}, A\nTI {t} {i}\nER\n\n" for i, (t, _) in enumerate(TOPICS)
    )
    (path := tmp_path / "a.txt").write_text(f"FN W\nVR 1.0\n{''.join(records)}EF")
    authors = hetnet.load(path).entities("author").iris
    (labels := tmp_path / "labels.csv").write_text(
        f"entity,label\n{authors[0]},a\n{authors[1]},b\n"
    )
    result = run("classify", path, "--labels", labels, "--model", "knn", "-o", tmp_path / "o.txt")
    assert result.status and "none of the labelled entities is a record" in result.err


def test_zotero_takes_a_character_of_an_iri_by_its_number():
    data = FILES["zotero.rdf"].replace(b"#item_1", b"http://a.org/#&#229;&#x26;")
    assert hetnet.load(Source.of_bytes(data, "a.rdf")).entities("paper").ids == ["http://a.org/#å&"]


def test_a_mark_that_zotero_made_an_automatic_tag_is_no_fact(write, facts):
    once = write("a.rdf", FILES["zotero.rdf"])
    tag = b"\n <z:AutomaticTag><rdf:value>hetnet: Cod</rdf:value></z:AutomaticTag>\n"
    automatic = once.replace(b"hetnet: Cod", tag)
    assert facts("a.rdf", automatic) == facts("a.rdf", FILES["zotero.rdf"])
    assert write("a.rdf", automatic) == once


def test_text_comes_back_as_it_came_without_a_flag(run, tmp_path):
    records = (f"PT J\nTI {t} {i}\nWC {k}\nER\n\n" for i, (t, k) in enumerate(TOPICS))
    (path := tmp_path / "a.txt").write_text(text := f"FN W\nVR 1.0\n{''.join(records)}EF")
    out = tmp_path / "out.txt"
    assert not run("classify", path, "--label", "subject", "--model", "knn", "-o", out).status
    assert out.read_text() == text.replace("WC \n", "WC \nDE hetnet: fish\n")


def test_graphml_gets_attributes(write):
    network = networkx.path_graph("abc")
    network.nodes["a"]["text"] = "cod nets"
    networkx.write_graphml(network, data := io.BytesIO())
    decided = write("a.graphml", data.getvalue(), ["<R&D>"], "person")
    added = {"hetnet_origin": "person", "hetnet_predicted": "<R&D>"}
    found = networkx.read_graphml(io.BytesIO(decided))
    assert dict(found.nodes(data=True)) == {n: own | added for n, own in network.nodes(data=True)}
    assert list(found.edges) == list(network.edges)
    assert write("a.graphml", decided, ["Rock"]) == decided


def test_parquet_keeps_its_types(write, facts):
    table = pa.table({"id": pa.array([7, 9], pa.int8()), "text": ["cod nets", "rock lava"]})
    pq.write_table(table, stream := io.BytesIO())
    once = write("a.parquet", data := stream.getvalue())
    expected = table.append_column("hetnet_predicted", pa.array(["Cod"] * 2))
    assert pq.read_table(pa.BufferReader(once)) == expected
    assert facts("a.parquet", once) == facts("a.parquet", data)
    assert write("a.parquet", once, ["Eel"]) == write("a.parquet", data, ["Eel"])


def test_rdf_has_its_earlier_guesses_replaced_and_keeps_its_decisions(run, tmp_path):
    lines = [f'<urn:p:{i}> a <urn:T>; <urn:text> "{t} {i}" .' for i, (t, _) in enumerate(TOPICS)]
    lines += [f"<urn:p:{i}> <urn:topic> <urn:{k}> ." for i, (_, k) in enumerate(TOPICS) if k]
    (path := tmp_path / "a.ttl").write_text("\n".join(lines))

    def again(text):
        (copy := tmp_path / "copy.ttl").write_text(text)
        task = "--label", "urn:topic", "--model", "knn", "--write-back"
        result = run("classify", copy, *task, "-o", out := tmp_path / "out.ttl")
        assert not result.status, result.err
        return out.read_text(), rdflib.Graph().parse(out)

    text, once = again(path.read_text())
    assert set(rdflib.Graph().parse(path)) < set(once)
    assert len(again(text)[1]) == len(once)
    _, changed = again(text.replace("cod trawl 8", "lava magma 8"))
    assert list(map(str, changed.objects(None, HN.predicted))) == ["urn:rock"]
    decision = f"[] a <{HN.Decision}>; <{HN.entity}> <urn:p:8>; <{HN.predicate}> <urn:topic> ."
    _, decided = again(text + decision)
    assert (None, None, HN.Decision) in decided and (None, HN.predicted, None) not in decided
