"""Each augmenter against values that were worked out from its formula."""

from math import log

import numpy as np
from pytest import approx

import hetnet
from hetnet import KNN, ContentClassifier, RelationalClassifier, Representation
from hetnet.augment import (
    ClassBoost,
    ClassDependency,
    ClassProfiles,
    ClassTermBoost,
    CollectionScores,
    CollectionTerms,
    DocumentBoost,
    DocumentDependency,
    FieldWeights,
    Mixture,
    TermBoost,
    TermDependency,
    TermScores,
    Unchanged,
)

SKOS = "@prefix skos: <http://www.w3.org/2004/02/skos/core#> . @prefix : <urn:x:> .\n"


def test_term_boost(papers, write):
    assert papers.vectors(TermBoost())[0] == {"cat": 4, "fur": 1}
    assert papers.vectors(TermBoost(["Furs"], 3))[0] == {"cat": 2, "fur": 3}
    assert papers.vectors(TermBoost({"fur": 0.5, "cats": 0}))[0] == {"fur": 0.5}
    file = write("terms.csv", "Term;Weight\r\nfur;1,5\r\ncat;\r\n", "utf-8-sig")
    assert papers.vectors(TermBoost(file=file))[0] == {"cat": 4, "fur": 1.5}


def test_term_boost_names_the_terms_that_it_cannot_find(papers, caplog):
    papers.vectors(TermBoost(["fur", "furr"]))
    assert caplog.messages == ["TermBoost: no entity has the terms furr."]


def test_term_boost_does_not_repeat_its_notice_for_each_fold(caplog):
    model = ContentClassifier(augment=[TermBoost(["furr"])])
    model.fit(["cats purr", "dogs bark"] * 5, ["cat", "dog"] * 5).outcome()
    assert caplog.messages == ["TermBoost: no entity has the terms furr."]


def test_term_dependency_by_co_occurrence(papers):
    # Only cat and fur, and dog and bone, meet twice. Nothing leads to milk.
    vectors = papers.vectors(TermDependency(strength=0.25))
    assert vectors[0] == {"cat": 1.5 + 0.25, "fur": 0.75 + 0.5}
    assert vectors[4] == {"milk": 1, "bone": 0.75, "dog": 0.25}


def test_term_dependency_by_a_background_corpus(papers, write):
    rows = ["kitten cat milk", "kitten and cat", "a kitten cat, milk", "puppy dog"]
    file = write("corpus.tsv", "id\ttext\n" + "".join(f"{i}\t{r}\n" for i, r in enumerate(rows)))
    vectors = papers.vectors(TermDependency(strength=0.5, file=file), X=["kittens", "puppy"])
    assert vectors == [approx({"cat": 0.5 * 3 / 5, "milk": 0.5 * 2 / 5}), {}]


def test_term_dependency_by_synonyms(papers, write):
    file = write("synonyms.txt", "# pets\r\ncat, house tiger\r\n\r\nhound => dog, bone\r\n")
    texts = ["house tigers", "tiger house", "hound and dog", "cat"]
    vectors = papers.vectors(TermDependency("synonyms", 0.5, file=file), X=texts)
    assert vectors == [{"cat": 0.5}, {}, {"dog": 0.5 + 0.25, "bone": 0.25}, {"cat": 0.5}]
    given = papers.vectors(TermDependency([["cat", "dog bone"]], 0.5), X=["cat", "dog bones"])
    assert given == [{"cat": 0.5, "dog": 0.25, "bone": 0.25}, {"cat": 0.5, "dog": 0.5, "bone": 0.5}]


def test_term_dependency_by_skos_labels(papers, write):
    concept = ':c a skos:Concept ; skos:prefLabel "Cats" ; skos:altLabel "felines" .'
    file = write("vocabulary.ttl", SKOS + concept)
    assert papers.vectors(TermDependency("skos", file=file), X=["a feline"]) == [{"cat": 0.3}]
    graph = hetnet.load(papers.all.graph, file)
    plain = Representation("count", augment=[TermDependency("skos")], normalise=False)
    plain.fit(graph.entities(ids=["p1"]), ["a"])
    assert plain.transform(["felines"]).toarray()[0, plain.words_.index("cat")] == 0.3


