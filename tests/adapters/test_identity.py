"""Which records are one, across files and against a model's graph, and the IRIs that they get."""

import csv
import io

import networkx as nx
import pytest
import rdflib

import hetnet
from hetnet.core.errors import InputError
from hetnet.formats import save
from hetnet.models import make_model

FISH = ["trawl nets and cod stocks", "cod quota for trawl fleets", "herring stocks in the nets"]
ROCK = ["granite from cooling magma", "basalt lava from the mantle", "lava flows over granite"]
TRAIN = "id,text,label\n" + "".join(
    f"{i},{text},{'fish' if text in FISH else 'rock'}\n" for i, text in enumerate(FISH + ROCK)
)
TEST = "id,text\n0,lava and basalt\n1,magma under granite\n4,cod in nets\n"


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, "utf-8")
        return path

    return write


def trained(*files, label="label"):
    task = hetnet.load(*files, label=label).task(label=label)
    return make_model("naive-bayes").fit(task.X, task.labels)


def answers(result):
    return [(row["entity"], row["label"]) for row in csv.DictReader(io.StringIO(result.out))]


def iris_by_name(graph, type):
    return dict(zip(graph.entities(type).names, graph.entities(type).iris, strict=True))


@pytest.mark.parametrize("prefix", ["", "doc"])
@pytest.mark.parametrize("order", [1, -1])
def test_tables_whose_ids_start_again_stay_apart(run, write, prefix, order):
    tables = (text.rstrip().replace("\n", f"\n{prefix}") for text in (TRAIN, TEST))
    files = list(map(write, ("train.csv", "test.csv"), tables))[::order]
    result = run("classify", *files, "--label", "label", "--model", "naive-bayes")
    assert answers(result) == [
        (f"{prefix}{i}", c) for i, c in ((0, "rock"), (1, "rock"), (4, "fish"))
    ]


def test_ids_that_start_again_within_a_table(write):
    rest = TEST.partition("\n")[2].replace("\n", ",\n")
    task = hetnet.load(write("both.csv", TRAIN + rest)).task(label="label")
    assert task.X.texts() == FISH + ROCK
    assert task.unlabelled.texts() == ["lava and basalt", "magma under granite", "cod in nets"]


def test_rows_that_add_values_to_one_id_are_one_record(write):
    rows = "1,Cod stocks,Ann Alder\n1,Cod stocks,Bo Birch\n2,Lava flows,Bo Birch\n"
    graph = hetnet.load(write("long.csv", "id,title,author\n" + rows))
    assert graph.entities("row").ids == ["1", "2"]


def test_tables_of_numbers_whose_ids_start_again(write):
    first = write("a.csv", "id,width,depth,label\n1,1.5,20,x\n2,2.5,30,y\n3,3.5,40,x\n")
    second = write("b.csv", "id,width,depth\n1,7.5,21\n2,2.5,35\n")
    assert hetnet.load(first, second).task(label="label").unlabelled.ids == ["1", "2"]


@pytest.mark.parametrize(
    "more",
    [
        "id,pages\n" + "".join(f"{i},{i + 10}\n" for i in range(6)),
        "id,text,label\n1,cod quotas for the trawl fleets,fish\n",
        TRAIN,
    ],
    ids=["further columns", "a corrected record", "the same again"],
)
def test_tables_about_the_same_records_join(write, more):
    graph = hetnet.load(write("train.csv", TRAIN), write("more.csv", more))
    assert graph.entities("row").ids == list("012345")


def test_links_stay_within_the_table_whose_ids_start_again(write):
    first = write("a.csv", "id,text,cites\np1,cod in the nets,p2\np2,herring quota,\n")
    second = write("b.csv", "id,text,cites\np1,basalt and lava,p2\np2,granite dome,\n")
    graph = hetnet.load(first, second)
    links, name = graph.relation("cites"), graph.naming.name
    assert [(name(s), name(t)) for s, t in zip(links.sources, links.targets, strict=True)] == [
        ("cod in the nets", "herring quota"),
        ("basalt and lava", "granite dome"),
    ]
    with pytest.raises(InputError, match="another row before it"):
        hetnet.load(first, second, write("edges.csv", "source,target\np1,p2\n"))


def test_networks_that_count_their_nodes_from_zero(write):
    networks = [nx.DiGraph([(0, 1)]), nx.DiGraph([(0, 1)])]
    for network, texts in zip(networks, (FISH, ROCK), strict=True):
        nx.set_node_attributes(network, dict(enumerate(texts)), "text")
    graph = hetnet.load(*networks)
    assert [graph.naming.name(e) for e in graph.relation("link").targets] == [FISH[1], ROCK[1]]


