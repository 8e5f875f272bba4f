"""A password goes to its server, and nowhere else."""

import pickle
import traceback
import zipfile
from pathlib import Path

import pytest

import hetnet
from hetnet import InputError
from hetnet.core.addresses import place_named


@pytest.mark.parametrize(
    "password", ["hush", "hu@sh", "hu/sh", "hu#sh", "hu?sh", "hu:sh", "1/hush", "hu&sh", "hu sh@"]
)
@pytest.mark.parametrize(
    "form", ["postgresql://ann:{}@db:5432/shop", "postgresql://db:5432/shop?user=a@b&password={}"]
)
def test_an_unescaped_password_is_found_and_never_shown(form, password):
    address = place_named(form.format(password))
    url = address.parts_of_url
    assert url.parameters.get("password", url.password) == password
    assert str(address) == "postgresql://db:5432/shop"
    assert b"hu" not in repr((address, url)).encode() + pickle.dumps(address)


def test_nothing_that_a_run_leaves_has_the_password(postgres, shop_sql, run, tmp_path):
    postgres.sql(shop_sql)
    typed = f"postgres://ann:{postgres.password}@{postgres.public}"
    in_query = f"postgresql://{postgres.public}?user=ann&password={postgres.password}"
    model, task = tmp_path / "shop.hetnet", ("--target", "item", "--label", "kind")
    runs = [
        run("train", typed, *task, "-o", model),
        run("predict", model, in_query, "-o", tmp_path / "out.ttl"),
        run("explain", model, "1", "--in", postgres.place),
        run("evaluate", in_query, *task, "--folds", 2, "--report", tmp_path / "report.html"),
        run("inspect", typed, "--json"),
        run("convert", typed, "-o", tmp_path / "graph.nt"),
    ]
    assert [done.status for done in runs] == [0] * len(runs), runs
    with zipfile.ZipFile(model) as archive:
        left = [archive.read(name) for name in archive.namelist()]
    left += [path.read_bytes() for path in tmp_path.iterdir()] + [repr(runs).encode()]
    assert b"hush" not in b"".join(left)
    # The model has its graph, and needs no server.
    postgres.sql("DROP TABLE item, maker")
    assert "toy" in run("explain", model, "1").out


def test_a_column_of_passwords_is_read_only_if_named(sqlite, tables):
    sqlite.sql("""
        CREATE TABLE account (id INT PRIMARY KEY, PasswordHash TEXT, password_changed DATE);
        INSERT INTO account VALUES (1, 'hush', '2020-01-01');
    """)
    assert tables(sqlite.place)["account"].header == ["id", "password_changed"]
    assert "hush" in tables(sqlite.place, columns={"PasswordHash": "text"})["account"].rows[0]


def test_no_failure_shows_the_password(postgres, closed_port, run):
    host = postgres.public.partition("/")[0]
    for place in (
        f"postgresql://ann:hush-wrong@{postgres.public}",
        f"postgresql://ann:hush@127.0.0.1:{closed_port}/shop",
        f"mysql://ann:hush@127.0.0.1:{closed_port}/shop?odd=1",
        f"{postgres.place}?sslmode=nonsense&sslpassword=hush",
        f"{postgres.place}&password=hush",
        f"postgresql://ann:hush@{host}:x/shop",
        f"oracle://ann:hush@{host}/shop",
        "dbname=shop password=hush",
        Path(f"postgresql://ann:hush-wrong@{postgres.public}"),
    ):
        with pytest.raises(InputError) as caught:
            hetnet.load(place)
        assert "hush" not in "".join(traceback.format_exception(caught.value))
        done = run("inspect", place)
        assert done.status == 2 and "hush" not in done.err


def test_an_address_in_the_wrong_place_is_not_quoted(sample, run, closed_port):
    place = f"postgresql://ann:hush@127.0.0.1:{closed_port}/shop"
    for arguments in (
        [place],
        ["demo", place],
        ["classify", sample, "--top", place],
        ["classify", sample, f"--labels={place}"],
        ["convert", sample, f"-o{place}"],
        ["predict", place, sample],
    ):
        done = run(*arguments)
        assert done.status == 2 and "hush" not in done.err, arguments
