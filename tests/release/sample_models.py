"""Small models of every kind, and a decision log, from synthetic data."""

from dataclasses import replace

import numpy as np
import pyarrow as pa
import rdflib
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.tree import DecisionTreeClassifier

import hetnet as h
from hetnet import features
from hetnet.classify.auto import PARTS
from hetnet.decide import CalibratedCut
from hetnet.decide.certainty_measures import DDF, UtilityRanking
from hetnet.features.all_links import AllLinks
from hetnet.features.base import Snapshots
from hetnet.graph import Step
from hetnet.models.catalog import MODELS
from hetnet.review import AugmentHard, BestPerEntity, Entry, train_again
from hetnet.rules import RuleKernelSVM

WORDS = {
    "red": ["ruby", "cherry", "brick", "rose", "blood"],
    "green": ["leaf", "lime", "grass", "moss", "pine"],
    "blue": ["sky", "sea", "ink", "jay", "denim"],
}
COLOURS = list(WORDS)
PREFIXES = "@prefix : <urn:synthetic:> . @prefix skos: <http://www.w3.org/2004/02/skos/core#> .\n"
CLASSES = """:red skos:prefLabel "red" ; skos:broader :warm .
:green skos:prefLabel "green" ; skos:broader :cold .
:blue skos:prefLabel "blue" ; skos:broader :cold .
:shiny skos:prefLabel "shiny" .
"""


def items(numbers, labelled=0):
    """Turtle for items whose words, shelf and citation mostly tell their colour."""
    lines = [PREFIXES]
    for n in numbers:
        rng, colour = np.random.default_rng(n), COLOURS[n % 3]
        pool = WORDS[colour] * 3 + WORDS[COLOURS[(n + 1) % 3]] + [colour] * 2
        title = " ".join([*rng.choice(pool, 3 + n % 3), *["shiny"] * (n % 4 == 0)])
        facts = f'a :item ; :title "{title}" ; :shelf :s{n % 6 if n % 7 else 0}'
        facts += f" ; :cites :i{n * 4 % 24}"
        if n < labelled:
            facts += f" ; :colour :{colour} ; :tag :{colour}{', :shiny' * (n % 4 == 0)}"
        lines.append(f":i{n} {facts} .\n")
    return "".join(lines)


def write_inputs(folder):
    (folder / "items.ttl").write_text(items(range(30), 24) + CLASSES, encoding="utf-8")
    (folder / "new.ttl").write_text(items(range(30, 34)), encoding="utf-8")
    rows = (
        f"t{n},a {WORDS[COLOURS[n % 3]][n % 2]} thing,{COLOURS[n % 3] * (n < 9)}\n"
        for n in range(12)
    )
    (folder / "table.csv").write_text("id,title,colour\n" + "".join(rows), encoding="utf-8")
    costs = "true,predicted,cost\nurn:synthetic:red,urn:synthetic:blue,3\n"
    (folder / "costs.csv").write_text(costs, encoding="utf-8")
    (folder / "pairs.csv").write_text(
        "entity,related\nurn:synthetic:i24,urn:synthetic:i1\n", "utf-8"
    )


def trained_models():
    """Names and models. The current folder holds the inputs, so no model learns a path."""
    graph = h.load("items.ttl")
    single = graph.task("item", "colour", hide=["tag"])
    multi = graph.task("item", "tag", hide=["colour"])
    for name in MODELS:
        task = multi if name in ("one-vs-rest", "power-set", "chain") else single
        yield name, h.make_model(name).fit(task.X, task.labels)
    table = h.load("table.csv").task(label="colour")
    yield "table", _knn().fit(table.X, table.labels)
    yield "updated-tables", _updated_on_tables()
    dated = _task_of(
        lambda n: (
            f":day {n} ; :shelf :s{n % 3} . :note{n} a :note ; :on :i{n % 48} . :i{n % 48} :size 1"
        ),
        time="day",
    )
    past = [h.History("shelf/^shelf", labels=True), Snapshots(h.LinkCount("^on"))]
    yield "dated", h.Stack(past).fit(dated.X, dated.labels)
    task = _task_of(lambda n: f":shelf :s{n % 3} ; :part [ :size {n % 3 + n / 100} ], [ :size 1 ]")
    shelves = AllLinks([Step("urn:synthetic:shelf", "shelf")])
    linked = [shelves, features.NeighbourTotals("part", features.Ranks())]
    yield "links-and-totals", h.Stack(linked).fit(task.X, task.labels)
    for task, models in ((single, _single_label_models()), (multi, _multi_label_models())):
        for name, model in models.items():
            yield name, model.fit(task.X, task.labels)
    task = graph.task("item", "tag")
    yield "preferential", h.PreferentialClassifier(_knn(), "colour").fit(task.X, task.labels)
    for name, measure in (("ddf", DDF("RPW")), ("utility-ranking", UtilityRanking())):
        # Only a far larger task would choose these measures of certainty by itself.
        model = _knn().fit(multi.X, multi.labels)
        fitted = measure.fit(model.outcome(), model.decider_)
        model.certainty_ = replace(model.certainty_, measure=fitted)
        yield name, model
    without = [part for part in PARTS if part != "rivalry"]
    yield "auto-multi-label", h.AutoClassifier(without=without).fit(multi.X, multi.labels)
    with h.DecisionLog("decisions.sqlite") as log:
        yield "retrained", train_again(_knn().fit(multi.X, multi.labels), log)
    for name, (facts, parts) in _SIGNALS.items():
        task = _task_of(facts)
        without = [part for part in PARTS if part not in parts]
        yield f"auto-{name}", h.AutoClassifier(without=without).fit(task.X, task.labels)
    task = graph.task("item", classes=COLOURS, hide=["colour", "tag"])
    yield "auto-class-names", h.AutoClassifier().fit(task.X, task.labels)
    with h.LargeGraph("items.ttl", engine="duckdb", sample=100) as large:
        yield "sampled", large.train(h.AutoClassifier(), label="colour", hide=["tag"])
    yield "trees", _trees().fit(single.X, single.labels)
    yield "shared", h.share_model(_knn().fit(multi.X, multi.labels))
    task = _task_with_features()
    model = h.AutoClassifier(augment=[h.TermBoost()])
    yield "auto-features", model.fit(task.X, task.labels)


