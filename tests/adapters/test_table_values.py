"""Ids, missing values and lists in tables as programs save them."""

import csv
import io

import openpyxl
import pytest

import hetnet
from hetnet.core.errors import InputError
from hetnet.formats import load
from hetnet.models import entities_for, load_for

TEXTS = ["nets for the cod", "lava on the rock", "boats land herring", "basalt from magma"]


def table(header, rows):
    text = io.StringIO()
    csv.writer(text).writerows([header, *rows])
    return text.getvalue()


def roles(graph):
    return {column.name: column.role for column in graph.report.columns}


@pytest.fixture
def labelled(write):
    """The labels that a column's cells give, a list for each row."""

    def labelled(*cells, name="label", **options):
        rows = [(f"r{n}", f"{TEXTS[n % 4]} {n}", cell) for n, cell in enumerate(cells)]
        task = load(write("a.csv", table(["id", "text", name], rows)), **options).task(label=name)
        found = dict(zip(task.X.ids, task.labels.sets(), strict=True))
        return [found.get(id, []) for id, _, _ in rows]

    return labelled


@pytest.mark.parametrize(
    "cells",
    [
        ("['fish', 'nets']", "['rock']", "[]"),
        ('["fish","nets"]', '["rock"]', ""),
        ("['fish' 'nets']", "['rock']", "nan"),
        ("('fish', 'nets')", "('rock',)", "()"),
        ("{'nets', 'fish'}", "{'rock'}", "set()"),
        ("[np.str_('fish'), np.str_('nets')]", "[np.str_('rock')]", "[None]"),
        ('c("fish", "nets")', "rock", "character(0)"),
        ("{fish,nets}", "{rock}", "{}"),
        ("[fish, nets]", "[rock]", "[]"),
        ("fish; nets", "rock", "NA"),
    ],
)
@pytest.mark.parametrize("name", ["label", "tags"])
def test_lists_of_labels(labelled, cells, name):
    assert labelled(*cells, name=name) == [["fish", "nets"], ["rock"], []]


def test_commas_part_labels_that_come_in_any_order(labelled):
    assert labelled("a, b", "b, a", "a, c", "d") == [["a", "b"], ["a", "b"], ["a", "c"], ["d"]]


def test_escapes_in_labels(labelled):
    assert labelled("Fish &amp; nets", "R&amp;D;R&D") == [["Fish & nets"], ["R&D"]]
    assert labelled(r'["caf\u00e9"]', """["it's, so"]""") == [["café"], ["it's, so"]]


def test_spellings_of_a_label_are_one_class(labelled, caplog):
    cells = ("kdd", "KDD", "KDD ", "Earth  science", "earth science")
    assert labelled(*cells) == [["KDD"]] * 3 + [["Earth science"]] * 2
    assert "Counting 'kdd' as 'KDD'" in caplog.text
    assert labelled("ｋｄｄ", "kdd", "kdd") == [["kdd"]] * 3
    assert labelled("1.0", "1", "0.0") == [["1"], ["1"], ["0"]]
    assert labelled("CO", "Co", exact_labels=True) == [["CO"], ["Co"]]


@pytest.mark.parametrize(
    "cells",
    [
        ("-1", "1"),
        ("-2", "-1", "0", "1"),
        ("NA", "EU", "APAC"),
        ("Na", "Cl"),
        ("none", "mild", "severe"),
        ("None", "Mild", "Severe"),
        ("+", "-"),
        ("bit", "bIt", "bat", "bAt"),
        tuple("abcdefghijABCDEFGHIJ"),
        ("Diabetes Mellitus, Type 2", "Diabetes Mellitus, Type 1", "Diabetes Mellitus", "Asthma"),
        ("Anemia, Aplastic", "Anemia, Hemolytic", "Arthritis, Rheumatoid", "Asthma"),
        ("530.12", "530.1", "530.10", "007", "7"),
        ("(0, 10]", "(10, 20]"),
        ("[INFO]", "[WARN]"),
        ("1,2-Dichloroethane", "Benzene"),
    ],
)
def test_real_classes_survive(labelled, cells):
    assert labelled(*cells * 2) == [[cell] for cell in cells * 2]


