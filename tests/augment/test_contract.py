from pathlib import Path

import numpy as np
import pytest
from sklearn.base import clone

import hetnet
from hetnet import (
    KNN,
    ContentClassifier,
    HybridClassifier,
    NaiveBayes,
    RelationalClassifier,
    augment as a,
)
from hetnet.core.errors import InputError
from hetnet.core.matrices import normalise_rows
from hetnet.core.registry import components
from hetnet.graph import Labels
from hetnet.testing import check_augmenter

BUILT_IN = [
    a.TermBoost(),
    a.TermDependency(),
    a.TermDependency([["graph", "linked data"]]),
    a.TermScores(),
    a.TermScores(source={"Databases": ["query", "data base"]}),
    a.ClassTermBoost(),
    a.DocumentBoost(path="^cites"),
    a.DocumentDependency("author/^author"),
    a.DocumentDependency(),
    a.ClassProfiles(),
    a.ClassProfiles(source={"Databases": ["query", "index"]}),
    a.ClassProfiles(first_pass=ContentClassifier(NaiveBayes())),
    a.ClassBoost(),
    a.ClassDependency("centroid"),
    a.CollectionTerms("venue"),
    a.CollectionScores("venue"),
    a.CollectionScores("venue", source="quality"),
    a.FieldWeights(title=2),
    a.Mixture([a.TermScores(), a.CollectionScores("author"), a.Unchanged()], "equal"),
    a.Unchanged(),
]


@pytest.mark.parametrize("augmenter", BUILT_IN, ids=lambda augmenter: type(augmenter).__name__)
def test_built_in_augmenters_keep_the_contract(augmenter, task):
    check_augmenter(augmenter, task)


def test_that_list_is_complete():
    ours = {
        c for c in components(a.Augmenter).values() if c.__module__.startswith("hetnet.augment")
    }
    assert ours == set(map(type, BUILT_IN))


@pytest.mark.parametrize(
    "augmenter",
    [a.ClassDependency(), a.CollectionScores("venue", source="quality"), a.ClassProfiles()],
    ids=str,
)
def test_the_contract_with_several_labels(augmenter, multilabel_task):
    check_augmenter(augmenter, multilabel_task)


@hetnet.register("test-sharpen")
class Sharpen(hetnet.ScoreAugmenter):
    def __init__(self, power=2.0):
        self.power = power

    def transform(self, values, X):
        return values**self.power


class Unregistered(Sharpen):
    pass


@hetnet.register("test-batchwise")
class Batchwise(Sharpen):
    def transform(self, values, X):
        return values / values.max()


@hetnet.register("test-venue-mean")
class VenueMean(Sharpen):
    """Counts an entity's own label among those of its venue."""

    def fit(self, values, X, y):
        self.shares_ = normalise_rows(self.venues(X).T @ y.matrix)
        return self

    def transform(self, values, X):
        return values + (self.venues(X) @ self.shares_).toarray()

    def venues(self, X):
        return X.graph.relation("venue").matrix[X.index]


@hetnet.register("test-densify")
class Densify(hetnet.RepresentationAugmenter):
    def transform(self, values, X):
        return values.toarray()


@pytest.mark.parametrize(
    ("augmenter", "rule"),
    [
        (Unregistered(), "have a name"),
        (Sharpen(np.ones(4)), "TOML"),
        (Batchwise(), "any batch"),
        (VenueMean(), "its own label"),
        (Densify(), "sparse"),
    ],
)
def test_the_check_names_the_broken_rule(augmenter, rule, task):
    with pytest.raises(AssertionError, match=rule):
        check_augmenter(augmenter, task)


def test_a_user_s_augmenter_passes_and_works_in_toml(task, write):
    check_augmenter(Sharpen(), task)
    config = write("m.toml", 'type = "knn"\naugment = [{type = "test-sharpen", power = 3}]')
    plain = hetnet.make_model("knn").fit(task.X, task.y).class_scores(task.unlabelled)
    scores = hetnet.make_model(config).fit(task.X, task.y).class_scores(task.unlabelled)
    assert scores == pytest.approx(plain**3)


