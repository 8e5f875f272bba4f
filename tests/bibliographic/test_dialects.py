"""Exports as their programs really write them. All records here are synthetic."""

import json

import pytest

import hetnet
from hetnet.core.errors import InputError
from hetnet.formats import Source


def ris(id, *lines):
    return "\n".join(["TY  - JOUR", f"ID  - {id}", f"TI  - Title {id}", *lines, "ER  - \n"])


def values(graph, field):
    return list(graph.fields[field].values)


@pytest.mark.parametrize(
    ("line", "names"),
    [
        ("Ida Moss, Bo Reed, Cy Fern", ["Ida Moss", "Bo Reed", "Cy Fern"]),
        ("Ida Moss, Bo Reed and Cy Fern", ["Ida Moss", "Bo Reed", "Cy Fern"]),
        ("Ida\xa0Moss, Bo\xa0Reed, Cy\xa0Fern", ["Ida Moss", "Bo Reed", "Cy Fern"]),
        ("Moss, Ida and Reed, Bo", ["Ida Moss", "Bo Reed"]),
        ("Moss, I., Reed, B., & Fern, C.", ["I. Moss", "B. Reed", "C. Fern"]),
        ("Moss I., Reed B.", ["I. Moss", "B. Reed"]),
        ("Moss I, Reed BC", ["I. Moss", "B. C. Reed"]),
        ("I. Moss, B. Reed", ["I. Moss", "B. Reed"]),
        ("Moss, Ida W., Jr.", ["Ida W. Moss"]),
        ("Musgo Caña, Ida María", ["Ida María Musgo Caña"]),
        ("van der Mos, I. W.", ["I. W. van der Mos"]),
        ("Department of Ice and Snow Research", ["Department of Ice and Snow Research"]),
    ],
)
def test_ris_authors_on_one_line(shelf, line, names):
    assert shelf.linked(shelf.load({"a.ris": ris("a", f"AU  - {line}")}), "a", "author") == names


def test_the_rest_of_a_ris_file_shows_two_names_around_a_comma(shelf):
    text = ris("a", "AU  - Ida Moss, Bo Reed") + ris("b", "AU  - Cy Fern, Di Sedge, Ed Rush")
    assert shelf.linked(shelf.load({"a.ris": text}), "a", "author") == ["Ida Moss", "Bo Reed"]


def test_keywords_lose_their_mesh_qualifiers(shelf):
    qualified = ["*Gout/drug therapy", "Gout/*therapy", "Gout/dt [Drug Therapy]", "Gout/"]
    qualified += ["Gout/blood/urine", "Gout [*etiology, nursing]", "Gout/prevention & control"]
    kept = ["Arthritis, Gouty", "PET/CT", "Input/output", "science/history"]
    graph = shelf.load({"a.ris": ris("a", *(f"KW  - {k}" for k in qualified + kept))})
    assert shelf.linked(graph, "a", "keyword") == ["Gout", *kept]


def test_bibtex_keeps_repeated_authors_and_prices(shelf):
    abstract = r"$\beta$-ice costs $5 and $6, or $7 and $\pm$2 \& $2^n$"
    text = f'@article{{a, author="Moss, I.", author="Reed, B.", abstract={{{abstract}}}}}'
    graph = shelf.load({"a.bib": text})
    assert shelf.linked(graph, "a", "author") == ["I. Moss", "B. Reed"]
    assert values(graph, "abstract") == ["β-ice costs $5 and $6, or $7 and ±2 & 2^n"]


ENW = (
    "%0 Journal Article\n%A Moss, Ida\n%A Ice Council,\n%E Reed, Bo\n%T Pack ice\n%J Ice\n%D 2020\n"
    "%V 3\n%N 2\n%P 5-9\n%R 10.1000/ice\n%K drift\nfloes\n%X Rises by 5\n% a year.\n%F polar\n"
)
XML = (
    '<xml><records><record><ref-type name="Journal Article">17</ref-type><contributors><authors>'
    "<author><style>Moss, Ida</style></author><author>Ice Council,</author></authors>"
    "<secondary-authors><author>Reed, Bo</author></secondary-authors></contributors><titles>"
    "<title>\n <style>Pack i</style>\n <style>ce</style>\n</title></titles>"
    "<periodical><full-title>Ice</full-title></periodical><dates><year>2020</year></dates>"
    "<volume>3</volume><number>2</number><pages>5-9</pages><label>polar</label>"
    "<electronic-resource-num>10.1000/ice</electronic-resource-num>"
    "<keywords><keyword>drift&#xD;floes</keyword></keywords>"
    "<abstract>Rises by 5 % a year.</abstract></record></records></xml>"
)