def test_term_scores(papers):
    scores = papers.scores(TermScores(0.5))
    # p5: milk (idf log 4) is all cat, and bone (log 2) all dog.
    assert scores[4] == approx([0.25 + 0.5 * 2 / 3, 0.25 + 0.5 / 3])
    # p4, less itself: dog and bone (log 2 each) are all dog, and fur (log 4/3) all cat.
    fur = log(4 / 3) / (log(4 / 3) + 2 * log(2))
    assert scores[3] == approx([0.05 + 0.5 * fur, 0.45 + 0.5 * (1 - fur)])
    assert scores[5] == approx([0.6, 0.4])


def test_term_scores_from_outside(papers, write):
    table = write("terms.csv", "class,term,weight\ncat,milk,3\ndog,milk,1\ndog,bones,5\n")
    given = {"cat": {"milk": 3}, "dog": {"milk": 1, "bones": 5}}
    for augmenter in (TermScores(0.5, file=table), TermScores(0.5, source=given)):
        # p5 is half milk, which is 3/4 cat, and half bone, which is all dog.
        expected = [[0.25 + 0.5 * 3 / 8, 0.25 + 0.5 * 5 / 8], [0.6, 0.4]]
        assert papers.scores(augmenter)[4:] == approx(np.array(expected))


def test_class_term_boost(papers, write):
    assert papers.scores(ClassTermBoost())[[0, 2, 4]] == approx(
        np.array([[1.6, 0.2], [0.3, 1.4], [0.5, 0.5]])
    )
    given = papers.scores(ClassTermBoost({"cat": {"fur": 2, "fur milk": 5}, "dog": "yaks"}, 3))
    assert given[[0, 1, 5]] == approx(np.array([[1.6, 0.2], [2, 0.6], [0.6, 1.2]]))
    file = write("special.csv", "class,term\ndog,yak\n")
    assert papers.scores(ClassTermBoost(file=file))[5] == approx([0.6, 0.8])


def test_document_boost(papers, write):
    def factors(augmenter):
        return papers.scores(augmenter).sum(axis=1)

    assert factors(DocumentBoost({"p2": 3, "later": 2})) == approx([1, 3, 1, 1, 1, 1])
    assert factors(DocumentBoost(attribute="downloads", power=0.5)) == approx([2, 3, 1, 0, 1, 1])
    assert factors(DocumentBoost(path="^cites")) == approx([1 + log(3), 1, 1 + log(2), 1, 1, 1])
    file = write("trust.csv", "entity,weight\np6,0.5\n")
    assert factors(DocumentBoost(file=file)) == approx([1, 1, 1, 1, 1, 0.5])


def test_the_power_0_spares_an_entity_of_weight_0(papers):
    off = DocumentBoost(attribute="downloads", power=0)
    assert papers.scores(off).sum(axis=1) == approx([1] * 6)
    assert papers.vectors(off) == papers.vectors()


def test_document_boost_outlasts_normalising_wherever_it_is_listed(papers):
    vectors = papers.vectors(DocumentBoost({"p1": 10}), TermBoost({"cat": 3 / 8}), normalise=True)
    assert vectors[0] == approx({"cat": 6, "fur": 8})


def test_document_dependency_on_vectors(papers):
    vectors = papers.vectors(DocumentDependency("cites", 0.4))
    assert vectors[4] == approx({"milk": 0.6, "bone": 0.7, "cat": 0.6, "fur": 0.3, "dog": 0.1})
    assert vectors[0] == {"cat": 2, "fur": 1}
    sparser = papers.vectors(DocumentDependency("cites", 0.4, terms=1))
    assert sparser[4] == approx({"milk": 0.6, "bone": 0.6, "cat": 0.6})


def test_document_dependency_on_scores(papers, write):
    assert papers.scores(DocumentDependency("cites", 0.4))[4] == approx([0.57, 0.43])
    # A path that returns leaves the entity out: p4 is alone in its venue.
    by_venue = papers.scores(DocumentDependency("venue/^venue", 1))
    assert by_venue[[0, 3]] == approx(np.array([[0.4, 0.6], [0.1, 0.9]]))
    # p3 is most like p4, and p6 is like no other.
    similar = papers.scores(DocumentDependency(strength=0.5, neighbours=1))
    assert similar[[2, 5]] == approx(np.array([[0.2, 0.8], [0.6, 0.4]]))
    file = write("links.csv", "entity,related,weight\np6,p1,1\np6,p4,3\np6,p6,9\n")
    assert papers.scores(DocumentDependency(strength=1, file=file))[5] == approx([0.275, 0.725])


