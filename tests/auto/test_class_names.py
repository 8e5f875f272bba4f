"""Starting from the names of classes, "no class fits", and counts by class and year."""

import csv
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
from sklearn.base import BaseEstimator, TransformerMixin

import hetnet
from hetnet import AutoClassifier, InputError
from hetnet.graph import Class

WORDS = {
    "radio": "antenna amplifier receiver signal frequency transmitter noise band",
    "security": "attack malware phishing password firewall exploit cipher threat",
    "baking": "flour yeast oven dough butter crust sugar loaf",
    "minutes": "agenda meeting treasurer motion quorum chair vote budget",
}
COMMON = ["study", "method", "result", "new", "report", "analysis"]
NAMES = ["radio", "security", "baking"]


def write(folder, sizes=(120, 30, 10, 0), blank=0):
    """Every third record names its class; `blank` more of each have only an author of theirs."""
    rng, rows = np.random.default_rng(0), []
    for (kind, words), size in zip(WORDS.items(), sizes, strict=True):
        for n in range(size + blank * bool(size)):
            own = [*rng.choice(words.split(), 5), *[kind] * (n % 3 == 0)] * (n < size)
            text = " ".join([*own, *rng.choice(COMMON, 3)])
            rows.append((f"{kind}{n}", text, 2020 + n % 2, f"a{len(words)}x{n % 3}" * bool(blank)))
    with (folder / "papers.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("id", "text", "year", "writer"), *rows])
    (folder / "classes.csv").write_text("\n".join(["class", *NAMES]))
    return hetnet.load(folder / "papers.csv", columns={"writer": "link" if blank else "ignore"})


def truth(X):
    return np.array([id.rstrip("0123456789") for id in X.ids])


def fitted(task, **settings):
    return AutoClassifier(**settings).fit(task.X, task.y)


def first(count, kinds=NAMES):
    return {f"{kind}{n}": kind for kind in kinds for n in range(count)}


def test_names_spread_to_texts_without_them_and_sizes_are_estimated(tmp_path):
    task = write(tmp_path).task(classes=NAMES)
    assert (len(task.X), len(task.y), len(task.unlabelled)) == (0, 0, 160)
    model = fitted(task)
    assert (model.predict(task.unlabelled) == truth(task.unlabelled)).mean() > 0.97
    assert model.predict_proba(["unheard of"])[0] == pytest.approx([0.75, 0.19, 0.06], abs=0.04)
    assert model.predict(["yeast in the oven", "unheard of"]).tolist() == ["baking", "radio"]
    assert model.classify(["unheard of"])[0].labels == []


def test_names_spread_through_links(tmp_path):
    graph, right = write(tmp_path, (30, 30, 30, 0), blank=10), []
    for hidden in ((), "writer"):
        task = graph.task(classes=NAMES, hide=hidden)
        X = task.unlabelled[[int(id[-2:].lstrip("gyo")) >= 30 for id in task.unlabelled.ids]]
        right.append((fitted(task).predict(X) == truth(X)).mean())
    assert right[0] > 0.9 > 0.7 > right[1]


@pytest.mark.parametrize(
    "member",
    [Class("baking", ("Patisserie", "dough")), Class("baking", ("B",), description="yeast")],
)
def test_synonyms_and_descriptions_count(member, tmp_path):
    task = write(tmp_path).task(classes=["radio", "security", member])
    assert fitted(task).predict(["flour and butter"]).tolist() == ["baking"]


def test_a_label_finds_a_class_whose_name_no_text_has(tmp_path):
    graph, classes = write(tmp_path), ["radio", "security", Class("b", ("Patisserie",))]
    assert fitted(graph.task(classes=classes)).predict(["flour and butter"])[0] != "b"
    task = graph.task(classes=classes, labels={"baking1": "patisserie"})
    assert task.y.tolist() == ["b"]
    assert fitted(task).predict(["flour, dough and butter"])[0] == "b"


@pytest.mark.parametrize("labels", [None, first(2), first(16, NAMES[:2])], ids=["0", "6", "32"])
def test_explanations_add_up_and_models_load(labels, tmp_path):
    """With 32 labels the search joins in, and one class has been added without any."""
    task = write(tmp_path, (30, 30, 20, 0), blank=2).task(classes=NAMES, labels=labels)
    model, X = fitted(task), task.unlabelled
    assert (model.predict(X) == truth(X)).mean() > 0.95
    hetnet.save_model(model, tmp_path / "m.hetnet")
    loaded = hetnet.load_model(tmp_path / "m.hetnet")
    scores = model.class_scores(X)
    assert loaded.class_scores(X) == pytest.approx(scores, abs=1e-6)
    for column, label in enumerate([*model.classes_, "(none)"]):
        one, other = (loaded.explain(X[row], label) for row in (0, -3))
        for found, row in ((one, 0), (other, -3)):
            assert np.exp(found.total - found.normaliser) == pytest.approx(
                scores[row, column], 1e-3
            )
        if not model.labels_.sizes[column] >= 16:
            assert one.baseline == pytest.approx(other.baseline, abs=1e-3)


def test_held_out_scores_never_see_their_own_label(tmp_path):
    graph = write(tmp_path, (30, 30, 30, 0))
    task = graph.task(classes=NAMES, labels={id: NAMES[n % 3] for n, id in enumerate(first(9))})
    assert fitted(task).held_out_.quality().accuracy < 0.45


def assigned(predictions):
    return np.array([p.labels[0] if p.labels else "minutes" for p in predictions])


@pytest.mark.parametrize("sizes", [(90, 90, 90, 90), (200, 60, 30, 90), (40, 40, 40, 300)])
def test_names_alone_give_no_class_to_another_subject(sizes, tmp_path):
    task = write(tmp_path, sizes).task(classes=NAMES)
    model, X = fitted(task), task.unlabelled
    found = model.classify(X)
    assert (assigned(found) == truth(X)).mean() > 0.95
    assert found.certainty[truth(X) == "minutes"].mean() < 0.95
    assert model.classify(["the treasurer's motion on the agenda"])[0].labels == []
    assert set(model.predict(X)) == set(model.classes_) == set(NAMES)
    assert assigned(model.classify(X, top=1)).tolist() == model.predict(X).tolist()
    assert model.outcome(X, model.predict(X), top=1).quality().accuracy == 1


def test_labels_win_back_a_subject_that_never_uses_its_name(tmp_path):
    graph = write(tmp_path, (90, 90, 90, 90))
    task = graph.task(classes=NAMES, labels={f"minutes{n}": "baking" for n in range(3)})
    X = task.unlabelled[truth(task.unlabelled) == "minutes"]
    assert (assigned(fitted(task).classify(X)) == "baking").mean() > 0.9


class Kinds(TransformerMixin, BaseEstimator):
    """Embeds a text by how many words of each kind it has, and knows the kinds in French too."""

    FRENCH = ("TSF", "sûreté", "pâtisserie", "procès-verbal")

    def fit(self, X, y=None):
        return self

    def transform(self, X):
        pairs = zip(WORDS.items(), self.FRENCH, strict=True)
        kinds = [{kind, french, *words.split()} for (kind, words), french in pairs]
        return np.array([[len(k & set(text.split())) for k in kinds] for text in X.texts()], float)


@pytest.mark.parametrize(("names", "others"), [(NAMES, 90), (Kinds.FRENCH[:3], 0)])
def test_embeddings_find_classes_whose_names_no_text_has_and_other_subjects(
    names, others, tmp_path
):
    classes = [Class(id, (name,)) for id, name in zip(NAMES, names, strict=True)]
    task = write(tmp_path, (90, 90, 90, others)).task(classes=classes)
    found = fitted(task, embeddings=Kinds()).classify(task.unlabelled)
    assert (assigned(found) == truth(task.unlabelled)).mean() > 0.95


def test_the_only_class_that_is_found_does_not_get_everything():
    texts = ["radio antenna design", "an antenna for a radio", "yeast and dough", "meeting agenda"]
    task = hetnet.Entities.from_texts(texts).graph.task(classes=["radio", "security", "poetry"])
    found = fitted(task).classify(task.unlabelled)
    assert [p.labels for p in found] == [["radio"], ["radio"], [], []]
    assert found.certainty[2:].max() < 0.8


def test_a_text_between_classes_is_uncertain(tmp_path):
    model = fitted(write(tmp_path, (60, 60, 60, 0)).task(classes=NAMES))
    found = model.classify(["antenna receiver signal", "antenna oven", "a new study"])
    assert found.certainty[0] > 0.8 > 0.65 > found.certainty[1:].max()


def test_counts_tell_guesses_from_labels(tmp_path):
    task = write(tmp_path, (30, 30, 30, 0)).task(classes=NAMES)
    review = hetnet.Review(fitted(task))
    review.accept("radio0", "me")
    review.correct("radio1", [], "me")
    counts = hetnet.count_by_year(review.results())
    found = {row["class"]: (row["total"], row["unchecked"]) for row in counts.rows()}
    assert (found["radio"], found["baking"], found["(none)"]) == ((29, 28), (30, 30), (1, 0))
    assert "88 of the 90 are a model's unchecked guesses." in counts.to_svg()


@pytest.mark.parametrize("named", [True, False])
def test_no_class_fits_is_learned_from_a_reviewer(named, tmp_path):
    graph = write(tmp_path, (30, 30, 30, 30))
    task = graph.task(classes=NAMES) if named else graph.task(labels=first(4))
    review = hetnet.Review(fitted(task))
    others = task.unlabelled[truth(task.unlabelled) == "minutes"]
    assert sum(bool(p.labels) for p in review.model.classify(others)) > 20
    for n in range(4):
        review.correct(f"minutes{n}", [], "me")
    model = review.train_again()
    found = model.classify(task.unlabelled)
    empty = np.array([not p.labels for p in found])
    assert (empty == (truth(task.unlabelled) == "minutes")).mean() > 0.95
    assert {s.label.id for p in found for s in p.suggestions} == set(NAMES)
    assert (
        set(model.predict(others)) <= set(model.classes_) == set(review.classes.ids) == set(NAMES)
    )
    assert model.predict_proba(others).sum(axis=1) == pytest.approx(1)
    assert review.item("minutes0").labels == review.results()["minutes0"].decision.labels == ()
    while review.undo("me"):
        pass
    assert len(review.train_again().labels_) == len(task.X)


def test_commands_say_that_quality_is_unknown_until_a_sample_is_checked(run, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path)
    given = "papers.csv", "--classes", "classes.csv"
    result = run("classify", *given, "-o", "p.csv", "--counts", "n.csv", "--counts", "n.svg")
    assert "quality is unknown" in result.out and "--queue random" in result.out
    assert (tmp_path / "n.csv").read_text("utf-8-sig").split() == [
        *("class,name,total,unchecked,2020,2021", "radio,radio,120,120,60,60"),
        *("security,security,30,30,15,15", "baking,baking,10,10,5,5"),
    ]
    assert {"security (30)", "2021", "Counts by class and year (the tallest bar is 60)"} <= set(
        ElementTree.parse("n.svg").getroot().itertext()
    )
    assert "160 of the 160 are a model's unchecked guesses" in result.err
    assert run("train", *given, "-o", "m.hetnet").status == 0
    review = hetnet.Review(hetnet.load_model("m.hetnet"))
    assert not review.plan().after(0).is_known and not review.pending(5, "doubtful")
    for item in review.pending(40, "random"):
        review.accept(item.entity, "me")
    assert review.plan().after(0).low > 0.8
    (tmp_path / "test.csv").write_text("entity,label\nradio1,radio\nbaking1,radio\nbaking2,baking")
    assert "accuracy 0.667" in run("evaluate", *given, "--test", "test.csv").out
    assert "starts from names" in run("classify", *given, "--model", "svm").err


def test_a_chart_keeps_names_as_text(tmp_path):
    name = "radio <b>&\x01"
    task = write(tmp_path).task(classes=[name, "security"])
    chart = hetnet.count_by_year(fitted(task).classify(task.unlabelled)).to_svg()
    assert "radio <b>&  (" in "".join(ElementTree.fromstring(chart).itertext())


def test_a_column_of_labels_is_used_only_if_it_holds_the_classes(tmp_path):
    (tmp_path / "t.csv").write_text("id,text,topic\na,a radio set,Radio\nb,security now,\n")
    graph = hetnet.load(tmp_path / "t.csv")
    assert graph.task(classes=["radio", "security"]).y.tolist() == ["radio"]
    assert not len(graph.task(classes=["set", "security"]).y)


SKOS = """@prefix s: <http://www.w3.org/2004/02/skos/core#> .
<urn:r> a s:Concept; s:prefLabel "Radio"; s:altLabel "RF", "wireless"; s:definition "Of waves" .
"""


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("c.ttl", SKOS),
        ("c.csv", 'class,name,description,synonyms\nurn:r,Radio,Of waves,"RF, wireless"'),
        ("c.csv", "My list\n\nID;Label;Synonyms;Definition\nurn:r;Radio;RF|wireless;Of waves\n;;;"),
    ],
)
def test_files_of_classes(name, text, tmp_path):
    (tmp_path / name).write_text(text)
    (found,) = hetnet.read_classes(tmp_path / name)
    assert (found.iri, found.description) == ("urn:r", "Of waves")
    assert found.names == ("Radio", "RF", "wireless")