@pytest.mark.parametrize(
    "mark", ["NA", "N/A", "#N/A", "#REF!", "NaN", "nan", "NULL", "<NA>", "?", "-", "-1"]
)
def test_a_mark_among_words_means_unlabelled(labelled, mark):
    assert labelled("fish", "rock", mark) == [["fish"], ["rock"], []]


@pytest.mark.parametrize("cells", [("0", "1", "-1"), ("KDD", "ICML", "NA"), ("a", "b", "None")])
def test_a_mark_that_may_be_a_class_is_asked_about(labelled, cells):
    with pytest.raises(InputError, match=rf"--missing label={cells[2]} .*--exact-labels"):
        labelled(*cells)
    assert labelled(*cells, missing=[f"label={cells[2]}"])[2] == []
    assert labelled(*cells, exact_labels=True)[2] == [cells[2]]


def test_a_comma_that_may_be_in_a_name_is_asked_about(labelled):
    cells = ("fish, nets", "fish", "rock, lava", "rock")
    with pytest.raises(InputError, match="--label-separator ','"):
        labelled(*cells)
    assert labelled(*cells, label_separator=",")[0] == ["fish", "nets"]
    assert labelled(*cells, label_separator="none")[0] == ["fish, nets"]


def test_a_doubt_stops_only_the_task_that_rests_on_it(write):
    graph = load(write("a.csv", "id,class,topic\na,-1,x\nb,0,x\nc,1,y\n"), label="topic")
    assert graph.task(label="topic").y.tolist() == ["x", "x", "y"]


def test_the_format_shows_what_is_missing(write):
    r = '"","id","label"\n"1","a","NA"\n"2","b","EU"\n"3","c",NA\n'
    task = load(write("r.csv", r)).task()
    assert (task.y.tolist(), task.unlabelled.ids) == (["NA", "EU"], ["c"])
    screened = "title,abstract,label\nOn cod,Cod nets,1\nOn lava,Hot rock,0\nOn eels,Eel traps,-1\n"
    assert load(write("s.csv", screened)).task().unlabelled.names == ["On eels"]


def test_marks_are_no_evidence(write, links):
    rows = "id,text,city,region\na,NA,NA,NA\nb,cod nets,NA,NA\nc,hot rock,Oslo,EU\nd,eel,Oslo,EU\n"
    graph = load(write("a.csv", rows), columns={"city": "link"})
    assert graph.fields["text"].values == ["cod nets", "hot rock", "eel"]
    assert (len(links(graph, "city")), len(links(graph, "region"))) == (2, 4)


@pytest.mark.parametrize("second", ["label", "label.1"])
def test_columns_of_one_name_hold_labels_together(write, second):
    task = load(write("a.csv", f"id,text,label,{second}\na,t,x,y\nb,u,,y\nc,v,,\n")).task()
    assert (task.labels.sets(), task.unlabelled.ids) == ([["x", "y"], ["y"]], ["c"])
    assert not task.graph.relations


