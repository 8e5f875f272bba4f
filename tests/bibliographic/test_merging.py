"""One graph from many files. All records here are synthetic."""

import json

import pytest

import hetnet
from hetnet.formats import Source


def bib(*entries):
    return "\n".join(
        f"@article{{{key}," + ",".join(f"{n}={{{v}}}" for n, v in fields.items()) + "}"
        for key, fields in entries
    )


def ris(**fields):
    return "TY  - JOUR\n" + "".join(f"{t}  - {v}\n" for t, v in fields.items()) + "ER  - \n"


PAPER = {"title": "Sparse {G}raphs at work", "year": 2020, "author": "Li, Ann and Wu, Bo"}


@pytest.mark.parametrize(
    ("ours", "theirs", "reason"),
    [
        ({"doi": "10.1000/X"}, {"TI": "Graphs", "DO": "https://doi.org/10.1000/x"}, "same doi"),
        ({"pmid": 123}, {"TI": "Else", "UR": "https://pubmed.ncbi.nlm.nih.gov/123/"}, "same pmid"),
        ({}, {"TI": "SPARSE GRAPHS AT WORK.", "PY": 2020, "AU": "Li, A."}, "same title"),
        ({}, {"TI": "Sparse graphs at work", "PY": 2021, "AU": "Li, A."}, None),
        ({}, {"TI": "Sparse graphs at work", "PY": 2020, "AU": "Kay, C."}, None),
        (
            {"doi": "10.1000/x"},
            {"TI": "Sparse graphs at work", "PY": 2020, "AU": "Li, A.", "DO": "10.1000/y"},
            None,
        ),
        ({"doi": "10.1000/book"}, {"TI": "Else", "AU": "Kay, C.", "DO": "10.1000/book"}, None),
    ],
)
def test_when_papers_merge(shelf, ours, theirs, reason):
    files = {"a.bib": bib(("li20", PAPER | ours)), "b.ris": ris(ID="r7", **theirs)}
    graph = shelf.load(files)
    assert (graph.report.records, shelf.count(graph, "paper")) == (2, 1 if reason else 2)
    if reason:
        assert graph.naming.find("r7") == graph.naming.find("li20")
        assert graph.report.merges[0].reason.startswith(reason)
        assert graph.fields["title"].values == ["Sparse Graphs at work"]
        assert shelf.linked(graph, "r7", "author") == ["Ann Li", "Bo Wu"]
        apart = shelf.load(files, merge=False)
        assert shelf.count(apart, "paper") == 2 and not apart.report.merges


def test_numbers_that_a_spreadsheet_formatted_merge_the_right_papers(shelf):
    cells = ['"27,106,171"', '"27,106,172"', "27106171.0", "2.71E+07", "2.71E+07"]
    rows = [f"T{i},{pmid},2-s2.0-{i}" for i, pmid in enumerate(cells)]
    graph = shelf.load({"a.csv": "\n".join(["Title,PubMed ID,EID", *rows])})
    assert graph.entities("paper").names == ["T0", "T1", "T3", "T4"]


def test_inspect_says_what_merged_and_a_flag_turns_it_off(shelf, run):
    path = shelf.put("a.bib", bib(("a", PAPER), ("b", PAPER)))
    assert "same title, year and authors" in run("inspect", path).out
    assert json.loads(run("inspect", path, "--json").out)["types"]["paper"] == 1
    assert json.loads(run("inspect", path, "--json", "--no-merge").out)["types"]["paper"] == 2


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (['M{\\"u}ller, Hans-Ulrich', "Hans Ulrich Muller", "MÜLLER, HU", "Müller H.-U."], 1),
        (["Rens van de Veld", "van de Veld, R."], 1),
        (["Smith, John", "Smith, Jane", "Smith, J."], 3),
        (["Smith, J. A.", "Smith, J. B."], 2),
        (["Owen-Smith, J.", "Smith, J."], 2),
        (["Wei Wang 0001", "Wei Wang 0002", "Wei Wang", "Wang 0001, Wei"], 3),
    ],
)
def test_when_names_merge(shelf, names, count):
    entries = [(f"k{i}", {"title": f"T{i}", "author": name}) for i, name in enumerate(names)]
    assert shelf.count(shelf.load({"a.bib": bib(*entries)}), "author") == count


