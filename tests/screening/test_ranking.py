import pytest

import hetnet
from hetnet import GraphBuilder, InputError, Screening
from hetnet.review import next_batch
from hetnet.review.screening import simulate

RELEVANT = {f"r{n}" for n in range(3, 300, 10)}


def test_it_starts_from_nothing_and_learns(graph, read):
    assert sum(read(Screening(graph), count=80)) == 30


def test_a_topic_leads_and_a_new_one_replaces_it(graph):
    screening = Screening(graph)
    screening.add_topic("bamak dorin")
    screening.add_topic("Quotas for trawling herring")
    assert set(screening.next(10)) <= RELEVANT and screening.status().screened == 0
    with pytest.raises(InputError, match="no word in common"):
        screening.add_topic("volcanoes")


def test_known_papers_by_id_doi_and_title(graph, rows):
    screening = Screening(graph)
    for _ in range(2):
        screening.add_known(["r3", "https://doi.org/10.5555/13", rows[23]["title"].upper()], "A")
    assert list(screening.decisions()) == ["r3", "r13", "r23"] and len(screening.log) == 3
    assert screening.status("B").included == 3 and screening.next(1, "B")[0] in RELEVANT
    with pytest.raises(InputError, match="no record has"):
        screening.add_known("10.5555/none")


def test_known_papers_that_the_search_lacks_teach_too(graph, rows, table, caplog):
    other = {"title": "Herring quota", "abstract": "Trawl and spawning", "doi": "10.5555/x"}
    screening = Screening(graph)
    screening.add_known(hetnet.load(table([rows[3] | {"id": "k1"}, other | {"id": "k2"}], "k.csv")))
    assert screening.decisions() == {"r3": "include"} and "Herring quota" in caplog.text
    assert set(screening.next(10)) <= RELEVANT


@pytest.mark.parametrize("link", ["author", "venue", "keyword", "reference", "cites", "cited"])
def test_a_link_alone_brings_a_record_forward(link):
    builder = GraphBuilder()
    papers = [builder.entity(f"p{n}", "paper") for n in range(40)]
    for paper in papers:
        builder.text(paper, "title", "the same words")
    if link in ("cites", "cited"):
        builder.link(papers[0 if link == "cites" else 7], "cites", papers[7 * (link == "cites")])
    else:
        for n, paper in enumerate(papers):
            end = builder.entity(f"end{n * (n != 7)}", link)
            builder.link(paper, "cites" if link == "reference" else link, end)
    screening = Screening(builder.build())
    screening.decide("p0", True)
    screening.decide("p1", False)
    assert screening.next() == ["p7"]


@pytest.mark.parametrize("body", ["abstract", "samenvatting"])
@pytest.mark.parametrize("is_export", [True, False])
def test_other_decisions_and_the_order_of_the_file_tell_nothing(rows, table, body, is_export):
    def row(n, relevant):
        return {
            "id": f"r{n}",
            "title": rows[n]["title"],
            body: rows[n + 100]["title"],
            **({"doi": rows[n]["doi"], "authors": "Author, A"} if is_export else {}),
            "keywords": "fish; " + ("Included" if relevant else "Excluded: off topic"),
            "stage two": "kept" if relevant else "dropped",
            "why": "" if relevant else "it is not a trial at all",
            "comments": f"{'fine' if relevant else 'poor'} study, number {n} on my list",
        }

    def order(flip):
        screening = Screening(
            hetnet.load(table([row(n, (n < 20) != flip and n % 7) for n in range(100)]))
        )
        screening.decide("r1", True)
        screening.decide("r50", False)
        assert is_export or body in screening.content.used
        return screening.next(100)

    assert order(False) == order(True)


def test_ties_go_by_the_seed():
    graph = hetnet.Entities.from_texts(["one text"] * 50).graph
    first, again, other = (Screening(graph, random_state=seed).next(50) for seed in (1, 1, 2))
    assert first == again != other and first != sorted(first, key=int)


@pytest.mark.parametrize("texts", [["alone"], ["a cod", ""], ["cod", "eel", "ray"]])
def test_tiny_searches_are_read_to_the_end(texts):
    screening = Screening(hetnet.Entities.from_texts(texts).graph)
    for turn in range(len(texts)):
        screening.decide(screening.next()[0], turn == 0)
    assert screening.next() == [] and screening.status().may_stop


def test_records_without_text_are_refused(table):
    with pytest.raises(InputError, match="neither titles nor abstracts"):
        Screening(hetnet.load(table([{"id": n, "size": n * 1.5} for n in range(5)])))


def test_the_relevance_strategy_seeks_only_the_included(graph):
    task = graph.task("paper", labels={"r3": "include", "r0": "exclude", "r13": "include"})
    model = hetnet.make_model("naive-bayes").fit(task.X, task.y)
    assert set(task.unlabelled[next_batch(model, task.unlabelled, 8, "relevance")].ids) <= RELEVANT


def test_a_simulation_counts_what_it_read(search):
    found = simulate(Screening(hetnet.load(search, label="verdict")), "verdict", batch=10)
    turns = [turn for turn, id in enumerate(found.order, 1) if id in RELEVANT]
    assert (found.relevant, found.read_for_95, found.read_for_all) == (30, turns[28], turns[29])
    assert found.wss_95 == pytest.approx(0.95 - turns[28] / 300) and found.wss_95 > 0.7
    assert found.recall_at_stop == 1 and 0.1 < found.saved_at_stop < 0.25