# The default model keeps only the sources that help, so each of these tasks has one kind of
# evidence: the facts of item n, whose colour is n % 3, and the parts that may be used.
_SIGNALS = {
    "phrases": (lambda n: f':title "{" ".join(np.roll(WORDS["red"][:3], n))}"', ["phrases"]),
    "letters": (
        lambda n: f':title "{WORDS[COLOURS[n % 3]][1]}{"xyzqk"[n % 5]}{"vwhj"[n % 4]}"',
        ["letters"],
    ),
    "names": (lambda n: f':title "{COLOURS[n % 3]} {WORDS["red"][n % 5]}"', ["names"]),
    "diffusion": (
        lambda n: f':part [ :title "{" ".join(WORDS[COLOURS[n % 3]][n % 4 :])}" ]',
        ["diffusion"],
    ),
    "position": (lambda n: f":cites :i{(n + 3) % 48}, :i{(n + 9) % 48}", ["eigenvectors"]),
    "tallies": (
        lambda n: ":part " + ", ".join(["[ a :bolt ]"] * (1 + n % 3 * 2)),
        ["paths", "tallies"],
    ),
    "likeness": (lambda n: f":size {n // 3 % 3 * 3 + n % 3 + n / 100}", ["gaussian"]),
}


def _updated_on_tables():
    """An update keeps the fitted views only from 100 labels."""
    rows = np.arange(120)
    kinds = ["abc"[n % 3 if n % 7 else 0] for n in rows]
    tables = {
        "Box": pa.table({"BoxId": [1, 2, 3], "name": COLOURS}),
        "Item": pa.table(
            {"ItemId": rows + 10, "BoxId": rows % 3 + 1, "size": rows % 7, "kind": kinds}
        ),
    }
    task = h.load(tables).task("Item", "kind")
    model = h.Stack([features.LinkedEntities("BoxId"), features.Ranks()])
    return model.fit(task.X[:110], task.y[:110]).update(task.X[110:], task.y[110:])


def _trees():
    """The default grows trees only from far more labels."""
    words = h.Representation(statistics="graph")
    topics = features.Columns(features.Topics(words, 4), [0, 1])
    around = h.NeighbourSummary("cites", h.Length(words), extremes=True)
    table = h.Joined(
        [h.Dates(), h.Degrees(), h.LinkCount("^cites"), around, h.IterativeLabels(["shelf/^shelf"])]
    )
    return h.Stack(
        [
            h.EvidenceSource(table, h.BoostedTrees(5)),
            h.EvidenceSource(topics, h.SelfTraining()),
            h.EvidenceSource(h.LabelPropagation()),
        ]
    )


def _task_of(facts, time=None):
    # Grey is a class without an example.
    lines = [PREFIXES, CLASSES, ":grey skos:prefLabel 'grey' ."]
    lines += [f":{c} a skos:Concept ; skos:inScheme :colours ." for c in [*COLOURS, "grey"]]
    for n in range(100, 148):
        label = f" ; :colour :{COLOURS[n % 3]}" * (n < 142)
        lines.append(f":i{n % 48} a :item ; {facts(n)}{label} .")
    graph = rdflib.Graph().parse(data="\n".join(lines))
    return h.load(graph).task("item", "colour", time=time)


