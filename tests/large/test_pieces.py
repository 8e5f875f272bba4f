"""Reading in pieces gives the graph that reading whole gives."""

import csv
import gzip
import json
import re
import sqlite3
from contextlib import closing

import duckdb
import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

import hetnet
from hetnet import InputError
from hetnet.formats import ReadOptions
from hetnet.graph.minting import with_lasting_iris
from hetnet.large.duck import DuckSpace
from hetnet.large.input import Input
from hetnet.large.reading import read_coded
from hetnet.large.sampling import whole_graph


def in_pieces(*files, size=600, most=0, **options):
    with closing(DuckSpace(2**31)) as space:
        source = Input(files, ReadOptions(**options))
        assert not source.held
        return whole_graph(read_coded(source, space, size, most))


def facts(graph):
    """All that a classifier or an output can see, by IRI."""
    graph = with_lasting_iris(graph, {})
    iris, ids = graph.nodes.iris, graph.nodes.ids
    found = {
        (name, iris[s], iris[o], ids[o], w)
        for name, links in graph.relations.items()
        for s, o, w in zip(links.sources, links.targets, links.weights, strict=True)
    }
    for name, field in graph.fields.items():
        pairs = zip(field.entities, field.codes, strict=True)
        literals = graph.literals
        found |= {
            (name, field.kind, iris[e], literals.values[c], literals.form(c)) for e, c in pairs
        }
    for name, block in graph.features.items():
        rows = zip(block.entities, block.matrix.toarray(), strict=True)
        found |= {(name, iris[e], *row) for e, row in rows}
    return found | {(name, iris[e], ids[e]) for name, own in graph.types.items() for e in own}


def check_same(*files, size=600, **options):
    found, wanted = (
        facts(in_pieces(*files, size=size, **options)),
        facts(hetnet.load(*files, **options)),
    )
    assert (sorted(found - wanted, key=str)[:5], sorted(wanted - found, key=str)[:5]) == ([], [])


def write(path, header, rows, **dialect):
    with path.open("w", newline="", encoding=dialect.pop("encoding", "utf-8")) as file:
        csv.writer(file, **dialect).writerows([header, *rows])
    return path


@pytest.fixture
def shop():
    """Orders name customers by id, and products by a code that is not their id."""
    rng = np.random.default_rng(0)
    cities = [f"Town {letter}{other}" for letter in "abcdefghij" for other in "klmnopqrstuv"]
    return {
        "customers": (
            ["customer_id", "city", "age", "segment"],
            [
                [
                    n,
                    cities[n * 7 % 120],
                    "NA" if n % 9 == 0 else 20 + n % 50,
                    "ab"[n % 2] * (n > 400),
                ]
                for n in range(1, 701)
            ],
        ),
        "products": (
            ["id", "product_code", "description"],
            [[n, f"X{n * 13}", f'A "good" thing,\nnumber {n} of all'] for n in range(1, 401)],
        ),
        "orders": (
            ["order_id", "customer_id", "product_code", "amount", "tags"],
            [
                [
                    n,
                    int(rng.integers(1, 701)),
                    f"X{rng.integers(1, 401) * 13}",
                    n % 17 + 0.5,
                    f"t{n % 5}|u{n % 3}",
                ]
                for n in range(1, 901)
            ],
        ),
    }


@pytest.mark.parametrize("name", ["all.nt", "csv", "parquet"])
def test_the_planted_graph(planted, name):
    check_same(planted / name, size=2000, label="subject")


def test_rdf_with_blank_nodes_repeats_and_a_chain_of_same_as(tmp_path):
    same = "<http://www.w3.org/2002/07/owl#sameAs>"
    lines = [f"<urn:x:{n}> <urn:x:knows> <urn:x:{n * 7 % 90}> ." for n in range(300)] * 2
    lines += [f'_:b{n % 40} <urn:x:says{n // 40}> "word {n}"@en .' for n in range(120)]
    lines[5:5], lines[400:400] = (
        [f"<urn:x:9> {same} <urn:x:250> ."],
        [f"<urn:x:250> {same} <urn:x:3> ."],
    )
    (path := tmp_path / "a.nt.gz").write_bytes(gzip.compress("\n".join(lines).encode()))
    check_same(path, size=50)


def test_tables_with_keys_marks_and_late_labels(tmp_path, shop):
    files = [write(tmp_path / f"{name}.csv", *table) for name, table in shop.items()]
    assert len(hetnet.load(*files, label="segment").report.keys) == 2
    check_same(*files, label="segment")


@pytest.mark.parametrize("engine", [sqlite3, duckdb])
def test_a_database(tmp_path, shop, engine):
    with closing(engine.connect(path := str(tmp_path / "shop.db"))) as database:
        for sql in (
            "customers(customer_id INT PRIMARY KEY, city TEXT, age TEXT, segment TEXT)",
            "products(id INT PRIMARY KEY, product_code TEXT UNIQUE, description TEXT)",
            """orders(order_id INT, customer_id INT REFERENCES customers,
                product_code TEXT REFERENCES products(product_code), amount DOUBLE, tags TEXT)""",
        ):
            database.execute(f"CREATE TABLE {sql}")
        for name, (_, rows) in shop.items():
            database.execute(f"INSERT INTO {name} VALUES {', '.join(map(str, map(tuple, rows)))}")
        database.commit()
    check_same(path, label="segment")


