"""Model files that are damaged, newer, older, or that hold what they should not."""

import ast
import inspect
import io
import json
import random
import zipfile
import zlib
from dataclasses import is_dataclass
from functools import cache

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer

import hetnet
from hetnet import KNN, ContentClassifier, InputError
from hetnet.core.registry import components
from hetnet.formats import limits
from hetnet.models.encoding import stored_names
from hetnet.text import Analyzer

TEXTS, LABELS = ["cats purr", "a cat naps", "dogs bark", "a dog digs"], ["c", "c", "d", "d"]


def saved(learner, path):
    hetnet.save_model(ContentClassifier(learner).fit(TEXTS, LABELS), path)
    return path


@pytest.fixture
def file(tmp_path):
    return saved(KNN(k=1), tmp_path / "m.hetnet")


@pytest.fixture
def forest(tmp_path):
    return saved(RandomForestClassifier(3), tmp_path / "m.hetnet")


def edit(path, name, change, *, forge=False, method=zipfile.ZIP_DEFLATED):
    """Change or remove a member. With `forge`, the manifest is made to agree."""
    with zipfile.ZipFile(path) as archive:
        members = {member: archive.read(member) for member in archive.namelist()}
    members[name] = change(members[name])
    if forge:
        manifest = json.loads(members["manifest.json"])
        manifest["crc32"][name] = zlib.crc32(members[name])
        members["manifest.json"] = json.dumps(manifest)
    with zipfile.ZipFile(path, "w", method) as archive:
        for member, data in members.items():
            if data is not None:
                archive.writestr(member, data)


def having(**values):
    return lambda data: json.dumps(json.loads(data) | values).encode()


def replacing(old, new):
    def change(data):
        assert old in data
        return data.replace(old, new)

    return change


def pickled(_):
    stream = io.BytesIO()
    np.save(stream, np.array([{}]), allow_pickle=True)
    return stream.getvalue()


def test_a_cut_or_flipped_file_is_refused_or_gives_the_same_results(file):
    whole, expected = file.read_bytes(), hetnet.load_model(file).predict_proba(TEXTS)
    chance, refused = random.Random(0), 0
    for attempt in range(400):
        at = chance.randrange(len(whole))
        flipped = bytes([whole[at] ^ 1 << chance.randrange(8)]) + whole[at + 1 :]
        file.write_bytes(whole[:at] + (flipped if attempt % 4 else b""))
        try:
            model = hetnet.load_model(file)
        except InputError as error:
            assert error.file == str(file) and error.cure
            refused += 1
        else:
            # A zip has bytes that mean nothing, such as its dates.
            assert (model.predict_proba(TEXTS) == expected).all()
    assert refused > 200


@pytest.mark.parametrize(
    ("name", "change", "forge", "message"),
    [
        ("manifest.json", having(format_version=99), False, "version 99.*Upgrade"),
        ("manifest.json", having(format_version="1"), False, "damaged"),
        ("manifest.json", having(format_version=0), False, "damaged"),
        ("manifest.json", having(crc32=[]), False, "damaged"),
        ("manifest.json", lambda data: b"[" * 100_000, False, "damaged"),
        ("manifest.json", lambda data: None, False, "damaged"),
        ("objects.json", lambda data: None, False, "damaged"),
        ("arrays/1.npy", lambda data: None, False, "damaged"),
        ("objects.json", replacing(b'"k": 1', b'"k": "one"'), False, "damaged"),
        ("objects.json", replacing(b'"knn"', b'"os.system"'), True, "'os.system', which is no"),
        ("objects.json", replacing(b'"iris"', b'"other"'), True, "damaged"),
        ("objects.json", having(root=[]), True, "damaged"),
        ("objects.json", having(objects=[{"class": "auto", "state": {}}]), True, "damaged"),
        ("objects.json", having(objects=[{"class": "auto", "state": 1}]), True, "damaged"),
        ("arrays/0.npy", lambda data: data[:-1], True, "damaged"),
        ("arrays/0.npy", pickled, True, "damaged"),
    ],
)
def test_an_edited_file_is_refused(file, name, change, forge, message):
    edit(file, name, change, forge=forge)
    with pytest.raises(InputError, match=f"m.hetnet: .*{message}"):
        hetnet.load_model(file)


def test_a_bomb_is_refused_before_it_is_unpacked(file, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 1 << 20)
    edit(file, "objects.json", lambda data: data + b" " * (16 << 20), forge=True)
    with pytest.raises(InputError, match="unpacks to more than"):
        hetnet.load_model(file)


def test_a_bomb_among_the_estimators_is_refused(forest, monkeypatch):
    def padded(data):
        with zipfile.ZipFile(stream := io.BytesIO(data), "a", zipfile.ZIP_DEFLATED) as archive:
            archive.writestr("padding", bytes(4 << 20))
        return stream.getvalue()

    monkeypatch.setattr(limits, "FREE_EXPANSION", 1 << 20)
    edit(forest, "estimators.skops", padded, forge=True)
    with pytest.raises(InputError, match="unpacks to more than"):
        hetnet.load_model(forest)


def test_a_method_that_unpacks_without_a_bound_is_refused(file):
    edit(file, "objects.json", bytes, method=zipfile.ZIP_BZIP2)
    with pytest.raises(InputError, match="damaged"):
        hetnet.load_model(file)


