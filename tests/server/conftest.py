import os
import subprocess
import sys
import threading
from contextlib import ExitStack, contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import httpx
import pytest
import uvicorn
from in_browser import browser, visit  # noqa: F401

import hetnet
from hetnet.projects.home import Home
from hetnet.review import Review, Screening
from hetnet.server.app import create_app
from hetnet.server.listening import listen
from hetnet.server.settings import Settings


@pytest.fixture(scope="session")
def model(task):
    return hetnet.AutoClassifier().fit(task.X, task.labels)


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("model") / "library.hetnet"
    hetnet.save_model(model, path)
    return path


@contextmanager
def running(app):
    """Serve on loopback in this process. The server has url and http, a client."""
    with ExitStack() as stack:
        listener = stack.enter_context(listen("127.0.0.1", 0))
        server = uvicorn.Server(uvicorn.Config(app, log_config=None, ws="none"))
        thread = threading.Thread(target=server.run, args=[[listener]])
        thread.start()
        stack.callback(thread.join)
        stack.callback(setattr, server, "should_exit", True)
        url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        http = stack.enter_context(httpx.Client(base_url=url, timeout=60, trust_env=False))
        http.get("/api/health")
        yield SimpleNamespace(url=url, http=http)


@pytest.fixture
def home(tmp_path):
    """A server with an empty list of projects, which takes files of up to 1 MB."""
    with running(create_app(Home(tmp_path / "home"), Settings(upload_bytes=2**20))) as server:
        yield server


@pytest.fixture
def serve(model, tmp_path):
    """Start a server on loopback in this process. It has url, http (a client) and review."""
    with ExitStack() as stack:

        def serve(model=model, X=None, files=(), **settings):
            is_job = isinstance(model, Review | Screening)
            review = model if is_job else Review(model, tmp_path / "decisions.sqlite", X)
            stack.enter_context(review.log)
            app = create_app(review, Settings(project="library", **settings))
            app.state.keeper.service.files = list(files)
            server = stack.enter_context(running(app))
            server.review = review
            return server

        yield serve


@pytest.fixture
def server(serve):
    return serve()


@pytest.fixture
def screened(serve, tmp_path):
    """A server that screens 60 records. Every sixth is on herring."""
    topics = ["Herring quota", "Lava flow", "Ice core", "Sand dune", "Salt mine", "Peat bog"] * 10
    text = "BACKGROUND: Little is known of the {}. METHODS: " + "We measured it. " * 40 + "The end."
    rows = (f"r{n},{t} {n},{text.format(t.lower())},10.5555/{n}" for n, t in enumerate(topics))
    (path := tmp_path / "search.csv").write_text("\n".join(["id,title,abstract,doi", *rows]))
    return serve(hetnet.Screening(hetnet.load(path), tmp_path / "screening.sqlite"))


@pytest.fixture
def command(model_file, tmp_path):
    """Start `hetnet serve` as its own process, which has the attribute url."""
    with ExitStack() as stack:

        def command(*options, port=0):
            words = ["serve", model_file, "--port", port, "--log", tmp_path / "log", *options]
            words += ["--no-token"] * ("--token" not in options)
            process = subprocess.Popen(
                [sys.executable, "-m", "hetnet", *map(str, words)],
                stdout=subprocess.PIPE,
                text=True,
                env={name: value for name, value in os.environ.items() if name != "HETNET_TOKEN"},
            )
            stack.enter_context(process)
            stack.callback(process.kill)
            process.url = process.stdout.readline().split()[-1].rstrip("/")
            return process

        yield command


@pytest.fixture
def other_site():
    """A second server on loopback. It records the paths that it is asked for."""
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()

        do_POST = do_GET

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as site:
        threading.Thread(target=site.serve_forever, args=[0.01]).start()
        yield SimpleNamespace(url=f"http://127.0.0.1:{site.server_port}", asked=asked)
        site.shutdown()
