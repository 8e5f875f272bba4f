"""The evidence for and against a merge. All records here are synthetic."""

import csv
import itertools
import random
from collections import Counter

import pytest

import hetnet
from hetnet_adapters.bibliographic.merging import papers
from hetnet_adapters.bibliographic.names import authors
from hetnet_adapters.bibliographic.record import Record, Venue

TITLE = "Seasonal drift of pack ice in polar straits"
ARTICLE = {
    "TY": "JOUR",
    "TI": TITLE,
    "AU": "Moss, Ida",
    "PY": 2020,
    "JO": "Journal of Ice Research",
    "VL": 12,
    "IS": 3,
    "SP": "201-215",
}
LONG = f"{TITLE} as seen by radar, by buoys and from ships"
TEXT = {"AB": " ".join(f"{a}{b}ice" for a in "bdfgh" for b in "aeiou")}
NO_PLACE = dict.fromkeys(("JO", "VL", "IS", "SP"))
CHAPTER = ARTICLE | NO_PLACE | {"TY": "CHAP", "DO": "10.1000/book"}


def ris(*records):
    lines = ("".join(f"{t}  - {v}\n" for t, v in r.items() if v) + "ER  - \n" for r in records)
    return "".join(lines)


def groups(shelf, *records):
    """The numbers of the records of each paper, which no order of the records may change."""
    numbered = [record | {"ID": f"r{number}"} for number, record in enumerate(records)]
    results = []
    for order in itertools.permutations(numbered):
        graph, found = shelf.load({"a.ris": ris(*order)}), {}
        for number in range(len(records)):
            found.setdefault(graph.naming.find(f"r{number}"), []).append(number)
        results.append(sorted(found.values()))
    assert all(result == results[0] for result in results)
    return results[0]


