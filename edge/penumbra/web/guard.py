"""The checks and headers that the set-up page and the hub's dashboard share."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection
from ipaddress import ip_address

from aiohttp import web
from aiohttp.typedefs import Handler, Middleware

_LOOPBACK_NAMES = ("localhost", "127.0.0.1", "::1")
_HOST = re.compile(r"(?:\[(?P<ipv6>[0-9a-f:.]+)\]|(?P<name>[\w.-]+?)\.?)(?::[0-9]{1,5})?")
_MOST_STRANGERS = 64
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
    ),
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "Server": "penumbra",
    "X-Content-Type-Options": "nosniff",
}


class SiteGuard(ABC):
    """Refuses other hosts' names and other sites' requests, and limits strangers' connections."""

    def __init__(self, hosts: Collection[str], unknown_host: str) -> None:
        self.requires_https = False
        self._unknown_host = unknown_host
        self._hosts = {*_LOOPBACK_NAMES, *(host.lower() for host in hosts)}
        self._strangers: dict[web.RequestHandler, None] = {}  # oldest first

    @abstractmethod
    def identify(self, request: web.Request) -> bool:
        """Return whether the sender is known. Raise if a stranger may not ask for this."""

    def middleware(self) -> Middleware:
        @web.middleware
        async def check(request: web.Request, handler: Handler) -> web.StreamResponse:
            self._check(request)
            if self.identify(request):
                self._strangers.pop(request.protocol, None)
            return await handler(request)

        return check

    def admitting(self, server: web.Server) -> Callable[[], web.RequestHandler]:
        """Connections that never identify themselves make room for new ones."""

        def admit() -> web.RequestHandler:
            if len(self._strangers) >= _MOST_STRANGERS:
                del self._strangers[oldest := next(iter(self._strangers))]
                if oldest.transport:
                    oldest.transport.abort()
            self._strangers[connection := server()] = None
            return connection

        return admit

    def _check(self, request: web.Request) -> None:
        if not self._is_own_host(request):
            raise web.HTTPForbidden(text=self._unknown_host)
        if self.requires_https and not request.secure and not _may_be_plain(request):
            # Not a permanent redirect, which a browser would still follow once a proxy is set up.
            raise web.HTTPTemporaryRedirect(f"https://{request.host}{request.rel_url}")
        if _is_from_another_site(request):
            raise web.HTTPForbidden(text="Other sites may not use this page.")

    def _is_own_host(self, request: web.Request) -> bool:
        """A site that points its own name at this machine would otherwise count as this one."""
        host = _HOST.fullmatch(request.headers.get("Host", "").lower())
        reached_at = request.get_extra_info("sockname", ("",))[0]
        return host is not None and (host["ipv6"] or host["name"]) in {*self._hosts, reached_at}


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    own_policy = response.headers.get("Content-Security-Policy")
    response.headers.update(_HEADERS)
    if own_policy:
        response.headers["Content-Security-Policy"] = own_policy


def _may_be_plain(request: web.Request) -> bool:
    """A scraper or an HTTPS proxy on this machine puts nothing readable on the network."""
    is_proxied = request.headers.get("X-Forwarded-Proto") == "https"
    is_local = ip_address(request.remote or "::").is_loopback
    return is_local and (is_proxied or request.path == "/metrics")


def _is_from_another_site(request: web.Request) -> bool:
    origin = request.headers.get("Origin")
    if origin is not None and origin.partition("://")[2].lower() != request.host.lower():
        return True
    # A link to the page itself may stand anywhere, such as in a message to a relative.
    followed_link = request.path == "/" and request.headers.get("Sec-Fetch-Dest") == "document"
    site = request.headers.get("Sec-Fetch-Site", "none")
    return site not in ("none", "same-origin") and not followed_link