def test_class_profiles(papers):
    # The centroid of dog is (dog + bone)/√2 + (dog + bone + fur)/√3.
    main, fur = 2**-0.5 + 3**-0.5, 3**-0.5
    total = 2 * main + fur
    vectors = papers.vectors(ClassProfiles(0.5), X=["dog dog", "yak"])
    assert vectors[0] == approx({"dog": 1 + main / total, "bone": main / total, "fur": fur / total})
    assert vectors[1] == {}
    # Without p3, the class dog is p4 alone.
    assert papers.vectors(ClassProfiles(1))[2] == approx(
        dict.fromkeys(["dog", "bone", "fur"], 2 / 3)
    )


def test_class_profiles_from_outside(papers):
    profiles = ClassProfiles(0.5, source={"cat": {"milk": 1, "fur": 3}, "dog": ["bone"]})
    vectors = papers.vectors(profiles, X=["milk milk", "dog"])
    assert vectors == [approx({"milk": 1.25, "fur": 0.75}), approx({"dog": 1})]


def test_class_profiles_from_another_first_pass(papers):
    # By its citations p5 is 3/4 cat and 1/4 dog, and the main terms of those are cat and bone.
    vectors = papers.vectors(ClassProfiles(1, first_pass=RelationalClassifier("cites"), terms=1))
    assert vectors[4] == approx({"cat": 1.5, "bone": 0.5})


def test_class_boost(papers, write):
    assert papers.scores(ClassBoost(power=1), y=list("aaab"))[4] == approx([0.5, 1.5])
    assert papers.scores(ClassBoost({"cat": 4}))[4] == approx([2, 0.5])
    file = write("classes.csv", "class,weight\ndog,0.5\n")
    assert papers.scores(ClassBoost(file=file))[4] == approx([0.5, 0.25])


def test_class_boost_raises_given_factors_to_a_given_power(papers):
    assert papers.scores(ClassBoost({"cat": 4}, power=0.5))[4] == approx([1, 0.5])
    assert papers.scores(ClassBoost({"cat": 0, "dog": 4}, power=-1))[4] == approx([0, 0.125])


def test_class_dependency_by_shared_members(papers):
    y, given = [["a", "b"], ["b"], ["b", "c"], ["b", "c"]], np.tile([0.8, 0.4, 0.2], (6, 1))
    # P(b|a) = P(b|c) = 1, P(a|b) = 1/4 and P(c|b) = 1/2.
    overlap = papers.scores(ClassDependency("overlap", 0.5), y=y, given=given)
    assert overlap[4] == approx([0.4 + 0.05, 0.2 + 0.5, 0.1 + 0.1])
    # Without p1 nothing leads to a or from it, and P(c|b) = 2/3.
    assert overlap[0] == approx([0.8, 0.2 + 0.1, 0.1 + 0.4 / 3])
    # From b, Jaccard is 1/4 to a and 1/2 to c; Dice is 2/5 and 2/3.
    jaccard = papers.scores(ClassDependency("jaccard", 1), y=y, given=given)
    assert jaccard[4] == approx([0.4 / 3, 1, 0.8 / 3])
    assert papers.scores(ClassDependency("dice", 1), y=y, given=given)[4] == approx([0.15, 1, 0.25])


def test_class_dependency_by_centroids_and_tables(papers, write):
    # The two classes share fur, so each is all that the other has.
    assert papers.scores(ClassDependency("centroid", 0.25))[5] == approx([0.55, 0.45])
    assert papers.scores(ClassDependency({"cat": {"dog": 0.5}}, 0.5))[5] == approx([0.6, 0.35])
    file = write("related.csv", "class,related,weight\ncat,dog,0.5\n")
    assert papers.scores(ClassDependency(strength=0.5, file=file))[5] == approx([0.6, 0.35])


def test_class_dependency_by_hierarchy(write):
    titles = {"cat": "purr", "dog": "bark", "pet": "tame"}
    text = "".join(f':{t} a :Book ; :title "{t}" ; :about :{c} .\n' for c, t in titles.items())
    books = write("books.ttl", SKOS + text)
    tree = write("tree.ttl", SKOS + ":cat skos:broader :pet . :dog skos:broader :pet .")
    for files, file in [((books, tree), None), ((books,), tree)]:
        task = hetnet.load(*files).task("Book", label="about")
        model = ContentClassifier(KNN(), augment=[ClassDependency("hierarchy", 0.4, file=file)])
        assert model.fit(task.X, task.y).class_scores(["purr"])[0] == approx([0.6, 0.1, 0.3])