def test_identifiers_decide_before_names(shelf):
    rows = [("Wang Y.", 1), ("Wang Y.", 2), ("Wang-Li Y.", 1), ("Wang Y.", "")]
    lines = [f"{name},{id},T{i},2-s2.0-{i}" for i, (name, id) in enumerate(rows)]
    graph = shelf.load({"a.csv": "\n".join(["Authors,Author(s) ID,Title,EID", *lines])})
    authors = graph.relation("author").targets.tolist()
    assert authors[0] == authors[2] and len(set(authors)) == 3
    assert len(set(graph.entities("author").ids)) == 3


@pytest.mark.parametrize(
    ("names", "count"),
    [
        (["J. Comput. Chem.", "The Journal of Computational Chemistry", "J COMPUT CHEM"], 1),
        (["Computers \\& Education", "Computers and Education"], 1),
        (["Proc. of the 3rd Graph Workshop", "Proceedings of the Fourth Graph Workshop 2019"], 1),
        (["Physical Review A", "Physical Review Applied", "Physical Review B"], 3),
        (["Brain Science", "Brain Sciences"], 2),
    ],
)
def test_when_venues_merge(shelf, names, count):
    entries = [(f"k{i}", {"title": f"T{i}", "journal": name}) for i, name in enumerate(names)]
    assert shelf.count(shelf.load({"a.bib": bib(*entries)}), "venue") == count


def test_references_resolve_or_stay_as_shared_entities(shelf):
    cited = PAPER | {"volume": 4, "pages": "17--20"}
    wos = (
        "FN x\nVR 1.0\nPT J\nTI Citing one\nCR Li A, 2020, GRAPHS, V4, P17\n"
        "   Kay C, 1999, TREES, V2, P5, DOI 10.1000/kay\nUT WOS:1\nER\nEF\n"
    )
    scopus = (
        'Title,References,EID\nCiting two,"Li A., Wu B., Sparse graphs at work, Graphs, (2020); '
        'Kay C., On trees, Trees, 2, 1, pp. 5-9, (1999)",2-s2.0-2\n'
    )
    graph = shelf.load({"a.bib": bib(("li20", cited)), "b.txt": wos, "c.csv": scopus})
    first = shelf.linked(graph, "WOS:1", "cites")
    assert first[0] == "Sparse Graphs at work" and first == shelf.linked(graph, "2-s2.0-2", "cites")
    assert (shelf.count(graph, "paper"), shelf.count(graph, "reference")) == (3, 1)


def test_a_paper_is_credited_to_its_own_file(shelf):
    graph = shelf.load({"a.ris": ris(TI="One"), "b.ris": ris(TI="Two")})
    assert graph.nodes.origin[graph.types["paper"]].tolist() == [0, 1]


def test_an_id_does_not_depend_on_the_place_in_the_file(shelf):
    first, second = ris(TI="One"), ris(TI="Two")
    ids = shelf.load({"a.ris": first + second}).entities("paper").ids
    assert shelf.load({"b.ris": second + first}).entities("paper").ids == ids[::-1]


