"""Labelling and screening, in a real browser."""

import re

import pytest
from playwright.sync_api import expect

import hetnet
from hetnet.review import DecisionLog


@pytest.fixture(scope="module")
def quick(task):
    return hetnet.make_model("naive-bayes").fit(task.X, task.labels)


def title(page):
    return page.locator(".record:visible h2").inner_text()


def press(page, *keys):
    """Decide or undo, and wait for another record."""
    before = title(page)
    for key in keys:
        page.keyboard.press(key)
    expect(page.locator(".record:visible h2")).not_to_have_text(before)
    return before


def checked(page, text):
    expect(page.locator(".tally:visible b")).to_have_text(text)


def test_two_reviewers_a_cut_and_a_restart_lose_nothing(command, visit, task, tmp_path):
    (tmp_path / "some.csv").write_text("\n".join(["entity", *task.unlabelled.ids[:9]]))
    server = command("--entities", tmp_path / "some.csv")
    ann = visit(server.url)
    first = title(ann)
    ann.keyboard.press("Enter")
    ann.answer("Your name", "Ann")
    checked(ann, "1 of 9 checked")
    bo = visit(server.url, "Bo")
    assert len({first, title(ann), title(bo)}) == 3

    # The next record is at hand, and the decisions wait for the server, across a reload too.
    ann.wait_for_load_state("networkidle")
    server.kill()
    server.wait()
    press(ann, "2", "a")
    skipped = press(ann, "s")
    expect(ann.get_by_text("2 decisions not saved yet")).to_be_visible()
    command("--entities", tmp_path / "some.csv", port=server.url.rpartition(":")[2])
    checked(ann, "2 of 9 checked")

    # An answer that is lost on its way makes the page send the decision again.
    bo.route("**/api/decide", lambda route: (route.fetch(), route.abort()), times=1)
    twice = press(bo, "a")
    checked(bo, "3 of 9 checked")
    press(bo, "u")
    assert title(bo) == twice
    checked(bo, "2 of 9 checked")
    bo.goto(f"{server.url}/api/health")

    seen = []
    for done in range(3, 10):
        seen.append(title(ann))
        ann.keyboard.press("a")
        checked(ann, f"{done} of 9 checked")
    assert {twice, skipped} < set(seen)
    expect(ann.get_by_role("heading", name="Everything is checked")).to_be_focused()
    with DecisionLog(tmp_path / "log") as log:
        actions = [entry.action for entry in log.entries()]
    assert actions == ["accept", "correct", "skip", "accept", "undo", *["accept"] * 7]


def test_a_linked_record_stays_held_and_a_conflict_is_shown(serve, quick, visit):
    server = serve(quick)
    review, item = server.review, server.review.pending()[-1]
    page = visit(f"{server.url}/api/health", "Ann")
    page.clock.install()
    page.goto(f"{server.url}/#check?entity={item.iri}")
    assert title(page) == item.name and review.log.holders()[item.iri] == "Ann"
    page.wait_for_load_state("networkidle")
    review.release("Ann")
    with page.expect_response("**/queue/hold"):
        page.clock.fast_forward(31_000)
    assert review.log.holders()[item.iri] == "Ann"

    theirs = review.correct(item.iri, [], "Bo")
    press(page, "a")
    expect(page.locator(".refusals")).to_contain_text("Bo has meanwhile decided on “No class fits”")
    page.audit()
    page.reload()
    assert review.item(item.iri).decision == theirs
    page.get_by_role("button", name="Save mine instead").click()
    expect(page.locator(".latest")).to_contain_text(item.name)
    assert review.item(item.iri).labels == item.labels


def test_edits_last_keys_live_and_a_class_can_be_added(serve, quick, visit):
    server = serve(quick)
    page = visit(server.url, "Ann")
    name = title(page)
    page.keyboard.type("/Databses")
    expect(page.get_by_role("option", name="Did you mean Databases?")).to_be_visible()
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Accept")).to_be_visible()
    page.get_by_role("combobox", name="Find or add a class").fill("Robotics")
    expect(page.get_by_role("option", name="Add “Robotics”")).to_be_visible()
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    expect(page.locator(".chosen")).to_have_text("Robotics")
    page.keyboard.type("wAsk Bo\n")
    page.open("Quality")
    page.open("Check")
    page.reload()
    assert title(page) == name
    page.get_by_role("button", name="Save correction").click()
    checked(page, "1 of 87 checked")
    [entry] = server.review.log.entries()
    assert (entry.labels, entry.note) == (("Robotics",), "Ask Bo")

    page.get_by_role("button", name="Skip").click()
    expect(page.locator(".latest")).to_contain_text("Skipped")
    press(page, "Enter")
    checked(page, "2 of 87 checked")
    queue = page.get_by_label("Queue")
    queue.focus()
    queue.select_option("skipped")
    expect(page.locator(".record h2")).to_have_text(server.review.log.entries()[1].name)
    page.keyboard.press("a")
    checked(page, "3 of 87 checked")

    page.keyboard.type("t99.9\n")
    needed = server.review.plan().checks_for(0.999).expected
    expect(page.get_by_role("dialog")).to_contain_text(f"{needed} more to check for 99.9%")
    page.audit()


