"""hetnet dedupe. All records here are synthetic."""

import csv
import json
from pathlib import Path

import pytest

import hetnet

TITLE = "Seasonal drift of pack ice in polar straits"
ABSTRACT = "Buoys show that the ice moves twice as fast in autumn as in spring."
RIS = f"""TY  - JOUR
ID  - a1
TI  - {TITLE}
AU  - Moss, I.
PY  - 2020
JO  - Journal of Ice Research
VL  - 12
SP  - 201-215
KW  - sea ice
UR  - https://example.org/drift
C1  - shelf 7
N1  - Ask for the buoy data
ER  - 

TY  - JOUR
ID  - a2
TI  - Lichens on the walls of old harbours
AU  - Reed, Bo
PY  - 2019
JO  - Coastal Botany
AN  - PMID:22
ER  - 
"""  # noqa: W291
MEDLINE = f"""PMID- 11
IS  - 1234-5679 (Print)
VI  - 12
IP  - 3
DP  - 2020
TI  - {TITLE}.
PG  - 201-15
AB  - {ABSTRACT}
FAU - Moss, Ida
AUID- ORCID: 0000-0002-1825-0097
FAU - Birch, Karl
LA  - eng
GR  - Polar Fund 17
JT  - Journal of ice research
MH  - *Ice Cover/chemistry
AID - 10.1000/drift [doi]
SO  - J Ice Res 2020
"""
BIBTEX = f"""@article{{moss20, title = {{{TITLE}}}, author = {{Moss, Ida}}, year = 2020,
  publisher = {{Floe \\& Berg}}, keywords = {{buoys, Sea Ice}}}}"""
SUFFIXES = ".ris .bib .xml .enw .nbib .json .mrc .marcxml .csv .tsv .xlsx .jsonl .txt".split()  # noqa: SIM905


@pytest.fixture(autouse=True)
def in_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def exports(shelf):
    return [shelf.put(*pair) for pair in (("a.ris", RIS), ("b.nbib", MEDLINE), ("c.bib", BIBTEX))]


def text_of(path):
    if path.suffix != ".xlsx":
        return path.read_text("utf-8")
    return str(hetnet.formats.read_table(hetnet.formats.Source.at(path)).rows)


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_a_work_keeps_what_each_of_its_records_says(exports, shelf, run, suffix):
    result = run("dedupe", *exports, "-o", out := Path(f"unique{suffix}"))
    assert "Duplicates removed: 2\nRecords left: 2" in result.out, result.err
    ice, lichens = hetnet.dedupe(out).records
    assert (ice.authors, ice.abstract) == ("Moss, Ida; Birch, Karl", ABSTRACT)
    assert (ice.doi, ice.year, lichens.venue) == ("10.1000/drift", "2020", "Coastal Botany")
    written = text_of(out)
    kept = "example.org/drift", "shelf 7", "buoy data", "1234-5679", "Polar Fund 17", "Floe", "201"
    assert [text for text in (*kept, "moss20", "a1", "1825-0097") if text not in written] == []
    graph = hetnet.load(out)
    terms = [t for r in ("keyword", "subject") for t in shelf.linked(graph, ice.id or ice.doi, r)]
    assert sorted(map(str.lower, terms)) == ["buoys", "ice cover", "sea ice"]
    assert {"pmid:11", "pmid:22"} <= set(
        graph.values_of(hetnet.graph.names.SCHEMA_PREDICATES["identifier"]).values
    )


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_records_in_the_outputs_own_format_are_completed_too(exports, suffix):
    exports[0].write_text(RIS.replace("C1  -", "AN  - PMID:11\nC1  -"))
    copies = [f"{name}{suffix}" for name in ("first", "second")]
    for source, copy in zip(exports, copies, strict=False):
        hetnet.dedupe(source).save(copy)
    hetnet.dedupe(*copies).save(out := Path(f"unique{suffix}"))
    assert [record.abstract for record in hetnet.dedupe(out).records] == [ABSTRACT, ""]
    assert all(text in text_of(out) for text in ("shelf 7", "sea ice", "Ice Cover", "Polar Fund"))


