"""A model reads its tables again after they have changed."""

import pytest

import hetnet


def trained(place):
    task = hetnet.load(place, label="kind").task("item", "kind")
    return hetnet.AutoClassifier().fit(task.X, task.labels)


def scores(model, place):
    X = hetnet.entities_for(model, hetnet.load_for(model, place))
    return dict(zip(X.ids, model.predict_proba(X).tolist(), strict=True))


@pytest.mark.parametrize("origin", ["101", "NULL"])
def test_a_changed_key_replaces_the_old_one(sqlite, shop_sql, origin):
    sqlite.sql(f"""
        {shop_sql}
        CREATE TABLE rival (sku REFERENCES item, nr REFERENCES maker, PRIMARY KEY (sku, nr));
        INSERT INTO rival VALUES (9, 101), (9, 102), (10, 101), (11, 103);
    """)
    model = trained(sqlite.place)
    sqlite.sql(f"""
        UPDATE item SET origin = {origin} WHERE sku = 1;
        INSERT INTO item SELECT 61, origin, price, kind FROM item WHERE sku = 1;
    """)
    found = scores(model, sqlite.place)
    assert found["1"] == pytest.approx(found["61"], abs=0.02)


def test_a_changed_category_in_a_file_replaces_the_old_one(tmp_path):
    rows = [f"{n},{'ab'[n % 2]},thing number {n},{('tool', 'toy')[n % 2]}" for n in range(2, 40)]
    path = tmp_path / "items.csv"
    path.write_text("\n".join(["id,shelf,name,kind", "1,b,thing number 1,", *rows]))
    task = hetnet.load(path).task(label="kind")
    model = hetnet.AutoClassifier().fit(task.X, task.labels)
    path.write_text("\n".join(["id,shelf,name,kind", "1,a,thing number 1,", *rows]))
    assert scores(model, path)["1"][0] > 0.9


def test_rows_whose_labels_are_gone_are_not_dropped_in_silence(sqlite, shop_sql, caplog):
    sqlite.sql(shop_sql)
    model = trained(sqlite.place)
    sqlite.sql("UPDATE item SET kind = NULL WHERE sku IN (7, 8)")
    assert len(scores(model, sqlite.place)) == 6
    assert "Passed over 2 without a label here" in caplog.text


def test_logins_and_tokens_are_not_read(sqlite, shop_sql, tables):
    sqlite.sql(f"""
        {shop_sql}
        ALTER TABLE maker ADD api_key TEXT; ALTER TABLE maker ADD reset_password_token TEXT;
        CREATE TABLE django_session (session_key TEXT PRIMARY KEY, session_data TEXT);
        INSERT INTO django_session VALUES ('a', 'b');
    """)
    found = tables(sqlite.place)
    assert found.keys() == {"item", "maker"} and found["maker"].header == ["nr", "name"]
    assert "django_session" in tables(sqlite.place, tables=["item", "django_session"])