def test_the_most_repetitive_model_is_no_bomb(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FREE_EXPANSION", 0)
    model = ContentClassifier().fit(TEXTS, LABELS)
    model.learner_.drift_ = np.zeros(32 << 20, np.uint8)
    hetnet.save_model(model, tmp_path / "m.hetnet")
    assert len(hetnet.load_model(tmp_path / "m.hetnet").learner_.drift_) == 32 << 20


def test_a_setting_that_the_file_lacks_gets_its_default(file):
    edit(file, "objects.json", replacing(b'"k": 1, ', b""), forge=True)
    assert hetnet.load_model(file).learner.k == KNN().k != 1


def test_a_file_holds_what_components_state_and_no_private_attribute(task, tmp_path):
    model = hetnet.HierarchicalClassifier(hierarchy=dict.fromkeys(task.y, "all")).fit(
        task.X, task.y
    )
    model._scratch = model.model_.sources_[0].learner_.scratch = object()
    hetnet.save_model(model, tmp_path / "m.hetnet")
    with zipfile.ZipFile(tmp_path / "m.hetnet") as archive:
        objects = json.loads(archive.read("objects.json"))["objects"]
    states = {entry["class"]: entry["state"] for entry in objects}
    assert [key for state in states.values() for key in state if key.startswith("_")] == []
    assert "tree" in states["hierarchical"]
    assert (
        states["graph.nodes"]["ids"].keys()
        == states["graph.literals"]["values"].keys()
        == {"strings"}
    )


def test_every_built_in_component_states_what_it_stores():
    ours = [cls for cls in components().values() if cls.__module__.startswith("hetnet.")]
    assert [c for c in ours if not (is_dataclass(c) or hasattr(c, "stores"))] == []
    assert [key for cls in ours for key in stored_names(cls) if key.startswith("_")] == []


def test_a_saved_model_keeps_the_constants_that_it_was_trained_with(tmp_path, monkeypatch):
    before = hetnet.load_model(saved(hetnet.SVM(), tmp_path / "m.hetnet")).predict_proba(["a cat"])
    monkeypatch.setattr(hetnet.SVM, "slope", 1.0)
    monkeypatch.setattr("hetnet.text.analyzer.stop_words", lambda language: frozenset(["cat"]))
    assert (hetnet.load_model(tmp_path / "m.hetnet").predict_proba(["a cat"]) == before).all()


def test_another_scikit_learn_is_named(forest, caplog):
    edit(forest, "manifest.json", having(scikit_learn_version="0.1.2"))
    assert len(hetnet.load_model(forest).predict(TEXTS)) == 4
    assert "saved with scikit-learn 0.1.2" in caplog.text
    edit(forest, "estimators.skops", lambda data: data[:99], forge=True)
    with pytest.raises(InputError, match=r"pip install scikit-learn==0\.1\.2"):
        hetnet.load_model(forest)


def test_a_function_inside_an_estimator_is_not_saved(tmp_path):
    pipeline = make_pipeline(FunctionTransformer(abs), RandomForestClassifier(1))
    with pytest.raises(InputError, match=r"builtins\.abs, which a model file may not contain"):
        saved(pipeline, tmp_path / "m.hetnet")


def test_every_fitted_attribute_of_a_built_in_class_is_stored():
    @cache
    def fitted(cls):
        nodes = ast.walk(ast.parse(inspect.getsource(cls)))
        targets = (n for n in nodes if isinstance(n, ast.Attribute) and type(n.ctx) is ast.Store)
        return {n.attr for n in targets if n.attr[-1] == "_" and ast.unparse(n.value) == "self"}

    missing = {
        f"{name}.{attribute}"
        for name, cls in components().items()
        if cls.__module__.startswith("hetnet.")
        for base in cls.__mro__
        if base.__module__.startswith("hetnet.")
        for attribute in fitted(base) - set(stored_names(cls).values())
    }
    assert missing == set() and "r_" in fitted(hetnet.RCut)


def test_a_path_is_saved_as_text(tmp_path):
    (costs := tmp_path / "costs.csv").write_text("true,predicted,cost\nc,d,3\n")
    model = ContentClassifier(decide=hetnet.MinimumCost(costs)).fit(TEXTS, LABELS)
    hetnet.save_model(model, tmp_path / "m.hetnet")
    assert hetnet.load_model(tmp_path / "m.hetnet").decide.costs == str(costs)


def test_a_model_with_an_unregistered_part_says_how_to_save_it(tmp_path):
    class Mine(hetnet.ScoreAugmenter):
        def transform(self, values, X):
            return values

    with pytest.raises(InputError, match="register"):
        hetnet.save_model(ContentClassifier(augment=[Mine()]).fit(TEXTS, LABELS), tmp_path / "m")
    assert not list(tmp_path.iterdir())


def test_a_saved_analyzer_keeps_the_length_of_its_phrases(tmp_path, monkeypatch):
    texts = ["big red cats", "old grey dogs"] * 3
    model = ContentClassifier(hetnet.NaiveBayes(), hetnet.Representation("count", phrases=True))
    before = model.fit(texts, ["cat", "dog"] * 3).predict_proba(texts)
    hetnet.save_model(model, tmp_path / "m.hetnet")
    # As if a later release had another default.
    monkeypatch.setattr(Analyzer, "longest_phrase", 2)
    defaults = (*Analyzer.__init__.__defaults__[:-1], 2)
    monkeypatch.setattr(Analyzer.__init__, "__defaults__", defaults)
    assert (hetnet.load_model(tmp_path / "m.hetnet").predict_proba(texts) == before).all()
    assert model.fit(texts, ["cat", "dog"] * 3).predict_proba(texts) != pytest.approx(before)
