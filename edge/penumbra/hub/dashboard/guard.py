"""Who may ask the dashboard for what."""

import hmac
from ipaddress import ip_address

from aiohttp import web
from yarl import URL

from penumbra.common.password_file import read_password
from penumbra.contract.language import tr
from penumbra.hub.dashboard.logins import Logins
from penumbra.hub.settings import HubSettings
from penumbra.system.host_names import own_names
from penumbra.web.guard import SiteGuard

_PROXY_HEADERS = ("Forwarded", "X-Forwarded-For", "X-Real-IP")


class Guard(SiteGuard):
    def __init__(self, settings: HubSettings, logins: Logins) -> None:
        hosts = [*settings.hosts, *own_names(), URL(settings.dashboard_url or "").raw_host]
        super().__init__(list(filter(None, hosts)), "This name is not among the hub's hosts.")
        # Cookies are shared between a host's ports, so two hubs need two names.
        self.cookie = f"penumbra-hub-{settings.port}"
        self._logins = logins
        token_file = settings.metrics_token_file
        self._metrics_token = token_file and read_password(token_file, "metrics_token_file")

    def identify(self, request: web.Request) -> bool:
        if request.path == "/metrics":
            self._check_scraper(request)
            return True
        is_known = self._logins.account_of(request.cookies.get(self.cookie, "")) is not None
        is_public = request.match_info.route.name in ("page", "asset", "shared", "login")
        if not (is_known or is_public):
            raise web.HTTPUnauthorized(text=tr("Log in first."))
        return is_known

    def _check_scraper(self, request: web.Request) -> None:
        if self._metrics_token:
            given = request.headers.get("Authorization", "").encode(errors="replace")
            allowed = hmac.compare_digest(given, f"Bearer {self._metrics_token}".encode())
        else:
            is_proxied = any(header in request.headers for header in _PROXY_HEADERS)
            is_local = request.url.host in ("localhost", "127.0.0.1", "::1") and not is_proxied
            allowed = is_local and ip_address(request.remote or "::").is_loopback
        if not allowed:
            raise web.HTTPUnauthorized(
                text="Send the token in the hub's metrics_token_file.",
                headers={"WWW-Authenticate": "Bearer"},
            )
