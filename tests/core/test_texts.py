import copy
import pickle

import numpy as np
import pyarrow as pa
import pytest

from hetnet.core import arrow, texts as module
from hetnet.core.texts import Texts
from hetnet.graph import GraphBuilder


def drawn(seed, count):
    rng = np.random.default_rng(seed)
    return ["".join(rng.choice(list("abé𝄞 \n\xa0"), rng.integers(5))) for _ in range(count)]


@pytest.mark.parametrize("count", [0, 1, 40, 3000])
def test_a_column_reads_like_its_list(count, monkeypatch):
    monkeypatch.setattr(module, "_AT_ONCE", 7)
    monkeypatch.setattr(arrow, "_AT_ONCE", 7)
    monkeypatch.setattr(module, "_FEW", 100)
    plain = drawn(count, count)
    sliced = pa.array(["before", *plain, "after"])[1:-1]
    for texts in (
        Texts(plain),
        Texts(iter(plain)),
        Texts(sliced),
        Texts(pa.chunked_array([sliced])),
    ):
        places = np.arange(count)[::-1]
        assert list(texts) == texts[:] == [texts[n] for n in range(-count, 0)] == plain
        assert texts.take(places) == plain[::-1]
        assert texts.are_blank(places).tolist() == [not text.strip() for text in plain[::-1]]
        assert texts.sizes.tolist() == [len(text.encode()) for text in plain]
        assert pickle.loads(pickle.dumps(texts)) == copy.deepcopy(texts) == texts
        with pytest.raises(IndexError):
            texts[count]


@pytest.mark.parametrize("few", [0, 30, 1000])
def test_positions_are_those_of_a_dict_as_a_column_grows(few, monkeypatch):
    monkeypatch.setattr(module, "_FEW", few)
    plain, texts = [], Texts()
    for seed in range(8):
        plain, texts = plain + drawn(seed, 20), texts + drawn(seed, 20)
        expected = {text: place for place, text in enumerate(plain)}
        assert dict(texts.positions) == expected
        assert len(texts.positions) == len(expected)
        assert "absent" not in texts.positions
        assert texts.positions.get(None, -1) == -1


def test_a_few_more_texts_do_not_copy_a_long_column(monkeypatch):
    monkeypatch.setattr(module, "_FEW", 10)
    plain = drawn(0, 46)
    texts = Texts(plain[:40]) + plain[40:43] + plain[43:]
    assert [texts[n] for n in range(-46, 46)] == plain * 2
    assert texts.arrow_at([45, 0]).to_pylist() == [plain[45], plain[0]]
    with pytest.raises(IndexError):
        texts[46]
    assert "arrow" not in vars(texts)
    assert list(texts + plain) == plain * 2
    assert texts.sizes.tolist() == [len(text.encode()) for text in plain]
    assert pickle.loads(pickle.dumps(texts + plain[:1])) == plain + plain[:1]


@pytest.mark.parametrize("few", [0, 10])
def test_replacing_leaves_the_first_column_as_it_was(few, monkeypatch):
    monkeypatch.setattr(module, "_FEW", few)
    texts = Texts(["a", "b", "c"])
    assert texts.replaced({2: "z", 0: ""}) == ["", "b", "z"]
    assert texts.replaced({1: "b"}) is texts
    assert texts.places_in(Texts(["c", "a", "c"])).tolist() == [1, -1, 0]


def test_half_of_a_surrogate_pair_is_no_character():
    assert Texts(["a\ud800", "b"]) == ["a?", "b"]


def test_names_in_bulk_are_those_of_each_entity():
    rng, builder = np.random.default_rng(0), GraphBuilder()
    for number, text in enumerate(drawn(0, 300)):
        entity = builder.entity(str(rng.integers(200)), "paper")
        field = rng.choice(["title", "name", "abstract", "note"])
        builder.text(entity, str(field), text * number, rng.choice([None, "en", "fi"]))
    graph = builder.build()
    entities = rng.permutation(len(graph))
    assert graph.naming.name_each(entities) == list(map(graph.naming.name, entities.tolist()))
