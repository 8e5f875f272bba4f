"""Requests to one address, within limits of time and size, and again if they fail for a while."""

import io
import re
import time
from collections.abc import Callable
from email.utils import parsedate_to_datetime
from importlib.metadata import version
from typing import Any, NamedTuple, TypeVar
from urllib.parse import urlencode

import requests
import urllib3

from hetnet.core.addresses import Address
from hetnet.core.errors import InputError
from hetnet.core.notices import notice
from hetnet.formats import limits

T = TypeVar("T")

_ATTEMPTS = 4
FIRST_WAIT = 1.0
_LONGEST_WAIT = 300
_PASSING = (408, 429, 500, 502, 503, 504)
# Proxies refuse longer addresses.
_LONGEST_GET = 2000


class Answer(NamedTuple):
    body: bytes
    media_type: str


class Refusal(InputError):
    """The server will not answer this request."""

    def __init__(self, problem: str, status: int = 0, cure: str = "") -> None:
        super().__init__(problem, cure=cure)
        self.status = status


class Failure(Refusal):
    """No whole answer came. Another attempt, or a smaller request, may get one."""

    # The seconds for which the server asked to be left alone.
    wait: float | None = None


class Client:
    def __init__(self, address: Address, timeout: float) -> None:
        self._address, self._timeout = address, timeout
        url = address.parts_of_url
        self._url = f"{url.origin}{url.path}{'?' * bool(url.query)}{url.query}"
        self._credentials = _credentials(url.user, url.password)
        self.posts = False
        self.session = requests.Session()
        self.session.max_redirects = 10
        self.session.headers["User-Agent"] = f"hetnet/{version('hetnet')}"

    def retried(self, attempt: Callable[[], T]) -> T:
        for number in range(_ATTEMPTS - 1):
            try:
                return attempt()
            except Failure as failure:
                wait = FIRST_WAIT * 2**number if failure.wait is None else failure.wait
                if wait > _LONGEST_WAIT:
                    problem = f"the server asks for a pause of {wait:,.0f} s"
                    raise InputError(problem, cure="Try again then.") from None
                notice(f"{self._address}: {failure.problem}; trying again in {wait:.0f} s.")
                time.sleep(wait)
        return attempt()

    def get(self, accept: str, query: str | None = None, most: int | None = None) -> Answer:
        """The file, or the answer to a query; or its first bytes, up to about `most`."""
        try:
            return self._get(accept, query, most)
        except requests.exceptions.SSLError:
            cure = "If the server has an authority of its own, name it in REQUESTS_CA_BUNDLE."
            failure: Refusal = Refusal("no secure connection could be made", cure=cure)
        except requests.TooManyRedirects:
            failure = Refusal("it redirects without end", cure="Check the address.")
        except (requests.Timeout, urllib3.exceptions.TimeoutError, TimeoutError):
            problem = f"no whole answer came in {self._timeout:g} s"
            failure = Failure(problem, cure="Allow more with --timeout, or ask for less.")
        except ValueError as error:
            if isinstance(error, InputError):
                raise
            failure = Refusal("it is no valid address, or redirects to none", cure="Check it.")
        except (requests.RequestException, urllib3.exceptions.HTTPError):
            cure = "Check the address, and that the server is running."
            failure = Failure("the connection failed or was dropped", cure=cure)
        # Raised out here, it keeps no hold on the library's error, which quotes the address.
        raise failure

    def _get(self, accept: str, query: str | None, most: int | None) -> Answer:
        deadline = time.monotonic() + self._timeout
        with self._sent(accept, {} if query is None else {"query": query}) as response:
            is_whole = response.status_code == 200
            most, body = most if is_whole else 2000, io.BytesIO()
            while (not most or body.tell() < most) and (chunk := response.raw.read1(1 << 16, True)):
                body.write(chunk)
                limits.check_whole_file(body.tell(), self._address)
                # A large file may take long, as long as it keeps coming.
                if query is not None and time.monotonic() > deadline:
                    raise TimeoutError
        media_type = response.headers.get("Content-Type", "").partition(";")[0].strip().lower()
        # Virtuoso marks only in this way what it had found when its time ran out.
        if response.status_code == 206 or response.headers.get("X-SQL-State") == "S1TAT":
            raise Failure("the server gave a partial answer", cure="Ask for less with --construct.")
        if not is_whole:
            raise self._refusal(response, b"" if "html" in media_type else body.getvalue())
        return Answer(body.getvalue(), media_type)

    def _sent(self, accept: str, form: dict[str, str]) -> requests.Response:
        """A redirect keeps the query, and the credentials only within their own site."""
        url, credentials = self._url, self._credentials
        posts = form and (self.posts or len(urlencode(form)) > _LONGEST_GET)
        for _ in range(self.session.max_redirects):
            response = self.session.request(
                "POST" if posts else "GET",
                url,
                params=None if posts or re.search("[?&]query=", url) else form,
                data=form if posts else None,
                headers={"Accept": accept},
                auth=credentials,
                timeout=self._timeout,
                stream=True,
                allow_redirects=False,
            )
            if not (response.next and response.next.url):
                return response
            response.close()
            if self.session.should_strip_auth(url, response.next.url):
                credentials = None
            url = response.next.url
        raise requests.TooManyRedirects

    def _refusal(self, response: requests.Response, body: bytes) -> Refusal:
        status = response.status_code
        problem = f"the server answered {status} {self._address.without_secrets(response.reason)}"
        if status in (401, 403):
            cure = "Give credentials as https://USER:PASSWORD@HOST/PATH, or in ~/.netrc."
            return Refusal(problem, status, cure)
        if said := self._address.without_secrets(body.decode(errors="replace"))[:300]:
            problem += f": {said}"
        if status not in _PASSING:
            return Refusal(problem, status)
        failure = Failure(problem, status)
        failure.wait = _seconds(response.headers.get("Retry-After", ""))
        return failure


def _credentials(user: str, password: str) -> Any:
    def as_bearer(request: requests.PreparedRequest) -> requests.PreparedRequest:
        request.headers["Authorization"] = f"Bearer {password}"
        return request

    if user.lower() == "bearer":
        return as_bearer
    return (user.encode(), password.encode()) if user or password else None


def _seconds(retry_after: str) -> float | None:
    """
    >>> _seconds("3"), _seconds("Sun, 06 Nov 1994 08:49:37 GMT"), _seconds("soon")
    (3, 0, None)
    """
    try:
        if retry_after.isdigit():
            return int(retry_after)
        return max(0, parsedate_to_datetime(retry_after).timestamp() - time.time())
    except ValueError:
        return None
