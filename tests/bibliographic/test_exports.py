"""Real exports, read where they lie."""

import csv
import unicodedata
from functools import cache

import pytest

import hetnet
from hetnet.core.errors import InputError

KINDS = (
    "bibtex ris pubmed wos scopus-csv other-csv csl-json openalex dblp-xml dblp-rdf zotero-rdf "
    "schema-org skos graphml marc"
)


@pytest.fixture(scope="module")
def export(shared):
    return cache(lambda *files: hetnet.load(*(shared / "formats" / file for file in files)))


@pytest.mark.parametrize("kind", KINDS.split())
def test_every_file_gives_its_count_and_first_title(shared, export, kind):
    with (shared / "formats/expected.tsv").open(encoding="utf-8") as stream:
        rows = list(csv.DictReader(stream, delimiter="\t", quoting=csv.QUOTE_NONE))
    assert {row["format"] for row in rows} == set(KINDS.split())
    for row in (row for row in rows if row["format"] == kind):
        graph = export(row["file"])
        assert graph.report.records == int(row["records"]), row["file"]
        if title := row["first_title"]:
            assert graph.entities("paper").names[0] == unicodedata.normalize("NFC", title)


@pytest.mark.parametrize(
    ("file", "id", "first_author", "authors", "venue", "references"),
    [
        ("bibtex/scopus.bib", "Haseli202079", "Gholamreza Haseli", 3, "International Jou", 0),
        ("bibtex/dblp-crossref.bib", "conf/aied/PriceZB17", "Thomas W. Price", 3, "Artificial", 0),
        ("ris/endnote.ris", "889", "C. Boisvert", 4, "Anatomical Record", 0),
        ("ris/scopus.ris", "10.1016/j.psyneuen.2019.104501", "A. Labanski", 4, "Psychoneuro", 100),
        ("ris/ovid-psycinfo.ris", "2021-94054-001", "Amy Keefer", 2, "Journal of Neurodev", 40),
        ("pubmed/medline-old.txt", "16403221", "James A. Casbon", 3, "BMC bioinformatics", 0),
        ("wos/plain-networks.txt", 0, "J. Owen-Smith", 2, "ORGANIZATION SCIENCE", 50),
        ("wos/tab-utf16.txt", 0, "J. Owen-Smith", 2, "ORGANIZATION SCIENCE", 50),
        ("scopus-csv/new-layout.csv", "2-s2.0-85151426146", "Tito Aureliano", 7, "Anatomical", 20),
        ("scopus-csv/old-layout-ragged.csv", "2-s2.0-85138069321", "L. K. Amstein", 6, "PLoS", 20),
        ("other-csv/zotero.csv", "ASPS4S2N", "L. P. Troiano", 4, "Scientific reports", 0),
        ("other-csv/embase.csv", "10.1002/cncr.20369", "M. A. Eloubeidi", 7, "Cancer", 0),
        ("openalex/api-page-25.json", 0, "William J. Smith", 1, "Journal of Contemporary", 9),
        ("dblp-xml/acta-entities.xml", "journals/acta/GoodmanS83", "Nathan Goodman", 2, "Acta", 0),
        ("dblp-rdf/dump-excerpt.ttl", 1, "Manish Singh 0001", 1, "Computer Vision", 0),
        ("zotero-rdf/zotero-articles.rdf", 0, "Mauricio Vargas", 1, "Journal of Open Source", 0),
        ("schema-org/bioschemas-article.json", 0, "Natacha Dreumont", 6, "BMC Genetics", 2),
    ],
)
def test_authors_venues_and_references(
    export, shelf, file, id, first_author, authors, venue, references
):
    graph = export(file)
    paper = id if isinstance(id, str) else int(graph.types["paper"][id])
    people = shelf.linked(graph, paper, "dcterms:creator")
    assert (people[0], len(people)) == (first_author, authors)
    venues = shelf.linked(graph, paper, "dcterms:isPartOf")
    assert len(venues) == 1 and venues[0].lower().startswith(venue.lower())
    cited = shelf.linked(graph, paper, "cites")
    assert len(cited) >= references if references else not cited


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("bibtex/zotero.bib", "zotero-rdf/zotero-articles.rdf"),
        ("wos/plain-networks.txt", "wos/tab-utf16.txt"),
        ("other-csv/lens.csv", "ris/zotero-asreview-labels.ris"),
        ("ris/endnote.ris", "other-csv/zotero.csv"),
        ("marc/loc-utf8.mrc", "marc/loc-marcxml.xml"),
    ],
)
def test_two_exports_of_one_library_give_one_graph(export, shelf, first, second):
    for type in ("paper", "author", "venue", "keyword"):
        counts = {shelf.count(export(*f), type) for f in ([first], [second], [first, second])}
        assert len(counts) == 1 and counts != {0}, type


