"""Predictions as a new table of a database."""

import pytest

import hetnet
from hetnet import InputError
from hetnet_adapters.databases import writing

TASK = "--target", "item", "--label", "kind"
EXPECTED = [(n, "toy" if n % 2 else "tool") for n in range(1, 7)]


def predictions_for(place, **options):
    task = hetnet.load(place, label="kind", **options).task("item", "kind")
    return hetnet.AutoClassifier().fit(task.X, task.labels).classify(task.unlabelled)


def test_a_new_table_joins_back_and_is_never_replaced_or_learned_from(
    database, shop_sql, run, tables
):
    database.sql(shop_sql)
    items, name = database.sql("SELECT * FROM item"), 'My "guess" 5%; --'
    command = "classify", database.place, *TASK, "-o", database.place
    refused = run(*command)
    assert refused.status == 2 and "--out-table" in refused.err
    assert run(*command, "--out-table", name).status == 0
    joined = 'SELECT sku, label FROM item JOIN "My ""guess"" 5%; --" USING (sku) ORDER BY sku'
    assert database.sql(joined) == EXPECTED
    for taken in (name, "ITEM"):
        refused = run(*command, "--out-table", taken)
        assert "already has a table" in refused.err and "Evidence" not in refused.out
    assert (database.sql("SELECT * FROM item"), database.sql(joined)) == (items, EXPECTED)
    assert list(tables(database.place)) == ["item", "maker"]


def test_keys_keep_their_stored_type_and_spelling(database, shop_sql, request):
    kind = request.node.callspec.params["database"]
    code = "randomblob(16)" if kind == "sqlite" else "gen_random_uuid()"
    database.sql(f"""
        {shop_sql.replace(" item ", " stock ")}
        CREATE TABLE item (
            label {"BLOB" if kind == "sqlite" else "UUID"}, shelf TEXT, nr INT, kind TEXT,
            origin INT REFERENCES maker (nr), PRIMARY KEY (label, shelf));
        INSERT INTO item SELECT {code}, '007 ', sku, kind, origin FROM stock;
        DROP TABLE stock;
    """)
    predictions_for(database.place).to_database(database.place, "guess")
    joined = (
        "SELECT nr, g.label FROM item i JOIN guess g ON key_label = i.label AND g.shelf = i.shelf"
    )
    assert database.sql(f"{joined} ORDER BY nr") == EXPECTED


def test_a_failure_leaves_no_table(database, shop_sql, monkeypatch):
    database.sql(shop_sql)
    predictions, insert = predictions_for(database.place), writing._insert

    def interrupted(*arguments):
        insert(*arguments)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(writing, "_insert", interrupted)
        predictions.to_database(database.place, "guess")
    predictions.to_database(database.place, "guess")
    assert database.sql("SELECT count(*) FROM guess") == [(6,)]


def test_another_database_or_a_new_file_takes_the_table(sqlite, duck, postgres, shop_sql, tmp_path):
    sqlite.sql(shop_sql)
    predictions = predictions_for(sqlite.place)
    postgres.sql("CREATE SCHEMA ml")
    for database, name in ((duck, "guess"), (postgres, "ml.guess")):
        predictions.to_database(database.place, name)
        assert database.sql(f"SELECT sku, label FROM {name} ORDER BY sku") == EXPECTED
    assert sorted(tmp_path.iterdir()) == [duck.place, sqlite.place]


@pytest.mark.parametrize("kind", ["sqlite", "duck"])
def test_no_output_replaces_a_database(kind, request, shop_sql, sample, run, tmp_path):
    database = request.getfixturevalue(kind)
    database.sql(shop_sql)
    path = database.place.rename(tmp_path / "shop.ttl")
    data = path.read_bytes()
    for command in (["classify", sample, "--label", "subject"], ["convert", sample]):
        assert "database" in run(*command, "-o", path).err
    with pytest.raises(InputError, match="database"):
        hetnet.save(hetnet.load(sample), path)
    assert path.read_bytes() == data


def test_what_is_no_database_takes_no_table(sample, run, tmp_path):
    (notes := tmp_path / "notes.db").write_text("my notes")
    for out in (notes, tmp_path / "a.decisions.sqlite", tmp_path / "a.csv"):
        done = run("classify", sample, "--label", "subject", "-o", out, "--out-table", "guess")
        assert "no table can be added" in done.err
    assert (list(tmp_path.iterdir()), notes.read_text()) == ([notes], "my notes")


def test_a_saved_model_writes_the_keys_of_the_grown_database(database, shop_sql, run, tmp_path):
    database.sql(shop_sql)
    model = tmp_path / "m.hetnet"
    assert run("train", database.place, *TASK, "-o", model).status == 0
    database.sql("INSERT INTO item VALUES (61, 102, 3, NULL)")
    for command, name in ((["predict"], "guess"), (["review", "results"], "result")):
        out = "-o", database.place, "--out-table", name
        assert run(*command, model, database.place, *out).status == 0
        joined = f"SELECT sku, label FROM item JOIN {name} USING (sku) WHERE kind IS NULL"
        assert sorted(database.sql(joined)) == [*EXPECTED, (61, "toy")]


def test_rows_without_a_key_are_refused(sqlite, shop_sql, run, monkeypatch):
    sqlite.sql(f"""
        {shop_sql.replace(" item ", " stock ")}
        CREATE TABLE item AS SELECT origin, price, kind FROM stock; DROP TABLE stock;
    """)
    with pytest.raises(InputError, match="its rows have no key"):
        predictions_for(sqlite.place).to_database(sqlite.place, "guess")
    monkeypatch.setattr(hetnet.AutoClassifier, "fit", lambda *_: pytest.fail("it trained"))
    refused = run("classify", sqlite.place, *TASK, "-o", sqlite.place, "--out-table", "guess")
    assert refused.status == 2 and "its rows have no key" in refused.err
