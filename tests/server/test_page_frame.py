"""What the frame does for every view."""

from playwright.sync_api import expect

LOADS = """async () => {
    const { loader } = await import("./static/frame/loader.js");
    const { Failure } = await import("./static/api.js");
    const panel = document.createElement("div");
    const [load, draw, seen] = [loader(panel), (text) => text, []];
    for (const settle of ["resolve", "reject"]) {
        const slow = Promise.withResolvers();
        const overtaken = load(() => slow.promise, draw);
        await load(async () => "new", draw);
        slow[settle](new Failure(500));
        seen.push(await overtaken, panel.textContent);
    }
    await load(() => Promise.reject(new Failure(404, { detail: "it is gone." })), draw);
    return [...seen, panel.firstChild.firstChild.textContent, panel.textContent.includes("new")];
}"""


def test_a_panel_shows_its_latest_answer_or_the_cause_and_no_earlier_one(home, visit):
    page = visit(home.url)
    assert page.evaluate(LOADS) == [False, "new", False, "new", "It is gone.", False]


def test_back_keeps_the_place_and_a_message_covers_nothing(server, visit):
    page = visit(f"{server.url}/#records")
    last = page.locator("#view-records [data-record]").last
    last.scroll_into_view_if_needed()
    page.open("Try a text")
    page.get_by_role("textbox").first.fill("half a thought")
    page.go_back()
    expect(last).to_be_in_viewport()
    page.go_forward()
    expect(page.get_by_role("textbox").first).to_have_value("half a thought")

    page.evaluate("import('./static/frame/messages.js').then((m) => m.complain('No <b>luck'))")
    message = page.get_by_role("alert").filter(has_text="No <b>luck")
    above, view = message.bounding_box(), page.get_by_role("main").bounding_box()
    assert above["y"] + above["height"] <= view["y"]
    message.get_by_role("button", name="Close").click()
    expect(message).to_be_hidden()


def test_shortcuts_can_be_turned_off_and_a_token_pasted_into_an_open_tab(serve, visit):
    server = serve(token="schön & 100% gut")
    page = visit(server.url, "Ann")
    page.answer("Token", "not the token")
    expect(page.get_by_text("That is not the token")).to_be_visible()
    page.audit()
    page.evaluate("location.hash = 'token=' + encodeURIComponent('schön & 100% gut')")
    expect(page.get_by_role("button", name="Accept")).to_be_enabled()
    assert "token" not in page.url

    page.keyboard.press("?")
    page.get_by_label("Use these shortcuts").uncheck()
    page.audit()
    page.keyboard.press("Escape")
    page.keyboard.press("a")
    page.get_by_role("button", name="Skip").click()
    expect(page.locator("#said")).to_contain_text("Skipped")
    assert [entry.action for entry in server.review.log.entries()] == ["skip"]
