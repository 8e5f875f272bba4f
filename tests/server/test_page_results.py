"""The views Records, Try, Quality, SPARQL and Download, in a browser."""

import codecs
import re

from playwright.sync_api import expect

import hetnet
from hetnet.review import Screening


def titles(page):
    return page.locator(".record-list a")


def saved(page, button):
    with page.expect_download() as download:
        page.get_by_role("button", name=button).click()
    return download.value.path().read_bytes()


def test_a_reader_without_a_name_searches_filters_and_goes_back(server, visit):
    bare = server.review.predictions.X[0]
    server.review.correct(bare.iris[0], [], "Ann")
    page = visit(f"{server.url}/#records")
    total = page.locator(".total")
    expect(total).to_have_text("160 records")
    page.audit()

    page.get_by_role("link", name="Next").click()
    expect(page.locator(".pager")).to_contain_text("Page 2 of 4")
    title = titles(page).nth(30).inner_text()
    titles(page).nth(30).press("Enter")
    expect(page.get_by_role("heading", name=title)).to_be_focused()
    page.keyboard.press("j")
    expect(page.locator(".record-title")).not_to_have_text(title)
    page.keyboard.press("k")
    expect(page.locator(".record-title")).to_have_text(title)
    expect(page.locator(".reasons")).to_contain_text(re.compile(r"labelled records, \d+ of 73"))
    expect(page.locator(".shading-key")).to_contain_text("words speak for")
    page.audit()
    page.go_back()
    expect(titles(page).nth(30)).to_be_focused()
    expect(titles(page).nth(30)).to_be_in_viewport()

    page.keyboard.press("/")
    page.keyboard.type("shading")
    size = sum("shading" in text for text in server.review.scope.texts())
    expect(total).to_have_text(f"{size} of 160 records")
    page.get_by_role("link", name="Clear the filters").click()
    expect(total).to_have_text("160 records")
    page.get_by_label("Class", exact=True).select_option(label="No class (1)")
    expect(titles(page)).to_have_text(bare.names)
    page.reload()
    expect(titles(page)).to_have_text(bare.names)
    page.go_back()
    page.go_back()
    expect(total).to_have_text(f"{size} of 160 records")
    expect(page.get_by_label("Search")).to_have_value("shading")
    assert saved(page, "Save as a spreadsheet").startswith(b"PK")
    expect(page.get_by_role("dialog")).to_have_count(0)


def test_a_record_explains_the_class_that_it_was_opened_from(serve, multilabel_task, visit):
    task = multilabel_task
    server = serve(hetnet.make_model("naive-bayes").fit(task.X, task.labels))
    found = next(p for p in server.review.predictions if len(p.labels) > 1)
    first, second = (suggestion.label for suggestion in found.suggestions[:2])
    page = visit(f"{server.url}/#records?origin=model")
    page.get_by_label("Class", exact=True).select_option(second.id)
    expect(page.locator(".record-list a[href*='class=']").first).to_be_visible()
    page.locator(f"a[data-record='{found.entity}']").click()
    expect(page.locator(".reasons h2")).to_have_text(f"Why “{second.name}”?")
    page.get_by_label("Class to explain").select_option(first.id)
    expect(page.locator(".reasons h2")).to_have_text(f"Why “{first.name}”?")


def test_the_chart_has_its_figures_as_a_table_on_a_phone(serve, visit, shared):
    files = ("pubmed/pubmed-search.nbib", "pubmed/medline-old.txt")
    papers = (graph := hetnet.load(*(shared / "formats" / name for name in files))).entities(
        "paper"
    )
    task = graph.task("paper", labels={id: "AB"[n % 2] for n, id in enumerate(papers.iris[::3])})
    server = serve(hetnet.make_model("naive-bayes").fit(task.X, task.labels))
    counts = hetnet.count_by_year(server.review.results())
    page = visit(f"{server.url}/#records", phone=True, dark=True)
    page.get_by_text("Filters", exact=True).click()
    expect(titles(page)).to_have_count(50)
    page.audit()
    page.get_by_role("link", name="By year").click()
    expect(page.locator(".chart").get_by_role("img")).to_have_count(len(counts.classes))
    largest = counts.counts[0].tolist()
    cells = [sum(largest), counts.unchecked[0], *largest]
    expect(page.locator(".figures tbody tr").first.locator("td")).to_have_text([*map(str, cells)])
    page.audit()
    page.locator(".chart a").first.click()
    expect(page.locator(".total")).to_have_text(f"{sum(largest)} of {len(papers)} records")
    titles(page).first.click()
    expect(page.locator(".reasons")).to_be_visible()
    page.audit()


