"""Decisions follow their records into a new export, and land on no others."""

import csv
import io
import random
import sqlite3
from contextlib import closing

import pytest

import hetnet
from hetnet.core.errors import InputError
from hetnet.formats import read_label_rows
from hetnet.models import make_model, save_model
from hetnet.review import DecisionLog, Review, export_sheet, import_sheet
from hetnet.review.training import with_decisions

WORDS = {
    "fish": [
        "cod",
        "herring",
        "trawl",
        "nets",
        "quota",
        "fleet",
        "stocks",
        "salmon",
        "harbour",
        "catch",
    ],
    "rock": [
        "lava",
        "basalt",
        "granite",
        "magma",
        "quartz",
        "fault",
        "crust",
        "mantle",
        "tuff",
        "strata",
    ],
}
# The schema of the first format, in which an entry has only a name.
FIRST_FORMAT = """
CREATE TABLE entries (number INTEGER PRIMARY KEY, time TEXT, reviewer TEXT, action TEXT,
    entity TEXT, iri TEXT, name TEXT, labels TEXT, proposed TEXT, undoes INTEGER, text TEXT);
CREATE TABLE claims (reviewer TEXT PRIMARY KEY, iri TEXT, until REAL);
PRAGMA application_id = 1752056908; PRAGMA user_version = 1;
"""


def records(count, seed):
    """Texts from few words, so that many are much alike. The first twenty have labels."""
    draw, kinds = random.Random(seed), ["fish", "rock"] * count
    texts = (" ".join(draw.choices(WORDS[kind], k=8)) for kind in kinds[:count])
    return [(text, kinds[i] if i < 20 else "") for i, text in enumerate(texts)]


def table(rows):
    return "id,text,keyword\n" + "".join(f"{i},{t},{c}\n" for i, (t, c) in enumerate(rows, 1))


def bare_table(rows):
    return "text,keyword\n" + "".join(f"{text},{label}\n" for text, label in rows)


def bibtex(rows):
    entry = "@article{{ref{}, title={{{}}}, author={{Ann Alder}}, year=2020, keywords={{{}}}}}\n"
    return "".join(entry.format(i, *row) for i, row in enumerate(rows, 1))


def turtle(rows):
    labels = (f'; <urn:x:keyword> "{label}"' if label else "" for _, label in rows)
    pairs = zip(rows, labels, strict=True)
    return "".join(f'[] a <urn:x:T> ; <urn:x:title> "{t}" {label} .\n' for (t, _), label in pairs)


LAYOUTS = {"ids.csv": table, "bare.csv": bare_table, "keys.bib": bibtex, "blank.ttl": turtle}
ROWS = records(60, 0)
DECIDED = {
    text: "rock" if i % 3 else "fish" for i, (text, _) in enumerate(ROWS) if i in range(30, 42)
}
CHANGES = {
    "unchanged": ROWS,
    "without the first rows": ROWS[7:],
    "with a row inserted": [*ROWS[:33], ("cod under lava", ""), *ROWS[33:]],
    "reversed and edited": [(text.capitalize() + " a.", label) for text, label in ROWS[::-1]],
    "with decided rows gone": ROWS[:31] + ROWS[36:],
    "wholly new": records(60, 1),
}


