"""The page, in a real browser."""

import csv

from playwright.sync_api import expect

import hetnet
from hetnet.review import DecisionLog

MARKUP = '<img src=x onerror="document.title=1"> & <b>bold</b>'


def shown(page):
    return page.locator("#entity .eyebrow").inner_text().split()[0]


def press(page, *keys):
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator("#workspace")).to_have_attribute("aria-busy", "false")


def test_a_whole_review_with_two_reviewers_an_undo_and_a_restart(command, visit, task, tmp_path):
    papers = task.unlabelled.ids[:6]
    (tmp_path / "six.csv").write_text("\n".join(["entity", *papers]))
    server = command("--entities", tmp_path / "six.csv")
    first, second = visit(server.url, "first"), visit(server.url, "second")
    accepted, corrected = shown(first), shown(second)
    assert accepted != corrected
    expect(first.locator("#entity mark").first).to_be_visible()
    expect(first.get_by_role("list", name="Neighbours").get_by_role("listitem")).to_have_count(6)

    press(first, "Enter")
    expect(first.locator("#checked")).to_have_text("1 of 6 checked")
    other = second.locator("#options label").nth(1).locator("span").first.inner_text()
    second.keyboard.type(f"/{other[:-2]}\n")
    expect(second.get_by_role("button", name="Save correction")).to_be_focused()
    press(second, "Enter")
    expect(second.locator("#said")).to_have_text(f"Corrected to: {other}")

    undone = shown(first)
    press(first, "2", "a")
    assert shown(first) not in (undone, shown(second))
    press(first, "u")
    assert shown(first) == undone
    expect(first.locator("#checked")).to_have_text("2 of 6 checked")
    press(first, "s")

    server.kill()
    server.wait()
    press(first, "a")
    expect(first.locator("#offline")).to_contain_text("does not answer")
    command("--entities", tmp_path / "six.csv", port=server.url.rpartition(":")[2])
    for page in (first, second):
        page.reload()
        expect(page.locator("#checked")).to_have_text("2 of 6 checked")
    assert shown(first) not in (undone, shown(second))

    for page in (first, second):
        while page.locator("#workspace").is_visible():
            press(page, "a")
    expect(second.get_by_role("heading", name="Everything is checked")).to_be_focused()
    expect(second.locator("#expected")).to_have_text("100.0%")
    with second.expect_download() as download:
        second.get_by_role("link", name="Download the results").click()
    lines = download.value.path().read_text().splitlines()
    rows = {row["entity"]: row for row in csv.DictReader(lines) if row["origin"] != "given"}
    assert sorted(rows) == sorted(papers)
    assert {row["origin"] for row in rows.values()} == {"person"}
    assert [rows[id]["reviewer"] for id in (accepted, undone)] == ["first", "second"]
    assert rows[corrected]["label_name"] == other
    with DecisionLog(tmp_path / "log") as log:
        actions = [entry.action for entry in log.entries()]
    assert actions == ["accept", "correct", "correct", "undo", "skip", *["accept"] * 4]


def test_the_other_views_on_a_phone_behind_a_token(serve, visit):
    server = serve(token="a-token-for-tests")
    page = visit(server.url, phone=True)
    page.answer("Token", "not the token")
    expect(page.get_by_text("That is not the token")).to_be_visible()
    page.answer("Token", "a-token-for-tests")
    page.answer("Your name", "first")

    def check_then_open(view):
        page.audit()
        page.open(view)

    expect(page.get_by_role("button", name="Accept")).to_be_in_viewport()
    check_then_open("Quality")
    expect(page.frame_locator("#report").locator("body")).to_contain_text("Machine learning")


def test_markup_stays_text_in_a_multi_label_review(serve, visit):
    builder = hetnet.GraphBuilder()
    for number in range(14):
        builder.text(builder.entity(f"d{number}", "text"), "title", f"{MARKUP} w{number % 2}")
    labels = {f"d{number}": [MARKUP, "odd"] if number % 2 else [MARKUP] for number in range(12)}
    task = builder.build().task("text", labels=labels)
    server = serve(hetnet.make_model("naive-bayes").fit(task.X, task.labels))
    page = visit(server.url, MARKUP)
    expect(page.locator("#entity h1")).to_contain_text(MARKUP)
    press(page, "0", "1", "2", "a")
    [entry] = server.review.log.entries()
    assert (set(entry.labels), entry.reviewer) == ({MARKUP, "odd"}, MARKUP)

    page.get_by_role("button", name="Train again").click()
    expect(page.locator("#said")).to_have_text("The new model is in use.")
    page.get_by_role("link", name="Records").click()
    expect(page.locator(".record-list")).to_contain_text(MARKUP)
    page.get_by_role("link", name="SPARQL").click()
    page.get_by_role("button", name="Least certain").click()
    expect(page.locator(".answer")).to_contain_text(MARKUP)
    page.get_by_role("link", name="Quality").click()
    expect(page.frame_locator("#report").locator("body")).to_contain_text(MARKUP)
    for frame in page.frames:
        expect(frame.locator("img[src=x], b:text-is('bold')")).to_have_count(0)


def test_a_page_of_another_site_can_neither_read_nor_decide(server, visit, other_site):
    page = visit(other_site.url)
    script = """async ([url, entity]) => {
        const body = new Blob([JSON.stringify({reviewer: "other", entity, labels: []})]);
        await fetch(url + "/api/decide", {method: "POST", mode: "no-cors", body}).catch(() => {});
        return fetch(url + "/api/queue").then(() => "read", () => "refused");
    }"""
    arguments = [server.url, server.review.predictions.X.iris[0]]
    assert page.evaluate(script, arguments) == "refused"
    assert len(server.review.log) == 0
