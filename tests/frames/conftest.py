import numpy as np
import pandas as pd
import polars as pl
import pyarrow as pa
import pytest

LIBRARIES = {
    "pandas": lambda frame: frame,
    "polars": pl.from_pandas,
    "lazy": lambda frame: pl.from_pandas(frame).lazy(),
    "arrow": lambda frame: pa.Table.from_pandas(frame, preserve_index=False),
}
WORDS = {"fruit": ["ripe", "sweet", "juicy"], "tool": ["steel", "sharp", "heavy"]}


@pytest.fixture(params=LIBRARIES)
def convert(request):
    """From a frame of pandas to one of each library."""
    return LIBRARIES[request.param]


@pytest.fixture(scope="session")
def goods():
    """Makes a table whose text, shop and price each tell its `kind`."""

    def make(count=60, seed=0):
        random = np.random.default_rng(seed)
        kinds = random.permutation(np.resize(list(WORDS), count))
        is_tool = kinds == "tool"
        return pd.DataFrame(
            {
                "item_id": np.arange(count) + 100,
                "text": [f"a {' '.join(random.choice(WORDS[kind], 3))} thing" for kind in kinds],
                "shop": pd.Categorical((2 * is_tool + random.integers(0, 2, count)).astype(str)),
                "price": (random.random(count) + 5 * is_tool).round(2),
                "kind": kinds,
            }
        )

    return make


@pytest.fixture
def shop(goods):
    """Two tables. The last ten items have no kind."""
    items = goods().rename(columns={"shop": "shop_id"}).astype({"shop_id": int})
    items["kind"] = items["kind"].where(items.index < 50)
    shops = pd.DataFrame({"shop_id": range(4), "title": [f"Shop number {n}" for n in range(4)]})
    return {"Item": items, "Shop": shops}
