import os
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from hetnet import AutoClassifier, load_model, save_model
from hetnet.core.errors import InputError, MissingExtraError
from hetnet.features import Embeddings
from hetnet.features.embeddings import VectorCache
from hetnet.features.sentence_model import SentenceModel, sentence_model
from hetnet.graph import GraphBuilder

NAME = "Xenova/all-MiniLM-L6-v2"
TEXTS = ["A kitten sleeps on the sofa.", "The cat is napping.", "Interest rates rose again."]


@pytest.fixture(autouse=True)
def own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("HETNET_CACHE", str(tmp_path / "cache"))


@pytest.fixture(scope="module")
def folder():
    hub = pytest.importorskip("huggingface_hub")
    pytest.importorskip("onnxruntime")
    try:
        sentence_model(NAME)
    except InputError as error:
        pytest.skip(str(error))
    return Path(hub.try_to_load_from_cache(NAME, "tokenizer.json")).parent


def test_texts_of_like_meaning_lie_close_without_sharing_a_word(folder):
    vectors = Embeddings(NAME).fit_transform([*TEXTS, " "])
    assert vectors.shape == (4, 384)
    assert np.linalg.norm(vectors, axis=1) == pytest.approx([1, 1, 1, 0], abs=1e-5)
    assert vectors[0] @ vectors[1] > 0.4 > 0.15 > vectors[0] @ vectors[2]


def test_a_vector_does_not_depend_on_its_batch(folder):
    embeddings = Embeddings(NAME, cache=False).fit(TEXTS)
    together = embeddings.transform([TEXTS[1], "long " * 900, "broken \ud800 text"])
    assert together[0] == pytest.approx(embeddings.transform(TEXTS[1:2])[0], abs=1e-5)
    assert not Path(os.environ["HETNET_CACHE"]).exists()


def test_the_cache_spares_the_network_and_minds_the_settings(folder, tmp_path, monkeypatch):
    place = str(tmp_path / "elsewhere")
    first = Embeddings(NAME, cache=place).fit_transform(TEXTS)
    assert not np.allclose(first, Embeddings(NAME, cache=place, max_tokens=4).fit_transform(TEXTS))
    monkeypatch.delattr(SentenceModel, "encode")
    assert (Embeddings(NAME, cache=place).fit_transform(TEXTS) == first).all()
    assert len(list(Path(place).iterdir())) == 1


def test_fields_are_chosen_and_a_title_goes_first(folder):
    builder = GraphBuilder()
    paper = builder.entity("p", "paper")
    builder.text(paper, "abstract", TEXTS[2])
    builder.text(paper, "title", TEXTS[0])
    X = builder.build().entities("paper")
    titles = Embeddings(NAME, fields=["title"]).fit(X)
    assert (titles.transform(X) == titles.transform(TEXTS[:1])).all()
    whole = Embeddings(NAME).fit(X)
    assert (whole.transform(X) == whole.encode([f"{TEXTS[0]}\n{TEXTS[2]}"])).all()
    with pytest.raises(InputError, match="Did you mean title"):
        Embeddings(NAME, fields=["titel"]).fit(X)


def test_a_folder_serves_as_a_name_and_a_changed_one_is_refused(folder, tmp_path):
    copy = shutil.copytree(folder, tmp_path / "model", copy_function=os.symlink)
    embeddings = Embeddings(str(copy), cache=False).fit(TEXTS)
    by_name = Embeddings(NAME).fit_transform(TEXTS)
    assert embeddings.transform(TEXTS) == pytest.approx(by_name, abs=1e-5)
    (copy / "1_Pooling").mkdir(exist_ok=True)
    (copy / "1_Pooling/config.json").unlink(missing_ok=True)
    (copy / "1_Pooling/config.json").write_text('{"pooling_mode_cls_token": true}')
    sentence_model.cache_clear()
    with pytest.raises(InputError, match="changed since training"):
        embeddings.transform(TEXTS)
    assert not np.allclose(Embeddings(str(copy)).fit_transform(TEXTS), by_name, atol=0.01)


def test_a_saved_model_finds_its_folder_from_elsewhere(folder, tmp_path, monkeypatch):
    shutil.copytree(folder, tmp_path / "small", copy_function=os.symlink)
    monkeypatch.chdir(tmp_path)
    model = AutoClassifier(embeddings="small").fit(TEXTS, ["pets", "pets", "money"])
    save_model(model, tmp_path / "model.hetnet")
    assert (tmp_path / "model.hetnet").stat().st_size < 1_000_000
    expected = model.predict_proba(["A puppy dozes."])
    monkeypatch.chdir(tmp_path / "cache")
    loaded = load_model(tmp_path / "model.hetnet")
    assert loaded.predict_proba(["A puppy dozes."]) == pytest.approx(expected)


def test_what_is_no_model_is_refused(tmp_path):
    pytest.importorskip("huggingface_hub")
    with pytest.raises(InputError, match="not a sentence model"):
        Embeddings(str(tmp_path)).fit(TEXTS)
    with pytest.raises(InputError, match="is no folder"):
        Embeddings(str(tmp_path / "missing")).fit(TEXTS)
    (tmp_path / "tokenizer.json").write_text("{")
    (tmp_path / "model.onnx").write_text("")
    with pytest.raises(InputError, match=r"tokenizer\.json: it cannot be read"):
        Embeddings(str(tmp_path)).fit(TEXTS)


def test_a_missing_extra_names_its_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "huggingface_hub", None)
    with pytest.raises(MissingExtraError, match=r"\[embeddings\]"):
        Embeddings("some/model").fit(TEXTS)


def test_many_writers_share_one_cache(tmp_path):
    def write(start):
        vectors = {bytes([n]): np.full(3, n) for n in range(start, start + 20)}
        VectorCache(tmp_path / "vectors.sqlite").put(vectors)

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(write, range(0, 80, 10)))
    found = VectorCache(tmp_path / "vectors.sqlite").get([bytes([n]) for n in range(100)])
    assert {key[0]: vector[0] for key, vector in found.items()} == {n: n for n in range(90)}


def test_a_damaged_cache_is_named(tmp_path):
    (tmp_path / "vectors.sqlite").write_text("not a database, by any means")
    with pytest.raises(InputError, match=r"vectors\.sqlite.*Delete the file"):
        VectorCache(tmp_path / "vectors.sqlite").get([b"k"])
