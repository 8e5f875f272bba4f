"""Records, counts, reasons and downloads."""

import codecs
import csv
import io
from collections import Counter

import numpy as np
import openpyxl
import pytest
import rdflib

import hetnet
from hetnet.review import Screening
from hetnet.server.plain_words import plain_title

TITLES = {
    "a": "Cod stocks near Tromsø",
    "b": "Nets for cod and herring",
    "c": "Herring stocks",
    "d": "Cod nets, mended",
    "e": "Lava flows of Etna",
    "f": "Hot lava and ash",
    "g": "Ash from Hekla",
    "h": "Lava and ash, mapped",
    "i": "=1+1 café cod stocks",
    "j": "Lava lamps",
    "k": "Müller's herring nets",
    "l": "日本の漁業",
}
CLASSES = dict.fromkeys("abcd", "Fish") | dict.fromkeys("efgh", "Rock")


def get(server, path, **parameters):
    answer = server.http.get(f"/api/{path}", params=parameters)
    assert answer.status_code == 200, answer.text
    return answer.json()


def found(server, **filter):
    return "".join(row["entity"] for row in get(server, "records", **filter)["rows"])


def table(answer):
    assert answer.content.startswith(codecs.BOM_UTF8), answer.text
    return list(csv.DictReader(io.StringIO(answer.content.decode("utf-8-sig"))))


@pytest.fixture
def small(serve, tmp_path):
    path = tmp_path / "papers.csv"
    with path.open("w", encoding="utf-8", newline="") as stream:
        writer = csv.writer(stream)
        writer.writerow(["id", "title", "author", "year", "subject"])
        for number, (id, title) in enumerate(TITLES.items()):
            author, year = "Ibsen" if id in "aj" else "Holberg", 2000 + number % 3
            writer.writerow([id, title, author, "" if id == "l" else year, CLASSES.get(id, "")])
    task = hetnet.load(path).task(label="subject")
    return serve(hetnet.make_model("naive-bayes").fit(task.X, task.labels), files=[path])


@pytest.mark.parametrize(
    ("filter", "expected"),
    [
        ({"text": "COD stock"}, "ai"),
        ({"text": '"cod nets"'}, "d"),
        ({"text": "cod -nets"}, "ai"),
        ({"text": "cafe"}, "i"),
        ({"text": "muller's"}, "k"),
        ({"text": "漁業"}, "l"),
        ({"text": "ibsen"}, "aj"),
        ({"text": 'lava" OR (\0 NEAR* :'}, ""),
        ({"text": " - ", "origin": "model"}, "ijkl"),
        ({"label": "rock", "year_from": 2001, "year_to": 2001}, "eh"),
        ({"year_to": 2000}, "adgj"),
        ({"undated": True}, "l"),
        ({"certainty_below": 0.51}, "l"),
        ({"certainty_from": 0.51}, "ijk"),
        ({"origin": "model", "order": "newest"}, "ikjl"),
        ({"origin": "model", "order": "oldest"}, "jkil"),
        ({"offset": 10, "limit": 1}, "k"),
    ],
)
def test_search_and_filters(small, filter, expected):
    assert found(small, **filter) == expected


def test_records_follow_decisions_and_their_undoing(small):
    review, before = small.review, get(small, "records")
    review.correct("i", [], "Ann")
    review.correct("a", ["Rock"], "Ann")
    review.correct("j", ["Lamps"], "Bo", new_classes=True)
    assert [found(small, label=c) for c in ("(none)", "Lamps", "Rock")] == ["il", "j", "aefgh"]
    assert found(small, origin="person") == "aij"
    assert get(small, "record", entity="j")["remarks"][0]["reviewer"] == "Bo"
    assert "not learned" in get(small, "explain", entity="j", label="Lamps")["note"]
    facets = {c["name"]: c["records"] for c in get(small, "facets")["classes"]}
    assert facets == {"No class": 2, "Fish": 4, "Lamps": 1, "Rock": 5}

    counts, expected = get(small, "counts"), hetnet.count_by_year(review.results())
    assert counts["years"] == expected.years == [2000, 2001, 2002, None]
    assert [c["counts"] for c in counts["classes"]] == expected.counts.tolist()
    assert [c["id"] for c in get(small, "counts", limit=1)["classes"]] == ["Rock", "(none)"]

    review.train_again()
    assert found(small, origin="person") == "aij"
    for reviewer in ("Ann", "Ann", "Bo"):
        review.undo(reviewer)
    assert [r["origin"] for r in get(small, "records")["rows"]] == [
        r["origin"] for r in before["rows"]
    ]
    assert get(small, "record", entity="a")["labels"] == [{"id": "Fish", "name": "Fish"}]


