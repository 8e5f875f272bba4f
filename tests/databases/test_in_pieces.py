"""A server's tables on the engine duckdb."""

import pyarrow.parquet as pq

import hetnet


def test_a_server_is_read_in_pieces_and_its_keys_come_back(postgres, tmp_path):
    postgres.sql("""
        CREATE TABLE shop AS SELECT n AS id, 'Shop number ' || n AS name
            FROM generate_series(1, 60) n;
        ALTER TABLE shop ADD PRIMARY KEY (id);
        CREATE TABLE sale (
            shop_id int REFERENCES shop, line int, amount real, size int,
            PRIMARY KEY (shop_id, line));
        INSERT INTO sale SELECT n % 60 + 1, n / 60, n % 2 * 100 + n % 7,
            CASE WHEN n % 5 > 1 THEN n % 2 END FROM generate_series(0, 599) n""")
    with hetnet.LargeGraph(postgres.place, sample=1000) as graph:
        model = graph.train(hetnet.AutoClassifier(max_depth=1), "sale", "size")
        assert not graph.is_held
        graph.classify(model).save(tmp_path / "sizes.parquet")
        hetnet.save_model(model, tmp_path / "sizes.hetnet")
    rows = pq.read_table(tmp_path / "sizes.parquet").to_pylist()
    found = sorted((row["shop_id"], row["line"], row["label"]) for row in rows)
    assert found == sorted((n % 60 + 1, n // 60, n % 2) for n in range(600) if n % 5 < 2)
    assert postgres.password not in repr(model.training_.graph.report)