def test_try_and_sparql_keep_edits_and_never_show_a_stale_answer(server, visit):
    page = visit(f"{server.url}/#try", phone=True)
    text, query = page.get_by_label("A title or an abstract"), page.get_by_label("Query")
    text.fill("Shading a mesh")
    text.press("Control+Enter")
    expect(page.locator(".suggested li").first).to_contain_text("Computer graphics")
    expect(page.locator(".passage mark")).to_have_text(["Shading", "mesh"])
    page.audit()
    page.route("**/api/explain", lambda route: route.fulfill(status=500, json={"detail": "Oh."}))
    text.fill("A transaction")
    text.press("Control+Enter")
    expect(page.locator(".trial")).to_have_text("Oh.Try again")

    page.open("SPARQL")
    page.get_by_role("button", name="Records by class").click()
    expect(page.locator(".answer")).to_contain_text("Machine learning")
    page.audit()
    query.fill("SELECT * { ?a nothing:here ?b }")
    query.press("Control+Enter")
    expect(page.locator(".answer").get_by_role("alert")).to_contain_text("prefix nothing: is")
    expect(page.locator(".answer table")).to_have_count(0)

    page.open("Download")
    assert saved(page, "Save CSV as .csv").startswith(codecs.BOM_UTF8 + b"entity,")
    page.audit()
    page.open("Quality")
    expect(page.frame_locator("#report").locator("body")).to_contain_text("Machine learning")
    page.audit()
    assert b"Machine learning" in saved(page, "Save the report")
    page.open("Try a text")
    expect(text).to_have_value("A transaction")
    page.open("SPARQL")
    expect(query).to_have_value("SELECT * { ?a nothing:here ?b }")


def test_a_long_answer_is_saved_whole_and_a_failure_covers_nothing(server, visit):
    page = visit(f"{server.url}/#sparql")
    # The first example arrives later, and could come between the two steps of `fill`.
    expect(page.get_by_label("Query")).not_to_be_empty()
    page.get_by_label("Query").fill("SELECT * { ?a hn:given [] . ?b hn:given [] }")
    page.keyboard.press("Control+Enter")
    expect(page.locator(".answer")).to_contain_text("The first 1,000 rows")
    assert len(saved(page, "Save as CSV").splitlines()) == 1 + 73 * 73

    page.open("Download")
    page.route("**/api/download?*", lambda r: r.fulfill(status=507, json={"detail": "No room."}))
    page.get_by_role("button", name="Save CSV as .csv").click()
    expect(page.get_by_text("No room.")).to_be_visible()
    page.unroute("**/api/download?*")
    assert saved(page, "Save Excel workbook").startswith(b"PK")


def test_a_screening_lists_only_the_votes_of_the_reviewer(serve, library, visit):
    screening = Screening(library)
    screening.decide(screening.ids[0], True, "Ann", note="Worth a look")
    screening.decide(screening.ids[0], False, "Bo")
    screening.decide(screening.ids[1], True, "Bo")
    page = visit(f"{serve(screening).url}/#records", "Ann")
    page.get_by_label("Decision").select_option(label="Included (1)")
    expect(titles(page)).to_have_count(1)
    page.audit()
    titles(page).click()
    expect(page.locator(".remark")).to_have_text([re.compile("^Ann.*Include.*Worth a look")])
    page.audit()
    page.open("Download")
    table = saved(page, "Save CSV as .csv")
    assert b"Ann: decision" in table and b"Bo: decision" not in table
