"""SKOS as thesauri publish it, and concepts that are no longer in use."""

from dataclasses import replace

import pytest

import hetnet
from hetnet.formats import Source
from hetnet.review import Review

HEAD = """@prefix : <urn:x:> . @prefix s: <http://www.w3.org/2004/02/skos/core#> .
@prefix xl: <http://www.w3.org/2008/05/skos-xl#> . @prefix dct: <http://purl.org/dc/terms/> .
@prefix owl: <http://www.w3.org/2002/07/owl#> .
"""
WORDS = {"sea": "tide wave", "ship": "mast hull", "net": "mesh knot"}


def turtle(text, name="v.ttl"):
    return Source.of_bytes((HEAD + text).encode(), name)


def catalogue(*headings):
    records = "".join(
        f"PMID- {n}\nTI  - Text {n}\nMH  - {h}\n\n" for n, h in enumerate(headings, 1)
    )
    return Source.of_bytes(records.encode(), "a.nbib")


@pytest.mark.parametrize(
    "files",
    [
        [""":sea a s:Concept; xl:prefLabel [ xl:literalForm "Sea"@en ] .
         :ship a s:Concept; xl:prefLabel [ xl:literalForm "Ship" ]; xl:altLabel :l .
         :l xl:literalForm "Vessel" ."""],
        [':a xl:literalForm "Sea" . :b xl:literalForm "Ship" .',
         ":sea a s:Concept; xl:prefLabel :a . :ship a s:Concept; xl:prefLabel :b; xl:altLabel :c .",
         ':c xl:literalForm "Vessel" .'],
        [':sea s:prefLabel "Sea" . :ship s:prefLabel "Ship"; s:altLabel "Vessel" .',
         ":ship s:broader :sea, :elsewhere ."],
        [""":sea s:prefLabel "Sea"; s:topConceptOf :all . :all s:prefLabel "All" .
         :all s:hasTopConcept :ship . :ship s:prefLabel "Ship"; s:hiddenLabel "Vessel" ."""],
    ],
    ids=["XL", "XL in several files", "untyped", "untyped top concepts"],
)  # fmt: skip
def test_headings_match_the_concepts_however_they_are_described(files):
    vocabulary = [turtle(text, f"{n}.ttl") for n, text in enumerate(files)]
    graph = hetnet.load(catalogue("Sea", "Vessel"), *vocabulary)
    task = graph.task(label="subject")
    assert [(c.id, c.name) for c in task.classes] == [("urn:x:sea", "Sea"), ("urn:x:ship", "Ship")]
    assert graph.report.warnings == []


def test_what_skos_implies_is_not_exported():
    graph = hetnet.load(turtle(':a s:broader :b; xl:prefLabel :l . :l xl:literalForm "A" .'))
    assert len(hetnet.formats.to_rdflib(graph)) == 3


def test_a_preferred_label_in_any_language_comes_before_a_synonym():
    vocabulary = turtle(':sea a s:Concept; s:prefLabel "Hav"@sv; s:altLabel "Brine"@en .')
    task = hetnet.load(catalogue("Brine"), vocabulary, language="en").task(label="subject")
    assert [member.names for member in task.classes] == [("Hav", "Brine")]


def labelled(changes=""):
    texts = "".join(
        f':{s}{n} a :Text; dct:title "{words} w{n}"; :on :{s} .'
        for n in range(6)
        for s, words in WORDS.items()
    )
    concepts = "".join(f':{s} a s:Concept; s:prefLabel "{s.title()}" .' for s in [*WORDS, "gear"])
    return hetnet.load(turtle(texts + concepts + ':new a :Text; dct:title "mesh knot" .' + changes))


OLD = ":net owl:deprecated true . "
CHANGES = [
    (OLD + ":net dct:isReplacedBy :gear .", "gear"),
    (OLD + ":gear dct:replaces :net .", "gear"),
    (OLD + ":net dct:isReplacedBy :m . :m owl:deprecated true; dct:isReplacedBy :ship .", "ship"),
    (OLD + ":net dct:isReplacedBy :m . :m owl:deprecated true; dct:isReplacedBy :net .", None),
    (OLD + ":net dct:isReplacedBy :m . :m owl:deprecated true .", None),
    (OLD + ":net dct:isReplacedBy :gear, :ship .", None),
    (OLD, None),
]


@pytest.mark.parametrize(("changes", "successor"), CHANGES)
@pytest.mark.parametrize("when", ["before training", "after training"])
def test_a_deprecated_concept_is_never_assigned(changes, successor, when):
    task = labelled(changes if when == "before training" else "").task("Text", label="on")
    model = hetnet.ContentClassifier().fit(task.X, task.y)
    X = ["mesh knot"]
    if when == "after training":
        X = hetnet.load(turtle(':x a :Text; dct:title "mesh knot" .' + changes)).entities("Text")
    [best], [every] = model.classify(X), model.classify(X, top=9)
    assert {"urn:x:net", "urn:x:m"}.isdisjoint(one.label for one in every.suggestions)
    if successor:
        assert best.labels == [f"urn:x:{successor}"]


@pytest.mark.parametrize("multilabel", [False, True])
def test_predict_skips_a_class_that_was_deprecated_after_training(multilabel):
    task = labelled("").task("Text", label="on")
    model = hetnet.ContentClassifier().fit(task.X, replace(task.labels, multilabel=multilabel))

    def predicted(changes):
        graph = hetnet.load(turtle(':x a :Text; dct:title "mesh knot mast" .' + changes))
        [found] = model.predict(graph.entities("Text"))
        return model.classes_[found > 0].tolist() if multilabel else [found]

    assert "urn:x:net" in predicted("")
    assert "urn:x:net" not in predicted(OLD)
    assert predicted(OLD + ":net dct:isReplacedBy :sea .")[0] == "urn:x:sea"


def test_given_and_test_labels_go_to_the_successor_too():
    graph = labelled(OLD + ":net dct:isReplacedBy :ship .")
    labels = {"urn:x:net0": "Net", "urn:x:ship0": "Ship", "urn:x:sea0": "Sea"}
    task = graph.task("Text", labels=labels, test={"urn:x:net1": "urn:x:net"})
    assert (task.y.tolist(), task.test_labels.sets()) == (["Sea", "Ship", "Ship"], [["Ship"]])


def test_a_review_proposes_no_deprecated_concept(tmp_path):
    task = labelled(OLD).task("Text", label="on")
    review = Review(hetnet.ContentClassifier().fit(task.X, task.y), tmp_path / "log")
    with review.log:
        [proposal] = review.predictions
        assert "urn:x:net" not in [one.label for one in proposal.suggestions]