class Project:
    def __init__(self, folder, name, layout=None, rows=ROWS):
        self.folder, self.name, self.layout = folder, name, layout or LAYOUTS[name]
        task = self.task(self.export(rows))
        self.model = make_model("naive-bayes").fit(task.X, task.labels)
        self.review = Review(self.model, folder / "m.decisions.sqlite")

    def export(self, rows):
        (path := self.folder / self.name).write_text(self.layout(rows))
        return path

    def task(self, path):
        return hetnet.load(path, label="keyword").task(label="keyword")

    def decide(self, decided=DECIDED):
        for item in self.review.pending():
            if item.name in decided:
                self.review.correct(item.iri, [decided[item.name]], "a")
        return self

    def again(self, rows, log=None):
        X = hetnet.entities_for(self.model, hetnet.load_for(self.model, self.export(rows)))
        return Review(self.model, log or self.review.log, X)

    def first_format_log(self):
        """The same decisions, under the IRIs that the reader gives."""
        nodes = self.model.training_.graph.nodes
        first = {nodes.iris[node]: iri for iri, node in nodes.renamed.items()}
        rows = [
            (e.number, e.time, e.entity, first.get(e.iri, e.iri), e.name, f'["{e.labels[0]}"]')
            for e in self.review.log.entries()
        ]
        with closing(sqlite3.connect(path := self.folder / "first.sqlite")) as db, db:
            db.executescript(FIRST_FORMAT)
            insert = (
                "INSERT INTO entries VALUES (?, ?, 'a', 'correct', ?, ?, ?, ?, '[]', NULL, NULL)"
            )
            db.executemany(insert, rows)
        return DecisionLog(path)


@pytest.fixture(scope="module", params=LAYOUTS)
def project(request, tmp_path_factory):
    return Project(tmp_path_factory.mktemp("project"), request.param).decide()


def original(text):
    return text.lower().removesuffix(" a.")


def by_people(review):
    return {original(p.name): p.labels[0] for p in review.results() if p.decision}


def expected(rows):
    return {
        original(text): DECIDED[original(text)] for text, _ in rows if original(text) in DECIDED
    }


def labels_added(task, log):
    decided = with_decisions(task, log)
    pairs = zip(decided.X.names, decided.y.tolist(), strict=True)
    return {original(name): label for name, label in pairs if name not in task.X.names}


@pytest.mark.parametrize("change", CHANGES)
def test_decisions_find_their_records(project, change, caplog):
    rows, log = CHANGES[change], project.review.log
    review = project.again(rows)
    assert by_people(review) == expected(rows)
    assert labels_added(project.task(project.export(rows)), log) == expected(rows)
    assert {original(item.name) for item in review.pending()}.isdisjoint(DECIDED)
    assert review.progress().remaining == len(review.predictions) - len(expected(rows))
    assert {text for text in DECIDED if text[:60] in caplog.text} == DECIDED.keys() - expected(rows)


def test_decisions_of_the_first_format_find_their_records(project):
    with project.first_format_log() as log:
        for change, rows in CHANGES.items():
            assert by_people(project.again(rows, log)) == expected(rows), change
            log.trained = None
            assert labels_added(project.task(project.export(rows)), log) == expected(rows), change


def test_training_again_on_a_new_export_learns_the_right_records(project):
    review = project.again(CHANGES["without the first rows"])
    model = review.train_again()
    learned = list(zip(model.training_.names, model.labels_.for_sklearn().tolist(), strict=True))
    assert sorted(learned) == sorted([*ROWS[:20], *DECIDED.items()])
    assert by_people(review) == DECIDED


def test_the_commands_write_decisions_on_their_rows(run, tmp_path):
    project = Project(tmp_path, "ids.csv").decide()
    save_model(project.model, model := tmp_path / "m.hetnet")
    path, out = project.export(ROWS[7:]), tmp_path / "out.csv"
    results = csv.DictReader(io.StringIO(run("review", "results", model, path).out))
    found = {row["entity"]: row["label"] for row in results if row["origin"] == "person"}
    assert found == {str(i): DECIDED[t] for i, (t, _) in enumerate(ROWS[7:], 1) if t in DECIDED}
    assert run("review", "results", model, path, "--write-back", "-o", out).status == 0
    written = {
        r["text"]: r["hetnet_predicted"] for r in csv.DictReader(io.StringIO(out.read_text()))
    }
    assert written.items() >= DECIDED.items()


def test_two_files_with_one_id_keep_a_decision_each(tmp_path):
    project = Project(tmp_path, "ids.csv", rows=ROWS[:20])
    batches = [[*ROWS[:20], (text, "")] for text in ("trawl fleets in harbour", "tuff on a fault")]
    for rows, label in zip(batches, ("fish", "rock"), strict=True):
        review = project.again(rows)
        review.correct(review.next("a").entity, [label], "a")
    assert [by_people(project.again(rows)) for rows in batches] == [
        {"trawl fleets in harbour": "fish"},
        {"tuff on a fault": "rock"},
    ]
    assert len(project.review.log.decisions()) == 2


