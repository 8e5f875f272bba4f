"""What a write-back leaves of the user's keywords, and of earlier marks."""

import csv
import json

import pytest
from lxml import etree
from one_record import ENDNOTE, FILES, MEDLINE, PUBMED, RIS

from hetnet.core.errors import InputError


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("KW  - hetnet: Old; mine\n", "KW  - mine\n"),
        ("KW  - hetnet: R&D; mine\n", "KW  - mine\n"),
        ("KW  - mine; hetnet: Old; yours\n", "KW  - mine; yours\n"),
        ("KW  - mine\nhetnet: Old\nyours\n", "KW  - mine\nyours\n"),
        ("KW  - hetnet: Old\nmine\nPY  - 2020\n", "KW  - mine\nPY  - 2020\n"),
        ("KW  - Hetnet: Old\nN1  - hetnet: a note\n", "N1  - hetnet: a note\n"),
    ],
)
def test_ris_keeps_the_keywords_beside_a_mark(write, before, after):
    expected = RIS.format(f"{after}KW  - hetnet: Cod\n")
    assert write("a.ris", RIS.format(before).encode()).decode() == expected


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (r"{5\,mm, hetnet: Old}", r"{5\,mm, hetnet: Cod}"),
        ("{{A; B}, C, hetnet: Old}", "{{A; B}, C, hetnet: Cod}"),
        ("{hetnet: Old; a ;b}", "{a ;b; hetnet: Cod}"),
        ("{a,{hetnet: Old},\n   b}", "{a,\n   b, hetnet: Cod}"),
        ("k # {, hetnet: Old}", "k # {, hetnet: Cod}"),
        ("{a, hetnet: Old}, keywords = {b}", "{a}, keywords = {b; hetnet: Cod}"),
    ],
)
def test_bibtex_keeps_the_keywords_as_they_were_written(write, before, after):
    entry = '@string{k = "a"}\n@article{k, title = {Cod}, keywords = %s}'
    assert write("a.bib", (entry % before).encode()).decode() == entry % after


def test_csl_keeps_the_keys_beside_its_items_when_records_are_added(write):
    data = b'{"lang": "nb", "references": %b, "nocite": "@*"}' % FILES["a.json"]
    written = json.loads(write("a.json", data, more={"b.bib": b"@book{b, title = {Lava}}"}))
    assert (written["lang"], written["nocite"]) == ("nb", "@*")
    found = [(item["title"], item["keyword"]) for item in written["references"]]
    assert found == [("Cod", "hetnet: Cod"), ("Lava", "hetnet: Cod")]


def test_pubmed_gets_other_terms_where_it_has_its_own(write):
    assert write("a.nbib", MEDLINE) == MEDLINE.replace(b"EDAT", b"OT  - hetnet: Cod\nEDAT")
    (citation,) = etree.fromstring(write("a.xml", PUBMED, ["A & B"])).iter("MedlineCitation")
    assert [child.tag for child in citation] == ["PMID", "Article", "KeywordList", "CoiStatement"]
    assert citation.findtext("KeywordList/Keyword") == "hetnet: A & B"


def test_pubmed_files_are_joined(write):
    second = PUBMED.replace(b">1<", b">2<").replace(b"Cod", "Lavå".encode())
    root = etree.fromstring(write("a.xml", PUBMED, more={"b.xml": second}))
    assert root.xpath("//ArticleTitle/text()") == ["Cod", "Lavå"]
    assert root.xpath("//Keyword/text()") == ["hetnet: Cod"] * 2
    text = write("a.nbib", MEDLINE, more={"b.xml": second}).decode()
    assert "SO  - J\n\nPMID- 2\nTI  - Lavå\nOT  - hetnet: Cod\n" in text


@pytest.mark.parametrize(
    ("name", "text", "mark"),
    [
        ("a.ris", RIS.format("AU  - Müller, Zoë\n"), b"hetnet: &#321;&#243;d"),
        ("a.bib", "@book{k, title = {Cod}, author = {Müller, Zoë}}", rb"hetnet: {\L}{\'o}d"),
        ("a.csv", "id;text\na;Müller fängt\nb;Zoë\n", b';"&#321;&#243;d"'),
    ],
)
def test_a_guessed_encoding_gets_only_ascii(write, name, text, mark):
    data = text.encode("cp1252")
    written = write(name, data, ["Łód"])
    assert mark in written
    assert [byte for byte in written if byte > 127] == [byte for byte in data if byte > 127]
    assert b"S\xf8r" in write(name, data, ["Sør"], encoding="cp1252")


def test_a_character_with_two_codes_keeps_the_one_that_it_had(write):
    data = RIS.format("").encode().replace(b"Cod", b"\xfa\x5c\xed\x40")
    expected = data.replace(b"ER", b"KW  - hetnet: Cod\nER")
    assert write("a.ris", data, encoding="cp932") == expected


@pytest.mark.parametrize("name", FILES)
def test_origins_differ_and_a_guess_replaces_no_decision(write, name):
    data = FILES[name]
    guess, given, decided = (write(name, data, origin=o) for o in ("model", "given", "person"))
    assert len({data, guess, given, decided}) == 4
    assert b"person" in decided and b"given" in given
    assert write(name, given, ["Rock"]) == given
    assert write(name, decided, ["Rock"]) == write(name, decided, ["Rock"], "given") == decided
    for earlier in (guess, given, decided):
        again = write(name, earlier, ["Rock"], "person")
        assert b"Rock" in again and again.count(b"Cod") == data.count(b"Cod")
    rejected = write(name, data, [], "person")
    assert b"person" in rejected and write(name, rejected, ["Rock"]) == rejected


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize(("suffix", "mark"), [(".ris", b"person: Eel"), (".tsv", b"person\tEel")])
def test_a_decision_survives_conversion(write, name, suffix, mark):
    converted = write(name, write(name, FILES[name], ["Eel"], "person"), ["Rock"], suffix=suffix)
    assert mark in converted and b"Rock" not in converted


