"""The stored graph shows what a task shows in memory, and no more."""

import numpy as np
import pytest

import hetnet
from hetnet import InputError
from hetnet.graph import LabelRow
from hetnet.graph.names import OWL, RDF_TYPE, RDFS
from hetnet.graph.stored import cut

SIZE = 400


def write(path, statements):
    def term(text):
        return text if text[0] == '"' else f"<{text}>" if ":" in text else f"<urn:x:{text}>"

    path.write_text("".join(" ".join(map(term, own)) + " .\n" for own in statements))
    return path


def things(labelled, typed=True):
    """A third have a label, and `labelled` gives their statements."""
    if typed:
        yield "Gadget", RDFS + "subClassOf", "Thing"
    for n in range(SIZE):
        if typed:
            yield f"t{n}", RDF_TYPE, "Gadget" if n % 5 else "Thing"
        yield f"t{n}", "text", f'"about {"cats" if n % 2 else "dogs"} and word{n % 7}"'
        yield f"t{n}", "near", f"t{(n * n + 2) % SIZE}"
        yield from labelled(f"t{n}", f"c{n % 2}") if n % 3 == 0 else ()


def shown(stored):
    def blocks(handle):
        return stored.layout.backend.collect(lambda own: own, [handle], range(stored.layout.count))

    found, iris = set(), []
    for content, size in zip(blocks(stored.content), np.diff(stored.layout.bounds), strict=True):
        own = content.nodes.iris
        iris += own[:size]
        for name, field in content.fields.items():
            found |= {(own[e], name, v) for e, v in zip(field.entities, field.values, strict=True)}
        found |= {(own[e], name) for name, members in content.types.items() for e in members}
    for links in blocks(stored.links):
        cells = zip(links.subject, links.predicate, links.object, strict=True)
        found |= {(iris[s], stored.relations[p], iris[o]) for s, p, o in cells}
    return found


def check_task(path, wanted, **options):
    with hetnet.LargeGraph(path, sample=1200) as large:
        model = large.train(hetnet.AutoClassifier(max_depth=0), **options)
        assert not large.is_held
        task = hetnet.load(path).task(**options)
        assert model.training_.hiding == task.X.hiding
        assert set(model.training_.iris) <= set(task.X.iris)
        labelled = [iri for part in large.classify(model) for iri in part.X.iris]
        assert sorted(labelled) == sorted(task.unlabelled.iris)
        assert len(labelled) == wanted
        stored = large._stored(model)
        assert shown(stored) == shown(cut(task.graph, stored.layout.backend, 1000))


def test_copies_inverses_and_wider_relations_are_hidden(tmp_path):
    def labelled(thing, label):
        yield from ((thing, "topic", label), (thing, "shelf", f'"S{label}"'))
        yield from ((label, "holds", thing), (thing, "about", label), (thing, "about", "t1"))

    ontology = [("holds", OWL + "inverseOf", "topic"), ("topic", RDFS + "subPropertyOf", "about")]
    path = write(tmp_path / "a.nt", [*things(labelled), *ontology, ("other", "topic", "c1")])
    check_task(path, 266, target="Thing", label="topic")


def test_types_as_labels(tmp_path):
    path = write(tmp_path / "a.nt", things(lambda thing, label: [(thing, RDF_TYPE, label)]))
    path.write_text(path.read_text().replace("Gadget> .", "Thing> ."))
    check_task(path, 266, target="Thing", label="rdf:type")


def test_no_types_and_a_mark_for_no_label(tmp_path):
    def labelled(thing, label):
        return [(thing, "label", '"?"' if thing.endswith("9") else f'"{label}"')]

    check_task(write(tmp_path / "a.nt", things(labelled, typed=False)), 280)


def test_a_table_of_labels_that_is_larger_than_the_sample(tmp_path):
    path = write(tmp_path / "a.nt", things(lambda *_: ()))
    labels = {f"urn:x:t{n}": f"c{n % 2}" for n in range(350)}
    check_task(path, 50, target="Thing", labels=labels)
    with hetnet.LargeGraph(path, sample=1200) as large:
        with pytest.raises(InputError, match="there is no entity 'urn:x:t400'"):
            large.task("Thing", labels=labels | {"urn:x:t400": "c0"})
        with pytest.raises(InputError, match="dates in a table of labels need the whole graph"):
            large.task("Thing", labels=[LabelRow("t1", "c1", date=("year", "2001"))], time="year")


def test_rows_that_only_share_ids_with_the_training_rows_are_labelled(tmp_path, same_scores):
    rng = np.random.default_rng(0)
    for name in ("old", "new"):
        texts = (" ".join(f"w{w}x" for w in rng.integers(300, size=8)) for _ in range(200))
        rows = (f"{n},{text},{'ab'[n % 2] * (name == 'old')}\n" for n, text in enumerate(texts))
        (tmp_path / f"{name}.csv").write_text("id,text,label\n" + "".join(rows))
    task = hetnet.load(tmp_path / "old.csv").task(label="label")
    model = hetnet.AutoClassifier().fit(task.X, task.labels)
    new = hetnet.load(tmp_path / "new.csv", like=task.graph)
    with hetnet.LargeGraph(tmp_path / "new.csv", sample=300) as large:
        same_scores(large.classify(model), model.classify(hetnet.entities_for(model, new)))


def test_a_row_outside_the_sample_is_not_taken_for_a_look_alike_in_it(tmp_path, same_scores):
    """Each title is also a keyword of other rows."""
    words = [f"{a}{b}{c}ing" for a in "bcdfghjklm" for b in "aeiou" for c in "lmnprstv"]
    rows = (
        f"{word},{words[n * 7 % 400]}|{words[n % 20]},{n % 9},{'ab'[n % 2] * (n % 3 == 0)}\n"
        for n, word in enumerate(words)
    )
    (path := tmp_path / "a.csv").write_text("title,keywords,year,label\n" + "".join(rows))
    with hetnet.LargeGraph(path, sample=1200) as large:
        model = large.train(hetnet.AutoClassifier(max_depth=1), label="label")
        new = hetnet.load(path, like=model.training_.graph, label="label")
        same_scores(large.classify(model), model.classify(hetnet.entities_for(model, new)))


def test_without_types_new_labels_are_hidden_as_in_memory(tmp_path, same_scores):
    statements = list(things(lambda thing, label: [(thing, "label", label)], typed=False))
    task = hetnet.load(write(tmp_path / "old.nt", statements[:400])).task(label="label")
    model = hetnet.RelationalClassifier("near|^near").fit(task.X, task.labels)
    path = write(tmp_path / "new.nt", statements[400:])
    held = model.classify(hetnet.entities_for(model, hetnet.load(path)))
    with hetnet.LargeGraph(path, sample=300) as large:
        same_scores(large.classify(model), held)