def test_patched_columns_equal_the_results(serve, multilabel_task):
    task, rng = multilabel_task, np.random.default_rng(0)
    server = serve(hetnet.make_model("naive-bayes").fit(task.X, task.labels))
    review, classes = server.review, server.review.classes.ids
    for _ in range(4):
        for entity in rng.choice(review.scope.iris[:12], 6).tolist():
            review.correct(entity, rng.choice(classes, rng.integers(3)).tolist(), "Ann")
        review.undo("Ann")
        rows = get(server, "records", limit=1000)["rows"]
        assert {r["entity"]: ({c["id"] for c in r["labels"]}, r["origin"]) for r in rows} == {
            p.entity: (set(p.labels), p.origin) for p in review.results()
        }


def test_reasons_have_both_sides_a_base_rate_and_plain_names(server, task):
    sizes, titles = Counter(task.y.tolist()), set()
    for entity in server.review.predictions.X.iris[:8]:
        reasons = get(server, "explain", entity=entity)
        why = server.review.explain(entity)
        assert reasons["base_rate"] == {"members": sizes[why.label], "total": len(task.X)}
        assert reasons["supporting"] and reasons["neighbours"][0]["contribution"] > 0
        for side, sign in (("supporting", 1), ("opposing", -1)):
            for point in reasons[side]:
                amounts = [point["weight"], *(n["contribution"] for n in point["neighbours"])]
                assert all(sign * amount > 0 for amount in amounts)
        titles |= set(map(plain_title, why.sources))
    assert titles <= {
        *("Its own words", "Its author", "Its venue", "What it is linked with"),
        *("Records with the same author", "Records with the same venue"),
        *("Labelled records that resemble it", "What it cites"),
    }


def test_neighbours_against_a_label_do_not_crowd_out_those_for_it(server):
    def is_crowded(why):
        ranked = sorted(why.neighbours, key=lambda other: -abs(other.contribution))
        return sum(other.contribution < 0 for other in ranked[:6]) > 3

    review = server.review
    whys = (review.explain(e, c) for e in review.predictions.X.iris for c in review.classes.ids)
    why = next(filter(is_crowded, whys))
    shown = get(server, "explain", entity=why.entity, label=why.label)["neighbours"]
    assert [other["contribution"] > 0 for other in shown] == [True] * 3 + [False] * 3


@pytest.mark.parametrize("path", ["download", "records/download"])
def test_spreadsheets_keep_text_as_text(small, path):
    small.review.correct("i", ["Fish"], "@Ann")
    rows = table(small.http.get(f"/api/{path}", params={"format": "csv"}))
    assert len(rows) == 12
    [row] = (row for row in rows if row["entity"] == "i")
    assert (row["name"], row["reviewer"]) == ("'=1+1 café cod stocks", "'@Ann")
    book = small.http.get(f"/api/{path}", params={"format": "xlsx"}).content
    cells = [cell for row in openpyxl.load_workbook(io.BytesIO(book)).active for cell in row]
    assert [c.data_type for c in cells if c.value in (TITLES["i"], "@Ann")] == ["s", "s"]


