"""What the client of each server offers, and how it fails."""

import asyncio
import math
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from dataclasses import dataclass
from email.utils import parsedate_to_datetime
from typing import Any

import aiohttp

from penumbra.contract.language import later
from penumbra.hub.outbox import Need, Notification, Rest, Route

_TIMEOUT = aiohttp.ClientTimeout(total=10)
_LARGEST_REPLY_BYTES = 64 * 1024


@dataclass(frozen=True)
class Retry:
    """The waits double from `first_s`. A new alert is tried sooner, but after `at_least_s`."""

    first_s: float = 1
    longest_s: float = 15
    at_least_s: float = 0
    most_tries: float = math.inf  #: of any message but a ring


#: For a request that the server has understood and refused, which may be by chance.
REFUSED = Retry(longest_s=600)


class SendError(Exception):
    """A request was not accepted. The text never quotes an address, which may be a secret."""

    def __init__(self, cause: str, retry: Retry | None = None, *, status: int = 0) -> None:
        super().__init__(cause)
        self.retry = retry or Retry()
        self.status = status  #: 0 if there was no reply

    @property
    def is_refusal(self) -> bool:
        """Tell whether the server works, and objects to this request alone."""
        return 300 <= self.status < 500 and self.status != 429


class Service(ABC):
    """The one client of a server, for all the routes through it."""

    def __init__(self, steady: Callable[[], float]) -> None:
        self.routes: list[Route] = []
        self.rest = Rest(steady)

    def add(self, route: Route) -> None:
        self.routes.append(route)
        route.shared_rests.append(self.rest)

    def allows(self, route: Route, need: Need) -> bool:
        """Tell whether the server's limits leave room for such a message now."""
        return True

    @abstractmethod
    async def send(self, route: Route, message: Notification) -> None:
        """Raise `SendError` unless the service has taken it for a phone."""

    def note(self, error: SendError | None) -> None:
        """Learn from a request whether the server as a whole is working."""
        if error is None or error.is_refusal:
            self.rest.clear()
        else:
            retry = error.retry
            self.rest.fail(str(error), retry.first_s, retry.longest_s, retry.at_least_s)


@asynccontextmanager
async def request(
    session: aiohttp.ClientSession, method: str, url: str, **options: Any
) -> AsyncIterator[aiohttp.ClientResponse]:
    """Make a request, and turn each failure into a `SendError`."""
    options.setdefault("timeout", _TIMEOUT)
    try:
        # A redirect would lead to a server that is not in the settings.
        async with session.request(method, url, allow_redirects=False, **options) as response:
            if response.status >= 300:
                raise _refusal(response.status, await reply_of(response))
            yield response
    except aiohttp.ClientSSLError:
        raise SendError(later("the server's TLS certificate was not accepted")) from None
    except asyncio.TimeoutError:
        raise SendError(later("the server does not answer")) from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError):
        raise SendError(later("no connection to the server")) from None


async def reply_of(response: aiohttp.ClientResponse) -> bytes:
    content = b""
    async for chunk in response.content.iter_any():
        content += chunk
        if len(content) > _LARGEST_REPLY_BYTES:
            raise SendError(later("the server's reply is too large"))
    return content


def time_of(response: aiohttp.ClientResponse) -> float | None:
    """Return the server's own time, by which its answers are dated."""
    with suppress(ValueError):
        return parsedate_to_datetime(response.headers.get("Date", "")).timestamp()
    return None


def _refusal(status: int, reply: bytes) -> SendError:
    if status == 429:
        is_daily = b"42908" in reply  # ntfy's code
        cause = later("the server's limit on messages is reached")
        if is_daily:
            cause = later("the server's daily limit on messages is reached")
        return SendError(cause, Retry(60, 300) if is_daily else Retry(5, 15), status=status)
    if status >= 500:
        return SendError(later("the server failed (HTTP {status})", status=status), status=status)
    if status < 400:
        return SendError(
            later("the server redirects elsewhere (HTTP {status})", status=status),
            REFUSED,
            status=status,
        )
    if status in (401, 403):
        return SendError(
            later("the server refused the login (HTTP {status})", status=status),
            REFUSED,
            status=status,
        )
    retry = Retry(longest_s=600, most_tries=10)
    return SendError(
        later("the server refused the request (HTTP {status})", status=status), retry, status=status
    )