@pytest.mark.parametrize(
    "text",
    [
        "<urn:x:r>\tRadio\n<urn:x:s>\tName\n",
        "<urn:x:r>,Radio\r\n<urn:x:s>,Name\r\n",
        "uri,notation,label_en\nurn:x:r,1,Radio\nurn:x:s,2,Name\n",
    ],
)
def test_an_annif_vocabulary_lists_classes(text, tmp_path):
    (tmp_path / "subjects.tsv").write_text(text)
    found = hetnet.read_classes(tmp_path / "subjects.tsv")
    assert [(c.iri, c.name) for c in found] == [("urn:x:r", "Radio"), ("urn:x:s", "Name")]


def test_a_concept_goes_by_its_name_in_the_language(tmp_path):
    skos = "http://www.w3.org/2004/02/skos/core#"
    text = f'<urn:x:c> a <{skos}Concept>; <{skos}prefLabel> "castles"@en, "linnat"@fi.'
    (path := tmp_path / "v.ttl").write_text(text)
    assert hetnet.read_classes(path, language="fi")[0].names == ("linnat", "castles")
    assert hetnet.read_classes(path, language="en")[0].name == "castles"


@pytest.mark.parametrize("head", ["", "Class\n", "My list\n\nclass\n"])
def test_a_plain_list_keeps_its_first_name_and_its_commas(head, tmp_path):
    (tmp_path / "c.txt").write_text(f"{head}Radio design\nSafety, health\nBaking\n")
    names = [member.name for member in hetnet.read_classes(tmp_path / "c.txt")]
    assert names == ["Radio design", "Safety, health", "Baking"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("class\nRadio\nradio", "listed twice"),
        ("class,description\n,waves", "names no class"),
        ("a,b\nc,d", "its columns are"),
        ("class\n", "no class is listed"),
    ],
)
def test_bad_files_of_classes(text, message, tmp_path):
    (tmp_path / "c.csv").write_text(text)
    with pytest.raises(InputError, match=message) as error:
        hetnet.read_classes(tmp_path / "c.csv")
    assert "c.csv" in str(error.value)


