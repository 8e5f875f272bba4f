import pytest

from hetnet.core.errors import InputError
from hetnet.formats import load, save

PAPERS = """id;Title;Authors;place;price;cites;label
p1;Sparse graphs at scale;Ann|Bo;KDD;1.234,5;p2|p3;1
p2;Learning from reviews;Bo;KDD;20,25;p3;2
p3;Query plans for joins;Cy;VLDB;NA;;1
p4;Index structures on disk;Cy|Ann;VLDB;3;p1;
"""


def roles(graph):
    return {column.name: column.role for column in graph.report.columns}


def test_columns_get_their_roles(write, links):
    graph = load(write("papers.csv", PAPERS))
    assert list(roles(graph).values()) == ["id", "text", "link", "link", "number", "link", "link"]
    assert graph.fields["price"].numbers.tolist() == [1234.5, 20.25, 3]
    assert links(graph, "cites") == [("p1", "p2"), ("p1", "p3"), ("p2", "p3"), ("p4", "p1")]
    assert set(graph.relation("cites").targets) <= set(graph.types["row"])
    task = graph.task()
    assert (task.y.tolist(), task.unlabelled.ids) == (["1", "2", "1"], ["p4"])


def test_dates_slips_and_totals(write):
    rows = ["14 Mar 2020,1", "2021-11-02,#DIV/0!", "25/01/2019,$3", "4.7.2018,4%", ",５"]
    text = "".join(f"r{n},{row}\n" for n, row in enumerate(rows))
    graph = load(write("a.csv", f"id,day,n\n{text}Total,,13\n"))
    assert graph.fields["day"].values == ["2020-03-14", "2021-11-02", "2019-01-25", "2018-07-04"]
    assert graph.fields["n"].values == ["1", "#DIV/0!", "3", "4", "5"]
    assert len(graph.report.warnings) == 2


def test_the_user_overrides_a_role(write):
    path = write("papers.csv", PAPERS)
    graph = load(path, columns={"PLACE": "text", "price": "ignore"})
    assert (graph.fields["place"].kind, "price" in graph.fields) == ("text", False)
    with pytest.raises(InputError, match="Did you mean place"):
        load(path, columns={"plaze": "text"})


def test_rows_with_no_id_go_by_number_and_count_once(write):
    rows = "text,label\nsome good words,a\nother fine words,b\nsome good words,a\n"
    graph = load(write("a.csv", rows), write("b.csv", "text\nquite new words\n"))
    assert graph.entities("row").ids == ["1", "2", "1"]
    assert graph.nodes.origin[graph.types["row"]].tolist() == [0, 0, 1]
    assert "lines 4" in graph.report.warnings[0]


def test_a_new_file_follows_the_earlier_graph(write):
    known = load(write("papers.csv", PAPERS))
    new = load(write("new.csv", "id,place,cites,title\np9,KDD,p1,Graphs\n"), like=known)
    assert roles(new) == {"id": "id", "place": "link", "cites": "link", "title": "text"}
    for name in ("place", "cites"):
        assert new.nodes.iris[new.relation(name).targets[0]] in known.nodes.by_iri
    assert new.entities("row").ids == ["p9"]


def test_node_and_edge_tables_make_one_graph(write, links):
    edges = write("edges.csv", "Source,Target,Type,Weight\na,b,wrote,2.5\nc,b,read,\n")
    nodes = write("nodes.csv", "id,type,name\na,person,Ann\nb,book,Dune\nc,person,Cy\n")
    graph = load(edges, nodes)
    assert {name: len(members) for name, members in graph.types.items()} == {"person": 2, "book": 1}
    assert (links(graph, "wrote"), graph.relation("wrote").weights.tolist()) == (
        [("a", "b")],
        [2.5],
    )


def test_types_and_relations_spelt_two_ways_are_pointed_out(write):
    edges = write("edges.csv", "source,target,relation\na,b,knows\nb,a,knows.\n")
    graph = load(edges, write("nodes.csv", "id,type\na,person\nb,Person\n"))
    assert [warning.partition("values: ")[2] for warning in graph.report.warnings] == [
        "'person' and 'Person'",
        "'knows' and 'knows.'",
    ]


def test_json_that_is_no_table_says_so(write):
    wrapped = load(write("a.json", '{"data": [{"id": 1}, {"id": 2}]}'))
    assert "its one object is one row" in wrapped.report.warnings[0]
    with pytest.raises(InputError, match="line 1: it is not valid JSON"):
        load(write("b.json", '// papers\n[{"id": 1}]'))


