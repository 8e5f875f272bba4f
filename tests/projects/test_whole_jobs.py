"""Each job from its files to its download, in a browser, with a cut connection and a restart."""

import csv
import re

from in_browser import intercept
from playwright.sync_api import expect

import hetnet

WORDS = {
    "Fishing": ["herring", "trawl", "quota", "nets", "harbour", "fishing"],
    "Volcanoes": ["lava", "crater", "ash", "magma", "eruption", "volcanoes"],
}


def titles(first, count):
    """Those with an even number are on fishing."""
    for n in range(first, first + count):
        words = list(WORDS.values())[n % 2]
        yield " ".join(words[(n // 2 + step) % 6] for step in (0, 1, 3)) + f" survey {n}"


def ris(path, first, count):
    lines = "TY  - JOUR\nTI  - {0}\nAB  - A study of {0}.\nDO  - 10.5555/{1}\nER  - \n\n"
    records = (lines.format(title, n) for n, title in enumerate(titles(first, count), first))
    path.write_text("".join(records))
    return path


def press(page, name):
    page.get_by_role("button", name=name).press("Enter")


def begin(page, file, job):
    page.choose("Choose files", file)
    page.get_by_role("link", name="Next: choose the job").press("Enter")
    page.get_by_role("radio", name=job).press("Space")


def decide(page, *keys):
    """Gives the title of the record that was decided."""
    title = page.locator(".record:visible h2")
    before = title.inner_text()
    for key in keys:
        page.keyboard.press(key)
    expect(title).not_to_have_text(before)
    return before


def counts(page, text):
    expect(page.locator(".tally:visible b")).to_have_text(text)


def through_a_cut_and_a_restart(page, server, start, key, tally):
    """Three decisions: with a name to give, with the connection cut, and with the server killed."""
    first = page.locator(".record:visible h2").inner_text()
    page.keyboard.press(key)
    page.answer("Your name", "Ann")
    counts(page, tally.format(1))
    page.audit()

    page.context.set_offline(True)
    second = page.locator(".record:visible h2").inner_text()
    page.keyboard.press(key)
    expect(page.locator("#offline")).to_contain_text("does not answer")
    page.context.set_offline(False)
    counts(page, tally.format(2))

    third = page.locator(".record:visible h2").inner_text()
    server.end()
    page.keyboard.press(key)
    expect(page.locator("#offline")).to_contain_text("does not answer")
    start("--port", server.http.base_url.port)
    counts(page, tally.format(3))
    page.reload()
    counts(page, tally.format(3))
    assert len({first, second, third}) == 3
    return {first, second, third}


def downloaded(page, button):
    page.open("Download")
    with page.expect_download() as download:
        page.get_by_role("button", name=re.compile(button)).first.press("Enter")
    return download.value.path().read_text("utf-8-sig")


def test_learning_from_a_field_behind_a_proxy(start, proxy, visit, sample, task):
    server = start()
    page = visit(f"{proxy(server.url)}#token={server.token}")
    begin(page, sample, "Learn from a field")
    expect(page.get_by_role("radio", name="subject of paper")).to_be_checked()
    page.audit()
    press(page, "Start training")
    page.get_by_role("main").get_by_role("button", name="Cancel").press("Enter")
    expect(page.locator("#view-training").get_by_text("Cancelled.")).to_be_visible()
    page.audit()
    page.keyboard.press("Enter")
    expect(page.get_by_role("link", name="Start checking")).to_be_focused()
    page.get_by_label("Train again by itself").uncheck()
    page.audit()
    page.get_by_role("link", name="Start checking").press("Enter")

    through_a_cut_and_a_restart(page, server, start, "a", f"{{}} of {len(task.unlabelled)} checked")
    expect(page.locator("#activity")).to_contain_text("3 decisions to learn from")
    page.get_by_role("button", name="Train now").click()
    expect(page.locator("#activity")).to_contain_text("Updating the model")
    # The button that was clicked does not keep Enter for itself.
    decide(page, "Enter")
    expect(page.locator("#activity a")).to_have_text(re.compile("^(1 decision to learn from|)$"))

    rows = list(csv.DictReader(downloaded(page, r"\.csv").splitlines()))
    assert [row["reviewer"] for row in rows if row["origin"] == "person"] == ["Ann"] * 4
    assert len({row["entity"] for row in rows}) == len(task.X) + len(task.unlabelled)


def test_naming_the_classes_on_a_phone(start, visit, tmp_path):
    server = start()
    page = visit(server.url, phone=True, dark=True)
    page.answer("Token", server.token)
    begin(page, ris(tmp_path / "search.ris", 0, 24), "Name the classes")
    page.get_by_label("Take the classes from").select_option("A vocabulary file")
    (tmp_path / "classes.csv").write_text("class,name\nf,Fishing\nv,Volcanoes\n")
    page.choose("Choose a vocabulary", tmp_path / "classes.csv")
    expect(page.get_by_text("classes.csv has 2 classes")).to_be_visible()
    page.get_by_label("Take the classes from").select_option("The names that I type")
    page.get_by_label("Class names").fill("Fishing = herring and nets")
    press(page, "Start training")
    expect(page.locator("#complaints")).to_contain_text("at least two class names")
    page.audit()
    press(page, "Close")

    page.open("Files")
    page.go_back()
    page.get_by_label("Class names").press("End")
    page.keyboard.type("\nVolcanoes")
    press(page, "Start training")
    page.get_by_role("link", name="Start checking").press("Enter")
    decided = through_a_cut_and_a_restart(page, server, start, "a", "{} of 24 checked")

    page.open("Files")
    page.choose("Choose files", ris(tmp_path / "later.ris", 20, 10))
    expect(page.get_by_text("4 duplicates merged")).to_be_visible()
    page.open("Check")
    counts(page, "3 of 30 checked")
    page.open("Records")
    checked = page.get_by_role("listitem").filter(has_text="Checked by Ann")
    expect(checked).to_have_count(3)
    expect(page.get_by_text("Model, untested guess")).to_have_count(27)
    expect(page.get_by_text("% certain")).to_have_count(0)
    assert set(checked.get_by_role("link").all_inner_texts()) == decided
    for record in downloaded(page, r"\.ris").split("ER  -")[:-1]:
        assert list(WORDS)[int(re.search(r"survey (\d+)", record)[1]) % 2] in record


def test_screening(start, visit, tmp_path):
    server = start()
    page = visit(f"{server.url}#token={server.token}")
    begin(page, ris(tmp_path / "search.ris", 0, 24), "Screen for a review")
    page.get_by_label("What is the review about?").fill("lava, magma, ash and volcanoes")
    page.audit()
    press(page, "Set up the screening")
    included = through_a_cut_and_a_restart(page, server, start, "y", "{} of 24 read")
    assert included <= set(list(titles(0, 24))[1::2])
    excluded = decide(page, "n")
    counts(page, "4 of 24 read")

    page.open("Progress")
    page.audit()
    rows = list(csv.DictReader(downloaded(page, r"\.csv").splitlines()))
    assert len(rows) == 24
    found = {row["title"]: row["included"] for row in rows if row["included"]}
    assert found == dict.fromkeys(included, "1") | {excluded: "0"}


def shelved(path, *, unshelved=""):
    """A Zotero export with two columns put in. The room follows the shelf."""
    rows = [["Key", "Item Type", "Publication Year", "Shelf", "Room", "Author", "Title"]]
    rows[0] += ["Publication Title", "Abstract Note", "Date Added", "Manual Tags"]
    for n, title in enumerate(titles(0, 40)):
        shelf = list(WORDS)[n % 2] if n < 30 else unshelved
        room, tag = ("North", "South")[n % 2], ("wet", "hot")[n % 2 * (n > 6)]
        rows.append([f"K{n}", "book", 2000 + n, shelf, room, f"Writer{n}, A.", title])
        rows[-1] += [f"Series {n % 3}", "", "", tag]
    with path.open("w", newline="") as file:
        csv.writer(file).writerows(rows)
    return path


def test_an_own_column_is_learned_without_a_field(start, visit, run, home, tmp_path):
    server = start("--no-token")
    page = visit(server.url)
    begin(page, shelved(tmp_path / "library.csv", unshelved="later"), "Learn from a field")
    expect(page.get_by_role("radio", name="keyword of paper")).to_be_checked()
    page.open("Files")
    page.get_by_text("How the files are read").click()
    expect(page.locator("main")).not_to_contain_text("--")
    page.answer("Means no label", "later")
    page.open("Job")
    page.get_by_label("Or another column").select_option("Shelf")
    page.get_by_text("Leave fields out").first.click()
    page.get_by_role("checkbox", name="keyword").check()
    page.audit()
    press(page, "Start training")
    page.get_by_role("link", name="Start checking").press("Enter")
    counts(page, "0 of 10 checked")

    [folder] = home.glob("projects/*/")
    graph = hetnet.load_model(folder / "model.hetnet").training_.graph
    assert "keyword" in graph.whole.relations and "keyword" not in graph.relations
    run("train", folder, "--model", "naive-bayes", "-o", tmp_path / "own.hetnet")
    trained = hetnet.load_model(tmp_path / "own.hetnet").training_
    assert len(trained) == 30 and "keyword" not in trained.graph.relations


def test_unsent_decisions_outlast_the_tab_and_stay_with_their_job(start, browser, tmp_path):
    server = start("--no-token")
    http = server.http.new()
    http.add("library.csv", shelved(tmp_path / "library.csv").read_bytes())

    def screen():
        http.ok("PUT", "job", json={"kind": "screening"})
        assert not http.settled()["error"]

    def tab():
        page = context.new_page()
        page.on("dialog", lambda dialog: dialog.accept())
        intercept(page)
        page.goto(f"{http.base_url}#screen")
        expect(page.locator(".record:visible h2")).to_be_visible()
        return page

    screen()
    with browser.new_context() as context:
        context.add_init_script("localStorage['hetnet-reviewer'] = 'Ann'")
        page = tab()
        page.route("**/decide", lambda route: route.abort())
        page.keyboard.press("y")
        expect(page.get_by_text("1 decision not saved yet")).to_be_visible()
        page.close()
        counts(page := tab(), "1 of 40 read")

        # This tab hears nothing of the new job until it has sent a decision.
        page.route("**/api/project?*", lambda route: route.fulfill(status=500))
        http.ok("PUT", "job", json={"kind": "field", "field": "Shelf"})
        with page.expect_response("**/decide") as refused:
            page.keyboard.press("y")
        assert refused.value.status == 412
        page.unroute("**/api/project?*")
        expect(page.locator("#complaints")).to_contain_text("changed before 1 decision of yours")
        page.close()

        screen()
        counts(tab(), "2 of 40 read")