def test_folders_and_corpora_whose_names_start_again(write):
    for folder, texts in (("a", FISH), ("b", ROCK)):
        files = [write(f"{folder}/x/{i}.txt", text) for i, text in enumerate(texts)]
        write(f"{folder}/y/9.txt", f"{texts[0]} again")
        lines = (f'{{"document_id": "{i}", "text": "{text}"}}\n' for i, text in enumerate(texts))
        home = write(f"{folder}.jsonl", "".join(lines)).parent
    assert len(hetnet.load(home / "a", home / "b").entities("document")) == 2 * len(files) + 2
    assert (
        hetnet.load(home / "a.jsonl", home / "b.jsonl").entities("document").texts() == FISH + ROCK
    )


@pytest.mark.parametrize("read", [hetnet.load_for, lambda _, path: hetnet.load(path)])
def test_a_new_file_takes_nothing_from_the_model_s_rows_with_its_ids(write, read):
    rows = [f"{line},{'sea' if 'fish' in line else 'land'}" for line in TRAIN.splitlines()[1:]]
    model = trained(write("train.csv", "\n".join(["id,text,label,venue", *rows])))
    new = read(
        model, write("new.csv", "id,text,venue\n0,lava and basalt,land\n4,cod in nets,sea\n")
    )
    X = model.classify(hetnet.entities_for(model, new)).X
    assert X.ids == ["0", "4"]
    assert (model.training_.rows_by_entity(X.graph)[X.index] == -1).all()
    assert X.graph.relation("venue").matrix[X.index].nnz == 2


def test_a_renumbered_or_corrected_row_joins_the_model_s(write):
    model = trained(write("train.csv", TRAIN))
    for rows, expected in (
        (f"0,{ROCK[1]}\n1,{ROCK[2].upper()}\n2,cod in nets\n", [4, 5, -1]),
        ("1,cod quotas for the trawl fleets\n", [1]),
    ):
        new = hetnet.load_for(model, write("new.csv", "id,text\n" + rows)).entities("row")
        X = model.classify(new).X
        assert X.ids == new.ids
        assert model.training_.rows_by_entity(X.graph)[X.index].tolist() == expected


def test_a_new_track_is_not_the_album_of_its_name(write):
    albums = "id,title\n1,Songs of the cod fleets\n2,Songs of the lava flows\n"
    head = "id,name,album_id,label\n"
    rows = [f"{10 + i},{text},1,fish\n" for i, text in enumerate(FISH)]
    rows += [f"{20 + i},{text},2,rock\n" for i, text in enumerate(ROCK)]
    model = trained(write("albums.csv", albums), write("tracks.csv", head + "".join(rows)))
    new = write("new/tracks.csv", head + "30,Songs of the cod fleets,1,\n")
    graph = hetnet.load_for(model, new)
    assert hetnet.entities_for(model, graph).iris == ["urn:hetnet:id:track:30"]


def test_new_links_of_a_known_node_add_to_it(write):
    nodes, edges = write("nodes.csv", TRAIN), write("edges.csv", "source,target\n0,1\n3,4\n")
    model = trained(nodes, edges)
    new = hetnet.load_for(model, write("edges.csv", "source,target\n0,2\n"))
    X = model.classify(new.entities(ids=["0"])).X
    assert (X.texts(), X.graph.relation("link").matrix[X.index].nnz) == ([FISH[0]], 2)


def test_a_new_file_with_another_column_of_texts_is_not_joined_by_its_ids(write):
    model = trained(write("train.csv", TRAIN))
    new = hetnet.load_for(model, write("new.csv", TEST.replace("text", "body")))
    assert model.classify(new.entities("row")).X.texts() == new.entities("row").texts()


def test_graphs_that_were_loaded_apart_keep_their_records_apart(write):
    graphs = (hetnet.load(write("a.csv", text)) for text in (TRAIN, TEST, "id,body\n2,Long ago\n"))
    texts = hetnet.load(*graphs).entities("row").texts()
    assert len(texts) == 9 and f"{FISH[2]}\nLong ago" in texts


def test_write_back_reaches_rows_whose_ids_start_again(run, write, tmp_path):
    train, test = write("train.csv", TRAIN), write("test.csv", TEST)
    run("train", train, "--label", "label", "--model", "naive-bayes", "-o", tmp_path / "m.hetnet")
    for command in (
        ("predict", tmp_path / "m.hetnet", test),
        ("classify", train, test, "--label", "label", "--model", "naive-bayes"),
    ):
        assert run(*command, "--write-back", "-o", tmp_path / "out.csv").status == 0
        rows = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text())))[-3:]
        assert [row["hetnet_predicted"] for row in rows] == ["rock", "rock", "fish"]


@pytest.mark.parametrize("end", ["\t\n", "\n", "\t\r\n"])
def test_annif_texts_without_subjects_have_no_header(run, write, tmp_path, end):
    lines = (f"{text}\t<http://e.org/{text in FISH}>\n" for text in FISH + ROCK)
    train, new = write("train.tsv", "".join(lines)), write("new.tsv", f"cod quota{end}lava{end}")
    run("train", train, "--model", "naive-bayes", "-o", tmp_path / "m.hetnet")
    expected = ["http://e.org/True", "http://e.org/False"]
    for command in (
        ("predict", tmp_path / "m.hetnet"),
        ("classify", "--model", "naive-bayes", train),
    ):
        assert [label for _, label in answers(run(*command, new))] == expected


