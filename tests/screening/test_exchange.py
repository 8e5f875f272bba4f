import csv
import io
import json
from xml.etree import ElementTree

import pytest

import hetnet
from hetnet import InputError, Screening

AWKWARD = '=1+1, "é" <b>\nER  - \nASReview_relevant'


def ris(rows, notes=()):
    notes = [*notes, *[()] * len(rows)]
    return "".join(
        f"TY  - JOUR\nTI  - {row['title']}\nAB  - {row['abstract']}\nDO  - {row['doi']}\n"
        + "".join(f"N1  - {note}\n" for note in own)
        + "ER  - \n"
        for row, own in zip(rows, notes, strict=False)
    )


def said(screening):
    return {
        screening.record(id)["doi"][8:]: [(*v[:4], v.settles) for v in screening.votes(id)]
        for id in screening.decisions()
    }


@pytest.fixture
def screened(rows, table, tmp_path):
    """Two files with one record in common."""
    (tmp_path / "a.ris").write_text(ris(rows[:4], [["my own note"]]))
    screening = Screening(hetnet.load(tmp_path / "a.ris", table(rows[3:8], "b.csv")))
    ids = screening.ids
    screening.decide(ids[0], False, "A", reason="=no <trial> & more", note=AWKWARD)
    screening.decide(ids[3], True, "A")
    screening.decide(ids[3], False, "B")
    screening.settle(ids[3], True, "C", note="talked")
    screening.decide(ids[5], True, "A")
    screening.decide(ids[5], False, "B")
    screening.maybe(ids[6], "B")
    return screening


@pytest.mark.parametrize("name", ["out.ris", "out.csv", "out.tsv"])
def test_an_export_gives_back_who_decided_what(screened, tmp_path, name):
    screened.save(tmp_path / name)
    export, fresh = hetnet.load(tmp_path / name), Screening(screened.content.X.graph.whole)
    assert (fresh.import_decisions(export), fresh.import_decisions(export)) == (7, 0)
    assert said(fresh) == said(screened)


def test_ris_that_is_written_again_has_only_the_present_votes(screened, tmp_path):
    screened.save(tmp_path / "out.ris")
    again = Screening(hetnet.load(tmp_path / "out.ris"), screened.log)
    again.decide(again.ids[0], True, "A")
    again.save(tmp_path / "again.ris")
    first = (tmp_path / "again.ris").read_text("utf-8").partition("\nER")[0]
    assert first.count("hetnet-screening") == 1 and "exclude" not in first
    assert "my own note" in first and "KW  - hetnet-person: include (for screening)" in first


