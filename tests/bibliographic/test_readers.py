"""What the formats allow beyond the real samples. All records here are synthetic."""

import json

import openpyxl
import pymarc
import pytest

import hetnet
from hetnet.core.errors import InputError

BIBLATEX = r"""Mail me@example.org (not an entry)
@string{acta = "Acta " # {Exempli}}
@preamble{"\newcommand{\x}{y}"}
% @article{hidden, title = {Commented out}}
@comment{ @article{hidden2, title = {Commented out too}} }
@Article(a1,
  title = "{\"U}ber 50% of {DNA} \& Erd\H{o}s",  % a remark
  author = {M{\"u}ller, J{\'e}r{\^o}me and {Barnes and Noble} and de la Cruz, Jr., Ana and others},
  journaltitle = acta, date = {2019-04-01},
  keywords = {graphs, {trees, rooted}}, cites = {c1, elsewhere},
)
@inproceedings{c1, title = {Child}, crossref = {P}}
@proceedings{p, title = {Graph Meeting}, year = 2001, doi = {10.1000/whole}, keywords = {all}}
@misc{a1, title = {Another paper under the same key}}
"""


def test_biblatex(shelf):
    graph = shelf.load({"a.bib": BIBLATEX})
    papers = graph.entities("paper")
    assert papers.ids == ["a1", "c1", "p", "a1~2"] and "a1~2" in graph.report.warnings[0]
    assert papers.names[0] == "Über 50% of DNA & Erdős"
    people = ["Jérôme Müller", "Barnes and Noble", "Ana de la Cruz"]
    assert shelf.linked(graph, "a1", "author") == people
    assert shelf.linked(graph, "a1", "venue") == ["Acta Exempli"]
    assert shelf.linked(graph, "a1", "keyword") == ["graphs", "trees, rooted"]
    assert shelf.linked(graph, "a1", "cites") == ["Child", "key:elsewhere"]
    assert shelf.linked(graph, "c1", "venue") == ["Graph Meeting"]
    assert shelf.linked(graph, "c1", "keyword") == []
    assert graph.fields["year"].values == ["2019", "2001", "2001"]


def test_an_entry_may_start_anywhere_on_a_line(shelf):
    text = "Exported 2023@misc{a, title={A}}, @misc{b, title={B}}@misc{c, title={C}} % @misc{d}"
    assert shelf.load({"a.bib": text}).entities("paper").ids == ["a", "b", "c"]


def test_a_broken_entry_is_named_by_line_and_spoils_no_other(shelf):
    text = "@misc{a,\n title={A}}\n@misc{b,\n title={B {open},\n}\n@misc{c,\n title={C}}\n"
    with pytest.raises(InputError, match=r"line 3: .*--skip-bad"):
        shelf.load({"a.bib": text})
    graph = shelf.load({"a.bib": text}, skip_bad=True)
    assert graph.entities("paper").ids == ["a", "c"] and "line 3" in graph.report.warnings[0]


COCHRANE = """Record #1 of 1
Provider: Example Press
Content: text/plain; charset="UTF-8"

TY  -  JOUR
AU  -  Abel, A
TI  -  First
AB  -  It holds that
CO - a gas - is bad.
KW  -  Adult; *Stroke/th [Therapy]; HIV/AIDS
ER  -

Link to the Ovid Full Text or citation: https://example.org/1
ID  - stray
2.
TY - JOUR
T1 - Second
ER -
"""


def test_ris_with_counters_headers_and_stray_tags(shelf):
    graph = shelf.load({"citations.txt": COCHRANE})
    assert graph.entities("paper").names == ["First", "Second"]
    assert graph.fields["abstract"].values == ["It holds that CO - a gas - is bad."]
    assert graph.entities("keyword").names == ["Adult", "Stroke", "HIV/AIDS"]
    assert "line 14" in graph.report.warnings[0]


def test_ris_records_without_an_end_are_not_run_together(shelf):
    graph = shelf.load({"a.ris": "TY  - JOUR\nTI  - A\nTY  - JOUR\nTI  - B\nER  - \n"})
    assert graph.entities("paper").names == ["A", "B"] and "line 1" in graph.report.warnings[0]


