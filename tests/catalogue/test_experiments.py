"""Models from TOML, and comparisons."""

import json

import numpy as np
import pytest
from sklearn.model_selection import LeaveOneOut, cross_val_predict, cross_val_score

import hetnet
from hetnet import InputError, make_model
from hetnet.models import compare, cross_validate, model_from

PIPELINE = """
type = "hybrid"
weights = { text = 2, venue = 1, forest = 1, rules = 1 }
decide = { type = "scut-fbr", fbr = 0.2 }

[[augment]]
type = "class-dependency"
strength = 0.1

[members.text]
type = "knn"
k = 7

[members.text.representation]
weighting = "tfc"
augment = [{ type = "field-weights", title = 0.7 }]

[members.venue]
type = "relational"
path = "venue"

[members.forest]
type = "sklearn.ensemble.RandomForestClassifier"
n_estimators = 3

[members.rules]
type = "rules/bayes.pd"
"""


@pytest.fixture
def config(tmp_path):
    def write(text, name="model.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, encoding="utf-8")
        return tmp_path / name

    return write


def test_a_file_describes_a_whole_pipeline(config, task):
    config("_import(naive_bayes);", "rules/bayes.pd")
    model = make_model(config(PIPELINE), seed=3)
    settings = model.get_params()
    assert settings["text__learner__k"] == 7
    assert settings["text__representation__weighting"] == "tfc"
    assert settings["forest__learner__n_estimators"] == 3
    assert settings["augment"][0].strength == 0.1
    assert (settings["decide__fbr"], settings["text__random_state"]) == (0.2, 3)
    model.set_params(augment=[]).fit(task.X, task.y)
    assert model.weights_["text"] == 0.4


def test_a_name_keeps_its_defaults_under_changes(config):
    model = make_model(
        config('\ufefftype = "mixture-naive-bayes"\r\n[representation]\r\nterms = 9\r\n')
    )
    assert repr(model.learner) == repr(make_model("mixture-naive-bayes").learner)
    assert model.representation.terms == 9
    assert model.representation.weighting == "count"


def test_learners_nest_and_files_build_on_each_other(config):
    config('type = "bagging"\nlearner = { type = "knn", k = 3 }', "parts/base.toml")
    model = make_model(config('type = "parts/base.toml"\nrounds = 2'))
    assert repr(model.learner) == "Bagging(learner=KNN(k=3), rounds=2)"
    assert repr(make_model(config('[learner]\ntype = "rocchio"')).learner) == "Rocchio()"


def test_paths_start_from_the_file_s_folder(config):
    costs = config("predicted,true,cost\na,b,3", "parts/costs.csv")
    path = config(
        'type = "svm"\n[decide]\ntype = "minimum-cost"\ncosts = "costs.csv"', "parts/m.toml"
    )
    assert make_model(path).decide.costs == str(costs.resolve())


@hetnet.register("test-halve")
class Halve(hetnet.ScoreAugmenter):
    def __init__(self, column=0):
        self.column = column

    def transform(self, values, X):
        values[:, self.column] /= 2
        return values


def test_a_registered_class_works_in_a_file(config):
    path = config('type = "knn"\naugment = [{ type = "test-halve", column = 1 }]')
    model = make_model(path).fit(["red", "blue"], ["a", "b"])
    np.testing.assert_allclose(model.predict_proba(["red blue"]), [[2 / 3, 1 / 3]])


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ('type = "knn"\nkk = 3', "line 2: there is no key 'kk'. Did you mean k.*decide.*vote"),
        ('type = "knn"\n\nk = 0', "line 3: k is 0"),
        ('type = "knn"\nk = true', "line 2: k is True"),
        ('type = "svm"\nC = inf', "line 2: C is inf"),
        ('type = "knn"\nnormalise = "no"', "line 2.*true or false"),
        ('type = "kmn"', "line 1.*Did you mean knn"),
        ('type = "os.system"', "no model 'os.system'"),
        ('type = "sklearn.SVC"\nC = -1', "'C' parameter"),
        ("k = 3", "no type.*knn"),
        ("", "no type"),
        ("type = knn\n", "line 1: it is not valid TOML"),
        ('type = "svm"\n[representation]\nterm = 5', "line 3.*Did you mean terms"),
        ('[members.a]\ntype = "knn"\nk = 1\n[members.b]\ntype = "svm"\nk = 1', "line 6.*'k'"),
        ('type = "svm"\n[[augment]]\ntype = "knn"', "line 2.*no augmenter 'knn'"),
        ('type = "svm"\ndecide = "minimum-cost"', "line 2.*needs the key 'costs'"),
        ('type = "svm"\ndecide = 3', "line 2.*no component"),
        ('type = "model.toml"', "includes itself"),
    ],
)
def test_a_mistake_gets_its_line_and_the_choices(config, text, words):
    with pytest.raises(InputError, match=f"model.toml.*{words}"):
        make_model(config(text))