def test_the_table_lists_the_included_first_and_runs_no_formula(screened, tmp_path):
    screened.save(tmp_path / "out.csv")
    found = list(csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig"))))
    assert [r["status"] for r in found] == ["include", "conflict", "maybe", "exclude"] + [
        "unread"
    ] * 4
    assert [r["included"] for r in found[:4]] == ["1", "", "", "0"]
    assert found[0]["settled by"] == "C" and found[3]["reason"].startswith("'=")


def test_the_flow_adds_up_and_the_charts_are_svg(screened):
    flow = screened.flow()
    assert (flow.identified, flow.sources, flow.duplicates) == (9, {"a.ris": 4, "b.csv": 5}, 1)
    assert (flow.unread, flow.screened, flow.excluded, flow.unresolved, flow.sought) == (
        4,
        4,
        1,
        2,
        1,
    )
    text = " ".join(ElementTree.fromstring(screened.flow_svg()).itertext()).replace("\xa0", " ")
    assert "=no <trial> & more (n = 1)" in text and "Not yet read (n = 4)" in text
    curve = ElementTree.fromstring(screened.recall_svg())
    assert "1 included after 4 of 8" in " ".join(curve.itertext())


RAYYAN = [
    'RAYYAN-INCLUSION: {"A"=>"Included", "B b"=>"Maybe"} | RAYYAN-LABELS: Excluded',
    'Cited by: 2 | RAYYAN-INCLUSION: {"A "=>"Excluded"} | RAYYAN-EXCLUSION-REASONS: wrong age'
    ' | USER-NOTES: {"A "=>["see page 2", "ask"]}',
]


@pytest.mark.parametrize("form", ["csv", "ris", "escaped"])
def test_rayyan(graph, rows, table, tmp_path, form):
    export = table(
        [
            {"key": f"rayyan-{n}", "title": rows[n]["title"], "doi": rows[n]["doi"], "notes": note}
            for n, note in enumerate([*RAYYAN, ""])
        ],
        "articles.csv",
    )
    if form != "csv":
        notes = [[note.replace(">", "&gt;") if form == "escaped" else note] for note in RAYYAN]
        (export := tmp_path / "articles.ris").write_text(ris(rows[:3], notes))
    screening = Screening(graph)
    screening.import_decisions(hetnet.load(export))
    assert said(screening) == {
        "0": [("A", "include", "", "", False), ("B b", "maybe", "", "", False)],
        "1": [("A", "exclude", "wrong age", "see page 2; ask", False)],
    }


@pytest.mark.parametrize("form", ["ris", "csv", "csv of version 1"])
def test_asreview(graph, rows, table, tmp_path, form):
    if form == "ris":
        notes = [["ASReview_relevant", 'asreview_note: "fine"'], ["ASReview_irrelevant"]]
        (export := tmp_path / "e.ris").write_text(ris(rows[:3], [*notes, ["ASReview_not_seen"]]))
    else:
        # The column of an earlier review may still be there.
        keys = ("asreview_label", "asreview_note", "label_included")
        keys = keys if form == "csv" else ("included", "exported_notes_1", "asreview_ranking")
        cells = [("1", "fine", "0"), ("0", "", "1"), ("", "", "1")]
        export = table(
            [rows[n] | dict(zip(keys, c, strict=True)) for n, c in enumerate(cells)], "e.csv"
        )
    screening = Screening(graph)
    screening.import_decisions(hetnet.load(export), "me")
    assert said(screening) == {
        "0": [("me", "include", "", "fine", False)],
        "1": [("me", "exclude", "", "", False)],
    }


def test_a_real_export_of_asreview(shared):
    graph = hetnet.load(shared / "formats/ris/zotero-asreview-labels.ris")
    screening = Screening(graph)
    assert screening.status().screened == 0
    assert screening.import_decisions(graph) == 6 and screening.status().included == 3


def test_an_import_keeps_own_decisions_and_names_lost_ones(graph, rows, table, caplog):
    screening = Screening(graph)
    screening.decide("r0", True)
    other = {"id": "x", "title": "Lava flows", "abstract": "Hot", "doi": "10.5555/x", "verdict": 1}
    export = hetnet.load(table([*rows[:2], other], "e.csv"), label="verdict")
    assert screening.import_decisions(export, column="verdict") == 1
    assert screening.decisions() == {"r0": "include", "r1": "exclude"} and "Lava" in caplog.text
    with pytest.raises(InputError, match="holds no decisions"):
        screening.import_decisions(graph)


def test_sittings_in_the_terminal(run, search, tmp_path, monkeypatch):
    def sit(keys, *flags):
        monkeypatch.setattr("sys.stdin", io.StringIO(keys))
        result = run("screen", search, *flags)
        assert result.status == 0, result.err
        return result.out

    assert "no such log" in run("screen", search, "--status").err
    sit("what\nn\nu\ny // my secret\nn too old\n", "--reviewer", "A", "--topic", "herring")
    assert "secret" not in sit("n no fish\nq\n", "--reviewer", "B")
    assert "A: include // my secret" in sit("y\n", "--reviewer", "C", "--settle")
    found = json.loads(sit("", "--json", "--prisma", tmp_path / "flow.svg"))
    assert (found["screened"], found["included"], found["conflicts"]) == (2, 1, 0)
    assert found["prisma"]["reasons"] == {"too old": 1} and found["agreement"][0]["agreed"] == 0
    assert (tmp_path / "flow.svg").read_text("utf-8").startswith("<svg")
    assert "one of the inputs" in run("screen", search, "-o", search).err


def test_a_simulation_in_the_terminal_keeps_no_log(run, search, tmp_path):
    found = json.loads(run("screen", search, "--simulate", "verdict", "--batch", 20, "--json").out)
    assert found["relevant"] == 30 and found["wss_95"] > 0.6 and [*tmp_path.iterdir()] == [search]
    assert "no decision" in run("screen", search, "--simulate", "title").err


def test_the_command_takes_a_column_and_a_file_of_known_papers(run, search, rows, table):
    flags = "--decisions", table(rows[:5], "d.csv"), "--decisions-in", "verdict"
    result = run("screen", search, *flags, "--known", table(rows[13:14], "k.csv"), "--json")
    assert [json.loads(result.out)[key] for key in ("screened", "included")] == [6, 2]


@pytest.mark.parametrize("suffix", [".csv", ".ris"])
def test_decisions_on_records_with_subtitles_come_back(tmp_path, suffix):
    titles = {"Cod": "a history of the northern fisheries", "Lava": "how it flows over granite"}
    records = "".join(
        f'<record><leader>00000nam a2200000 a 4500</leader><datafield tag="245" ind1="0" ind2="0">'
        f'<subfield code="a">{title} :</subfield><subfield code="b">{rest}</subfield>'
        "</datafield></record>"
        for title, rest in titles.items()
    )
    path = tmp_path / "books.xml"
    path.write_text(f'<collection xmlns="http://www.loc.gov/MARC21/slim">{records}</collection>')
    first, second = Screening(hetnet.load(path)), Screening(hetnet.load(path))
    for id, include in zip(first.ids, (True, False), strict=True):
        first.decide(id, include)
    first.save(out := tmp_path / f"out{suffix}")
    second.import_decisions(hetnet.load(out))
    assert second.decisions() == first.decisions()


def test_records_that_only_their_pages_tell_apart_keep_their_own_decisions(tmp_path):
    entry = (
        "TY  - JOUR\nID  - {}\nTI  - Naps and memory in shift workers\nAU  - Reed, B.\n"
        "PY  - 2020\nJO  - Sleep Studies\nSP  - {}\nER  - \n"
    )
    (path := tmp_path / "a.ris").write_text(entry.format("a", "S14") + entry.format("b", "88-97"))
    first, second = Screening(hetnet.load(path)), Screening(hetnet.load(path))
    first.decide("a", False)
    first.decide("b", True)
    first.save(out := tmp_path / "out.csv")
    second.import_decisions(hetnet.load(out))
    assert second.decisions() == {"a": "exclude", "b": "include"}


@pytest.mark.parametrize("verdict, records", [("same", 2), ("different", 4)])
def test_verdicts_on_pairs_count_in_the_flow(run, rows, tmp_path, verdict, records):
    files = tmp_path / "a.ris", tmp_path / "b.ris"
    files[0].write_text(ris(rows[:2]))
    files[1].write_text(ris([rows[1] | {"abstract": "Another."}, rows[2]]))
    hetnet.dedupe(*files).save_report(pairs := tmp_path / "pairs.csv")
    (row,) = csv.DictReader(io.StringIO(pairs.read_text("utf-8-sig")))
    sides = f"{row['key_1']},{row['key_2']},," if records == 4 else ",,10.5555/0,10.5555/2"
    pairs.write_text(f"verdict,key_1,key_2,id_1,id_2\n{verdict},{sides}\n")
    assert len(hetnet.dedupe(*files, verdicts=pairs).works) == records
    first = Screening(hetnet.load(*files, verdicts=pairs), log := tmp_path / "log.sqlite")
    for n, id in enumerate(first.ids):
        first.decide(id, n == 1)
    first.save(out := tmp_path / "out.ris")
    second = Screening(hetnet.load(*files, verdicts=pairs))
    second.import_decisions(hetnet.load(out))
    assert second.decisions() == first.decisions()
    flow = json.loads(run("screen", *files, "--verdicts", pairs, "--log", log, "--json").out)
    counts = [flow["prisma"][key] for key in ("identified", "duplicates", "screened", "sought")]
    assert counts == [4, 4 - records, records, 1]
    assert "need merging" in run("screen", *files, "--verdicts", pairs, "--no-merge").err


@pytest.mark.parametrize("count", [0, 1])
def test_an_export_imports_as_hetnets_own_decisions_only(rows, tmp_path, count):
    (path := tmp_path / "a.ris").write_text(ris(rows[:3], [["ASReview_relevant"]] * 2))
    first = Screening(hetnet.load(path))
    for id in first.ids[:count]:
        first.decide(id, False, "A")
    for name in ("out.ris", "again.ris"):
        Screening(hetnet.load(path), first.log).save(path := tmp_path / name)
        second = Screening(first.content.X.graph.whole)
        assert second.import_decisions(hetnet.load(path), "B") == count
        assert said(second) == said(first)
        assert path.read_text("utf-8").count("ASReview_relevant") == 2


def test_the_status_and_the_flow_agree_on_maybes(screened):
    status, flow = screened.status(), screened.flow()
    assert (status.maybe, status.screened, status.remaining) == (1, flow.screened, flow.unread)
    assert status.excluded == flow.excluded


def test_a_log_remembers_its_verdicts_wherever_its_folder_goes(run, rows, tmp_path, caplog):
    (folder := tmp_path / "review").mkdir()
    (folder / "a.ris").write_text(ris(rows[:3]))
    (folder / "pairs.csv").write_text("verdict,id_1,id_2\nsame,10.5555/0,10.5555/2\n")
    run(
        "screen",
        folder / "a.ris",
        "--verdicts",
        folder / "pairs.csv",
        "--topic",
        "herring",
        "--json",
    )
    run("screen", folder / "a.ris", "--known", "10.5555/1", "--json")
    folder = folder.rename(tmp_path / "moved")
    assert json.loads(run("screen", folder / "a.ris", "--json").out)["records"] == 2
    Screening(hetnet.load(folder / "a.ris"), folder / "a.decisions.sqlite")
    assert "without the log's verdicts" in caplog.text
    (folder / "pairs.csv").unlink()
    assert "pairs.csv, which is gone" in run("screen", folder / "a.ris", "--json").err


@pytest.mark.parametrize("abstract", ["Abstract", "Description", "Zusammenfassung"])
def test_any_table_with_titles_is_screened_as_papers(run, rows, table, tmp_path, abstract):
    plain = [
        {"Study ID": r["id"], "Title": r["title"], "My notes": r["abstract"].upper() * 2}
        | {abstract: f"{r['abstract']} {r['abstract']} {n}"}
        for n, r in enumerate(rows[:5])
    ]
    (other := tmp_path / "b.ris").write_text(
        ris([rows[4] | {"abstract": plain[4][abstract]}, rows[5]])
    )
    outputs = "-o", tmp_path / "out.csv", "-o", tmp_path / "out.ris"
    result = run("screen", table(plain), other, "--known", "r3", "--json", *outputs)
    flow = json.loads(result.out)["prisma"]
    assert (flow["sources"], flow["duplicates"]) == ({"search.csv": 5, "b.ris": 2}, 1)
    first, *_ = csv.DictReader(io.StringIO((tmp_path / "out.csv").read_text("utf-8-sig")))
    assert (first["id"], first["abstract"]) == ("r3", plain[3][abstract])
    assert (tmp_path / "out.ris").read_text("utf-8").count("TY  - ") == 6


def test_a_work_is_shown_and_exported_once_with_its_whole_abstract(rows, tmp_path):
    files = tmp_path / "a.ris", tmp_path / "b.ris"
    files[0].write_text(ris([rows[0] | {"abstract": rows[0]["abstract"][:40] + "..."}, rows[1]]))
    files[1].write_text(ris(rows[:3]))
    screening = Screening(hetnet.load(*files))
    assert screening.record(screening.ids[0])["abstract"] == rows[0]["abstract"]
    screening.decide(screening.ids[0], True)
    screening.save(out := tmp_path / "out.ris")
    text = out.read_text("utf-8")
    assert (text.count("TY  - "), text.count("hetnet-person"), text.count("...")) == (3, 1, 0)