def test_a_record_without_duplicates_stays_as_it_is(shelf):
    hetnet.dedupe(shelf.put("a.ris", RIS)).save("out.ris")
    assert Path("out.ris").read_text().strip() == RIS.strip()


def test_bibtex_keeps_every_key_and_gives_none_twice(shelf):
    other = BIBTEX.replace("moss20", "Moss:drift").replace("year", "month = may, note = {x}, year")
    clash = "@preamble{{\\relax}} @book{moss20, title = {Atlas of snow}} @comment{groups}"
    hetnet.dedupe(shelf.put("a.bib", BIBTEX + other), shelf.put("b.bib", clash)).save("out.bib")
    text = Path("out.bib").read_text()
    parts = "@article{Moss:drift,", "ids = {moss20}", "month = may,", "@book{moss20-2,", "\\& Berg"
    assert [part for part in (*parts, "@preamble", "@comment{groups}") if part not in text] == []


def test_a_table_keeps_its_columns_and_a_disputed_decision(shelf, caplog):
    rows = f"Title,DOI,Abstract,included,Shelf\n{TITLE},10.1000/a,,0,7\n{TITLE},10.1000/a,Ice.,1,\n"
    hetnet.dedupe(shelf.put("a.csv", rows)).save("out.csv")
    (row,) = read("out.csv")
    assert list(row.values())[:5] == [TITLE, "10.1000/a", "Ice.", "1", "7"]
    assert "included: 0" in row["notes"] and "different labels or decisions" in caplog.text


def article(id, **fields):
    issued = {"date-parts": [[2020]]}
    usual = {"type": "article-journal", "title": TITLE, "author": [{"literal": "Ice Survey"}]}
    return {"id": id, **usual, "issued": issued, "container-title": "Ice", **fields}


# Three that match, one that may, and one that is unlike them.
SEARCH = [
    article("a", volume="3", page="11-19"),
    article("b", volume="3", page="11-19", abstract=ABSTRACT),
    article("c", volume="3", page="11-9", title=TITLE.upper()),
    article("d", volume="3", page="S4"),
    article("e", title="=Lichens on old walls", DOI="10.1000/e"),
]


