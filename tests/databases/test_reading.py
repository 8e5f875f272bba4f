"""SQLite, DuckDB and PostgreSQL as input."""

import gzip
import shutil
import sqlite3
import zipfile
from contextlib import closing

import duckdb
import pytest

import hetnet
from hetnet import InputError
from hetnet.formats import limits
from hetnet.formats.tables import ForeignKey
from hetnet_adapters.databases.base import Database


def records(table):
    return [dict(zip(table.header, row, strict=True)) for row in table.rows]


def test_labels_come_through_a_declared_key(database, shop_sql, run):
    database.sql(shop_sql)
    done = run("classify", database.place, "--target", "item", "--label", "kind")
    found = [line.split(",")[:3:2] for line in done.out.splitlines()[1:]]
    assert found == [[str(n), "toy" if n % 2 else "tool"] for n in range(1, 7)]


def test_odd_names_and_composite_keys(database, tables):
    database.sql("""
        CREATE TABLE "Order ""Head"" %s" (
            "select" INT, "a{}:b" TEXT, PRIMARY KEY ("a{}:b", "select"));
        CREATE TABLE "línea" (
            id INT PRIMARY KEY, x INT, y TEXT, "a b" INT, a_b INT, up INT REFERENCES "línea" (id),
            FOREIGN KEY (y, x) REFERENCES "Order ""Head"" %s" ("a{}:b", "select"));
        CREATE TABLE unused (id INT);
        INSERT INTO "Order ""Head"" %s" VALUES (2, 'NA'), (1, 'NA');
        INSERT INTO "línea" VALUES (1, 2, 'NA', 5, 6, NULL);
    """)
    head, line = tables(database.place).values()
    assert (head.name, head.primary_key) == ('Order "Head" %s', ("a{}:b", "select"))
    assert head.rows == [["1", "NA"], ["2", "NA"]]
    assert line.rows == [["1", "2", "NA", "5", "6", ""]] and len(set(line.keys)) == 6
    assert set(line.foreign_keys) == {
        ForeignKey(("up",), "línea", ("id",)),
        ForeignKey(("y", "x"), head.name, ("a{}:b", "select")),
    }


def test_views_are_read_only_on_request_and_a_model_keeps_its_tables(database, shop_sql, tables):
    database.sql(f"{shop_sql} CREATE VIEW toys AS SELECT sku FROM item WHERE kind = 'toy'")
    assert list(tables(database.place)) == ["item", "maker"]
    assert list(tables(database.place, tables=["TOYS", "m*"])) == ["maker", "toys"]
    assert tables(database.place, tables="item")["item"].foreign_keys == ()
    like = hetnet.load(database.place, tables="item")
    assert list(tables(database.place, like=like)) == ["item"]
    with pytest.raises(InputError, match=r"no table 'itme'\. Did you mean item"):
        tables(database.place, tables="itme")


def test_too_many_cells_are_refused_before_any_is_fetched(database, shop_sql, monkeypatch):
    database.sql(shop_sql)
    monkeypatch.setattr(limits, "DATABASE_CELLS", 200)
    assert hetnet.load(database.place, tables="maker").report.records == 6
    monkeypatch.delattr(Database, "columns")
    with pytest.raises(InputError, match=r"more than 200 cells; item is large.*--table"):
        hetnet.load(database.place)


@pytest.mark.parametrize("kind", ["duck", "postgres"])
def test_schemas_and_types(kind, request, tables):
    database = request.getfixturevalue(kind)
    database.sql("""
        CREATE SCHEMA old; CREATE TYPE mood AS ENUM ('up', 'down');
        CREATE TABLE old.t (id INT); INSERT INTO old.t VALUES (1);
        CREATE TABLE old.other (id INT); INSERT INTO old.other VALUES (1);
        CREATE TABLE t (
            id UUID PRIMARY KEY, m mood, ms mood[], tags TEXT[], j JSON, d DATE, z TIMESTAMPTZ,
            n NUMERIC(6, 2), r REAL, b BOOLEAN, photo BYTEA);
        INSERT INTO t VALUES (
            '00000000-0000-0000-0000-00000000000a', 'up', ARRAY['down'::mood], ARRAY['a,b', 'c'],
            '{"size": {"cm": 3}}', 'infinity', '2020-01-02 03:04:05+02', 5.00, 0.1, true, 'x');
    """)
    found = tables(database.place)
    assert list(found) == ["t", "other", "old.t"]
    [row] = records(found["t"])
    assert row.pop("z").startswith("2020-01-02T01:04:05")
    assert row == {
        "id": "00000000-0000-0000-0000-00000000000a",
        "m": "up",
        "ms": "down\x1f",
        "tags": "a,b\x1fc\x1f",
        "j.size.cm": "3",
        "d": "",
        "n": "5",
        "r": "0.1",
        "b": "true",
    }
    types = [found["t"].types[key] for key in ("m", "tags", "z", "n", "b")]
    assert types == ["category", "list", "date", "number", "boolean"]
    assert list(tables(database.place, tables="old.*")) == ["other", "old.t"]