def test_a_new_file_joins_the_entities_of_a_saved_model(shelf):
    fields = {
        "journal": "Journal of Graph Theory",
        "references": "Kay, C., Trees (1999) T, 2, p. 5",
    }
    entries = [
        ("1", PAPER | fields | {"keywords": "Graphs"}),
        ("2", {"title": "B", "keywords": "b"}),
    ]
    task = shelf.load({"a.bib": bib(*entries)}).task(label="keyword")
    hetnet.save_model(hetnet.make_model("knn").fit(task.X, task.y), shelf.folder / "m.hetnet")
    model = hetnet.load_model(shelf.folder / "m.hetnet")
    cited = "References: Kay C., Trees, T, 2, pp. 5-9, (1999);\nLi A., Sparse graphs at work (2020)"
    text = ris(ID="1", TI="New", AU="Li, A.", JO="J. Graph Theory", KW="graphs", N1=cited)
    new, known = hetnet.load_for(model, shelf.put("b.ris", text)), model.training_.graph.whole

    def iris(graph, nodes):
        return {graph.nodes.iris[node] for node in nodes}

    for relation in ("author", "venue", "keyword", "cites"):
        assert iris(new, new.relation(relation).targets) <= set(known.nodes.iris), relation
    assert len(new.relation("cites")) == 2
    # The same id in another file is another paper.
    assert new.entities("paper").ids == ["1"]
    assert iris(new, new.types["paper"]).isdisjoint(known.nodes.iris)


def test_a_paper_with_only_a_title_is_found_again_under_another_id():
    def export(*titles, **options):
        records = (f"TY  - JOUR\nID  - {i}\nTI  - {t}\nER  - \n" for i, t in enumerate(titles, 1))
        return hetnet.load(Source.of_bytes("".join(records).encode(), "a.ris"), **options)

    known = export("Cod stocks", "Lava flows of Iceland", "Editorial", "Eels")
    again = export("Lava flows of Iceland", "Editorial", "Cod stocks", "Tuff", like=known)
    iris = [iri for iri in again.nodes.iris if iri.startswith("urn:hetnet:id:")]
    titles = {known.naming.name(known.nodes.by_iri[i]) for i in iris if i in known.nodes.by_iri}
    assert titles == {"Cod stocks", "Lava flows of Iceland"}


@pytest.mark.parametrize(
    ("kind", "first", "second", "papers"),
    [
        ("BOOK", "ET  - 1st ed.", "ET  - Second", 2),
        ("BOOK", "ET  - 2nd ed.", "ET  - Second edition", 1),
        ("JOUR", "ET  - 2020/01/05", "ET  - 2019/12/24", 1),
        ("BOOK", "SN  - 978-0-306-40615-7", "SN  - 9781861972712", 2),
        ("BOOK", "SN  - 978-0-306-40615-7", "SN  - 1861972717; 0306406152", 1),
        ("BOOK", "DO  - 10.1234/a\nSN  - 0306406152", "DO  - 10.1234/a\nSN  - 1861972717", 1),
        ("JOUR", "C7  - e101", "C7  - e202", 2),
        ("JOUR", "C7  - e0101", "C7  - 101", 1),
        ("NEWS", "DA  - 2020/01/05/", "DA  - 2020/03/09/", 2),
    ],
)
def test_editions_and_other_numbers_tell_works_apart(kind, first, second, papers):
    record = f"TY  - {kind}\nTI  - The trawling of cod stocks\nAU  - Alder, Ann\n%s\nER  - \n"
    graph = hetnet.load(Source.of_bytes((record % first + record % second).encode(), "a.ris"))
    assert len(graph.entities("paper")) == papers


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("book{a, edition={1}", "book{b, edition={2}"),
        ("inbook{a, chapter={1}", "inbook{b, chapter={2}"),
        ("book{a, doi={10.1234/a}", "incollection{b, doi={10.1234/a}, pages={1--12}"),
    ],
)
def test_parts_and_editions_with_one_title_stay_apart_in_bibtex(first, second):
    entry = "@%s, title={The trawling of cod stocks}, author={Alder, Ann}, year=2020}\n"
    graph = hetnet.load(Source.of_bytes((entry % first + entry % second).encode(), "a.bib"))
    assert len(graph.entities("paper")) == 2
