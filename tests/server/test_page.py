"""The page, in a real browser."""

from playwright.sync_api import expect

import hetnet

MARKUP = '<img src=x onerror="document.title=1"> & <b>bold</b>'


def test_the_other_views_on_a_phone_behind_a_token(serve, visit):
    server = serve(token="a-token-for-tests")
    page = visit(server.url, phone=True)
    page.answer("Token", "not the token")
    expect(page.get_by_text("That is not the token")).to_be_visible()
    page.answer("Token", "a-token-for-tests")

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
    expect(page.get_by_role("article")).to_contain_text(MARKUP)
    page.keyboard.type("012a")
    expect(page.locator(".latest")).to_contain_text(MARKUP)
    [entry] = server.review.log.entries()
    assert (set(entry.labels), entry.reviewer) == ({MARKUP, "odd"}, MARKUP)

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