@pytest.mark.parametrize("kind", ["sqlite", "duck"])
def test_a_file_is_known_by_its_bytes_and_left_as_it_was(kind, request, shop_sql, tmp_path, tables):
    database = request.getfixturevalue(kind)
    database.sql("PRAGMA journal_mode = WAL;" * (kind == "sqlite") + shop_sql)
    path = database.place.rename(tmp_path / "my shop#%41.csv")
    data = path.read_bytes()
    expected = tables(path)["item"].rows
    assert len(expected) == 60
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], data)
    (packed := tmp_path / "shop.gz").write_bytes(gzip.compress(data))
    assert tables(packed)["item"].rows == expected
    path.write_bytes(data[: len(data) // 3])
    with pytest.raises(InputError, match=r"my shop.*(SQLite|DuckDB) says"):
        hetnet.load(path)


def test_sqlite_values_of_any_type(sqlite, tables):
    sqlite.sql("""
        CREATE TABLE Parent (key BLOB PRIMARY KEY, photo BLOB);
        CREATE TABLE t (
            p REFERENCES PARENT, gone REFERENCES nowhere (id), n INTEGER, mixed REAL, ok BOOLEAN,
            d DATETIME, tags TEXT, name TEXT, twice AS (n * 2));
        INSERT INTO Parent VALUES (x'00ff', x'89');
        INSERT INTO t VALUES
            (x'00ff', 1, 4, 1.5, 1, '2020-01-02 03:04', '["a"]', CAST(x'636166e9' AS TEXT)),
            (NULL, 1, '', 'NA', 0, NULL, '[]', 'NA');
    """)
    parent, table = tables(sqlite.place).values()
    assert parent.rows == [["00ff"]]
    assert table.foreign_keys == (ForeignKey(("p",), "Parent", ("key",)),)
    assert table.rows == [
        ["00ff", "1", "4", "1.5", "true", "2020-01-02T03:04:00", "a\x1f", "café", "8"],
        ["", "1", "", "NA", "false", "", "", "NA", "0"],
    ]
    assert (table.types["n"], table.types["d"], table.types.get("mixed")) == (
        "number",
        "date",
        None,
    )
    assert len(hetnet.load(sqlite.place).fields["mixed"]) == 1


def test_sqlite_indexes_and_their_shadows_are_no_tables(sqlite, tables):
    sqlite.sql("""
        CREATE VIRTUAL TABLE notes USING fts5 (body); INSERT INTO notes VALUES ('tea and cake');
    """)
    assert tables(sqlite.place)["notes"].rows == [["tea and cake"]]
    sqlite.sql("""
        CREATE TABLE notes_kept (id INTEGER PRIMARY KEY AUTOINCREMENT);
        INSERT INTO notes_kept VALUES (1); ANALYZE;
    """)
    assert list(tables(sqlite.place)) == ["notes_kept"]


def test_a_view_without_end_is_refused(sqlite, monkeypatch):
    sqlite.sql(
        "CREATE VIEW v AS WITH r (n) AS (SELECT 1 UNION ALL SELECT n FROM r) SELECT n FROM r"
    )
    monkeypatch.setattr(limits, "DATABASE_CELLS", 1000)
    with pytest.raises(InputError, match="more than 1,000 cells"):
        hetnet.load(sqlite.place)


def test_commits_in_sqlites_log_count_in_an_archive_too(sqlite, shop_sql, tmp_path, tables):
    sqlite.sql(f"PRAGMA journal_mode = WAL; {shop_sql}")
    with closing(sqlite3.connect(sqlite.place, isolation_level=None)) as writer:
        writer.execute("INSERT INTO maker VALUES (107, 'new')")
        with zipfile.ZipFile(tmp_path / "shop.zip", "w") as archive:
            for end in ("", "-wal"):
                archive.write(f"{sqlite.place}{end}", f"shop.sqlite{end}")
        data = sqlite.place.read_bytes()
        assert len(tables(sqlite.place)["maker"].rows) == 7
        assert sqlite.place.read_bytes() == data
    assert len(tables(tmp_path / "shop.zip")["maker"].rows) == 7


def test_commits_in_duckdbs_log_count(duck, shop_sql, tmp_path, tables):
    duck.sql(shop_sql)
    with duckdb.connect(duck.place) as writer:
        writer.execute("INSERT INTO maker VALUES (107, 'new')")
        copies = [shutil.copy(f"{duck.place}{end}", tmp_path / f"a{end}") for end in ("", ".wal")]
        with pytest.raises(InputError, match="Close the other connections"):
            hetnet.load(duck.place)
    data = [copy.read_bytes() for copy in copies]
    assert len(tables(copies[0])["maker"].rows) == 7
    assert [copy.read_bytes() for copy in copies] == data


def test_a_folders_database_gives_way_to_its_other_files(sqlite, shop_sql, tmp_path):
    sqlite.sql(shop_sql)
    shutil.copy(sqlite.place, tmp_path / "a.decisions.sqlite")
    assert [format for _, format in hetnet.load(tmp_path).report.files] == ["sqlite"]
    (tmp_path / "item.csv").write_text("id,kind\n1,toy\n")
    assert [format for _, format in hetnet.load(tmp_path).report.files] == ["csv"]
    assert "item" in hetnet.load(f"sqlite:///{sqlite.place}").types


def test_a_duckdb_view_reads_no_other_file(duck, tmp_path):
    (other := tmp_path / "private.csv").write_text("id,text\n1,hidden\n")
    duck.sql(f"CREATE VIEW v AS FROM read_csv('{other}')")
    with pytest.raises(InputError, match="may not lead to other files"):
        hetnet.load(duck.place)


def test_postgres_partitions_count_once(postgres, tables):
    postgres.sql("""
        CREATE TABLE sale (id INT PRIMARY KEY, cost MONEY, words TSVECTOR) PARTITION BY RANGE (id);
        CREATE TABLE sale_a PARTITION OF sale FOR VALUES FROM (0) TO (10);
        CREATE TABLE sale_b PARTITION OF sale FOR VALUES FROM (10) TO (20);
        CREATE TABLE refund (id INT PRIMARY KEY, sale INT REFERENCES sale);
        INSERT INTO sale VALUES (11, 2.5, 'a'), (1, 3, 'b'); INSERT INTO refund VALUES (1, 11);
    """)
    refund, sale = tables(postgres.place).values()
    assert sale.rows == [["1", "3"], ["11", "2.5"]]
    assert refund.foreign_keys == (ForeignKey(("sale",), "sale", ("id",)),)


def test_postgres_gives_what_the_user_may_read(postgres, shop_sql, tables, caplog):
    postgres.sql(f"""{shop_sql}
        CREATE ROLE guest LOGIN PASSWORD 'visit'; GRANT SELECT (sku, kind) ON item TO guest;
    """)
    place = f"postgresql://guest:visit@{postgres.public}"
    assert {name: t.header for name, t in tables(place).items()} == {"item": ["sku", "kind"]}
    assert "passed over maker, which this user may not read" in caplog.text
    with pytest.raises(InputError, match="may not read maker"):
        tables(place, tables="maker")


def test_postgres_allows_the_reader_no_write(postgres):
    postgres.sql("""
        CREATE TABLE visits (n INT);
        CREATE FUNCTION visit() RETURNS INT AS 'INSERT INTO visits VALUES (1) RETURNING n'
            LANGUAGE sql;
        CREATE VIEW v AS SELECT visit() AS n;
    """)
    with pytest.raises(InputError, match="read-only transaction"):
        hetnet.load(postgres.place, tables="v")
    assert postgres.sql("SELECT * FROM visits") == []


def test_postgres_is_read_as_one_snapshot(postgres, shop_sql, tables, monkeypatch):
    postgres.sql(shop_sql)
    columns = Database.columns

    def interrupted(*arguments):
        postgres.sql("UPDATE maker SET name = 'changed'")
        return columns(*arguments)

    monkeypatch.setattr(Database, "columns", interrupted)
    assert tables(postgres.place)["maker"].rows[0] == ["101", "maker a"]


def test_chinook(shared):
    graph = hetnet.load(shared / "data/chinook/chinook.sqlite", label="GenreId")
    task = graph.task("Track", "GenreId")
    assert (len(task.X), len(task.labels.classes)) == (3503, 25)