@pytest.mark.parametrize(
    ("classes", "message"),
    [("c.csv", "read_classes"), (["radio"], "nothing to choose"), (["xx", "yy"], "no text has")],
)
def test_classes_that_cannot_work(classes, message, tmp_path):
    with pytest.raises(InputError, match=message):
        fitted(write(tmp_path).task(classes=classes))


@pytest.mark.parametrize("named", [True, False])
def test_updates_keep_the_names_and_what_fits_no_class(named, tmp_path):
    graph = write(tmp_path, (30, 30, 30, 30))
    task = graph.task(classes=NAMES) if named else graph.task(labels=first(4))
    model, X = fitted(task), task.unlabelled
    model.update(X[-4:], ["(none)"] * 4).update(X[:1], ["radio"])
    found = [p.labels[0] if p.labels else "minutes" for p in model.classify(X)]
    assert (found == truth(X)).mean() > 0.95


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_class_and_name_with_a_tab_between_are_two_columns(encoding, tmp_path):
    (tmp_path / "c.txt").write_text("Class\tName\n1\tRadio\n2\tBaking\n", encoding)
    found = hetnet.read_classes(tmp_path / "c.txt")
    assert [(c.id, c.name) for c in found] == [("1", "Radio"), ("2", "Baking")]


@pytest.mark.parametrize("with_y", [True, False])
def test_an_update_adds_a_class_by_its_name_alone(with_y, tmp_path):
    graph = write(tmp_path, (30, 30, 30, 0))
    model, task = fitted(graph.task(classes=NAMES[:2])), graph.task(classes=NAMES)
    model.update(*((task.X, task.y) if with_y else (task.unlabelled,)))
    assert model.classes_.tolist() == NAMES
    assert (model.predict(task.unlabelled) == truth(task.unlabelled)).mean() > 0.95


