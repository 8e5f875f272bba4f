import os
import shutil
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import httpx
import pytest
import uvicorn
from in_browser import browser, visit  # noqa: F401

from hetnet.projects.home import Home
from hetnet.server.app import create_app
from hetnet.server.listening import listen
from hetnet.server.settings import Settings

NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr; events {{}}
http {{
  access_log access.log;
  client_body_temp_path t; proxy_temp_path t; fastcgi_temp_path t;
  uwsgi_temp_path t; scgi_temp_path t;
  server {{
    listen 127.0.0.1:{port};
    location /tools/hetnet/ {{
      proxy_pass {upstream};
      proxy_set_header Host $http_host;
      proxy_http_version 1.1;
      proxy_request_buffering off;
      client_max_body_size 0;
    }}
  }}
}}
"""


class Client(httpx.Client):
    """For the routes of one project, or of the list."""

    def ok(self, method, path, **arguments):
        response = self.request(method, f"api/{path}", **arguments)
        assert response.is_success, response.text
        return response.json() if response.content else None

    def at(self, id):
        return Client(base_url=self.base_url.join(f"p/{id}/"), headers=self.headers, **_PLAIN)

    def new(self, name="A project"):
        return self.at(self.ok("POST", "projects", json={"name": name})["id"])

    def add(self, name, data):
        return self.ok("POST", "files", params={"name": name}, content=data)

    def settled(self):
        """The state of training, once nothing is left to do."""
        return until(lambda: (now := self.ok("GET", "training"))["running"] is False and now)

    def decide(self, count):
        """Give the first undecided records their second best class."""
        items = self.ok("GET", "queue", params={"limit": count})
        chosen = {item["entity"]: item["suggestions"][1]["id"] for item in items}
        for entity, label in chosen.items():
            self.ok("POST", "decide", json={"entity": entity, "labels": [label], "reviewer": "Ana"})
        return chosen


_PLAIN = {"timeout": 120, "trust_env": False}


def until(condition, seconds=300):
    end = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < end
        time.sleep(0.03)
    return found


@pytest.fixture(name="until", scope="session")
def _until():
    return until


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("HETNET_HOME", str(tmp_path / "home"))
    return tmp_path / "home"


@pytest.fixture
def listed(home):
    """Start a list of projects in this process, and give its client."""
    with ExitStack() as stack:

        def listed(**settings):
            listener = stack.enter_context(listen("127.0.0.1", 0))
            app = create_app(Home(), Settings(**settings))
            server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
            thread = threading.Thread(target=server.run, args=[[listener]])
            thread.start()
            stack.callback(thread.join)
            stack.callback(setattr, server, "should_exit", True)
            return Client(base_url=f"http://127.0.0.1:{listener.getsockname()[1]}/", **_PLAIN)

        yield listed


@pytest.fixture
def start(home):
    """Start `hetnet serve` as a process. It has url, lines, token, and http, which sends that."""
    with ExitStack() as stack:

        def start(*words, **environment):
            process = subprocess.Popen(
                [sys.executable, "-m", "hetnet", "serve", "--port", "0", *map(str, words)],
                stdout=subprocess.PIPE,
                text=True,
                env=os.environ | environment,
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            process.lines = [process.stdout.readline()]
            process.url, process.token = process.lines[0].split()[-1], None
            if not {"--token", "--no-token"} & set(words):
                while (line := process.stdout.readline()) and not line.startswith("Token"):
                    process.lines.append(line)
                process.token = Path(line.split(None, 2)[2].strip()).read_text().strip()
            headers = {"Authorization": f"Bearer {process.token}"} if process.token else {}
            process.http = Client(base_url=process.url, headers=headers, **_PLAIN)
            process.end = lambda: (process.kill(), process.wait())
            return process

        yield start


@pytest.fixture
def proxy(tmp_path, until):
    if not (nginx := shutil.which("nginx") or shutil.which("/usr/sbin/nginx")):
        pytest.skip("nginx is not installed")
    started = []

    def proxy(upstream):
        with socket.create_server(("127.0.0.1", 0)) as free:
            port = free.getsockname()[1]
        (tmp_path / "nginx.conf").write_text(NGINX.format(port=port, upstream=upstream))
        started.append(
            subprocess.Popen([nginx, "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"])
        )
        until((tmp_path / "nginx.pid").exists)
        return f"http://127.0.0.1:{port}/tools/hetnet/"

    yield proxy
    for process in started:
        process.terminate()
        process.wait()
