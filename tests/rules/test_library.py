"""The library's programs against their Python twins, and against direct arithmetic."""

import gc
import random
import weakref

import numpy as np
import pytest
from sklearn.metrics import f1_score
from sklearn.model_selection import cross_val_score

from hetnet.classify import (
    KNN,
    ContentClassifier,
    HybridClassifier,
    NaiveBayes,
    RelationalClassifier,
)
from hetnet.core.errors import InputError
from hetnet.features import Representation
from hetnet.graph import Entities, GraphBuilder
from hetnet.models import load_model, save_model
from hetnet.rules import Program, RuleClassifier, RuleKernelSVM, export, task_relations
from hetnet.rules.dictionary import dictionary
from hetnet.rules.link import library_files, parse_library
from hetnet.rules.syntax import Rule

AREAS = ["ai", "db", "ir"]


@pytest.fixture(scope="module")
def task():
    """Synthetic papers. Some authors have labels, venues have none, and one paper is bare."""
    rng, builder = random.Random(0), GraphBuilder("en")
    words = [f"w{a}{b}x" for a in "abcdefgh" for b in "abcdefgh"]
    papers = [builder.entity(f"p{i}", "paper") for i in range(91)]
    for i, paper in enumerate(papers[:-1]):
        area = i % 3
        for field, length in (("title", 5), ("abstract", rng.randint(5, 25))):
            builder.text(paper, field, " ".join(rng.choices(words + words[area::3] * 3, k=length)))
        builder.attribute(paper, "year", str(rng.randint(1990, 2020)), "number")
        builder.link(paper, "venue", builder.entity(f"v{rng.choice([area, area, 3])}", "venue"))
        builder.link(paper, "cites", rng.choice(papers[:-1]))
        for number in rng.sample(range(area * 6, area * 6 + 9), 2):
            author = builder.entity(f"a{number}", "author")
            builder.link(paper, "author", author)
            if number % 2:
                builder.link(author, "subject", builder.entity(AREAS[number // 8], "class"))
        for label in {area, rng.choice([area] * 4 + [0])} if i < 66 else ():
            builder.link(paper, "subject", builder.entity(AREAS[label], "class"))
    return builder.build().task("paper", "subject")


def assert_twins(rules, twin, task):
    everyone = task.graph.entities("paper")
    ours, theirs = (m.fit(task.X, task.y).class_scores(everyone) for m in (rules, twin))
    assert theirs.std() > 0.01
    np.testing.assert_allclose(ours, theirs, atol=1e-6)


RELATIONS = ["venue", "author", "cites"]
LINKS = "".join(f"link({name}, D, X) :- {name}(D, X);" for name in RELATIONS)


@pytest.mark.parametrize(
    ("text", "twin"),
    [
        ("_import(naive_bayes);", ContentClassifier(NaiveBayes())),
        ("_import(naive_bayes); 0.1 smoothing();", ContentClassifier(NaiveBayes(0.1))),
        ("_import(bayes_product);", ContentClassifier(NaiveBayes())),
        ("_import(knn);", ContentClassifier(KNN(45))),
        ("_import(tfc); _import(knn);", ContentClassifier(KNN(45), Representation("tfc"))),
        (
            """_import(knn); _import(selection); term_score(T) :- chi_square(T);
            vocabulary(T) :- term_score(T):50 @ _;""",
            ContentClassifier(KNN(45), Representation(terms=50)),
        ),
        ("_import(relational); link(v, D, X) :- venue(D, X);", RelationalClassifier("venue")),
        ("_import(relational);", RelationalClassifier(RELATIONS)),
        (
            "_import(hybrid);" + LINKS,
            HybridClassifier(
                [("text", ContentClassifier(KNN(45))), ("links", RelationalClassifier(RELATIONS))],
                weights="equal",
            ),
        ),
    ],
)
def test_twins(task, text, twin):
    assert_twins(RuleClassifier(text), twin, task)


@pytest.mark.parametrize(
    "model",
    [
        RelationalClassifier(["author/^author", "(cites|^cites)/venue", "term"]),
        HybridClassifier(
            [
                ("text", ContentClassifier(KNN(7), Representation("tfc"))),
                ("bayes", ContentClassifier(NaiveBayes(0.5))),
                ("Own SVM", ContentClassifier()),
                ("venue", RelationalClassifier("venue")),
            ],
            normalise="total",
        ),
    ],
)
def test_an_exported_model_gives_the_same_scores(task, model):
    text = export(model.fit(task.X, task.y))
    assert text.count("_model") == isinstance(model, HybridClassifier)
    assert_twins(RuleClassifier(text, {"own_svm": ContentClassifier()}), model, task)


def computed(task, text, *predicates):
    program = Program(text)
    relations = task_relations(task)
    with program.running(predicates, relations) as run:
        return [{row[1:]: row[0] for row in run.rows(name)} for name in predicates]


def test_kernels_are_those_of_the_vectors_and_feed_an_svm(task):
    (kernel,) = computed(task, "_import(kernels);", "polynomial_kernel")
    vectors = Representation().fit(task.X)
    dots = (vectors.transform(task.unlabelled) @ vectors.transform(task.X).T).toarray()
    found = [[kernel[a, b] for b in task.X.ids] for a in task.unlabelled.ids]
    np.testing.assert_allclose(found, (dots + 1) ** 2, atol=1e-6)
    scores = RuleKernelSVM().fit(task.X, task.y).class_scores(task.unlabelled)
    assert (scores[:24].argmax(axis=1) == np.arange(24) % 3).mean() > 0.8


def test_evaluation_measures():
    rng = np.random.default_rng(0)
    truth, guess = rng.random((2, 30, 4)) < 0.4
    guess[:, 3] = False
    relations = {"truth": np.argwhere(truth).tolist(), "classified": np.argwhere(guess).tolist()}
    names = ["precision", "recall", "f1", "micro_f1", "macro_f1"]
    with Program("_import(evaluation);").running(names, relations) as run:
        precision, recall, f1, micro, macro = ([row[0] for row in run.rows(n)] for n in names)
    assert precision == pytest.approx((truth & guess).sum(0)[:3] / guess.sum(0)[:3])
    assert recall == pytest.approx((truth & guess).sum(0) / truth.sum(0))
    assert f1 == pytest.approx(f1_score(truth, guess, average=None))
    assert micro + macro == pytest.approx(
        [f1_score(truth, guess, average=a) for a in ("micro", "macro")]
    )


@pytest.mark.parametrize("predicate", ["tf_icf_score", "language_model_score"])
def test_class_retrieval(predicate):
    model = RuleClassifier(f"_import(class_retrieval); score(C, D) :- {predicate}(C, D);")
    scores = model.fit(["cat cat pet", "dog pet"], ["c", "d"]).class_scores(["cat pet"])
    cat, dog = (2 / 3 + 2 / 5) * (1 / 3 + 2 / 5), (2 / 5) * (1 / 2 + 2 / 5)
    expected = [1, 0] if predicate == "tf_icf_score" else [cat / (cat + dog), dog / (cat + dog)]
    assert scores[0] == pytest.approx(expected)


def test_boolean_rules_match_any_form_of_a_word():
    rules = """_import(boolean);
        accept(g, D) :- has(harvests, D) & !has(wine, D);
        accept(g, D) :- has(corn, D);"""
    model = RuleClassifier(rules).fit(["x", "y"], ["g", "other"])
    scores = model.class_scores(["harvesting", "wine harvest", "wines and corn", "oil"])
    assert scores[:, 0].tolist() == [1, 0, 1, 0]


def test_a_program_run_by_hand_knows_the_stems_of_its_own_words(task):
    (found,) = computed(task, '_import(boolean); p(D) :- has("WAAX", D);', "p")
    texts = zip(task.unlabelled.ids, task.unlabelled.texts(), strict=True)
    assert found.keys() == {(id,) for id, text in texts if "waax" in text} != set()


def test_a_top_without_a_key_over_entities_to_classify_gets_a_notice(task, caplog):
    computed(task, "_import(knn); p(T, D) :- similarity(T, D):5 ();", "p")
    assert not caplog.text
    computed(task, "_import(knn); p(T, Doc) :- similarity(T, Doc):5;", "p")
    assert "as in :5 (Doc)" in caplog.text


def test_a_kernel_refuses_more_entities_than_it_can_hold():
    with pytest.raises(InputError, match="at most 5,000"):
        RuleKernelSVM().fit(["a", "b"] * 2501, ["a", "b"] * 2501)


TINY = """term(t, a); term(t, a); term(u, b); term(u, c);
    part_of(a, x); part_of(a, y); part_of(b, y);
    term_field(t, title, a); term_field(t, body, a); stem(tee, t); test_doc(n); _import(tfc);"""
T, U = np.log(3), np.log(1.5)


@pytest.mark.parametrize(
    ("text", "predicate", "expected"),
    [
        (
            "_import(supervised);",
            "weight",
            {("t", "a"): 6 * T, ("u", "b"): 3 * U, ("u", "c"): 3 * U},
        ),
        (
            "_import(term_boost); 5 term_boost(tee);",
            "weight",
            {("t", "a"): 10 * T, ("u", "b"): U, ("u", "c"): U},
        ),
        (
            "_import(document_dependency); related(b, a);",
            "weight",
            {("t", "a"): 2 * T, ("t", "b"): 0.6 * T, ("u", "b"): 0.7 * U, ("u", "c"): U},
        ),
        (
            "_import(field_weights); 0.7 field_weight(title); 0.1 field_weight(body);",
            "weight",
            {("t", "a"): 0.8 * T},
        ),
        (
            '_import("s.pd"); _import(class_dependency);',
            "score",
            {("x", "n"): 0.15, ("y", "n"): 0.7},
        ),
        (
            '_import("s.pd"); _import(collection_prior); collection(a, k); collection(n, k);',
            "score",
            {("x", "n"): 0.15, ("y", "n"): 0.85},
        ),
    ],
)
def test_augmenters(text, predicate, expected):
    program = Program(TINY + text, imports={"s.pd": "score(y, n);"})
    assert program.run(predicate).to_dict() == pytest.approx(expected)


def test_the_dictionary_describes_every_predicate_with_its_arity():
    described = {(entry.file, entry.name, len(entry.arguments)) for entry in dictionary()}
    for file in library_files():
        for rule in (each for each in parse_library(file) if isinstance(each, Rule)):
            assert (file, rule.head.predicate, len(rule.head.terms)) in described


def test_an_experts_rule_joins_a_learned_model(task, caplog):
    rule = RuleClassifier(
        "score(db, D) :- venue(D, v3); score(dv, D) :- venue(D, v9); score(irr, p70);"
    )
    hybrid = HybridClassifier([("text", ContentClassifier()), ("expert", rule)], weights=[1, 2])
    scores = hybrid.fit(task.X, task.y).class_scores(task.unlabelled)
    at_venue = task.graph.relation("venue").matrix[task.unlabelled.index][
        :, task.graph.naming.find("v3")
    ]
    assert set(scores[at_venue.nonzero()[0]].argmax(axis=1)) == {1}
    assert "v9 never occurs in venue" in caplog.text
    assert "Did you mean ir?" in caplog.text


def test_folds_never_show_the_rules_a_held_out_label(task):
    cheat = RuleClassifier("score(C, D) :- part_of(D, C); score(C, D) :- known_label(D, C);")
    assert not cheat.fit(task.X, task.y).held_out_scores().any()
    texts, labels = ["cats purr", "dogs bark"] * 4, ["cat", "dog"] * 4
    assert cross_val_score(RuleClassifier(), texts, labels, cv=2).tolist() == [1, 1]


def test_a_model_file_holds_the_program_and_its_imports(task, tmp_path):
    (tmp_path / "links.pd").write_text("votes SUM(C, D) :- author(D, A) & known_label(A, C);")
    (tmp_path / "main.pd").write_text(
        '_import("links.pd"); score(C, D) :- votes(C, D); 2 score(C, D) :- svm(C, D);'
    )
    model = RuleClassifier.from_file(tmp_path / "main.pd", models={"svm": ContentClassifier()})
    for name in ("links.pd", "main.pd"):
        (tmp_path / name).unlink()
    save_model(model.fit(task.X, task.y), tmp_path / "m.hetnet")
    loaded = load_model(tmp_path / "m.hetnet")
    assert np.array_equal(loaded.predict(task.unlabelled), model.predict(task.unlabelled))
    explanation = loaded.explain("p67")
    assert len(explanation.sources) == 2
    assert explanation.total == pytest.approx(explanation.score)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("p(x);", "must define score"),
        ("score(C, D) :- subject(D, C) & autor(D, _);", "Did you mean author"),
        ("-1 score(C, D) :- part_of(_, C) & test_doc(D);", "all scores are below zero"),
    ],
)
def test_programs_that_are_no_classifier(task, text, words):
    with pytest.raises(InputError, match=words):
        RuleClassifier(text).fit(task.X, task.y).class_scores(task.unlabelled)


def test_scoring_new_texts_keeps_no_graph_alive():
    model = RuleClassifier().fit(["cats purr", "dogs bark"], ["cat", "dog"])
    new = Entities.from_texts(["a barking dog"])
    assert model.predict(new).tolist() == ["dog"]
    graph = weakref.ref(new.graph)
    del new
    gc.collect()
    assert graph() is None