def test_a_table_comes_back_with_its_own_columns(small):
    small.review.correct("j", ["Fish"], "Ann")
    answer = small.http.get("/api/download?format=input")
    assert "library-reviewed.csv" in answer.headers["content-disposition"]
    row = list(csv.DictReader(answer.text.splitlines()))[9]
    assert (row["author"], row["hetnet_predicted"], row["hetnet_origin"]) == (
        "Ibsen",
        "Fish",
        "person",
    )
    assert [
        r["entity"] for r in table(small.http.get("/api/records/download?format=csv&text=ibsen"))
    ] == ["a", "j"]
    assert "Did you mean" in small.http.get("/api/download?format=xls").json()["detail"]


def test_several_files_come_back_in_each_of_their_formats(serve, shared, tmp_path):
    names = "ris/scopus.ris", "bibtex/zotero.bib", "pubmed/medline-old.txt"
    files = [shared / "formats" / name for name in names]
    graph = hetnet.load(*files)
    papers = graph.entities("paper")
    task = graph.task("paper", labels={id: f"Kind {n % 2}" for n, id in enumerate(papers.iris[:4])})
    server = serve(hetnet.make_model("naive-bayes").fit(task.X, task.labels), files=files)
    server.review.correct(papers.iris[-1], ["Unheard of"], "Ann", new_classes=True)
    offered = [o["format"] for o in get(server, "downloads")["formats"] if o["kind"] == "records"]
    assert offered == ["input.ris", "input.bib", "input.txt"]
    for name in offered[:2]:
        (path := tmp_path / name).write_bytes(
            server.http.get(f"/api/download?format={name}").content
        )
        assert sorted(hetnet.load(path).entities("paper").names) == sorted(papers.names)
        assert path.read_bytes().count(b"Unheard of") == 1


def test_rdf_comes_back_with_its_labels(server, sample):
    answer = server.http.get("/api/download?format=input")
    both, own = rdflib.Graph().parse(data=answer.text), rdflib.Graph().parse(sample)
    assert set(own) < set(both)
    predicted = set(both.subjects(rdflib.URIRef("urn:hetnet:vocab#predicted")))
    assert len(predicted) == len(server.review.predictions)


def test_a_blind_screening_shows_nobody_the_votes_of_another(serve, tmp_path):
    path = tmp_path / "search.ris"
    lines = "TY  - JOUR\nID  - {}\nTI  - {}\nN1  - a remark\nKW  - included\nER  - \n\n"
    path.write_text("".join(lines.format(*pair) for pair in TITLES.items()), "utf-8")
    screening = Screening(hetnet.load(path))
    server, (first, second) = serve(screening, files=[path]), screening.ids[:2]
    screening.decide(first, True, "Ann")
    screening.decide(first, False, "Bo", reason="a secret", note="a secret")
    screening.decide(second, False, "Bo")

    def sizes(reviewer):
        by_facet = get(server, "facets", reviewer=reviewer)["classes"]
        by_year = get(server, "counts", reviewer=reviewer)["classes"]
        assert {c["id"]: c["records"] for c in by_facet} == {c["id"]: c["total"] for c in by_year}
        return {c["name"]: c["records"] for c in by_facet}

    assert sizes("") == {"Unread": 12}
    assert sizes("Ann") == {"Unread": 11, "Included": 1}
    assert get(server, "records", label="exclude", reviewer="Ann")["total"] == 0
    assert [get(server, "records", text=t)["total"] for t in ("cod", "remark", "included")] == [
        4,
        0,
        0,
    ]
    paths = ["records?", f"record?entity={first}&", "records/download?format=csv&"]
    paths += ["download?format=csv&", "download?format=input&", "download?format=ttl&"]
    for part in paths:
        text = server.http.get(f"/api/{part}reviewer=Ann").text
        assert "Ann" in text and "Bo" not in text and "secret" not in text
    assert server.http.post("/api/query", json={"query": "ASK {}"}).status_code == 409

    screening.configure(mode="open")
    assert sizes("") == {"Unread": 10, "In conflict": 1, "Excluded": 1}
    assert table(server.http.get("/api/download"))[0]["Bo: note"] == "a secret"
