"""The page from files to a model: projects, uploads, what was read, duplicates and the job."""

import json
import re
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

MARKUP = '<img src=x onerror="document.title=1"> & <b>bold</b>'
TITLES = "Melting of mountain glaciers in dry summers", "Lichens on old walls & roofs"


def article(n, page):
    item = {"id": f"{n}-{page}", "type": "article-journal", "title": TITLES[n], "page": page}
    source = {"container-title": "Ice", "volume": "3", "issued": {"date-parts": [[2010 + 5 * n]]}}
    return item | source | {"author": [{"literal": ("Ice Survey", "Wall Trust")[n]}]}


def drop(page, name, text):
    script = """([name, text]) => {
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([text], name));
        const event = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
        return document.body.dispatchEvent(event);
    }"""
    assert page.evaluate(script, [name, text]) is False


def button(page, name):
    return page.get_by_role("button", name=name)


def test_a_project_is_made_renamed_exported_deleted_and_brought_back(home, visit, tmp_path):
    page = visit(home.url)
    expect(page.get_by_text("Drop your records here to begin")).to_be_visible()
    page.audit()
    page.keyboard.press("n")
    page.audit()
    page.answer("Name", "First")
    expect(page.get_by_role("heading", name="Files")).to_be_focused()
    page.audit()
    page.open("Settings")
    page.answer("The project's name", "Second")
    expect(page).to_have_title("Settings · Second · hetnet")
    page.audit()

    page.get_by_role("link", name="All projects").click()
    button(page, "Rename Second").click()
    page.answer("Name", MARKUP)
    with page.expect_download() as download:
        page.get_by_role("link", name=f"Export {MARKUP}").click()
    download.value.save_as(tmp_path / "copy.zip")
    button(page, f"Delete {MARKUP}").click()
    expect(page.get_by_role("heading", name="Trash")).to_be_visible()
    button(page, "Restore").click()
    expect(page.get_by_role("heading", name=MARKUP)).to_be_visible()
    page.audit()
    button(page, f"Delete {MARKUP}").click()
    button(page, "Delete for good").click()
    page.answer("Type the project's name", MARKUP)
    expect(page.get_by_role("heading", name="Trash")).to_be_hidden()

    (tmp_path / "other.zip").write_text("no archive")
    page.choose("Import", tmp_path / "other.zip")
    expect(page.get_by_text("other.zip was not added")).to_be_visible()
    with page.expect_response("**/api/trash/*") as emptied:
        page.choose("Choose files", tmp_path / "copy.zip")
    expect(page.get_by_text("copy.zip was not added")).to_contain_text("Import it instead")
    assert emptied.value.ok and home.http.get("/api/projects").json() == []
    exported = (tmp_path / "copy.zip").rename(tmp_path / download.value.suggested_filename)
    page.choose("Choose files", exported)
    expect(page.locator("#side .project")).to_have_text(MARKUP)

    page.get_by_role("link", name="All projects").click()
    expect(page.get_by_role("heading", name="start another project")).to_be_visible()
    (tmp_path / "third.csv").write_text("id,title\na,Cod\n")
    page.choose("Choose files", tmp_path / "third.csv")
    expect(page.locator("#side .project")).to_have_text("third")


def test_files_that_are_refused_or_unreadable_name_their_cause(home, visit):
    page = visit(home.url, phone=True, dark=True)
    expect(page.get_by_text("Drop your records here to begin")).to_be_visible()
    drop(page, "notes.ttl", "<a:a> <a:p> <a:b> .\nthis is no Turtle\n")
    expect(page.locator("#side .project")).to_have_text("notes")
    expect(page.locator(".in-hand")).to_contain_text("notes.ttl, line 2")
    drop(page, "large.csv", "x" * (2**20 + 1))
    expect(page.get_by_text("large.csv was not added")).to_contain_text("takes up to 1 MB")
    page.audit()

    button(page, "Remove notes.ttl").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_role("heading", name="Drop your records here")).to_be_visible()
    page.context.set_offline(True)
    drop(page, "rows.csv", "id,title,shelf\na,Cod,x\nb,Lava,x\nc,Nets,y\n")
    expect(page.get_by_text("rows.csv was not added")).to_contain_text("did not answer")
    page.context.set_offline(False)
    expect(page.locator("#offline")).to_be_empty()
    drop(page, "rows.csv", "id,title,shelf\na,Cod,x\nb,Lava,x\nc,Nets,y\n")
    expect(page.get_by_text("3 records read")).to_be_visible()
    picture = page.get_by_role("img", name="Types:")
    expect(picture).to_have_js_property("complete", True)
    assert picture.evaluate("image => image.naturalWidth") > 0

    page.get_by_label("The role of shelf").select_option("ignore")
    button(page, "Read again").click()
    expect(picture).to_have_attribute("alt", re.compile("Relations: none"))
    page.audit()