def test_a_column_of_texts_keeps_its_header(write):
    assert (
        len(hetnet.load(write("a.tsv", "text\t\ncod quota\t\nlava flows\t\n")).entities("row")) == 2
    )


def ris(title, author, year, journal):
    return f"TY  - JOUR\nTI  - {title}\nAU  - {author}\nPY  - {year}\nJO  - {journal}\nER  - \n\n"


def article(title, key="Alder2020"):
    return f"@article{{{key}, title={{{title}}}, author={{Alder, Ann}}, year=2020}}\n"


def blank(title):
    return f'[] a <urn:x:T> ; <urn:x:title> "{title}" ; <urn:x:by> [ <urn:x:name> "Ann" ] .\n'


SHORT = ris("Cod stocks", "Alder, A.", 2020, "J. Cod Res.")
FULL = ris("Herring fleets", "Alder, Ann", 2021, "Journal of Cod Research")


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("name", "head", "first", "added"),
    [
        ("a.ris", "", SHORT, FULL),
        ("a.ris", "", FULL, SHORT),
        ("a.bib", "", article("Cod stocks"), article("Lava flows")),
        ("a.bib", "", article("Lava flows"), article("Cod stocks")),
        ("a.csv", "text,label\n", "cod nets,fish\nlava rock,rock\n", "basalt magma,rock\n"),
        ("a.csv", "width,depth\n", "1.5,2.5\n2.5,1.5\n", "1.5,1.5\n"),
        ("a.ttl", "", blank("Cod stocks"), blank("Lava flows")),
        ("a.nt", "", '_:b1 <urn:x:title> "Cod" .\n', '_:b0 <urn:x:title> "Lava" .\n'),
        ("a.tsv", "", "cod nets\t<urn:x:f>\n", "lava rock\t<urn:x:r>\n"),
    ],
)
def test_a_further_record_leaves_every_iri_with_its_thing(write, name, head, first, added, order):
    before = hetnet.load(write(name, head + first))
    after = hetnet.load(write(name, head + "".join([first, added][::order])))
    for entity in before.entities().index.tolist():
        there = after.nodes.canonical[after.nodes.by_iri[before.nodes.iris[entity]]]
        for field in set(before.fields) - {"name"}:
            kept = set(after.fields[field].values_of(there))
            assert kept >= set(before.fields[field].values_of(entity)) or field == "altLabel"


def test_an_author_and_a_venue_keep_their_iris_in_an_export(write, tmp_path):
    before, after = hetnet.load(write("a.ris", SHORT)), hetnet.load(write("b.ris", FULL + SHORT))
    save(after, tmp_path / "b.ttl")
    for graph in (after, hetnet.load(tmp_path / "b.ttl")):
        assert iris_by_name(graph, "author") == {"Ann Alder": before.entities("author").iris[0]}
        assert graph.entities("venue").iris == before.entities("venue").iris


def test_a_label_that_is_filled_in_leaves_a_row_its_iri(write):
    tables = (f"text,label\ncod nets,fish\nlava rock,{label}\n" for label in ("", "rock"))
    before, after = (hetnet.load(write("a.csv", table)).entities("row").iris for table in tables)
    assert before == after


def test_blank_nodes_that_say_the_same_stay_apart(write):
    graph = hetnet.load(
        write("a.ttl", 2 * '[] <urn:x:p> "a" .\n'), write("b.ttl", '[] <urn:x:p> "a" .')
    )
    assert len(set(graph.entities().iris)) == 3


def test_a_citation_key_still_finds_its_paper(write):
    graph = hetnet.load(
        write("a.bib", article("Cod stocks")),
        write("a.ttl", '<urn:hetnet:id:Alder2020> <urn:x:note> "read" .'),
    )
    for name in ("Alder2020", "id:Alder2020"):
        assert graph.entities(ids=[name]).names == ["Cod stocks"]
    assert graph.fields["note"].values_of(graph.naming.find("Alder2020")) == ["read"]


def test_blank_nodes_of_two_rdflib_graphs_stay_apart():
    def graph(node, value):
        return rdflib.Graph().add((node, rdflib.URIRef("urn:x:name"), rdflib.Literal(value)))

    labelled = hetnet.load(*(graph(rdflib.BNode("b0"), name) for name in ("cod", "lava", "tuff")))
    assert labelled.entities().names == ["cod", "lava", "tuff"]
    shared = rdflib.BNode()
    assert len(hetnet.load(graph(shared, "cod"), graph(shared, "Gadus")).entities()) == 1