MODELS = [
    ContentClassifier(NaiveBayes()),
    RelationalClassifier("author/^author"),
    HybridClassifier(
        [("text", ContentClassifier(KNN())), ("links", RelationalClassifier("author/^author"))],
        "equal",
    ),
]


@pytest.mark.parametrize("model", MODELS, ids=["content", "relational", "hybrid"])
@pytest.mark.parametrize("on", ["representation", "score"])
def test_both_objectives_act_in_every_kind_of_classifier(model, on, task):
    def scores(strength):
        augment = [a.DocumentDependency("cites|^cites", strength, on=on)]
        fitted = clone(model).set_params(augment=augment).fit(task.X, task.y)
        return fitted.class_scores(task.unlabelled)

    plain = clone(model).fit(task.X, task.y).class_scores(task.unlabelled)
    assert scores(0) == pytest.approx(plain)
    assert abs(scores(0.5) - plain).max() > 0.05


def test_a_model_file_needs_none_of_the_files_that_trained_it(papers, write, tmp_path):
    files = {
        "synonyms.txt": "cat, house tiger\n",
        "corpus.tsv": "id\ttext\n1\tpuppy and dog\n2\ta dog, a puppy\n3\tother words\n",
        "terms.csv": "term\nfur\n",
        "special.csv": "class,term\ndog,yak\n",
        "trust.csv": "entity,weight\np1,3\n",
        "links.csv": "entity,related\np6,p1\n",
        "shelves.csv": "entity,collection\np6,x\np3,x\n",
        "classes.csv": "class,weight\ncat,2\n",
        "related.csv": "class,related\ncat,dog\n",
    }
    paths = [write(name, text) for name, text in files.items()]
    config = """
    type = "naive-bayes"
    augment = [
        {type = "term-dependency", source = "synonyms", file = "synonyms.txt"},
        {type = "term-dependency", file = "corpus.tsv"},
        {type = "term-boost", file = "terms.csv"},
        {type = "document-boost", file = "trust.csv", on = "representation"},
        {type = "class-term-boost", file = "special.csv"},
        {type = "class-boost", file = "classes.csv"},
        {type = "class-dependency", file = "related.csv"},
        {type = "mixture", priors = [2, 1], augmenters = [
            {type = "document-dependency", file = "links.csv"},
            {type = "collection-scores", file = "shelves.csv"},
        ]},
    ]
    """
    model = hetnet.make_model(write("model.toml", config)).fit(papers.task.X, papers.task.y)
    hetnet.save_model(model, tmp_path / "model.hetnet")
    for path in paths:
        Path(path).unlink()
    loaded = hetnet.load_model(tmp_path / "model.hetnet")
    assert loaded.class_scores(papers.all) == pytest.approx(model.class_scores(papers.all))
    assert loaded.predict(["house tigers", "puppies"]).tolist() == ["cat", "dog"]


def test_entities_from_a_later_file_join_collections_and_links(write):
    head = "@prefix : <urn:x:> .\n"
    rows = [("1", "x", "art"), ("2", "y", "law")]
    old = "".join(f":b{n} a :Book ; :shelf :{s} ; :about :{c} .\n" for n, s, c in rows)
    task = hetnet.load(write("old.ttl", head + old)).task("Book", label="about")
    new = write("new.ttl", head + ":b3 a :Book ; :shelf :y . :b4 a :Book ; :shelf :z .")
    augment = [a.CollectionScores("shelf", 1), a.DocumentBoost({"urn:x:b1": 1, "urn:x:b3": 2})]
    model = ContentClassifier(augment=augment).fit(task.X, task.y)
    assert model.class_scores(hetnet.load(new).entities("Book")).tolist() == [[0, 2], [0, 0]]