def test_a_library_comes_back_from_rdf_the_same(export, tmp_path):
    graph = export("pubmed/medline-old.txt", "ris/endnote.ris", "other-csv/zotero.csv")
    hetnet.save(graph, tmp_path / "a.ttl")
    again = hetnet.load(tmp_path / "a.ttl")
    for part in ("types", "relations", "fields"):
        sizes = [
            {name: len(found) for name, found in getattr(g, part).items()} for g in (graph, again)
        ]
        assert sizes[0] == sizes[1]
    assert "major_subject" not in again.task("paper", label="subject").graph.relations


def test_mesh_major_topics_are_marked_and_never_leak(export, shelf):
    graph = export("pubmed/medline-old.txt")
    assert "Programming Languages" in shelf.linked(graph, "16403221", "subject")
    major = shelf.linked(graph, "16403221", "major_subject")
    assert "Sequence Alignment" in major and "Programming Languages" not in major
    assert "major_subject" not in graph.task("paper", label="subject").graph.relations


def test_ragged_scopus_rows_are_realigned_with_a_warning(export, shelf):
    graph = export("scopus-csv/old-layout-ragged.csv")
    assert shelf.count(graph, "paper") == 58
    assert all(id.startswith("2-s2.0-") for id in graph.entities("paper").ids)
    assert "56 rows" in graph.report.warnings[0]


def test_screening_decisions_are_labels_and_do_not_give_each_other_away(export):
    task = export("other-csv/asreview-labelled-antihistamines.csv").task()
    assert (task.y == "1").sum() == 16
    assert "label_abstract_screening" not in task.graph.fields
    task = export("ris/zotero-asreview-labels.ris").task(label="included")
    assert (sorted(task.y), len(task.unlabelled)) == (["0"] * 3 + ["1"] * 3, 94)


def test_a_column_of_labels_is_one_property_however_its_header_is_written(tmp_path):
    properties = []
    for header in ("label_included", "Label Included"):
        path = tmp_path / "screened.csv"
        path.write_text(f"record_id,title,abstract,doi,{header}\n1,Ferns,On ferns,10.1000/a,1\n")
        graph = hetnet.load(path)
        assert "asreview" in graph.report.files[0]
        properties.append(graph.fields[header].iri)
    assert properties[0] == properties[1]


def test_zotero_collections_can_be_labels(export):
    task = export("zotero-rdf/zotero-rdf-resource-element.rdf").task("paper", label="collection")
    assert "Dissertation" in task.classes.ids
    assert set(task.graph.relation("hasPart").targets).isdisjoint(task.graph.types["paper"])


@pytest.mark.parametrize(
    "file",
    [
        "bibtex/scopus.bib",
        "ris/endnote.ris",
        "pubmed/pubmed-search.nbib",
        "pubmed/efetch.xml",
        "wos/plain-networks.txt",
        "wos/tab-2026.txt",
        "scopus-csv/new-layout.csv",
        "other-csv/zotero.csv",
        "csl-json/zotero-citekeys.json",
        "openalex/api-page-25.json",
        "openalex/snapshot-2023.jsonl",
        "dblp-xml/acta-entities.xml",
        "zotero-rdf/zotero-articles.rdf",
        "schema-org/ro-crate-project.json",
        "marc/loc-utf8.mrc",
        "marc/loc-marcxml.xml",
    ],
)
def test_a_truncated_download_never_passes(shared, shelf, file):
    data = (shared / "formats" / file).read_bytes()
    for share in (0.31, 0.57, 0.83):
        cut = data[: int(share * len(data))]
        path = shelf.put(file.rpartition("/")[2], cut.rstrip(bytes(range(128, 256))))
        with pytest.raises(InputError, match=r"line \d+|record \d+"):
            hetnet.load(path)