def test_a_failure_leaves_no_earlier_record_on_screen(serve, quick, visit):
    page = visit(serve(quick).url, "Ann")
    name = title(page)
    page.evaluate("location.hash = '#check?entity=nobody'")
    expect(page.get_by_role("heading", name="The record cannot be shown")).to_be_visible()
    expect(page.get_by_text(name)).to_have_count(0)
    expect(page.get_by_role("button", name="Accept")).to_be_disabled()
    page.get_by_role("button", name="Go to the queue").click()
    assert title(page) == name


def test_the_open_record_gets_the_new_models_proposal(serve, visit):
    X = hetnet.Entities.from_texts(["cat purrs", "dog barks", *["owl hoots at a cat"] * 4])
    server = serve(hetnet.make_model("naive-bayes").fit(X[:2], ["cat", "dog"]), X[2:])
    page = visit(f"{server.url}/#check?entity=5", "Ann")
    expect(page.locator(".chosen")).to_have_text("cat")
    for entity in "234":
        server.review.correct(entity, ["owl"], "Bo", new_classes=True)
    server.http.post("/api/train")
    expect(page.locator(".chosen")).to_have_text("owl")


@pytest.mark.parametrize("phone", [False, True])
def test_the_bar_hides_no_ticked_label(serve, visit, phone):
    X = hetnet.Entities.from_texts([f"a paper on topic t{n % 2}" for n in range(9)])
    labels = [[f"Heading {n % 2}.{place}" for place in range(14)] for n in range(8)]
    server = serve(hetnet.make_model("knn").fit(X[:8], labels), X[8:])
    page = visit(server.url, phone=phone, dark=phone)
    expect(page.get_by_role("checkbox", checked=True)).to_have_count(14)
    expect(page.locator(".chosen")).to_have_text(re.compile(r"(Heading 0\.\d+;? ?){14}"))
    for part in (".chosen", ".deciding .primary"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    work, bar = (page.locator(part).bounding_box() for part in (".work", ".deciding"))
    assert work["y"] + work["height"] <= bar["y"]
    page.audit()


def test_a_screener_goes_on_in_another_browser(screened, visit):
    screening = screened.review
    for _ in range(3):
        screening.decide(screening.next(1, "Ann")[0], False, "Ann")
    page = visit(screened.url)
    expect(page.get_by_text("There are decisions by Ann.")).to_be_visible()
    read = title(page)
    page.keyboard.press("y")
    page.answer("Your name", "ann")
    checked(page, "3 of 60 read")
    expect(page.locator(".record:visible h2")).not_to_have_text(read)
    expect(page.get_by_text("There are decisions by Ann.")).to_be_hidden()
    assert title(page) == screening.record(screening.next(1, "Ann")[0])["title"]
    press(page, "y")
    checked(page, "4 of 60 read")
    assert screening.reviewers() == {"Ann": 4} and len(screening.log) == 4


def test_blind_double_screening_to_the_prisma_diagram(screened, visit):
    ann = visit(f"{screened.url}/#criteria", "Ann")
    ann.get_by_label("Topic").fill("herring")
    ann.get_by_label("Words that speak for including").fill("quota")
    ann.get_by_role("button", name="Save").click()
    expect(ann.locator("#said")).to_have_text("Saved.")
    ann.audit()
    ann.open("Screen")
    expect(ann.locator(".record:visible mark")).to_have_text(["quota", "quota"])
    expect(ann.locator(".abstract").last).to_have_text(re.compile("^Methods: We.*The end.$"))
    ann.keyboard.type("wa trial\n")
    disputed = press(ann, "y")
    ann.keyboard.press("r")
    ann.answer("Reason", "Wrong fish")
    checked(ann, "2 of 60 read")
    press(ann, "1")
    maybe = press(ann, "m")
    press(ann, "u")
    assert title(ann) == maybe
    checked(ann, "3 of 60 read")
    ann.audit()

    bo = visit(screened.url, "Bo", phone=True, dark=True)
    assert title(bo) == disputed
    expect(bo.locator("main")).not_to_contain_text(re.compile("a trial|Wrong fish"))
    bo.get_by_role("button", name="Exclude", exact=True).tap()
    checked(bo, "1 of 60 read")
    bo.audit()
    bo.open("Progress")
    expect(bo.get_by_role("img", name="1 of 60 records screened, 1 excluded")).to_be_visible()
    bo.audit()

    ann.open("Conflicts")
    ann.get_by_role("button", name="Lift the blind…").click()
    ann.get_by_role("dialog").get_by_role("button", name="Lift the blind").click()
    assert title(ann) == disputed
    expect(ann.locator(".remarks:visible li")).to_have_text(["Ann Includeda trial", "Bo Excluded"])
    ann.audit()
    ann.keyboard.press("y")
    expect(ann.get_by_role("heading", name="No conflict is left")).to_be_visible()
    ann.get_by_role("link", name="See the PRISMA diagram").click()
    for name, words in (("diagram", "Wrong fish (n\xa0=\xa02)"), ("curve", "1 included after 3")):
        with ann.expect_download() as saved:
            ann.get_by_role("button", name=f"Download the {name}").click()
        assert words in saved.value.path().read_text("utf-8")
    ann.open("Records")
    ann.get_by_role("link", name=disputed, exact=True).click()
    expect(ann.locator(".remark").last).to_contain_text("Ann settled it")