def test_collection_terms(papers, write):
    # The zoo's papers have cat 3 times, and bone, fur and milk twice each; p3 weighs 2.
    vectors = papers.vectors(CollectionTerms("venue", 0.5, terms=2))
    assert vectors[2] == approx({"dog": 0.5, "bone": 0.5 + 0.4, "cat": 0.6})
    assert papers.vectors(CollectionTerms("year", 1))[0] == approx(
        {"cat": 1.5, "fur": 1, "milk": 0.5}
    )
    file = write("shelves.csv", "entity,collection\np3,x\np6,x\n")
    listed = papers.vectors(CollectionTerms(strength=1, file=file))
    assert listed[2] == approx(dict.fromkeys(["dog", "bone", "yak"], 2 / 3))
    assert listed[0] == {"cat": 2, "fur": 1}


def test_collection_prior(papers):
    scores = papers.scores(CollectionScores("venue", 0.6))
    assert scores[4] == approx([0.2 + 0.4, 0.2 + 0.2])
    # The others in p3's venue are all cats; p4 has no others, and p6 no venue.
    assert scores[[2, 3, 5]] == approx(np.array([[0.72, 0.28], [0.1, 0.9], [0.6, 0.4]]))
    assert papers.scores(CollectionScores("year", 1))[4] == approx([0, 1])


def test_collection_quality(papers):
    # In the zoo, p1 and p3 are right, and p2 is taken for a dog.
    scores = papers.scores(CollectionScores("venue", 1, source="quality"))
    assert scores[[4, 1, 0]] == approx(np.array([[2 / 3, 2 / 3], [1, 1], [0, 2 / 3]]))


def test_source_files_as_collections(write):
    first = write("first.csv", "id,title,label\n1,same,a\n2,same,a\n3,same,b\n4,same,\n")
    second = write("second.csv", "id,title,label\n5,same,b\n6,same,\n")
    task = hetnet.load(first, second).task(label="label")
    model = RelationalClassifier([], augment=[CollectionScores(strength=1)]).fit(task.X, task.y)
    assert model.class_scores(task.unlabelled) == approx(np.array([[2 / 3, 1 / 3], [0, 1]]))


def test_field_weights(papers):
    weights = FieldWeights(title=0.7, abstract=0.3)
    assert papers.vectors(weights)[0] == approx({"cat": 1.4, "fur": 0.3})
    assert papers.vectors(FieldWeights(title=1))[0] == {"cat": 2}
    assert papers.vectors(weights, X=["fur"]) == [{"fur": 1}]
    assert papers.scores(weights)[0] == approx([0.56 + 0.06, 0.14 + 0.24])


def test_field_weights_on_a_classifier_s_scores_and_paths(papers):
    X, y, p5 = papers.task.X, papers.task.y, papers.all[4]
    model = ContentClassifier(KNN(), augment=[FieldWeights(title=0.7, abstract=0.3)])
    assert model.fit(X, y).class_scores(p5)[0] == approx([0.7, 0.3])
    by_path = FieldWeights({"cites": 0.8, "venue / ^venue": 0.2}, on="representation")
    model = RelationalClassifier(["cites", "venue/^venue"], augment=[by_path])
    assert model.fit(X, y).class_scores(p5)[0] == approx([0.6 + 0.1, 0.2 + 0.05])


def test_mixture(papers):
    members = [DocumentDependency("cites", 1), CollectionScores("year", 1), Unchanged()]
    assert papers.scores(Mixture(members, [2, 1, 1]))[4] == approx([0.4625, 0.5375])
    halves = Mixture([TermBoost(["fur"], 3), FieldWeights(title=1)], "equal")
    assert papers.vectors(halves)[0] == {"cat": 2, "fur": 1.5}


def test_term_boost_of_a_linked_entity(papers):
    model = RelationalClassifier("cites", augment=[TermBoost({"p3": 4})])
    model.fit(papers.task.X, papers.task.y)
    assert model.class_scores(papers.all[4])[0] == approx([0.75, 1])
