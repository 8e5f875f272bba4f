"""The page in Firefox. Playwright drives only its own build, so this speaks WebDriver BiDi."""

import json
import re
import shutil
import subprocess
from itertools import count

import pytest
from websockets.sync.client import connect

TAB, ENTER = "\ue004", "\ue007"
# Firefox calls its maker's services as it starts. So it gets no names, and no proxy.
QUIET = {
    "network.dns.disabled": True,
    "network.proxy.type": 0,
    "network.trr.mode": 5,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "services.settings.server": "data:,#remote-settings-dummy/v1",
}
WAIT = """new Promise((resolve) => {
    const look = () => (%s) ? resolve(true) : setTimeout(look, 50);
    look();
    setTimeout(() => resolve(document.body.innerText), 50000);
})"""


class Firefox:
    def __init__(self, socket):
        self._socket, self._ids, self.faults = socket, count(), []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        self.tab = self.call("browsingContext.create", type="tab")["context"]
        size = {"width": 1280, "height": 800}
        self.call("browsingContext.setViewport", context=self.tab, viewport=size)

    def call(self, method, **params):
        self._socket.send(json.dumps({"id": next(self._ids), "method": method, "params": params}))
        while (message := json.loads(self._socket.recv(60)))["type"] == "event":
            if message["params"]["level"] == "error":
                self.faults.append(message["params"]["text"])
        assert message["type"] == "success", message
        return message["result"]

    def visit(self, url):
        self.call("browsingContext.navigate", context=self.tab, url=url, wait="complete")

    def run(self, script):
        target = {"context": self.tab}
        answer = self.call("script.evaluate", expression=script, target=target, awaitPromise=True)
        assert answer["type"] == "success", answer
        return answer["result"].get("value")

    def until(self, condition):
        assert self.run(WAIT % condition) is True

    def shows(self, text):
        self.until(f"document.body.innerText.includes({json.dumps(text)})")

    def type(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        keyboard = {"type": "key", "id": "keyboard", "actions": actions}
        self.call("input.performActions", context=self.tab, actions=[keyboard])


@pytest.fixture
def firefox(tmp_path, monkeypatch):
    if not shutil.which("firefox-esr"):
        pytest.skip("firefox-esr is not on PATH")
    (profile := tmp_path / "profile").mkdir()
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in QUIET.items())
    (profile / "user.js").write_text("".join(lines))
    # Without this, a release ignores the last of those settings.
    monkeypatch.setenv("MOZ_REMOTE_SETTINGS_DEVTOOLS", "1")
    words = ["firefox-esr", "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(words, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(
                found[0] for line in process.stderr if (found := re.search(r"ws://\S+", line))
            )
            with connect(f"{address}/session", proxy=None, max_size=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


def test_from_a_dropped_file_to_a_decision_and_through_every_view(firefox, home, sample):
    project = home.http.post("/api/projects", json={"name": "library"}).json()
    firefox.visit(f"{home.url}/p/{project['id']}/")
    firefox.shows("Drop your records here")
    firefox.run(f"""{{
        const dataTransfer = new DataTransfer();
        dataTransfer.items.add(new File([{json.dumps(sample.read_text("utf-8"))}], "library.ttl"));
        dispatchEvent(new DragEvent("drop", {{dataTransfer}}));
    }}""")
    firefox.shows("What was read")
    firefox.run("location.hash = 'job'")
    firefox.shows("Learn from a field")
    firefox.type(f"{TAB} {ENTER}")
    firefox.shows("The model is ready")
    firefox.type(ENTER)
    firefox.shows("No class fits")
    firefox.type("a")
    firefox.shows("Who is reviewing?")
    firefox.type(f"Ann{ENTER}")
    firefox.shows("1 decision to learn from")

    views = firefox.run("[...document.querySelectorAll('#side nav a')].map((a) => a.id).join()")
    assert len(views.split(",")) > 6
    for view in views.split(","):
        firefox.run(f"document.getElementById('{view}').click()")
        is_shown = f"document.querySelector('#{view}[aria-current]')"
        firefox.until(f"{is_shown} && !document.querySelector('[aria-busy=true]')")
        assert firefox.run("main.scrollWidth <= main.clientWidth"), view
        assert firefox.run("document.querySelector('.failure, .complaint')?.innerText") is None
    assert firefox.faults == []