@pytest.mark.parametrize(
    ("name", "text", "label"), [("a.enw", ENW, "F"), ("a.txt", ENW, "%F"), ("a.xml", XML, "label")]
)
def test_endnote(shelf, name, text, label):
    graph = shelf.load({name: text}, label=label)
    linked = [shelf.linked(graph, "10.1000/ice", r) for r in ("author", "venue", "keyword")]
    assert linked == [["Ida Moss", "Ice Council"], ["Ice"], ["drift", "floes"]]
    fields = "title", "abstract", "year", "volume", "issue", "pages"
    found = [value for field in fields for value in values(graph, field)]
    assert found == ["Pack ice", "Rises by 5 % a year.", "2020", "3", "2", "5-9"]
    assert graph.task(label=label).classes.ids == ["polar"]


def test_an_endnote_record_without_its_type_is_not_fused_with_the_last(shelf):
    with pytest.raises(InputError, match="no %0 line"):
        shelf.load({"a.enw": ENW + "\n%T Lichens\n%D 2021\n"})


def crossref(*items):
    return json.dumps({"status": "ok", "message-type": "work-list", "message": {"items": items}})


def test_crossref_references_in_parts_are_kept_and_resolved(shelf):
    cited = {"DOI": "10.1000/a", "title": ["Ice"], "author": [{"family": "Moss", "given": "Ida"}]}
    cited |= {"issued": {"date-parts": [[1999]]}, "volume": "4", "page": "17-20"}
    references = [
        {"key": "1", "author": "I Moss", "year": "1999", "volume": "4", "first-page": "17"},
        {"key": "2", "author": "Reed", "year": "1980", "volume-title": "Old walls"},
        {"key": "3", "journal-title": "Ice", "year": "1990"},
        {"key": "4"},
    ]
    graph = shelf.load({"a.json": crossref(cited, {"DOI": "10.1000/b", "reference": references})})
    assert shelf.linked(graph, "10.1000/b", "cites") == ["Ice", "Reed, Old walls, (1980)"]


def test_crossref_with_selected_fields_keeps_its_works_and_their_types(shelf):
    from hetnet.formats import Reading, ReadOptions, Source
    from hetnet_adapters.bibliographic import csl

    types = ["proceedings-article", "book-chapter", "monograph", "dissertation", "dataset"]
    path = shelf.put("a.json", crossref(*({"DOI": f"10.1000/{t}", "type": t} for t in types)))
    assert shelf.count(hetnet.load(path), "paper") == 5
    kinds = [record.kind for record in csl.parse(Source.at(path), Reading(ReadOptions()))]
    assert kinds == ["inproceedings", "incollection", "book", "phdthesis", "misc"]


def work(number, **fields):
    return {"id": f"https://openalex.org/W{number}", "title": f"Work {number}", **fields}


@pytest.mark.parametrize(("counts", "warnings"), [((6, 7, 7), 0), ((7, 6, 6), 0), ((9, 10, 10), 1)])
def test_the_count_of_an_openalex_query_may_move(shelf, counts, warnings):
    pages = {
        f"{n}.json": json.dumps({"meta": {"count": c}, "results": [work(2 * n), work(2 * n + 1)]})
        for n, c in enumerate(counts, 1)
    }
    assert len(shelf.load(pages).report.warnings) == warnings


def test_openalex_stand_ins_link_nothing(shelf):
    deleted = {"id": "https://openalex.org/A5317838346", "display_name": "Deleted Author"}
    works = [
        work(
            number,
            authorships=[{"author": deleted, "raw_author_name": name}],
            referenced_works=["https://openalex.org/W4285719527"],
        )
        for number, name in enumerate(["Ida Moss", "Bo Reed", None, None], 1)
    ]
    graph = shelf.load({"a.json": json.dumps(works)})
    assert graph.entities("author").names == ["Ida Moss", "Bo Reed"]
    assert "cites" not in graph.relations


def test_openalex_web_csv_without_work_ids(shelf):
    rows = ["Ice,Ida Moss|Bo Reed,A504|A5317838346", "Snow,Ida Moss|Cy Fern,A505|A5317838346"]
    graph = shelf.load(
        {"a.csv": "\n".join(["Title,Author,Author IDs", *rows, "Hail,I. Moss,A504"])}
    )
    assert (shelf.count(graph, "paper"), shelf.count(graph, "author")) == (3, 4)