BOOK = """<PubmedArticleSet><PubmedBookArticle><BookDocument><PMID>7</PMID>
<Book><BookTitle>Reviews</BookTitle><PubDate><Year>1993</Year></PubDate>
<AuthorList Type="editors"><Author><LastName>Editor</LastName></Author></AuthorList></Book>
<ArticleTitle>A <i>chapter</i></ArticleTitle>
<AuthorList Type="authors"><Author><LastName>Abel</LastName><ForeName>Ann</ForeName></Author>
</AuthorList></BookDocument></PubmedBookArticle>
<PubmedArticle><MedlineCitation><PMID>8</PMID><Article><ArticleTitle>Citing</ArticleTitle></Article>
<MeshHeadingList><MeshHeading><DescriptorName UI="D1">Stroke</DescriptorName>
<QualifierName MajorTopicYN="Y">therapy</QualifierName></MeshHeading></MeshHeadingList>
</MedlineCitation><PubmedData><ReferenceList><Reference><Citation>Abel A.</Citation>
<ArticleIdList><ArticleId IdType="pubmed">7</ArticleId></ArticleIdList></Reference>
</ReferenceList></PubmedData></PubmedArticle></PubmedArticleSet>"""


def test_pubmed_books_references_and_headings_across_both_forms(shelf):
    medline = "PMID- 9\nBTI - A whole book\nFED - Editor, Ed\nMH  - Stroke/diagnosis\n"
    graph = shelf.load({"a.txt": medline, "b.xml": BOOK})
    assert graph.entities("paper").names == ["A whole book", "A chapter", "Citing"]
    assert graph.entities("author").names == ["Ann Abel"]
    assert shelf.linked(graph, "7", "venue") == ["Reviews"]
    assert shelf.linked(graph, "8", "cites") == ["A chapter"]
    assert shelf.linked(graph, "8", "major_subject") == ["Stroke"]
    assert graph.entities("class").ids == ["http://id.nlm.nih.gov/mesh/D1"]


def test_a_medline_file_cut_in_its_first_record_gets_a_warning(shelf):
    graph = shelf.load({"a.nbib": "PMID- 9\nOWN - NLM\nTI  - Half a ti"})
    assert "line 1: the file may end inside" in graph.report.warnings[0]


def test_xml_never_reads_another_file(shelf):
    secret = shelf.put("other.txt", "kept out")
    text = f'<!DOCTYPE dblp [<!ENTITY x SYSTEM "{secret}">]><dblp><book key="k"><title>&x;'
    with pytest.raises(InputError, match="not well-formed"):
        shelf.load({"a.xml": text + "</title></book></dblp>"})


def test_dblp_entities_markup_and_namesakes(shelf):
    text = """<dblp><www key="homepages/1"><author>Wei Wang</author></www>
    <article key="a/1"><author>Wei Wang 0001</author><author>J&ouml;rg M&uuml;ller</author>
    <title>On <i>k</i>-trees</title><cite>a/2</cite><cite>...</cite></article>
    <article key="a/2"><author>Wei Wang</author><author>W. Wang</author><title>B</title></article>
    </dblp>"""
    graph = shelf.load({"a.xml": text})
    assert graph.entities("paper").names == ["On k-trees", "B"]
    assert graph.entities("author").ids == ["Wei Wang 0001", "Jörg Müller", "Wei Wang", "W. Wang"]
    assert shelf.linked(graph, "a/1", "cites") == ["B"]


def test_openalex_csv(shelf):
    text = (
        "id,doi,display_name,publication_year,authorships.author.display_name,"
        "authorships.author.id,primary_location.source.display_name,referenced_works\n"
        "https://openalex.org/W1,,One,2020,Ann Li|Bo Wu,https://openalex.org/A1|"
        "https://openalex.org/A2,Graphs,https://openalex.org/W2|https://openalex.org/W3\n"
        "https://openalex.org/W2,,Two,2019,Ann Li,https://openalex.org/A9,Graphs,\n"
    )
    graph = shelf.load({"works.csv": text})
    assert shelf.linked(graph, "https://openalex.org/W1", "cites") == [
        "Two",
        "https://openalex.org/W3",
    ]
    assert [shelf.count(graph, type) for type in ("paper", "author", "venue")] == [2, 3, 1]


def test_missing_openalex_pages_and_error_replies_are_reported(shelf):
    work = {"id": "https://openalex.org/W1", "title": "One"}
    graph = shelf.load({"a.json": json.dumps({"meta": {"count": 60}, "results": [work]})})
    assert "found 60 works" in graph.report.warnings[0]
    with pytest.raises(InputError, match=r"line 2: .*Too many requests"):
        shelf.load({"a.jsonl": json.dumps(work) + '\n{"error": "Too many requests"}\n'})


SCOPUS = "Authors,Title,Year,Source title,EID,Shelf\nLi A.,One,2020,Graphs,2-s2.0-1,left\n"


@pytest.mark.parametrize(
    "text",
    [
        'Key,Item Type,Title,Author\nK1,book,T,"Dos Santos, Ana Maria"\n',
        'Author full names,Title,EID\n"Dos Santos, Ana Maria (7)",T,2-s2.0-1\n',
    ],
)
def test_a_sole_author_with_a_long_name_stays_one(shelf, text):
    assert shelf.load({"a.csv": text}).entities("author").names == ["Ana Maria Dos Santos"]