def test_an_edge_list_needs_only_a_few_labels(write):
    edges = write("edges.tsv", "source\ttarget\n1\t2\n2\t3\n")
    graph = load(edges, write("known.csv", "id,label\n1,a\n2,b\n"))
    assert (graph.task().unlabelled.ids, graph.report.warnings) == (["3"], [])


def test_node_tables_are_named_after_their_files(write):
    graph = load(
        write("movies.csv", "id,name\nm1,Up\n"),
        write("actors.csv", "id,name\na1,Ann\n"),
        write("edges.csv", "source,target\nm1,a1\n"),
    )
    assert list(graph.types) == ["movie", "actor"]


def test_short_texts_are_not_taken_for_ids(write):
    graph = load(write("a.csv", "review,label\ngreat stuff,5\nawful thing,1\n"))
    assert roles(graph) == {"review": "text", "label": "link"}


def test_a_folder_stands_for_its_data_files(write, links, caplog):
    write("net/edges.csv", "source,target\na,b\n")
    write("net/nodes.csv", "id,name\na,Ann\nb,Bo\n")
    assert links(load(write("net/README.txt", "About, in short").parent), "link") == [("a", "b")]
    assert "README.txt" in caplog.text


def test_tables_of_a_database_keep_their_numeric_ids_apart(write):
    graph = load(
        write("papers.csv", "id,title,venue_id\n1,On graphs,2\n2,On joins,1\n"),
        write("venues.csv", "id,name\n1,VLDB\n2,KDD\n"),
        write("authors.csv", "id,name\n1,Ann\n2,Bo\n"),
        write("written.csv", "paper_id,author_id\n1,2\n2,2\n2,1\n"),
    )

    def named(relation):
        pairs = zip(graph.relation(relation).sources, graph.relation(relation).targets, strict=True)
        return [tuple(map(graph.naming.name, pair)) for pair in pairs]

    assert named("venue_id") == [("On graphs", "KDD"), ("On joins", "VLDB")]
    assert named("author_id") == [("On graphs", "Bo"), ("On joins", "Bo"), ("On joins", "Ann")]
    assert sorted(graph.types) == ["author", "paper", "venue"]


def test_a_table_of_labels_joins_its_rows(write, links):
    graph = load(
        write("labels.csv", "id,label\n1,x\n2,y\n"),
        write("docs.csv", "id,text\n1,one text\n2,another text\n3,a third\n"),
    )
    assert graph.task().unlabelled.ids == ["3"]


def test_json_lists_and_vectors(write, links):
    rows = '{"id": 1, "tags": ["a;b", "c"], "v": [0.5, 1]}\n{"id": 2, "tags": ["c"], "v": [0, 2]}\n'
    graph = load(write("rows.jsonl", rows))
    assert links(graph, "tags") == [("1", "a;b"), ("1", "c"), ("2", "c")]
    assert graph.features["v"].matrix.toarray().tolist() == [[0.5, 1], [0, 2]]


def test_a_table_without_header_is_refused(write):
    with pytest.raises(InputError, match="looks like data"):
        load(write("a.csv", "good words,pos\nbad words,neg\nfine words,pos\n"))


@pytest.mark.parametrize("suffix", ["csv", "tsv", "jsonl"])
def test_a_written_table_reads_back(write, tmp_path, links, suffix):
    graph = load(write("papers.csv", PAPERS))
    save(graph, out := tmp_path / f"out.{suffix}")
    again = load(out)
    for name in graph.relations:
        assert links(again, name) == links(graph, name)
    assert again.task().unlabelled.ids == ["p4"]


def test_classes_may_have_rows_of_their_own(write):
    graph = load(write("a.csv", "id,name,label\np1,On nets,ml\np2,On trees,ml\nml,Learning,\n"))
    assert graph.naming.name(graph.relation("label").targets[0]) == "Learning"


def test_repeated_movies_count_once(shared):
    graph = load(shared / "data/imdb-5000/movie_metadata.csv")
    assert (graph.report.records, len(graph.types["row"])) == (5043, 4919)
    assert len(graph.task(label="genres").classes) == 26


def test_a_saved_error_is_refused_but_a_column_may_be_called_error(write):
    with pytest.raises(InputError, match=r"service's error.*Invalid query"):
        load(write("works.json", '{"error": "Invalid query", "message": "No field"}'))
    rows = '{"error": "disk", "id": "a"}\n{"error": "net", "id": "b"}\n'
    assert load(write("faults.jsonl", rows)).entities("row").ids == ["a", "b"]