@pytest.mark.parametrize(
    ("both", "other"),
    [
        ({"AU": None}, {}),
        ({}, {"AU": None}),
        (NO_PLACE, {"PY": None}),
        ({}, NO_PLACE),
        ({}, {"TI": f"[{TITLE}]. [Review] [45 refs]", "JO": "J Ice Res", "SP": "201-15"}),
        ({}, {"TI": f"{TITLE}.[Erratum appears in J Ice Res. 2021;13(1):9]"}),
        ({}, {"TI": f"{TITLE}: a survey by radar"}),
        ({}, {"TI": TITLE.replace("Seasonal", "Seasnal")}),
        ({}, {"JO": "Zeitschrift für Eisforschung"}),
        ({}, {"PY": 2021}),
        ({}, {"SP": "01-Jun"}),
        ({"SP": "S201-S215"}, {"SP": "Suppl-15"}),
        ({}, {"SP": "c1804"}),
        ({}, {"SP": "203-217"}),
        ({}, {"SP": None, "PY": 2019}),
        ({}, {"SP": "1-15", "VL": None, "IS": None, "PY": 2019}),
        ({}, {"SP": None, "JO": "Zeitschrift für Eisforschung"}),
        ({}, {"AU": "Polar, Drift Study Group"}),
        (
            {"TI": f"{TITLE} [Trift des Packeises im Jahreslauf]"},
            {"TI": "Trift des Packeises im Jahr"},
        ),
        (
            NO_PLACE | {"JO": "World Conference on Sea Ice"},
            {"JO": "WCSI: 9th World Conference on Sea Ice, Oslo"},
        ),
        ({}, {"SP": "1-15", "VL": None, "IS": None}),
        ({}, {"VL": "12 Suppl 1", "IS": "3-4"}),
        ({"AU": "Müller, Ida"}, {"AU": "Mueller I"}),
        ({"AU": "St Peter, Ida"}, {"AU": "Peter, I."}),
        ({"TI": "Editorial", "SP": 201}, {"AU": "Moss, I."}),
        ({"DO": "10.1000/a"}, {"PY": 2019, "VL": 11, "SP": "1-15"}),
        ({"DO": "10.1000/a"}, {"TI": "Jahreszeitliche Trift des Packeises"}),
        ({"DO": "10.1000/a"}, {"AU": "Reed, Bo"}),
        ({"DO": "10.1000/1(2020)12[201:S]2.0.CO;2"}, {"DO": "10.1000/1(2020)12"}),
        ({}, {"TI": "Die Trift des Packeises in der Arktis"}),
        ({"TI": LONG}, {"TI": LONG.replace("as seen", "measured")}),
        ({"TI": LONG, "AU": None}, {"TI": LONG.replace("as seen", "measured")}),
        (TEXT | {"TI": f"{TITLE} with NK1"}, {"TI": f"{TITLE} with NKI"}),
        ({}, {"TI": f"{TITLE}... includes discussion"}),
        ({"SP": 7}, {"TI": TITLE.replace("Seasonal", "Seasonally")}),
        ({"SP": 7}, {"TI": f"Erratum: {TITLE}"}),
        (
            {"TI": f"Erratum: {TITLE} (Journal of Ice Research (2019) 11 (20-31))"},
            {"TI": f"{TITLE} (vol 11, pg 20, 2019)"},
        ),
        ({}, {"TI": f"{TITLE}: a survey by radar", "SP": "202-215"}),
        (TEXT | {"SP": None}, {"TI": f"{TITLE}: a survey by radar"}),
        (TEXT, {"SP": "452-467"}),
        ({"SP": 113}, {"SP": "1-12"}),
        ({"SP": "e0176621"}, {"SP": 12}),
        ({"SP": None}, {"IS": "e0176621"}),
        ({}, {"VL": 2020}),
        ({"DO": "10.1000/a"}, {"DO": "10.1000//a"}),
        ({"TI": f"{LONG} in winter"}, NO_PLACE | {"AU": None}),
        ({}, {"VL": "1)"}),
        ({}, {"PY": 2017}),
        ({"VL": None, "IS": None}, {"PY": 2021}),
        ({"AN": "WOS:000000000000001"}, {"AN": "WOS:000000000000002"}),
        (NO_PLACE | {"JO": "World Conference on Sea Ice"}, {"JO": "WCSI 2020 Proceedings"}),
        (NO_PLACE | {"JO": "Polar Proceedings"}, {"JO": "Polar Proc"}),
    ],
)
def test_one_work_is_merged(shelf, both, other):
    assert groups(shelf, ARTICLE | both, ARTICLE | both | other) == [[0, 1]]