@pytest.mark.parametrize(
    "dialect",
    [{"delimiter": ";", "encoding": "utf-16"}, {"delimiter": "\t"}, {"lineterminator": "\r"}],
)
def test_rows_without_ids_however_they_are_saved(tmp_path, dialect):
    rows = [[f'Café "{n}"\r\nsells, for one; tea', n / 8, f"k{n % 3}"] for n in range(300)]
    check_same(write(tmp_path / "a.csv", ["text", "price", "label"], rows, **dialect), size=100)


def test_json_lines_and_partitioned_parquet_with_vectors(tmp_path):
    rows = [
        {"id": f"r{n}", "vector": [n / 2 + 0.25, 1.5], "year": 2000 + n % 2} for n in range(300)
    ]
    rows = [row | {"label": "yes"} if n % 100 == 99 else row for n, row in enumerate(rows)]
    rows[0]["label"] = "no"
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, rows)))
    check_same(tmp_path / "a.jsonl", size=100)
    table = pa.Table.from_pylist(rows)
    pq.write_to_dataset(table, tmp_path / "a", ["year"], row_group_size=70)
    check_same(tmp_path / "a", size=100)


def test_a_column_is_judged_by_all_its_rows(tmp_path):
    """In the first rows no writer repeats, and two spellings of one lie far apart."""
    rows = [[f"p{n}", f"w{n % 500}x"] for n in range(2000)]
    rows += [["p2000", "Rare name"], *([f"q{n}", "w1x"] for n in range(400)), ["q", "RARE NAME"]]
    graph = in_pieces(write(tmp_path / "a.csv", ["id", "writer_code"], rows), size=200)
    assert len(graph.relation("writer_code")) == len(rows)
    graph = in_pieces(write(tmp_path / "a.csv", ["id", "maker"], rows), size=200)
    assert len(set(graph.relation("maker").targets)) == 501


def test_bad_lines_are_placed_in_the_file(tmp_path, caplog):
    lines = [f"<urn:x:{n}> <urn:x:p> <urn:x:a> ." for n in range(500)]
    (tmp_path / "a.nt").write_text("\n".join([*lines, "broken", *lines]))
    rows = [[f"p{n}", "some\ntext"] for n in range(500)]
    write(tmp_path / "a.csv", ["id", "text"], [*rows, ["a", "b", "c"], ["z", "more"]])
    for name, line in (("a.nt", 501), ("a.csv", 1002)):
        with pytest.raises(InputError, match=f"{name}, line {line}:"):
            in_pieces(tmp_path / name, size=50)
        in_pieces(tmp_path / name, size=50, skip_bad=True)
        assert caplog.text.count(f"{name}, line {line}: skipped") == 1


def test_ids_that_start_again_are_read_whole_or_refused(tmp_path):
    words = np.random.default_rng(0).integers(10**6, size=(2, 200, 5)).astype(str)
    files = [
        write(tmp_path / f"{name}.csv", ["id", "text"], list(enumerate(map(" w".join, own))))
        for name, own in zip("ab", words, strict=True)
    ]
    with pytest.raises(InputError, match="name several rows that say different things"):
        in_pieces(*files, size=100)
    assert facts(in_pieces(*files, size=100, most=10**6)) == facts(hetnet.load(*files))


def test_records_of_another_vocabulary_are_mapped_if_they_can_be_held(tmp_path, caplog):
    typed = "<http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <http://schema.org/ScholarlyArticle>"
    lines = (
        f'<urn:x:{n}> {typed} .\n<urn:x:{n}> <http://schema.org/name> "On {n}" .\n'
        for n in range(50)
    )
    (path := tmp_path / "a.nt").write_text("".join(lines))
    mapped = hetnet.load(path)
    assert facts(in_pieces(path, size=20, most=10**6)) == facts(mapped)
    assert "paper" not in in_pieces(path, size=20).types
    assert "neither mapped nor merged" in caplog.text
    with pytest.raises(InputError, match="must be mapped as the model's were"):
        in_pieces(path, size=20, like=mapped)


def test_iris_whose_hashes_are_equal_stay_apart(planted, monkeypatch):
    store, clashing = DuckSpace.store, []

    def with_few_hashes(space, name, query):
        weak = re.sub(r"hash\((subject|object|iri)\)", r"(hash(\1) % 50)", query)
        clashing.append(weak != query)
        store(space, name, weak)

    monkeypatch.setattr(DuckSpace, "store", with_few_hashes)
    check_same(planted / "all.nt", size=3000)
    assert any(clashing)