@pytest.mark.parametrize("index", ["", "Unnamed: 0", "index", "X", "...1", "position"])
def test_row_numbers_are_no_evidence(write, index):
    rows = [(n, f"p{n}", TEXTS[n % 4], "ab"[n // 5]) for n in range(10)]
    train = write("train.csv", table([index, "id", "text", "label"], rows))
    test = write("test.csv", table([index, "id", "text"], [(0, "q0", "cod"), (1, "q1", "lava")]))
    task = load(train, test).task()
    assert (task.graph.fields_of("number"), list(task.graph.relations)) == ([], [])
    assert task.unlabelled.ids == ["q0", "q1"]


def test_an_index_that_starts_again_does_not_decide(write, run):
    rows = [(n, TEXTS[n // 6 + n % 2 * 2] + " x" * n, ("fish", "rock")[n // 6]) for n in range(12)]
    train = write("train.csv", table(["", "text", "label"], rows))
    test = write("test.csv", ",text\n0,lava and basalt\n1,magma rock\n9,cod nets\n")
    found = csv.DictReader(io.StringIO(run("classify", train, test, "--label", "label").out))
    assert [row["label"] for row in found] == ["rock", "rock", "fish"]


def test_keys_saved_as_floats_join(write, links):
    graph = load(
        write("tracks.csv", ",TrackId,Name,AlbumId\n0,5,Cod,1.0\n1,6,Lava,\n2,7,Eel,2.0\n"),
        write("albums.csv", ",AlbumId,Title\n0,1,Sea songs\n1,2,River songs\n"),
    )
    targets = graph.relation("AlbumId").targets
    assert list(map(graph.naming.name, targets)) == ["Sea songs", "River songs"]
    assert links(graph, "AlbumId") == [("5", "1"), ("7", "2")]


def test_edges_and_labels_saved_as_floats_find_their_nodes(write, links):
    nodes = write("nodes.csv", "id,text\n1,cod nets\n2,hot rock\n007,eel\n7,lava\n")
    graph = load(nodes, write("edges.csv", "source,target\n1.0,2.0\n7.0,1.0\n"))
    assert (links(graph, "link"), len(graph.types["node"])) == ([("1", "2"), ("7", "1")], 4)
    task = graph.task(labels={1.0: "x", "7.0": "y"}, test={2.0: "X"}, entities=["007"])
    assert (task.X.ids, task.test.ids, task.unlabelled.ids) == (["1", "7"], ["2"], ["007"])
    assert task.test_labels.sets() == [["x"]]


def test_sections_1_and_1_0_stay_apart(write):
    graph = load(write("a.csv", "id,text\n1,cod\n1.0,eel\n1.1,lava\n1.10,rock\n"))
    assert graph.entities("row", ["1", "1.0", "1.1", "1.10"]).texts() == [
        "cod",
        "eel",
        "lava",
        "rock",
    ]


def test_rounded_ids_are_refused(write, tmp_path):
    path = write("a.csv", "id,text\n1.23457E+17,cod nets\n1.23457E+17,hot rock\n")
    with pytest.raises(InputError, match=r"line 3: .* was rounded.*--column id=ignore"):
        load(path)
    assert len(load(path, columns={"id": "ignore"}).types["row"]) == 2
    book = openpyxl.Workbook()
    for row in (["id", "text"], [1.23456789012346e17, "cod"], [1.23456789012346e17, "rock"]):
        book.active.append(row)
    book.save(tmp_path / "a.xlsx")
    with pytest.raises(InputError, match="was rounded"):
        load(tmp_path / "a.xlsx")


def test_rounded_keys_link_nothing(write):
    graph = load(write("a.csv", "id,isbn\na,9.78E+12\nb,9.78E+12\nc,9.78E+12\n"))
    assert not graph.relations


def test_a_quote_in_tab_separated_text(write):
    plain = 'id\ttext\tlabel\n1\t"Cod nets\tx\n2\teel\tx\n3\tmesh of 20"\ty\n'
    assert load(write("a.tsv", plain)).entities("row").texts() == [
        '"Cod nets',
        "eel",
        'mesh of 20"',
    ]
    quoted = 'text\tlabel\n"cod and\nnets too"\tx\nhot red rock\ty\n'
    assert load(write("b.tsv", quoted)).entities("row").texts()[0] == "cod and\nnets too"


@pytest.mark.parametrize(
    "units", [",,kg,cm,", "-,-,kg,cm,-", ",,[stone],(hands),", ",,bushels,,", ",,-,,"]
)
def test_a_row_of_units_is_no_entity(write, units):
    graph = load(
        write("a.csv", f"id,text,mass,size,label\n{units}\na,cod,1.5,10,x\nb,eel,2,13,y\n")
    )
    assert (graph.entities("row").ids, graph.task().classes.ids) == (["a", "b"], ["x", "y"])
    assert roles(graph)["mass"] == "number"


def test_a_first_row_with_a_slip_is_no_row_of_units(write):
    graph = load(write("a.csv", "id,text,mass,label\na,cod,heavy,\nb,eel,2,y\nc,ray,3,y\n"))
    assert graph.entities("row").ids == ["a", "b", "c"]


def test_row_names_of_r(write):
    graph = load(write("a.csv", '"text","label"\n"1","cod nets","fish"\n"2","hot rock","rock"\n'))
    assert (graph.task().X.texts(), graph.task().y.tolist()) == (
        ["cod nets", "hot rock"],
        ["fish", "rock"],
    )
    with pytest.raises(InputError, match="Put quotes around"):
        load(write("b.csv", "id,text\n1,nets, for cod\n2,rock, still hot\n"))


def test_days_of_a_spreadsheet_among_dates(write):
    graph = load(write("a.csv", "id,seen,count\na,43831,43831\nb,2020-01-02,7\nc,1999,8\n"))
    assert graph.fields["seen"].values == ["2020-01-01", "2020-01-02", "1999"]
    assert graph.fields["count"].values == ["43831", "7", "8"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "id,v\na,0.5|nan\nb,2|0.25\nc,NaN\n"),
        ("a.csv", 'id,v\na,"[0.5, nan]"\nb,"[2.0, 0.25]"\nc,\n'),
        ("a.csv", "id,v\na,[0.5  nan]\nb,[2.   0.25]\nc,\n"),
        ("a.jsonl", '{"id": "a", "v": [0.5, NaN]}\n{"id": "b", "v": [2, 0.25]}\n'),
        ("a.jsonl", '{"id": "a", "v": [0.5, null]}\n{"id": "b", "v": [2, 0.25]}\n'),
    ],
)
def test_a_gap_in_a_vector(write, name, text):
    graph = load(write(name, text))
    assert graph.features["v"].matrix.toarray().tolist() == [[0.5, 0], [2, 0.25]]
    assert "count as 0: lines" in graph.report.warnings[0]


def test_a_new_file_is_read_as_the_model_s_was(write):
    rows = "id,text,place,label\n1,cod,KDD,0\n2,eel,KDD,0\n3,lava,NA,1\n4,ash,NA,1\n5,ray,EU,-1\n"
    task = load(write("a.csv", rows), missing=["label=-1"]).task()
    model = hetnet.ContentClassifier().fit(task.X, task.y)
    new = write("b.csv", "id,text,place,label\n6.0,cod,kdd,-1\n7.0,ash,NA,1\n8.0,eel,NA,-1\n")
    graph = load_for(model, new)
    assert entities_for(model, graph).ids == ["6", "8"]
    places = {graph.nodes.iris[place] for place in graph.relation("place").targets}
    assert len(places) == 2 and places <= task.graph.nodes.by_iri.keys()


def test_a_graph_that_has_ids_as_floats_is_joined(write):
    """Release 0.1.0 kept 1.0 as it was written."""
    known = load(write("a.csv", "id,text,shop_id\n1.0,cod,5.0\n2.5,eel,5.0\n3.0,ray,5.5\n"))
    new = load(write("b.csv", "id,text,shop_id\n1,cod,5\n4,ash,5.0\n"), like=known)
    assert new.entities("row").iris[0] == known.entities("row").iris[0]
    assert {new.nodes.ids[shop] for shop in new.relation("shop_id").targets} == {"5.0"}


def test_a_mark_in_a_list_is_what_it_is_alone(labelled):
    assert labelled("fish|NA", "rock", "NA") == [["fish"], ["rock"], []]
    assert labelled("EU|NA", "NA") == [["EU", "NA"], ["NA"]]


def test_a_list_of_flags_is_no_list_of_labels(labelled):
    with pytest.raises(InputError, match="a flag for each class"):
        labelled("[1, 0, 0]", "[0, 1, 1]")
    assert labelled("[0, 1]", "[1]") == [["0", "1"], ["1"]]


def test_an_index_of_several_levels(write):
    graph = load(write("a.csv", ",,text\n0,0,cod nets\n0,1,hot rock\n1,0,eel traps\n"))
    assert list(graph.fields) == ["text"]


def test_labels_that_are_keys_get_the_names_of_their_rows(write):
    tracks = write("tracks.csv", "TrackId,Name,GenreId\n1,Cod,2.0\n2,Eel,2.0\n3,Ash,\n4,Ray,1.0\n")
    genres = write("genres.csv", "GenreId,Name\n1,Jazz\n2,Shanty\n")
    task = load(tracks, genres, label="GenreId").task(label="GenreId")
    assert [task.classes[label].name for label in task.y] == ["Shanty", "Shanty", "Jazz"]


def test_a_model_that_kept_columns_of_one_name_apart_still_gets_both(write):
    known = load(write("a.csv", "id,text,label,label 4\na,cod,x,y\nb,eel,x,z\n"))
    new = load(write("b.csv", "id,text,label,label\nc,ray,,y\n"), like=known)
    assert list(new.relations) == ["label 4"]


def test_na_beside_the_truth_values_of_r(labelled):
    assert labelled("TRUE", "FALSE", "NA") == [["TRUE"], ["FALSE"], []]