def test_a_later_decision_under_another_id_replaces_the_first(tmp_path):
    project = Project(tmp_path, "ids.csv").decide({ROWS[30][0]: "fish"})
    review = project.again(ROWS[7:])
    review.correct("24", ["rock"], "b")
    assert by_people(project.review) == {ROWS[30][0]: "rock"}
    assert [[e.entity for e in views] for views in review.log.disagreements()] == [["31", "24"]]
    assert project.review.undo("b").entity == "31"
    assert by_people(review) == {ROWS[30][0]: "fish"}


@pytest.mark.parametrize(
    ("decided", "other"),
    [
        ("cod stocks of the north sea: part I", "cod stocks of the north sea: part II"),
        ("lasting effects of salmon oil in men", "lasting effects of salmon oil in women"),
    ],
)
def test_a_decision_does_not_pass_to_a_near_twin(tmp_path, decided, other):
    project = Project(tmp_path, "ids.csv", rows=[*ROWS[:20], (decided, ""), (other, "")])
    assert by_people(project.decide({decided: "fish"}).again([*ROWS[:20], (other, "")])) == {}


def described(rows):
    lines = (f"{i},{','.join(row)}\n" for i, row in enumerate(rows, 1))
    return "id,title,keyword,doi,year\n" + "".join(lines)


def test_identifiers_and_details_tell_namesakes_apart(tmp_path):
    known = [(*row, f"10.1000/k{i}", "2000") for i, row in enumerate(ROWS[:20])]
    rows = [("Editorial", "", "", "2001"), ("Editorial", "", "", "2002")]
    project = Project(
        tmp_path, "a.csv", described, [*known, *rows, ("Cod", "", "10.1000/c", "2003")]
    )
    project.review.correct("21", ["fish"], "a")
    project.review.correct("23", ["rock"], "a")
    results = project.again(
        [*known, *rows[::-1], ("Cod", "", "10.1000/d", "2003"), ("Torsk", "", "10.1000/C", "2003")]
    ).results()
    assert {p.entity: p.labels[0] for p in results if p.decision} == {"22": "fish", "24": "rock"}


def measured(rows):
    lines = (
        f"{i},{seed * 7 % 61}.5,{seed * 11 % 67}.25,{c}\n" for i, (seed, c) in enumerate(rows, 1)
    )
    return "id,width,depth,keyword\n" + "".join(lines)


def test_records_without_text_are_known_by_their_values(tmp_path):
    rows = [(seed, label) for seed, (_, label) in enumerate(ROWS[:30])]
    project = Project(tmp_path, "a.csv", measured, rows)
    export_sheet(project.review, [project.review.item("26")], sheet := tmp_path / "sheet.csv")
    project.review.correct("25", ["fish"], "a")
    with project.first_format_log() as first:
        for log in (project.review.log, first):
            for again, found in (
                (rows, ["25"]),
                (rows[3:], ["22"]),
                ([(s + 30, c) for s, c in rows], []),
            ):
                assert [
                    p.entity for p in project.again(again, log).results() if p.decision
                ] == found
    assert [e.entity for e in import_sheet(project.again(rows[3:]), filled(sheet), "a")] == ["23"]


def filled(sheet, change=lambda rows: rows):
    rows = [
        r | {"label": "rock"} for r in csv.DictReader(io.StringIO(sheet.read_text("utf-8-sig")))
    ]
    with sheet.open("w", encoding="utf-8", newline="") as text:
        writer = csv.DictWriter(text, rows[0])
        writer.writeheader()
        writer.writerows(change(rows))
    return sheet