def _task_with_features():
    """With so few labels, every basic source is kept."""
    builder, rng = h.GraphBuilder(), np.random.default_rng(0)
    members = [builder.entity(f"f{n}", "urn:synthetic:item") for n in range(12)]
    for n, item in enumerate(members):
        box = builder.entity(f"box{n % 3}", "box")
        builder.link(item, "box", box)
        builder.text(item, "title", " ".join(WORDS[COLOURS[n % 3]][n % 4 :]))
        builder.attribute(item, "weight", n % 3 + n / 10)
        for labelled in [box, item] if n < 9 else [box]:
            builder.link(labelled, "colour", builder.entity(COLOURS[n % 3], "class"))
    builder.merge(members[0], builder.entity("twin"), "the same synthetic item")
    signal = np.arange(12)[:, None] % 3
    builder.features("counts", members, (np.arange(40) % 3 == signal) * 1.0)
    builder.features("measurements", members, signal + rng.random((12, 2)))
    builder.features("vectors", members, np.arange(33) % 3 * signal + rng.random((12, 33)))
    return builder.build().task("urn:synthetic:item", "colour")


def _knn(**settings):
    return h.ContentClassifier(h.KNN(k=5), **settings)


def _single_label_models():
    on_vectors = [
        h.FieldWeights(title=2),
        h.TermBoost(),
        h.TermDependency([["sky", "open air"]]),
        h.DocumentDependency("cites"),
        h.ClassProfiles(),
        h.CollectionTerms("shelf"),
        h.DocumentBoost(path="^cites"),
    ]
    on_scores = [
        h.ClassTermBoost(),
        h.ClassBoost(),
        h.DocumentDependency(file="pairs.csv"),
        h.ClassDependency("centroid"),
        h.Mixture([h.TermScores(), h.CollectionScores("shelf"), h.Unchanged()], "equal"),
    ]
    members = {"text": _knn(), "shelf": h.RelationalClassifier("shelf")}
    words = h.Representation()
    views = [
        features.Topics(words, 4),
        features.NeighbourMean("cites", words),
        features.LinkedEntities("shelf"),
        features.PathLabels("shelf"),
        h.Representation(content=["word pairs", "letters"]),
    ]
    boosted = h.EvidenceSource(TfidfVectorizer(), augment=[h.DocumentBoost(path="^cites")])
    return {
        "stack": h.Stack([*views, boosted], h.WeightedSum("equal")),
        "field-scores": _knn(augment=[h.FieldWeights(title=1, on="score")]),
        "auto-augmented": h.AutoClassifier(
            without=PARTS, augment=[h.CollectionScores("shelf", 0.5)]
        ),
        "augmented-vectors": _knn(augment=on_vectors),
        "augmented-scores": _knn(augment=on_scores),
        "augmented-links": h.RelationalClassifier(
            "shelf", augment=[h.DocumentDependency("cites", on="representation")]
        ),
        "representation": _knn(representation=h.Representation(terms=20, ngrams=2, style=0.2)),
        "scikit-learn": h.ContentClassifier(DecisionTreeClassifier()),
        "minimum-cost": _knn(decide=h.MinimumCost("costs.csv")),
        "hierarchical": h.HierarchicalClassifier(_knn()),
        "best-per-entity": BestPerEntity(members, predictor="FRS"),
        "augment-hard": AugmentHard(_knn(), [h.CollectionScores("shelf")]),
        "rules": h.RuleClassifier(),
        "rule-kernel-svm": RuleKernelSVM(),
        "embeddings": h.AutoClassifier(embeddings=h.Embeddings(cache=False), without=PARTS),
    }


def _multi_label_models():
    deciders = {
        "calibrated-cut": CalibratedCut(),
        "fixed-cut": h.FixedCut(top=2),
        "pcut": h.PCut(),
        "proportional": h.ProportionalCut(),
        "rcut": h.RCut(),
        "scut": h.SCut(),
        "shared-cut": h.SharedCut(),
    }
    return {name: _knn(decide=decider) for name, decider in deciders.items()}


def write_log(path):
    """Every kind of entry, by synthetic reviewers."""

    def entry(action, reviewer, number, *labels, **more):
        iri, given = f"urn:synthetic:i{number}", tuple(f"urn:synthetic:{c}" for c in labels)
        return Entry(action, f"synthetic {reviewer}", iri, iri, f"ítem {number}", given, **more)

    with h.DecisionLog(path) as log:
        log.append(entry("accept", "A", 24, "red", proposed=("urn:synthetic:red",)))
        log.append(entry("correct", "B", 24, "green", "blue", proposed=("urn:synthetic:red",)))
        log.append(entry("correct", "A", 25))
        log.append(entry("skip", "A", 26, note="ask B"))
        log.append(entry("accept", "B", 27, "red"))
        log.undo("synthetic B")
        log.append(entry("correct", "B", 99, "blue", text="ink and sea"))
