"""Addresses that stand where a file may, and the secrets in them."""

import os
import re
from pathlib import Path, PosixPath, WindowsPath
from typing import TYPE_CHECKING, Any, NamedTuple
from urllib.parse import unquote

from hetnet.core.errors import InputError

if TYPE_CHECKING:
    _Path = Path
else:
    _Path = WindowsPath if os.name == "nt" else PosixPath

# A Path has made one slash of the two. One letter is a drive.
_SCHEME = re.compile(r"\s*(?:jdbc:)?([a-z][a-z0-9+_]+)://?", re.IGNORECASE)
_PLACE = re.compile(
    r"(?P<host>\[[\w:.%]+\]|[\w.%-]*)(?::(?P<port>\d{1,5}))?"
    r"(?P<path>/[^?#]*)?(?:\?(?P<query>[\w.-]+(?:[=&].*)?)?)?(?:#[\w/-]*)?",
    re.DOTALL,
)
_SECRET_NAME = r"\w*(?:pass|pwd|secret|token|key|auth|sig)[\w-]*"
# As libpq and ODBC take them: host=db password=secret.
_KEYWORDS = re.compile(r"(?:^|[\s;])(?:password|pwd)\s*=", re.IGNORECASE)
# Query strings are split only before a name, so that a password may hold an ampersand.
_PARAMETER = re.compile(r"([\w.-]+)=(.*?)(?=&[\w.-]+=|\Z)", re.DOTALL)


class Parts(NamedTuple):
    """The user and the password are decoded; the path and the query are as they were written."""

    scheme: str
    user: str
    password: str
    host: str
    port: str
    path: str
    query: str

    def __repr__(self) -> str:
        return f"Parts({self.public})"

    @property
    def origin(self) -> str:
        return f"{self.scheme}://{self.host}{':' * bool(self.port)}{self.port}"

    @property
    def public(self) -> str:
        return self.origin + re.split(r"[;&]|[^/]*=", self.path)[0]

    @property
    def parameters(self) -> dict[str, str]:
        return {name: unquote(value) for name, value in _PARAMETER.findall(self.query)}


class Address(_Path):
    """As text, as a path and when pickled, it has neither user, password nor query string.

    >>> address = place_named("postgresql://ann:p@ss/w#rd@db:5432/shop?sslmode=require")
    >>> str(address), address.parts_of_url.password
    ('postgresql://db:5432/shop', 'p@ss/w#rd')
    """

    _shown = ""
    _url: Parts | None = None

    def __str__(self) -> str:
        return self._shown or super().__str__()

    @property
    def parts_of_url(self) -> Parts:
        if self._url is None:
            cure = (
                "Write it like postgresql://USER:PASSWORD@HOST:PORT/DATABASE or https://HOST/PATH."
            )
            raise InputError("this is not a valid address", file=self, cure=cure)
        return self._url

    @property
    def scheme(self) -> str:
        """Without a driver's name, as in postgresql+psycopg."""
        return self.parts_of_url.scheme.partition("+")[0]

    def without_secrets(self, text: object) -> str:
        """What a server or its driver said, fit for a message."""
        url, said = self.parts_of_url, " ".join(str(text).split())
        named = re.findall(
            rf"(?is){_SECRET_NAME}=(.+?)(?=&[\w.-]+=|\?|\Z)", f"{url.path}?{url.query}"
        )
        secrets = {url.password, *named, *map(unquote, named)}
        secrets |= {v for n, v in url.parameters.items() if re.fullmatch(_SECRET_NAME, n.lower())}
        for secret in sorted({" ".join(s.split()) for s in secrets} - {""}, key=len, reverse=True):
            said = said.replace(secret, "***")
        return said


def place_named(given: Any) -> Any:
    """An `Address` for the text of one, and a path for a file's URL; anything else as it is.

    >>> place_named("sqlite:///data/shop.db"), place_named("a.csv")
    ('data/shop.db', 'a.csv')
    """
    if isinstance(given, Address) or not isinstance(given, str | os.PathLike):
        return given
    text = str(os.fspath(given))
    start = _SCHEME.match(text)
    if not (start or _KEYWORDS.search(text)) or os.path.exists(text):
        return given
    scheme, rest = (start[1].lower(), text[start.end() :].strip()) if start else ("", "")
    if scheme in ("sqlite", "duckdb", "file") and rest.startswith("/"):
        path = unquote(rest.partition("?")[0])
        return path if scheme == "file" else path[1:]
    url = _parts(scheme, rest) if start else None
    shown = url.public if url else f"{scheme}://…" if start else "the connection string"
    address = Address(shown)
    address._shown, address._url = shown, url
    return address


def _parts(scheme: str, rest: str) -> Parts | None:
    """People paste passwords unescaped, so the host is the first that leaves a valid rest."""
    for start in (0, *(at.end() for at in re.finditer("@", rest))):
        user, _, password = rest[: max(start - 1, 0)].partition(":")
        if not (place := _PLACE.fullmatch(rest, start)):
            continue
        host, port, path, query = place.groups("")
        is_plain_web = scheme.startswith("http") and not (start or port)
        if "@" in query * (not path) or ("@" in path and not is_plain_web):
            continue
        return Parts(scheme, unquote(user), unquote(password), host, port, path, query)
    return None