def read(path):
    with open(path, encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


def judged(verdicts, items=SEARCH, encoding="utf-8", **dialect):
    """A report with verdicts on its first doubtful and merged pairs, and those pairs' ids."""
    Path("a.json").write_text(json.dumps(items))
    hetnet.dedupe("a.json").save_report("pairs.csv")
    rows, ids = [row | {"My note": ""} for row in read("pairs.csv")], []
    for status, verdict in verdicts:
        row = next(row for row in rows if row["status"] == status and not row["verdict"])
        row |= {"verdict": verdict, "My note": f"note {len(ids)}"}
        ids.append({row["id_1"], row["id_2"]})
    with open("pairs.csv", "w", encoding=encoding, newline="") as file:
        writer = csv.DictWriter(file, sorted(rows[0]), **dialect)
        writer.writeheader()
        writer.writerows(reversed(rows))
    return ids


def works(*files, verdicts="pairs.csv"):
    found = hetnet.dedupe(*files, verdicts=verdicts)
    return sorted("".join(sorted(record.id[0] for record in work)) for work in found.works)


def test_a_doubtful_pair_shows_the_ids_that_differ(tmp_path):
    record = f"TY  - JOUR\nTI  - {TITLE}\nAU  - Moss, I.\nPY  - 2020\nAN  - PMID:{{}}\nER  - \n"
    (tmp_path / "two.ris").write_text(record.format(11) + record.format(12))
    [pair] = hetnet.dedupe(tmp_path / "two.ris").doubtful
    assert "another pmid" in pair.reason
    assert {pair.first.other_ids, pair.second.other_ids} == {"pmid:11", "pmid:12"}


def test_the_report_has_each_merge_and_each_doubt_once():
    judged([])
    rows = sorted((row["status"], row["reason"]) for row in read("pairs.csv"))
    assert [status for status, _ in rows] == ["doubtful", "merged", "merged"]
    assert rows[0][1] == "same title, year, authors, venue and volume, but other pages"
    assert works("a.json") == ["abc", "d", "e"]


@pytest.mark.parametrize(
    "saved",
    [{}, {"delimiter": ";", "encoding": "cp1252"}, {"delimiter": "\t", "encoding": "utf-16"}],
)
def test_verdicts_join_and_part_in_any_order_under_any_ids(saved):
    joined, parted = judged([("doubtful", " Same"), ("merged", "NO")], **saved)
    expected = works("a.json")
    assert len(expected) == 3
    assert any(joined <= set(w) for w in expected) and not any(parted <= set(w) for w in expected)
    again = [item | {"id": item["id"] + "9"} for item in reversed(SEARCH)]
    Path("b.json").write_text(json.dumps(again[:2]))
    Path("c.json").write_text(json.dumps(again[2:]))
    assert works("b.json", "c.json") == expected


@pytest.mark.parametrize(
    ("status", "verdict", "count"), [("doubtful", "same", 1), ("merged", "no", 2)]
)
def test_a_verdict_outlasts_a_change_to_its_records(status, verdict, count):
    items = [SEARCH[0], SEARCH[3 if status == "doubtful" else 2]]
    judged([(status, verdict)], items)
    Path("b.json").write_text(json.dumps([item | {"keyword": "new"} for item in items]))
    assert len(works("b.json")) == count


def test_exact_copies_share_a_verdict_unless_one_parts_them():
    judged([("doubtful", "same")], [SEARCH[0], SEARCH[0] | {"id": "b"}, SEARCH[3]])
    assert works("a.json") == ["abd"]
    Path("pairs.csv").unlink()
    judged([("merged", "different")], [SEARCH[0] | {"id": id} for id in "abc"])
    assert sorted(map(len, works("a.json"))) == [1, 2]


def test_a_pair_may_be_typed_in_by_ids_or_dois(shelf):
    shelf.put("a.json", json.dumps(SEARCH))
    shelf.put("pairs.csv", "id_1,id_2,verdict\nd,10.1000/E,same\nd,z,same\n")
    assert works("a.json") == ["abc", "de"]
    found = hetnet.dedupe("a.json", verdicts="pairs.csv")
    assert found.unplaced == [3]
    found.save_report("new.csv")
    assert "'=Lichens on old walls" in [row["title_2"] for row in read("new.csv")]
    shelf.put("pairs.csv", "id_1,id_2,verdict\na,b,same\nb,c,same\nc,a,different\n")
    with pytest.raises(hetnet.InputError, match="line 4: this verdict parts two records that"):
        works("a.json")


@pytest.mark.parametrize("report", ["pairs.csv", "pairs.xlsx"])
def test_a_new_report_keeps_all_that_a_person_wrote(run, report):
    judged([("doubtful", "same"), ("merged", "different"), ("merged", "unsure")])
    expected = works("a.json")
    Path("less.json").write_text(json.dumps(SEARCH[:3]))
    result = run(
        "dedupe", "less.json", "-o", "u.ris", "--verdicts", "pairs.csv", "--report", report
    )
    assert result.status == 0 and "the verdicts on line 4 are not applied" in result.err
    written = text_of(Path(report))
    assert all(text in written for text in ("note 0", "note 1", "note 2", "unsure", "not found"))
    assert works("a.json", verdicts=report) == expected


def test_a_report_is_written_again_unless_verdicts_would_be_lost(run):
    judged([])
    assert run("dedupe", "a.json", "-o", "u.ris", "--report", "pairs.csv").status == 0
    judged([("doubtful", "same")])
    before = Path("pairs.csv").read_bytes()
    result = run("dedupe", "a.json", "-o", "u.ris", "--report", "pairs.csv")
    assert "verdicts that would be lost" in result.err
    assert Path("pairs.csv").read_bytes() == before


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("a.ris -o a.ris", "one of the inputs"),
        ("a.ris t.csv -o u.ris --report t.csv", "one of the inputs"),
        ("a.ris -o v.csv --verdicts v.csv", "one of the inputs"),
        ("a.ris -o v.csv --verdicts v.csv --report r.csv", "one of the inputs"),
        ("a.ris -o u.csv --report u.csv", "name one file"),
        ("a.ris -o u.ttl", "cannot be written as .ttl"),
        ("a.ris -o u.ris --report r.pdf", "cannot be written as .pdf"),
        ("a.ris -o u.nbib", "has no PMID"),
        ("a.ris -o u.ris --verdicts v.csv", "line 2: 'keep' is no verdict"),
        ("a.ris -o u.ris --verdicts t.csv", "it needs one column verdict"),
        ("a.ris v.csv -o u.ris", "no column of titles"),
    ],
)
def test_mistakes_are_named_and_change_no_file(shelf, run, arguments, message):
    files = {"a.ris": RIS, "t.csv": "title\nIce\n", "v.csv": "id_1,id_2,verdict\na1,a2,keep\n"}
    for pair in files.items():
        shelf.put(*pair)
    result = run("dedupe", *arguments.split())
    assert result.status == 2 and message in result.err
    assert {path.name: path.read_text() for path in Path().iterdir()} == files


