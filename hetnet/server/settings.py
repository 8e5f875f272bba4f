"""What the person who starts the server decides."""

import ipaddress
import re
import secrets
from dataclasses import dataclass
from urllib.parse import urlsplit

from hetnet.core.errors import InputError

__all__ = ["QueryLimits", "Settings"]


@dataclass(frozen=True)
class QueryLimits:
    """What one SPARQL query may take, and how many run at once."""

    seconds: float = 10
    megabytes: int = 512
    rows: int = 100_000
    workers: int = 4


@dataclass(frozen=True, kw_only=True)
class Settings:
    """`allow_hosts` are further names of the server; `allow_origins` are sites that may call it."""

    project: str = "hetnet"
    host: str = "127.0.0.1"
    token: str | None = None
    allow_hosts: tuple[str, ...] = ()
    allow_origins: tuple[str, ...] = ()
    allow_learn: bool = False
    request_bytes: int = 8 * 2**20
    upload_bytes: int = 2**30
    query_limits: QueryLimits = QueryLimits()

    def __post_init__(self) -> None:
        example = f"For instance: --token {secrets.token_hex(16)}"
        if (token := self.token) is not None and not 8 <= len(token) <= 1000:
            raise InputError("a token needs from 8 to 1,000 characters", cure=example)
        if token is not None and (token != token.strip() or not token.isprintable()):
            problem = "a token cannot hold a control character, or start or end with a space"
            raise InputError(problem, cure=example)
        if token is None and not is_loopback(self.host):
            raise InputError(
                f"other machines can reach {self.host or 'every address'}, so it needs a token",
                cure="--no-token is for loopback only.",
            )
        for name in self.allow_hosts:
            if not re.fullmatch(r"[\w.-]+", name):
                raise InputError(
                    f"{name!r} is not a host name", cure="Write it like labels.example.org."
                )
        for origin in self.allow_origins:
            if not re.fullmatch(r"https?://[\w.:\[\]-]+", origin):
                raise InputError(
                    f"{origin!r} is not an origin", cure="Write it like https://example.org."
                )


def is_loopback(host: str) -> bool:
    """Whether a name or address can only mean this machine.

    >>> is_loopback("::1"), is_loopback("0.0.0.0"), is_loopback("localhost.example.org")
    (True, False, False)
    """
    return host == "localhost" or (is_address(host) and ipaddress.ip_address(host).is_loopback)


def is_address(host: str) -> bool:
    try:
        ipaddress.ip_address(host)
    except ValueError:
        return False
    return True


def host_name(header: str) -> str:
    """The name in a Host header; empty if the header is malformed.

    >>> host_name("[::1]:80"), host_name("LocalHost"), host_name("example.org@localhost")
    ('::1', 'localhost', '')
    """
    try:
        parts = urlsplit(f"//{header}")
    except ValueError:
        return ""
    return (parts.hostname or "") if parts.netloc == header and "@" not in header else ""