@pytest.mark.parametrize(
    ("augmenter", "message"),
    [
        (a.DocumentDependency("cits"), "DocumentDependency: there is no relation 'cits'. Did you"),
        (a.DocumentDependency("cites", 1.5), "DocumentDependency: strength is 1.5"),
        (a.DocumentDependency("cites", "learnt"), '"learned"'),
        (a.DocumentDependency("cites", on="vectors"), "no objective 'vectors'"),
        (a.DocumentDependency("cites", file="links.csv"), "both path and file"),
        (a.DocumentBoost(), "DocumentBoost: it has no source"),
        (a.DocumentBoost(attribute="title"), "does not hold numbers"),
        (a.DocumentBoost({"q1": 2}), "no entity 'q1'"),
        (a.TermBoost({"cat": -1}), "the weight of cat is -1"),
        (a.TermBoost("cat"), "the source is 'cat'"),
        (a.TermBoost(file="absent.csv"), "absent.csv: TermBoost: there is no such file"),
        (a.TermDependency("synonyms"), "no file of synonyms"),
        (a.TermDependency("skos"), "no SKOS concept has two labels"),
        (a.TermDependency("cooccurrence"), "Did you mean co-occurrence"),
        (a.TermDependency(["car", "automobile"]), "groups of synonyms"),
        (a.ClassBoost({"cot": 2}), "ClassBoost: there is no class 'cot'. Did you mean cat"),
        (a.ClassTermBoost({"cow": ["moo"]}), "no class 'cow'"),
        (a.ClassDependency("hierarchy"), "no class has a broader one"),
        (a.ClassDependency("overlap", file="a.csv"), "takes no file"),
        (a.ClassProfiles(first_pass="knn"), "first_pass is 'knn'"),
        (a.CollectionTerms("shelf"), "CollectionTerms: there is no relation 'shelf'"),
        (a.CollectionScores(), "all entities come from one file"),
        (a.CollectionScores("venue", source="f1"), "prior, quality"),
        (a.FieldWeights(), "the weights are None"),
        (a.FieldWeights(titel=1), "Did you mean title"),
        (a.Mixture(), "it has no augmenters"),
        (a.Mixture([a.TermBoost(), a.ClassBoost()]), "one mixture of each kind"),
        (a.Mixture([a.Unchanged()], [1, 2]), "Give 1 that"),
        (a.Mixture([a.TermScores(2)]), "Mixture: TermScores: strength is 2"),
        (a.ClassBoost, "is not an augmenter"),
    ],
)
def test_senseless_settings_are_refused_before_training(augmenter, message, papers, monkeypatch):
    monkeypatch.delattr(NaiveBayes, "fit")
    with pytest.raises(InputError, match=message):
        ContentClassifier(NaiveBayes(), augment=[augmenter]).fit(papers.task.X, papers.task.y)


@pytest.mark.parametrize(
    ("augmenters", "message"),
    [
        ([a.TermBoost(), a.FieldWeights(title=1)], "would undo the augmenters before it"),
        ([a.ClassBoost()], "ClassBoost cannot augment a representation"),
        ([a.Mixture([a.DocumentBoost({"p1": 2})])], "works after normalising"),
    ],
)
def test_augmenters_in_the_wrong_place_are_refused(augmenters, message, papers):
    with pytest.raises(InputError, match=message):
        papers.vectors(*augmenters)


@pytest.mark.parametrize(
    ("kind", "text", "message"),
    [
        (a.ClassBoost, "class,weight\ncat,2\ncow,1\n", "line 3: .*no class 'cow'"),
        (a.ClassBoost, "class,weight\ncat,much\n", "line 2: .*the weight of cat is 'much'"),
        (a.ClassBoost, "class,factor\ncat,2\n", "line 1: .*its columns are class, factor"),
        (a.ClassTermBoost, "class,term\ncat,\n", "line 2: .*the term is missing"),
        (lambda file: a.TermDependency("synonyms", file=file), "a, b\nc\n", "line 2: .*no group"),
    ],
)
def test_faults_in_files_have_their_line(kind, text, message, papers, write):
    augmenter = kind(file=write("faulty.csv", text))
    with pytest.raises(InputError, match=f"faulty.csv, {message}"):
        ContentClassifier(augment=[augmenter]).fit(papers.task.X, Labels.of(papers.task.y))