def test_doubtful_pairs_are_settled_by_keyboard(home, visit, tmp_path):
    for name, pages in ("first", "11-19"), ("second", "S4"):
        (tmp_path / f"{name}.json").write_text(json.dumps([article(0, pages), article(1, pages)]))
    page = visit(home.url, phone=True)
    page.choose("Choose files", tmp_path / "first.json", tmp_path / "second.json")
    expect(page.get_by_text("2 pairs of records may be duplicates")).to_be_visible()
    page.get_by_role("link", name="Compare them").press("Enter")
    expect(page.locator(".pair .title td")).to_have_text([TITLES[1]] * 2)
    assert sorted(page.locator(".pair mark").all_inner_texts()) == ["11", "19", "S4"]
    expect(button(page, "Same work")).to_be_in_viewport()
    page.audit()

    def press(key, heading):
        page.keyboard.press(key)
        expect(page.get_by_role("heading", name=heading)).to_be_visible()

    press("d", "Pair 2 of 2")
    press("u", "Pair 1 of 2")
    # A verdict that is given while the connection is cut waits for it.
    page.context.set_offline(True)
    page.keyboard.press("s")
    expect(page.locator("#offline")).to_contain_text("does not answer")
    page.context.set_offline(False)
    expect(page.get_by_role("heading", name="Pair 2 of 2")).to_be_visible()
    press("d", "No doubtful pair is left")
    expect(button(page, "Doubtful (0)")).to_be_visible()
    expect(button(page, "Kept apart (1)")).to_be_visible()
    button(page, "Merged (1)").click()
    expect(page.locator(".pair .title td")).to_have_text([TITLES[1]] * 2)
    page.go_back()
    expect(page.get_by_role("heading", name="No doubtful pair is left")).to_be_visible()


def test_no_pair_is_missed_when_settled_ones_leave_the_list(home, visit):
    page = visit(home.url)
    doubtful = [{"first": {"key": f"a{n}"}, "second": {"key": f"b{n}"}} for n in range(170)]

    def answer(route):
        asked = dict(parse_qsl(urlsplit(route.request.url).query))
        pairs = doubtful[int(asked["offset"]) :][: int(asked["limit"])]
        route.fulfill(json={"total": len(doubtful), "pairs": pairs})

    def settle(key):
        doubtful[:] = [pair for pair in doubtful if pair["first"]["key"] != key]

    page.route("**/api/duplicates?*", answer)
    page.expose_function("settle", settle)
    script = """async () => {
        const { pairList } = await import("./static/projects/pairs.js");
        const [list, seen] = [pairList("doubtful"), []];
        for (let pair; (pair = await list.at(seen.length)); ) {
            seen.push(pair.first.key);
            if ((pair.judged = seen.length % 3 > 0)) await settle(pair.first.key);
        }
        return [seen, list.total];
    }"""
    assert page.evaluate(script) == [[f"a{n}" for n in range(170)], 170]


def test_advice_names_no_flag_of_the_command_line(home, visit):
    reworded = {
        "The relation a b gives away 9%. It stays as evidence; --hide a b takes it out.": (
            "The relation a b gives away 9%. It stays as evidence; “Leave fields out” (under Job) "
            "takes it out."
        ),
        "Rows are dated: Sale by day. --time TABLE.COLUMN or TABLE.none changes that.": (
            "Rows are dated: Sale by day."
        ),
        "a.db: passed over the views v; --table picks them.": "a.db: passed over the views v.",
        "It has no context. Add one, or read it with --from jsonl.": "It has no context. Add one.",
        "It is large. Name the tables with --table. Then go on.": "It is large. Then go on.",
        "Line 2 is odd. It has 'Art --history'.": "Line 2 is odd. It has 'Art --history'.",
        "Merged 2 duplicate records. hetnet inspect says which; --no-merge keeps them apart.": (
            "Merged 2 duplicate records."
        ),
        "The target is paper.": "It labels the records of the type paper.",
    }
    script = "async texts => texts.map((await import('./static/projects/advice.js')).advice)"
    assert visit(home.url).evaluate(script, list(reworded)) == list(reworded.values())