def test_compare_gives_what_scikit_learn_does_on_the_same_folds(task):
    found = compare(["knn", "relational", "knn"], task, folds=3, seed=4)
    for name in ("knn", "relational"):
        cv = hetnet.StratifiedFolds(3, 4)
        expected = cross_val_score(make_model(name, 4), task.X, task.y, cv=cv)
        assert found[name].fold_micro_f1 == pytest.approx(expected)
    assert (found[0].p_micro, found[2].p_micro, found[2].p_macro) == (None, 1, 1)


@pytest.mark.parametrize(
    ("second", "words"),
    [
        ({"type": "relational", "path": "venu"}, "no relation 'venu'"),
        ({"type": "knn", "augment": [{"type": "collection-terms", "by": "shelf"}]}, "'shelf'"),
        ({"type": "knn", "representation": {"fields": ["titel"]}}, "Did you mean title"),
        ({"type": "knn", "decide": {"type": "minimum-cost", "costs": {"x": {"y": 2}}}}, "'x'"),
    ],
)
def test_a_later_model_or_member_is_refused_before_the_first_trains(
    second, words, task, monkeypatch
):
    monkeypatch.delattr(hetnet.Rocchio, "fit")
    with pytest.raises(InputError, match=words):
        compare(["rocchio", hetnet.model_from(second)], task)
    for kind in ("hybrid", "stacking"):
        model = hetnet.model_from({"type": kind, "members": {"a": "rocchio", "b": second}})
        with pytest.raises(InputError, match=words):
            model.fit(task.X, task.y)


def test_leave_one_out_agrees_with_scikit_learn(task):
    X, y, model = task.X[:20], task.y[:20], make_model("rocchio")
    outcome = cross_validate(model, X, y, folds="loo")
    expected = cross_val_predict(model, X, y, cv=LeaveOneOut())
    assert outcome.truth.classes[outcome.assigned.argmax(axis=1)].tolist() == expected.tolist()


def test_compare_from_the_command_line(run, sample, config, task):
    start = "compare", sample, "--label", "subject", "--model", "knn"
    assert "(better)" in run(*start, "--model", config('type = "hybrid"')).out
    rows = (f"{id},{label}" for id, label in zip(task.X.ids[:9], task.y, strict=False))
    test = config("\n".join(["entity,label", *rows]), "test.csv")
    found = json.loads(run(*start, "--model", "svm", "--test", test, "--json").out)
    assert (found["entities"], [m["model"] for m in found["models"]]) == (9, ["knn", "svm"])
    assert "loo" in run(*start, "--folds", "many").err


def test_scikit_learn_s_complaints_become_messages():
    with pytest.raises(InputError, match="KNeighborsClassifier cannot learn this"):
        make_model("sklearn.KNeighborsClassifier").fit(["red", "blue"], ["a", "b"])


def test_none_leaves_a_content_classifier_its_default_learner():
    assert model_from({"learner": "none"}).learner is None


def test_a_program_names_a_toml_file_in_a_folder_called_hetnet(tmp_path):
    (tmp_path / ".hetnet").mkdir()
    (tmp_path / ".hetnet" / "near.toml").write_text('type = "knn"\nk = 7')
    (program := tmp_path / "p.pd").write_text(
        '_model(near, ".hetnet/near.toml");\nscore(Class, Doc) :- near(Class, Doc);'
    )
    assert make_model(program).models["near"].learner.k == 7
