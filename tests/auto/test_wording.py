"""Sources are named in good English, however the tables and columns are spelt."""

import pandas as pd
import pytest

import hetnet
from hetnet.classify.auto.wording import phrase
from hetnet.graph.exploring import explore

PEOPLE = pd.DataFrame(
    {
        "playerID": [f"p{n}" for n in range(60)],
        "birthCountry": [["Cuba", "Japan", "Peru"][n % 3] for n in range(60)],
        "bats": ["LR"[n % 2] for n in range(60)],
    }
)
ROWS = pd.DataFrame(
    {
        "playerID": [f"p{n % 60}" for n in range(180)],
        "lgID": [["AL", "NL", "FL"][n * n % 7 % 3] for n in range(180)],
        "runs": [n * 1.5 for n in range(180)],
    }
)


@pytest.mark.parametrize("as_files", [False, True])
@pytest.mark.parametrize(
    ("table", "rows"),
    [
        ("Batting", "batting rows"),
        ("ratings", "ratings"),
        ("GameEntries", "game entries"),
        ("matches", "matches"),
    ],
)
def test_tables_and_columns_are_put_into_words(table, rows, as_files, tmp_path):
    frames = {"People": PEOPLE, table: ROWS}
    for name, frame in frames.items():
        frame.to_csv(tmp_path / f"{name}.csv", index=False)
    graph = hetnet.load(tmp_path if as_files else frames)
    people = graph.members_of("urn:hetnet:type:people")
    assert {phrase(graph, walks) for walks in explore(graph, people, 2)} >= {
        "the person",
        "the person's birth country",
        "the person's bats",
        "the people of the person's birth country",
        f"the person's {rows}",
        f"the lg values of the person's {rows}",
    }
    assert "birthcountry" in graph.types