@pytest.mark.parametrize(
    ("both", "other"),
    [
        ({}, {"SP": "301-315"}),
        ({}, {"SP": "215-230"}),
        ({"SP": "S201-S215"}, {"SP": "Suppl-16"}),
        ({}, {"SP": "e505"}),
        ({}, {"SP": "1-15", "VL": None, "IS": None, "PY": 2022}),
        ({}, {"TI": "Lichens on the walls of old harbours"}),
        (
            NO_PLACE | {"JO": "World Conference on Sea Ice"},
            {"JO": "Workshops of the World Conference on Sea Ice"},
        ),
        ({}, {"VL": 13}),
        ({"SP": None, "VL": 2020}, {"VL": 2021, "PY": 2021}),
        ({"SP": "S113"}, {"SP": "1-12"}),
        (TEXT, {"SP": "452-467", "IS": 9}),
        (TEXT, {"TI": "Lichens on the walls of old harbours"}),
        ({"TI": LONG, "SP": "S4"}, {"TI": LONG.replace("radar", "sonar")}),
        ({}, {"TI": f"{TITLE} (vol 12, pg 201, 2020)", "SP": 911}),
        ({"SP": "S4", "AN": "WOS:000000000000001"}, {"AN": "WOS:000000000000002"}),
        ({"DO": "10.1000/cd1"}, {"DO": "10.1000/cd1.pub2"}),
        (NO_PLACE | {"JO": "Glaciation"}, {"JO": "Glac Proc"}),
        ({}, {"AU": "Reed, Ida"}),
        ({}, {"AU": "Moss, Karl"}),
        ({"SP": None}, {"IS": 4}),
        ({"SP": 5}, {"IS": 4}),
        (NO_PLACE | {"JO": "Ice"}, {"JO": "Ice and Snow Letters"}),
        ({}, {"TI": TITLE.replace("polar", "narrow")}),
        ({}, {"TI": f"Erratum: {TITLE}"}),
        ({"TI": f"{TITLE}. Part I"}, {"TI": f"{TITLE}. Part II"}),
        (NO_PLACE | {"TI": f"{TITLE} in C"}, {"TI": f"{TITLE} in C++"}),
        ({"TI": "Threads and locks in C#"}, {"TI": "Threads and locks in C plus plus"}),
        ({"TI": f"{TITLE} [Part 1]"}, {"TI": f"{TITLE} [Part 2]"}),
        ({"SP": "S4", "TI": f"{TITLE} in hypertension"}, {"TI": f"{TITLE} in hypotension"}),
        ({"SP": None}, {"TI": f"{TITLE}: a study protocol"}),
        ({}, NO_PLACE | {"TY": "THES"}),
        ({"DO": "10.1000/a"}, {"DO": "10.1000/b"}),
        ({"DO": "10.1000/a", "AN": "PMID:1"}, {"AN": "PMID:2"}),
        ({"AN": "PMID:1"}, {"TI": "Lichens on old walls", "AU": "Reed, Bo"}),
        (NO_PLACE | {"TI": "Editorial"}, {}),
        (NO_PLACE | {"AU": None}, {}),
        (CHAPTER | {"TI": "Preface", "DO": None, "T2": "Atlas of ice"}, {"T2": "Atlas of snow"}),
        (NO_PLACE | {"JO": "Brain"}, {"JO": "Brain Injury"}),
        (NO_PLACE | {"TY": "CHAP", "T2": "Ice, Volume I"}, {"T2": "Ice, Volume II"}),
        (CHAPTER, {"TI": "Icebergs and shipping"}),
        (CHAPTER | {"AU": None}, {"TI": "Icebergs and shipping"}),
        (CHAPTER | {"TI": "Introduction", "SP": 1}, {"SP": 120}),
        (CHAPTER | {"TI": "Introduction"}, {"AU": "Reed, Bo"}),
        (CHAPTER | {"TI": "Ice sheets"}, {"TY": "BOOK", "TI": "Ice", "AU": None}),
    ],
)
def test_different_works_stay_apart(shelf, both, other):
    assert groups(shelf, ARTICLE | both, ARTICLE | both | other) == [[0], [1]]


def test_the_number_of_a_supplement_is_no_volume(shelf):
    abstract = ARTICLE | TEXT | {"SP": "S72"}
    assert groups(shelf, abstract, abstract | {"VL": "1)"}, abstract | {"VL": 1}) == [[0, 1, 2]]


def test_a_contradiction_wins_through_a_cluster(shelf):
    by_doi = ARTICLE | {"DO": "10.1000/a", "SP": None, "VL": None}
    first, rival = ARTICLE | {"DO": "10.1000/a"}, ARTICLE | {"SP": "77-80"}
    assert groups(shelf, first, by_doi, rival) == [[0, 1], [2]]


def test_a_record_that_fits_two_works_joins_neither(shelf):
    assert groups(shelf, ARTICLE, ARTICLE | NO_PLACE, ARTICLE | {"SP": "77-80"}) == [[0], [1], [2]]
    chapters = CHAPTER, CHAPTER | {"TI": "Icebergs and shipping"}
    assert groups(shelf, *chapters, {"TY": "CHAP", "DO": CHAPTER["DO"]}) == [[0], [1], [2]]


