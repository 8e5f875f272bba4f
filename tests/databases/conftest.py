"""Real servers on loopback, and a small shop in each kind of database."""

import itertools
import os
import random
import shutil
import socket
import sqlite3
import subprocess
import tempfile
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from urllib.parse import quote

import duckdb
import psycopg
import pytest

PASSWORD = "hush@/:?#& é'q"
_numbers = itertools.count()


@pytest.fixture(scope="session")
def free_port():
    def free_port():
        with socket.create_server(("127.0.0.1", 0)) as listener:
            return listener.getsockname()[1]

    return free_port


@pytest.fixture
def closed_port():
    """A port that this test holds, and at which nothing listens."""
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield held.getsockname()[1]


@pytest.fixture(scope="session")
def postgres_port(free_port):
    found = shutil.which("initdb") or max(
        Path("/usr/lib/postgresql").glob("*/bin/initdb"), default=None
    )
    if not found:
        pytest.skip("PostgreSQL is not installed")
    # It refuses to run as root, and no other user may enter pytest's folders.
    user, port = "nobody" if os.geteuid() == 0 else None, free_port()
    with tempfile.TemporaryDirectory() as folder:

        def run(program, *arguments):
            command = [Path(found).with_name(program), "-D", "data", *arguments]
            subprocess.run(command, user=user, cwd=folder, check=True, stdout=subprocess.DEVNULL)

        Path(folder, "password").write_text(PASSWORD, encoding="utf-8")
        if user:
            shutil.chown(folder, user)
        run(
            "initdb", "-N", "-Uann", "-Ascram-sha-256", "--pwfile=password", "-EUTF8", "--no-locale"
        )
        settings = f"-p {port} -h 127.0.0.1 -k '' -F"
        run("pg_ctl", "start", "-l", "log", "-o", settings)
        try:
            yield port
        finally:
            run("pg_ctl", "stop", "-m", "immediate")


@pytest.fixture
def postgres(postgres_port):
    """An empty database: `place` is its address, and `sql` runs statements in it."""
    name, host = f"shop{next(_numbers)}", f"127.0.0.1:{postgres_port}"
    server = f"postgresql://ann:{quote(PASSWORD, safe='')}@{host}"
    with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
        connection.execute(f"CREATE DATABASE {name}")
    with psycopg.connect(f"{server}/{name}", autocommit=True) as connection:

        def sql(text):
            cursor = connection.execute(text)
            return cursor.fetchall() if cursor.description else None

        yield SimpleNamespace(
            place=f"{server}/{name}", sql=sql, public=f"{host}/{name}", password=PASSWORD
        )


@pytest.fixture
def sqlite(tmp_path):
    place = tmp_path / "shop.sqlite"

    def sql(text):
        with closing(sqlite3.connect(place)) as connection:
            is_query = text.startswith("SELECT")
            return (connection.execute if is_query else connection.executescript)(text).fetchall()

    return SimpleNamespace(place=place, sql=sql)


@pytest.fixture
def duck(tmp_path):
    place = tmp_path / "shop.duckdb"

    def sql(text):
        with duckdb.connect(place) as connection:
            return connection.execute(text).fetchall()

    return SimpleNamespace(place=place, sql=sql)


@pytest.fixture(params=["sqlite", "duck", "postgres"])
def database(request):
    return request.getfixturevalue(request.param)


@pytest.fixture(scope="session")
def shop_sql():
    """Only an item's maker tells its kind. Items 1 to 6 have none; the odd ones are toys."""
    draw = random.Random(0)
    makers = ", ".join(f"({n}, 'maker {'abcdef'[n - 101]}')" for n in range(101, 107))
    items = ", ".join(
        f"({n}, {101 + 2 * draw.randrange(3) + n % 2}, {draw.randrange(100) / 4}, "
        + ("NULL)" if n <= 6 else "'toy')" if n % 2 else "'tool')")
        for n in range(1, 61)
    )
    return f"""
        CREATE TABLE maker (nr INTEGER PRIMARY KEY, name TEXT);
        CREATE TABLE item (
            sku INTEGER PRIMARY KEY, origin INTEGER REFERENCES maker (nr), price REAL, kind TEXT);
        INSERT INTO maker VALUES {makers};
        INSERT INTO item VALUES {items};
    """


@pytest.fixture
def tables(monkeypatch):
    """`tables(place)` gives by name the tables that a database's reader hands on."""
    import hetnet
    from hetnet_adapters.tables.assembly import TableSet

    add = TableSet.add

    def tables(place, **options):
        found = {}
        monkeypatch.setattr(
            TableSet, "add", lambda self, table: add(self, found.setdefault(table.name, table))
        )
        hetnet.load(place, **options)
        monkeypatch.setattr(TableSet, "add", add)
        return found

    return tables