def test_a_sheet_comes_back_after_a_new_export(tmp_path):
    project, sheet = Project(tmp_path, "ids.csv"), tmp_path / "sheet.csv"
    export_sheet(project.review, items := project.review.pending(6), sheet)
    (tmp_path / "later").mkdir()
    retrained = Project(tmp_path / "later", "ids.csv", rows=ROWS[7:])
    with pytest.raises(InputError, match="nothing was recorded"):
        import_sheet(project.again(CHANGES["wholly new"]), filled(sheet), "a")
    for review in (project.again(ROWS[7:]), retrained.review):
        entries = import_sheet(review, sheet, "a")
        assert [(e.name, int(e.entity) + 7) for e in entries] == [
            (i.name, int(i.entity)) for i in items
        ]
    assert import_sheet(project.review, sheet, "a") == []


def test_a_sheet_with_one_column_sorted_is_refused(tmp_path):
    def names_reversed(rows):
        return [row | {"name": other["name"]} for row, other in zip(rows, rows[::-1], strict=True)]

    project, sheet = Project(tmp_path, "ids.csv"), tmp_path / "sheet.csv"
    export_sheet(project.review, project.review.pending(4), sheet)
    filled(sheet, names_reversed)
    for review in (project.review, project.again(ROWS)):
        with pytest.raises(InputError, match="nothing was recorded"):
            import_sheet(review, sheet, "a")


def test_a_log_of_the_first_format_is_upgraded_by_its_next_entry(tmp_path):
    with Project(tmp_path, "ids.csv").decide().first_format_log() as log:
        path, before = log.path, log.entries()
        unread = path.read_bytes()
        with DecisionLog(path) as other, closing(sqlite3.connect(path)) as earlier_release:
            assert path.read_bytes() == unread
            other.undo("a")
            with pytest.raises(sqlite3.IntegrityError, match="upgraded"):
                earlier_release.execute("INSERT INTO entries (number) VALUES (14)")
        assert log.entries()[:-1] == before
        assert len(log.decisions()) == len(DECIDED) - 1
    path.write_bytes(path.read_bytes().replace(b'["rock"]', b'["rack"]'))
    with pytest.raises(InputError, match="damaged"):
        DecisionLog(path)


def test_a_first_sheet_labels_its_records_in_a_new_export(run, tmp_path, caplog):
    (path := tmp_path / "a.csv").write_text(table([(text, "") for text, _ in ROWS]))
    run("review", "start", path, "--count", 12, "-o", sheet := tmp_path / "first.csv")
    rows = read_label_rows(filled(sheet))
    rows = [row._replace(label=row.name.split()[0]) for row in rows]
    path.write_text(table([(text, "") for text, _ in ROWS[20:]]))
    task = hetnet.load(path).task(labels=rows)
    kept = {row.name: row.label for row in rows if int(row.entity) > 20}
    assert dict(zip(task.X.names, task.y.tolist(), strict=True)) == kept
    assert all(row.name[:60] in caplog.text for row in rows if row.name not in kept)


def test_a_decision_on_a_twin_holds_beside_those_of_an_older_export(tmp_path):
    Project(tmp_path, "ids.csv").decide().review.log.close()
    review = Project(tmp_path, "ids.csv", rows=[*ROWS[7:], ("cod", ""), ("cod", "")]).review
    review.correct("54", ["rock"], "a")
    assert by_people(review) == DECIDED | {"cod": "rock"}
    assert {"54", "55"} & {item.entity for item in review.pending()} == {"55"}


def test_an_old_log_gets_checksums_once_a_command_may_write_to_it(run, model_file, tmp_path):
    def version():
        with closing(sqlite3.connect(path)) as db:
            return db.execute("PRAGMA user_version").fetchone()[0]

    with closing(sqlite3.connect(path := tmp_path / "library.decisions.sqlite")) as db:
        db.executescript(FIRST_FORMAT)
    run("review", "export", model_file, "--count", 1, "-o", sheet := tmp_path / "sheet.csv")
    assert version() == 1
    assert "Recorded 0" in run("review", "import", model_file, sheet, "--reviewer", "a").out
    assert version() == 2