def test_python_replaces_no_input_either(exports):
    with pytest.raises(hetnet.InputError, match="one of the inputs"):
        hetnet.dedupe(*exports).save(exports[0])
    assert exports[0].read_text() == RIS


def test_the_marked_duplicates_of_a_real_search(shared):
    folder = shared / "data" / "duplicates"
    groups = [set(row["merged_ids"].split(";")) for row in read(folder / "stroke-groups.csv")]
    found = hetnet.dedupe(folder / "stroke.csv")
    merged = [{record.id for record in work} for work in found.works if len(work) > 1]
    assert all(any(work <= group for group in groups) for work in merged)
    assert len(found.merged) == len(found.records) - len(found.works) >= 0.95 * 314


@pytest.mark.parametrize("suffix", SUFFIXES)
def test_parted_works_stay_apart_when_the_output_is_read(suffix):
    entry = "TY  - JOUR\nID  - {}\nTI  - {}\nAU  - Moss, I.\nPY  - 2020\nAN  - PMID:7\nER  - \n"
    Path("in.ris").write_text(entry.format("a", TITLE) + entry.format("b", f"{TITLE}."))
    assert len(hetnet.load("in.ris").entities("paper")) == 1
    Path("pairs.csv").write_text("verdict,key_1,key_2,id_1,id_2\ndifferent,,,a,b\n")
    hetnet.dedupe("in.ris", verdicts="pairs.csv").save(out := f"out{suffix}")
    assert len(hetnet.load(out).entities("paper")) == 2
    assert len(hetnet.load(out, out).entities("paper")) == 2


def test_json_lines_made_of_an_export_are_read_as_that_export():
    Path("in.csv").write_text(f'Title,Author Names,Source\n{TITLE},"Moss I., Reed B.",Ice (2020)\n')
    hetnet.dedupe("in.csv").save("out.jsonl")
    assert hetnet.load("out.jsonl").entities("author").names == ["I. Moss", "B. Reed"]


def test_json_lines_made_of_asreviews_table_keep_its_decisions():
    Path("in.csv").write_text(f"title,abstract,asreview_label\n{TITLE},It drifts.,1\n")
    hetnet.dedupe("in.csv").save("out.jsonl")
    graph = hetnet.load("out.jsonl")
    assert len(graph.entities("paper")) == hetnet.Screening(graph).import_decisions(graph) == 1


def test_pubmed_xml_keeps_parted_records_apart():
    article = (
        "<PubmedArticle><MedlineCitation><PMID>7</PMID><Article><ArticleTitle>{}</ArticleTitle>"
        "</Article></MedlineCitation></PubmedArticle>"
    )
    both = "".join(map(article.format, (TITLE, f"{TITLE}, revised")))
    Path("in.xml").write_text(f"<PubmedArticleSet>{both}</PubmedArticleSet>")
    ((first, second, *_),) = hetnet.dedupe("in.xml").merged
    Path("pairs.csv").write_text(f"verdict,key_1,key_2\ndifferent,{first.key},{second.key}\n")
    hetnet.dedupe("in.xml", verdicts="pairs.csv").save("out.xml")
    assert len(hetnet.dedupe("out.xml").works) == len(hetnet.load("out.xml").entities("paper")) == 2