def test_an_export_saved_as_a_workbook(shelf):
    book = openpyxl.Workbook()
    for line in SCOPUS.splitlines():
        book.active.append(line.split(","))
    book.save(shelf.folder / "a.xlsx")
    assert shelf.linked(hetnet.load(shelf.folder / "a.xlsx"), "2-s2.0-1", "venue") == ["Graphs"]


def test_embase_with_a_field_to_a_row(shelf):
    record = '"TITLE","{}"\n"AUTHOR NAMES","Li A.","Wu B."\n"SOURCE","Graphs (2004) 10:4"\n\n'
    graph = shelf.load({"a.csv": '"SEARCH QUERY","x"\n\n' + "".join(map(record.format, "AB"))})
    assert graph.entities("paper").names == ["A", "B"]
    assert graph.entities("author").names == ["A. Li", "B. Wu"]
    assert (graph.entities("venue").names, graph.fields["year"].values) == (
        ["Graphs"],
        ["2004"] * 2,
    )


def test_a_column_that_the_user_added_holds_labels(shelf):
    graph = shelf.load({"a.csv": SCOPUS + "Wu B.,Two,2020,Graphs,2-s2.0-2,\n"})
    task = graph.task(label="Shelf")
    assert (task.y.tolist(), task.unlabelled.ids) == (["left"], ["2-s2.0-2"])


@pytest.mark.parametrize("row", ["Wu B.,Two, three,2020,Graphs,2-s2.0-2,x", "Wu B.,Two"])
def test_a_ragged_row_is_named_by_line(shelf, row):
    with pytest.raises(InputError, match="line 3"):
        shelf.load({"a.csv": f"{SCOPUS}{row}\n"})


@pytest.mark.parametrize("name", ["a.bib", "a.ris", "a.nbib", "a.mrc", "a.json", "a.xml"])
@pytest.mark.parametrize("text", ["<!DOCTYPE html><title>403</title>", "Service unavailable\n"])
def test_a_saved_error_page_is_refused(shelf, name, text):
    with pytest.raises(InputError, match=name):
        shelf.load({name: text})


def marc(id, *subjects):
    def field(tag, *pairs):
        return pymarc.Field(tag, [" ", "0"], [pymarc.Subfield(*pair) for pair in pairs])

    fields = [pymarc.Field("001", data=id), field("245", ("a", f"Book {id} /"))]
    return pymarc.Record(fields=fields + [field("650", *s.items()) for s in subjects])


SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> . @prefix : <http://example.org/> .
:sea a s:Concept ; s:prefLabel "Sea"@en, "Meri"@fi ; s:altLabel "Oceans"@en .
:sh42 a s:Concept ; s:prefLabel "Ships" ; s:altLabel "Sea" .
:history a s:Concept ; s:prefLabel "Ships--History" ."""


@pytest.mark.parametrize("syntax", ["mrc", "xml"])
def test_marc_headings_match_a_vocabulary(shelf, syntax):
    records = [
        marc("1", {"a": "Renamed", "0": "https://example.org/sea"}, {"a": "x", "0": "(DLC)sh 42"}),
        marc("2", {"a": "Sea."}, {"a": "Ships", "x": "History."}),
        marc("3", {"a": "oceans", "z": "Finland"}, {"a": "Cats."}),
        marc("4", {"a": "Meri"}, {"a": "Cats"}),
    ]
    data = b"".join(record.as_marc() for record in records)
    if syntax == "xml":
        data = b"<collection>%b</collection>" % b"".join(map(pymarc.record_to_xml, records))
    graph = shelf.load({f"a.{syntax}": data, "v.ttl": SKOS})
    found = [shelf.linked(graph, id, "subject") for id in "1234"]
    assert found == [["Sea", "Ships"], ["Sea", "Ships--History"], ["Sea", "Cats"], ["Sea", "Cats"]]
    assert "lacks 1 label, used 2 times (Cats)" in graph.report.warnings[0]


def test_marc_faults_become_warnings_and_spoil_no_other_record(shelf, capfd):
    odd = marc("2").as_marc().replace(b" 0\x1fa", b"\x1fa  ")
    data = (
        marc("1").as_marc()[:-12].replace(b"1\x1e", b"")
        + b"\x1d"
        + odd
        + b"\r\n"
        + marc("3").as_marc()
    )
    with pytest.raises(InputError, match="record 1 cannot be read"):
        shelf.load({"a.mrc": data})
    graph = shelf.load({"a.mrc": data}, skip_bad=True)
    assert graph.entities("paper").ids == ["2", "3"]
    assert "record 2 (missing indicators" in graph.report.warnings[1]
    assert "\nmissing indicators" not in "\n" + capfd.readouterr().err