def test_the_commands_mark_given_labels_unless_the_record_states_them(run, tmp_path):
    topics = [("cod nets trawl", "fish"), ("lava rock magma", "rock")] * 4 + [("cod trawl", "")]
    records = (
        f"TY  - JOUR\nID  - r{i}\nTI  - {t} {i}\nC1  - {k}\nER  - \n"
        for i, (t, k) in enumerate(topics)
    )
    (path := tmp_path / "a.ris").write_text("".join(records))
    rows = "".join(f"r{i},{label}y\n" for i, (_, label) in enumerate(topics) if label)
    (labels := tmp_path / "labels.csv").write_text(f"entity,label\n{rows}")

    def marks(*task):
        result = run("classify", path, *task, "--model", "knn", "-o", out := tmp_path / "out.ris")
        assert result.status == 0, result.err
        return [line[6:] for line in out.read_text().splitlines() if line.startswith("KW")]

    assert marks("--label", "C1") == ["hetnet: fish"]
    given = ["hetnet-given: fishy", "hetnet-given: rocky"] * 4
    assert marks("--labels", labels) == [*given, "hetnet: fishy"]


def test_an_answer_of_crossref_keeps_its_wrapper(write):
    item = (
        b'{"DOI":"10.1000\\/a","type":"journal-article","title":["Cod"],"container-title":["J"]%b}'
    )
    answer = b'{"status":"ok","message-type":"work-list","message":{"items":[%b],"n":1}}' % item
    assert write("a.json", answer % b"") == answer % b',"keyword":"hetnet: Cod"'


@pytest.mark.parametrize("name", [name for name in FILES if name not in ("a.csv", "a.jsonl")])
def test_each_task_keeps_its_own_decisions(write, name):
    screening, topic = "urn:x:screen_1", "urn:x:topic"
    decided = write(name, FILES[name], ["Keep"], "person", task=screening)
    guessed = write(name, decided, ["Rock"], task=topic)
    assert b"Keep" in guessed and b"Rock" in guessed
    assert write(name, guessed, ["Rock"], task=topic) == guessed
    assert write(name, guessed, [], task=topic) == decided
    both = write(name, guessed, ["Eel"], "person", task=topic)
    assert b"Keep" in both and b"Eel" in both and b"Rock" not in both
    assert write(name, both, ["Drop"], task=screening) == both
    changed = write(name, both, ["Drop"], "person", task=screening)
    assert b"Drop" in changed and b"Eel" in changed and b"Keep" not in changed
    for suffix in (".ris", ".mrc"):
        converted = write(name, both, ["Rock"], task=topic, suffix=suffix)
        assert converted.count(b"Keep") == converted.count(b"Eel") == 1


def test_a_table_with_the_decisions_of_another_task_is_refused(write):
    decided = write("a.csv", FILES["a.csv"], ["Keep"], "person", task="urn:x:screening")
    assert write("a.csv", decided, ["Keep"], task="urn:x:screening") == decided
    with pytest.raises(InputError, match="another task: Keep"):
        write("a.csv", decided, ["Rock"], task="urn:x:topic")


def test_write_back_of_two_tables_holds_the_rows_of_both(run, tmp_path):
    rows = "".join(f"a{i},cod nets {i},fish\nb{i},lava rock {i},rock\n" for i in range(3))
    (train := tmp_path / "train.csv").write_text(f"id,text,label\n{rows}")
    (test := tmp_path / "test.csv").write_text("id,text\nc,cod\nd,lava\n")
    task = "--label", "label", "--model", "naive-bayes"
    assert not run("classify", train, test, *task, "--write-back", "-o", tmp_path / "o.csv").status
    written = csv.DictReader((tmp_path / "o.csv").read_text().splitlines())
    found = [(row["hetnet_origin"], row["hetnet_predicted"]) for row in written]
    given = [("given", "fish"), ("given", "rock")] * 3
    assert found == [*given, ("model", "fish"), ("model", "rock")]


@pytest.mark.parametrize("keyword", ["null", '""', '"  "', "[]", "[ ]"])
@pytest.mark.parametrize("name", ["a.json", "openalex.json", "schema.json"])
def test_empty_keywords_of_json_come_back(write, name, keyword):
    key = b"keyword" if name == "a.json" else b"keywords"
    data = FILES[name].replace(b"}", b', "%b": %b}' % (key, keyword.encode()))
    once = write("a.json", data)
    assert b"hetnet: Cod" in once and write("a.json", once) == once
    assert write("a.json", once, []) == data


def test_endnote_gets_keywords_beside_its_own(write, facts):
    own = b"<keyword><style>nets</style></keyword>"
    new = b"<keyword>hetnet: Cod</keyword>"
    styled = b"<keyword><style>hetnet: Old</style></keyword>"
    for before, after in ((b"", new), (own, own + new), (styled + own, own + new)):
        data = ENDNOTE % (before and b"<keywords>%b</keywords>" % before)
        assert write("a.xml", data) == ENDNOTE % b"<keywords>%b</keywords>" % after
    text = b"%0 Book\r\n%T Cod\r\n%K nets\r\nquota\r\n\r\n"
    assert write("a.enw", text) == text.replace(b"quota", b"quota\r\n%K hetnet: Cod")
    bibtex = b"@article{k, title={Eel}, author={Alder, Ann}, journal={J}, year=2020, pages={3-9}}"
    assert facts("a.enw", write("a.bib", bibtex, suffix=".enw")) == facts("a.bib", bibtex)