@pytest.mark.parametrize("change", [{"names": ("B", "dough")}, {"description": "yeast"}])
def test_an_update_takes_new_synonyms_and_descriptions(change, tmp_path):
    graph, member = write(tmp_path, (30, 30, 30, 0)), Class("baking", ("B",))
    model = fitted(graph.task(classes=[*NAMES[:2], member]))
    assert model.predict(["flour and butter"])[0] != "baking"
    model.update(graph.task(classes=[*NAMES[:2], replace(member, **change)]).unlabelled)
    assert model.predict(["flour and butter"])[0] == "baking"


def test_withdrawing_the_only_label_leaves_the_names(tmp_path):
    task = write(tmp_path, (30, 30, 30, 0)).task(classes=NAMES)
    model, X = fitted(task), task.unlabelled
    before = model.predict_proba(X)
    model.update(X[:1], ["baking"]).update(X[:1], ["baking"], sample_weight=[0])
    assert model.predict_proba(X) == pytest.approx(before, abs=1e-4)


def test_without_labels_the_checks_alone_set_the_expected_accuracy(tmp_path):
    task = write(tmp_path, (300, 300, 0, 0)).task(classes=NAMES[:2])
    review = hetnet.Review(fitted(task))
    for number, item in enumerate(review.pending(30, "random")):
        other = NAMES[item.entity.startswith("radio")]
        review.accept(item.entity, "me") if number % 2 else review.correct(
            item.entity, [other], "me"
        )
    plan = review.plan()
    assert plan.after(0).micro_f1 == pytest.approx((30 + 570 / 2) / 600, abs=0.05)
    assert not any("were expected" in warning for warning in plan.warnings)


