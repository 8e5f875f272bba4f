"""Tables and Parquet files as relations."""

import duckdb
import openpyxl
import pytest
import sqlglot

from hetnet.core.errors import InputError
from hetnet.rules import Program, relation_files
from hetnet.rules.engines import DuckDB

CLEAN = [(0.5, "007", "NA"), (1.25, "café", "")]


@pytest.fixture
def large(monkeypatch):
    """Every table counts as large, so the engine reads it."""
    monkeypatch.setattr(relation_files, "SMALL_TABLE", -1)


def read(path, content=None):
    if content is not None:
        path.write_bytes(content)
    return Program("p(X, Y) :- e(X, Y);").run("p", {"e": path}).rows


@pytest.mark.parametrize(
    "content",
    [
        "id,note,weight\n007,NA,0.5\ncafé,,1.25\n".encode(),
        "Weight ;id;note\r\n0,5;007;NA\r\n;;\r\n1,25;café;\r\n".encode("cp1252"),
        "id\tnote\tweight\n007\tNA\t0.5\ncafé\t\t1.25\n".encode("utf-16"),
        'My links\n\nid, note, weight\r\n007, NA,"0,5"\ncafé,,"1,25"'.encode("utf-8-sig"),
    ],
    ids=["clean", "semicolons", "utf-16", "title"],
)
def test_a_table_however_it_was_saved(tmp_path, content):
    assert read(tmp_path / "e.csv", content) == CLEAN


def test_a_workbook(tmp_path):
    book = openpyxl.Workbook()
    for row in [("weight", "id", "note"), *CLEAN]:
        book.active.append(row)
    book.save(tmp_path / "e.xlsx")
    assert read(tmp_path / "e.xlsx") == CLEAN


def test_the_engine_reads_a_table_as_hetnet_does(tmp_path, request):
    path = tmp_path / "year=2020" / "my [1] it's.csv"
    path.parent.mkdir()
    content = '\ufeffWeight,id,note\r\n 0.5 ,007, NA\r\n,,\r\n1e-1,"a,""b",\'=c\r\n\r\n'.encode()
    small = read(path, content)
    request.getfixturevalue("large")
    assert read(path) == small == [(0.5, "007", "NA"), (0.1, 'a,"b', "=c")]


def test_a_table_as_a_spreadsheet_saves_it(tmp_path, large):
    path = tmp_path / "my [1] table.csv"
    path.write_bytes('\ufeffWeight,id,note\r\n 0.5 ,007,NA\r\n1e-1,"a\r\nb",\r\n\r\n'.encode())
    result = Program("").run("e", {"e": path})
    assert result.columns == ["weight", "id", "note"]
    assert result.rows == [(0.5, "007", "NA"), (0.1, "a\r\nb", "")]


def test_a_first_row_that_looks_like_data_gets_a_notice(tmp_path, caplog):
    assert read(tmp_path / "e.csv", b"ann,bob\nbob,cy\n") == [(1, "bob", "cy")]
    assert "ann, bob, is taken as a header" in caplog.text


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "empty"),
        (b"from,to\na,b\nc\n", "line 3"),
        (b"from,to,weight\na,b,heavy\n", "line 2: 'heavy' is not a weight"),
        (b'from,to,weight\na,b,"1,200"\n', "'1,200' is not a weight"),
        (b"from\na\n", "takes 1 argument, not 2"),
    ],
)
def test_bad_tables(tmp_path, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path / "e.csv", content)


@pytest.mark.parametrize(
    ("content", "words"),
    [
        (b"", "no header"),
        (b"from;to\na;b\n", "not split by commas"),
        (b"from,to\na,b\nc\n", "Line: 3"),
        (b"from,to,weight\na,b,heavy\n", "column weight has no number in the row with a, b"),
        (b"from,to,weight\na,b,1e999\n", "column weight has no number"),
        (b"from,to\ncaf\xe9,b\n", "UTF-8"),
    ],
)
def test_bad_large_tables(tmp_path, large, content, words):
    with pytest.raises(InputError, match=words):
        read(tmp_path / "e.csv", content)


def test_a_broken_parquet_file(tmp_path):
    with pytest.raises(InputError, match=r"e\.parquet: cannot be read"):
        read(tmp_path / "e.parquet", b"PAR1 and then nothing")


def test_the_folders_of_partitioned_parquet_are_a_column(tmp_path):
    (part := tmp_path / "e.parquet" / "id=007").mkdir(parents=True)
    duckdb.sql("SELECT 'x' AS name").write_parquet(str(part / "part.parquet"))
    assert read(part.parent) == [(1, "x", "007")]
    with pytest.raises(InputError, match="takes 1 argument"):
        read(part / "part.parquet")


def test_duckdb_fetches_nothing():
    with pytest.raises(InputError, match="only local files"):
        read("http://127.0.0.1:9/e.parquet")
    database = DuckDB()._open()
    settings = ", ".join(
        f"current_setting('auto{s}_known_extensions')" for s in ("install", "load")
    )
    assert list(database.rows(sqlglot.parse_one(f"SELECT {settings}"))) == [(False, False)]
    database.close()