def test_a_table_with_pmids_merges_with_an_export(shelf):
    table = "title,authors,abstract,keywords,pmid\nTitle a,Moss I,On ice,drift; floes,1234567\n"
    graph = shelf.load({"a.csv": table, "b.ris": ris("a", "AN  - PMID:1234567")})
    assert shelf.count(graph, "paper") == 1 and "row" not in graph.types
    assert shelf.linked(graph, "a", "keyword") == ["drift", "floes"]


def test_a_table_with_pmids_stays_plain_for_roles_and_for_a_model_of_rows(shelf):
    path = shelf.put("a.csv", "title,pmid,label\nPack ice,1,a\nOld walls,2,b\n")
    assert "row" in hetnet.load(path, columns={"title": "text"}).types
    task = hetnet.load(path, format="csv").task(label="label")
    assert "row" in hetnet.load_for(hetnet.make_model("knn").fit(task.X, task.y), path).types


def test_serial_dates_and_missing_marks_in_exports(shelf):
    zotero = (
        "Key,Item Type,Title,Date\nK1,book,Ice,43831\nK2,book,Snow,36525.5\nK3,book,Hail,1987\n"
    )
    assert values(shelf.load({"a.csv": zotero}), "year") == ["2020", "1999", "1987"]
    graph = shelf.load({"b.csv": "AU,DE,C1,CR,AB,SO,TI,UT\nMOSS I,NA,NA,NA,NA,NA,ICE,WOS:1\n"})
    assert set(graph.types) == {"paper", "author"} and "abstract" not in graph.fields


VOTES = [
    '{"Ida"=>"Included", "Bo"=>"Included"} | RAYYAN-LABELS: Excluded',
    '{"Ida"=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: not Included',
    '{"Ida"=>true}',
    '{"Ida"=>"Included", "Bo"=>"Excluded"}',
    '{"Ida"=>"Maybe"}',
]
NOTES = [f"RAYYAN-INCLUSION: {votes}" for votes in VOTES]


@pytest.mark.parametrize(
    "files",
    [
        {"a.ris": "".join(ris(n, f"N1  - {note}") for n, note in enumerate(NOTES))},
        {"a.bib": "".join(f"@misc{{{n}, note={{{note}}}}}\n" for n, note in enumerate(NOTES))},
        {
            "a.csv": "key,title,year,url,notes\n"
            + "".join(
                '{0},T{0},,,"{1}"\n'.format(n, t.replace('"', '""')) for n, t in enumerate(NOTES)
            )
        },
    ],
)
def test_rayyan_decisions_are_labels_where_the_screeners_agree(shelf, files):
    graph = shelf.load(files)
    task = graph.task()
    assert list(map(str, task.y)) == ["1", "0", "1"] and task.unlabelled.ids == ["3", "4"]
    assert "on 2 records the screeners disagree" in graph.report.warnings[0]


def test_asreview_marks_the_unseen_with_minus_one(shelf):
    rows = [f"T{n},Text,10.1000/{n},{label}" for n, label in enumerate([1, 0, -1])]
    task = shelf.load({"a.csv": "\n".join(["title,abstract,doi,include", *rows])}).task()
    assert list(map(str, task.y)) == ["1", "0"] and task.unlabelled.ids == ["10.1000/2"]


@pytest.mark.parametrize(
    ("lines", "expected"),
    [
        (["cod, nets, quota"], {"cod", "nets", "quota"}),
        (["cod,\xa0nets,\xa0quota"], {"cod", "nets", "quota"}),
        (["Cod, Nets", "Nets, Cod", "Nets"], {"Cod", "Nets"}),
        (["Leukemia, Myeloid, Acute", "Asthma"], {"Leukemia, Myeloid, Acute", "Asthma"}),
        (["leukemia, myeloid, acute\nKW  - asthma"], {"leukemia, myeloid, acute", "asthma"}),
        (["2,4,6-trinitrotoluene"], {"2,4,6-trinitrotoluene"}),
    ],
)
def test_a_lone_ris_keyword_is_cut_at_commas_only_if_it_is_a_list(lines, expected):
    text = "".join(f"TY  - JOUR\nTI  - T{i}\nKW  - {k}\nER  - \n" for i, k in enumerate(lines))
    graph = hetnet.load(Source.of_bytes(text.encode(), "a.ris"))
    assert set(graph.entities("keyword").names) == expected