@pytest.mark.parametrize("how", ["--classes", "--labels"])
def test_no_class_fits_is_learned_where_classes_are_numbered(how, tmp_path, run):
    write(tmp_path, (30, 30, 30, 30))
    numbers = dict(zip(NAMES, (4, 20, 300), strict=True))
    files = {
        "--classes": ["class,name", *(f"{n},{name}" for name, n in numbers.items())],
        "--labels": ["entity,label", *(f"{id},{numbers[c]}" for id, c in first(4).items())],
        "checks": ["entity,accept,label", *(f"minutes{n},,(none)" for n in range(4))],
    }
    given, checks, model = (tmp_path / name for name in ("given.csv", "checks.csv", "m.hetnet"))
    given.write_text("\n".join(files[how]))
    checks.write_text("\n".join(files["checks"]))
    run("train", tmp_path / "papers.csv", how, given, "-o", model)
    run("review", "import", model, checks, "--reviewer", "me")
    run("review", "retrain", model, "-o", model)
    found = hetnet.Review(hetnet.load_model(model)).predictions
    expected = [[str(numbers[c])] if c in numbers else [] for c in truth(found.X)]
    assert np.mean([p.labels == own for p, own in zip(found, expected, strict=True)]) > 0.95


def test_a_model_of_numbers_says_that_it_cannot_learn_no_class(tmp_path, caplog):
    task = write(tmp_path, (30, 30, 30, 30)).task(labels=first(4))
    review = hetnet.Review(AutoClassifier().fit(task.X, task.labels.codes))
    review.correct("minutes0", [], "me")
    assert review.train_again().classes_.tolist() == [0, 1, 2]
    assert "no class fits do not train" in caplog.text


def test_a_plan_does_not_search_for_entities_that_no_class_fits(tmp_path):
    labels = first(12) | {f"radio{n}": "(none)" for n in range(12, 17)}
    task = write(tmp_path, (200, 30, 30, 0)).task(labels=labels)
    plan = hetnet.Review(fitted(task)).plan()
    assert "(none)" not in [recall.label.id for recall in plan.recalls]
