"""The token, the browser that gets it, and a reverse proxy."""

import shutil
import sys

import httpx
import pytest
from playwright.sync_api import expect, sync_playwright


def test_the_browser_gets_the_token_and_nobody_else(start, proxy, until, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    (script := tmp_path / "browser.py").write_text(
        "import sys; open(sys.argv[1], 'w').write(sys.argv[2])"
    )
    told = tmp_path / "told"
    server = start(BROWSER=f"{sys.executable} {script} {told} %s")
    launcher = until(lambda: told.exists() and told.read_text())
    assert server.token not in launcher + "".join(server.lines)
    id = server.http.ok("POST", "projects", json={"name": "Maps"})["id"]
    for path in ("api/projects", f"p/{id}/api/project", f"p/{id}/api/project/export"):
        assert httpx.get(server.url + path, trust_env=False).status_code == 401
    refused = httpx.post(f"{server.url}p/{id}/api/files?name=a", content=b"a", trust_env=False)
    assert refused.status_code == 401

    with sync_playwright() as playwright:
        quiet = ["--disable-background-networking", "--disable-component-update"]
        browser = playwright.chromium.launch(executable_path=chromium, args=quiet)
        status = "([path, how]) => fetch(path, how).then((answer) => answer.status)"

        page = browser.new_page()
        with page.expect_response("**/api/sign-in"):
            page.goto(launcher)
        expect(page).not_to_have_url(f"{server.url}#token={server.token}")
        assert page.evaluate(status, ["api/projects"]) == 200

        page, url = browser.new_page(), proxy(server.url)
        with page.expect_response("**/api/sign-in"):
            page.goto(f"{url}p/{id}#token={server.token}")
        assert page.url.startswith(f"{url}p/{id}/") and server.token not in page.url
        upload = {"method": "POST", "body": "title\n" + "ice\n" * 500_000}
        assert page.evaluate(status, ["api/files?name=a.csv", upload]) == 200
        assert page.evaluate(status, ["../../api/projects"]) == 200
        (cookie,) = page.context.cookies()
        assert cookie["path"] == "/tools/hetnet/" and server.token not in cookie["value"]
    assert server.token not in (tmp_path / "access.log").read_text()


@pytest.mark.parametrize("token", ["Geheim!2026", 'schön; "gut", 100% a:b'])
def test_any_printable_token_works(listed, token):
    http = listed(token=token)
    assert http.get("api/projects", auth=("any", token)).status_code == 200
    assert http.get("api/projects", auth=("any", token + "x")).status_code == 401
    http.ok("POST", "sign-in", headers={"Authorization": f"Bearer {token}".encode()})
    assert http.ok("GET", "projects") == []


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["--no-token", "--token", "Geheim!2026"], "Leave one out"),
        (["missing.ris"], "no such file"),
        (["--log", "a.sqlite"], "go with a model"),
        (["a.ris", "--no-merge"], "hetnet convert"),
        (["a.ris", "b.hetnet"], "named first"),
    ],
)
def test_the_command_names_a_mistake(run, home, words, cause):
    result = run("serve", "--port=0", *words)
    assert (result.status, cause in result.err) == (2, True)