def test_a_translated_title_does_not_bar_a_third_record(shelf):
    english = ARTICLE | {"AN": "PMID:7"}
    german = english | {"TI": "Trift des Packeises"}
    assert groups(shelf, english, german, ARTICLE) == [[0, 1, 2]]


def test_duplicates_are_found_among_many_chapters_with_one_doi(shelf):
    chapters = [CHAPTER | {"TI": f"Glacier number {n}", "SP": 10 * n} for n in range(1, 81)]
    graph = shelf.load({"a.ris": ris(*chapters), "b.ris": ris(*chapters[::-1])})
    assert shelf.count(graph, "paper") == 80
    assert "same doi:10.1000/book, but another title" in graph.report.warnings[0]


def record(title, **fields):
    return Record(title=title, year=2020, authors=authors(["Moss, Ida"]), **fields)


def test_a_doubtful_pair_has_its_reason():
    found = papers.Papers([record(TITLE, venue=Venue((name,))) for name in ("Ice", "Snow")])
    (verdict,) = found.doubts.values()
    assert verdict[:2] == ("doubtful", "same title, year and authors, but another venue")


@pytest.mark.parametrize("vary", [True, False])
def test_comparisons_grow_with_the_records_and_no_faster(monkeypatch, vary):
    weigh, calls = papers.weigh, Counter()
    for size in (100, 1000):
        monkeypatch.setattr(papers, "weigh", lambda *two, n=size: calls.update([n]) or weigh(*two))
        pages = random.Random(0).sample(range(2, 9999), size) if vary else [5] * size
        found = papers.Papers([record("Editorial", volume="1", pages=str(p)) for p in pages])
        assert len(found.groups()) == (size if vary else 1)
    assert calls[1000] <= 12 * calls[100]


def test_every_command_says_how_many_records_it_merged(shelf, run):
    others = [ARTICLE | {"TI": f"Lichens {n}", "SP": n, "KW": "ab"[n % 2]} for n in range(2, 12)]
    path = shelf.put("a.ris", ris(ARTICLE, ARTICLE, ARTICLE, *others))
    learn = "--label", "keyword", "--model", "knn"
    for command, *options in (
        ("inspect",),
        ("convert", "-o", shelf.folder / "a.ttl"),
        ("classify", *learn, "-o", shelf.folder / "b.ris"),
    ):
        assert run(command, path, *options).err.count("Merged 2 duplicate records") == 1
    assert "Merged" not in run("inspect", path, "--no-merge").err


def test_a_new_file_joins_the_right_paper_of_a_model(shelf):
    first = ARTICLE | {"TI": "Editorial", "SP": 1, "KW": "a", "ID": "one"}
    second = first | {"IS": 4, "KW": "b", "ID": "two"}
    task = shelf.load({"a.ris": ris(first, second)}).task(label="keyword")
    model = hetnet.make_model("knn").fit(task.X, task.y)
    new = hetnet.load_for(model, shelf.put("b.ris", ris(second | {"ID": "new"})))
    assert [(merge.kept, merge.merged) for merge in new.report.merges] == [("two", "new")]


@pytest.mark.parametrize("name", ["stroke", "respiratory"])
def test_real_searches(shared, name):
    folder = shared / "data" / "duplicates"
    graph = hetnet.load(folder / f"{name}.csv")
    with open(folder / f"{name}.csv", encoding="utf-8") as rows:
        work = {row["ID"]: row["ID"] for row in csv.DictReader(rows)}
    with open(folder / f"{name}-groups.csv", encoding="utf-8") as rows:
        work |= {id: ids for (ids,) in list(csv.reader(rows))[1:] for id in ids.split(";")}
    pairs = {(graph.naming.find(id), work[id]) for id in work}
    assert len(pairs) == len(graph.types["paper"])
    assert len(work) - len(pairs) >= 0.95 * (len(work) - len(set(work.values())))
