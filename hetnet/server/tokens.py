"""The token that a server makes for itself, and how it reaches the browser."""

import hashlib
import html
import os
import secrets
import threading
import webbrowser
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from urllib.parse import quote

from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.projects.home import default_home


def token_file(served: Path | None) -> Path:
    """Each model or project folder has its own, so that sharing one opens no other."""
    path = served and os.fsencode(served.resolve())
    name = hashlib.sha256(path).hexdigest()[:16] if path else "projects"
    return default_home() / "tokens" / name


def lasting_token(file: Path) -> str:
    try:
        _make_private(file.parent)
        if not file.exists() or not file.read_text().strip():
            _write_private(file, secrets.token_hex(24) + "\n")
        file.chmod(0o600)
        return file.read_text().strip()
    except OSError as error:
        cure = "Give one with --token, or name a writable folder in HETNET_HOME."
        raise InputError(
            f"the token cannot be kept: {error.strerror}", file=file, cure=cure
        ) from error


def with_token(url: str, token: str | None) -> str:
    """A browser never sends what follows the #, so no log gets it. The page takes it away."""
    return f"{url}#token={quote(token, safe='')}" if token else url


@contextmanager
def browser_opened(url: str, token: str | None, launcher: Path) -> Iterator[None]:
    """Every account can read a program's arguments, so the browser gets the name of a file."""
    link = html.escape(with_token(url, token))
    page = (
        '<!DOCTYPE html><html lang="en"><meta charset="utf-8"><title>hetnet</title>'
        f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Open hetnet</a>'
    )
    try:
        if token:
            _make_private(launcher.parent)
            _write_private(launcher, page)
    except OSError as error:
        notice(f"The browser is not opened, as {launcher} cannot be written: {error.strerror}.")
    else:
        # Some browsers return only when they are closed.
        target = launcher.as_uri() if token else url
        threading.Thread(target=webbrowser.open, args=[target], daemon=True).start()
    try:
        yield
    finally:
        with suppress(OSError):
            launcher.unlink()


def _make_private(folder: Path) -> None:
    folder.parent.mkdir(0o700, parents=True, exist_ok=True)
    folder.mkdir(0o700, exist_ok=True)


def _write_private(file: Path, text: str) -> None:
    with open(file, "w", opener=lambda path, flags: os.open(path, flags, 0o600)) as stream:
        stream.write(text)
        stream.flush()
        os.fsync(stream.fileno())
