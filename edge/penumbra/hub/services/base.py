"""What each service offers, and how it fails."""

import asyncio
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

from penumbra.hub.outbox import Notification

_TIMEOUT = aiohttp.ClientTimeout(total=10)
_LARGEST_REPLY_BYTES = 64 * 1024


class SendError(Exception):
    """A notification was not accepted. The text never quotes an address, which may be a secret."""

    def __init__(self, cause: str, *, wait_s: float = 0, status: int = 0) -> None:
        super().__init__(cause)
        self.wait_s = wait_s  #: before the next try, at least
        self.status = status


class Service(ABC):
    @abstractmethod
    async def send(self, notification: Notification, picture: bytes | None) -> None:
        """Raise `SendError` unless the service has taken it, or it is not worth sending."""

    async def listen(self) -> None:  # noqa: B027 - most services carry no answers
        """Pass the contact's answers to the hub, for ever."""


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
                raise _refusal(response.status)
            yield response
    except aiohttp.ClientSSLError:
        raise SendError("the server's TLS certificate was not accepted") from None
    except asyncio.TimeoutError:
        raise SendError("the server does not answer") from None
    except (aiohttp.ClientError, aiohttp.http.HttpProcessingError, OSError, ValueError):
        raise SendError("no connection to the server") from None


async def reply_of(response: aiohttp.ClientResponse) -> bytes:
    content = b""
    async for chunk in response.content.iter_any():
        content += chunk
        if len(content) > _LARGEST_REPLY_BYTES:
            raise SendError("the server's reply is too large")
    return content


def _refusal(status: int) -> SendError:
    if status == 429:
        return SendError("the server's limit on messages is reached", wait_s=10, status=status)
    if status >= 500:
        return SendError(f"the server failed (HTTP {status})", status=status)
    causes = {401: "refused the login", 403: "refused the login"}
    cause = "redirects elsewhere" if status < 400 else causes.get(status, "refused the request")
    return SendError(f"the server {cause} (HTTP {status})", wait_s=60, status=status)
