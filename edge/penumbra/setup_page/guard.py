"""Who may talk to the page. There are no cookies, so a browser never adds the token by itself."""

import hmac
from collections.abc import Collection

from aiohttp import web

from penumbra.contract.language import later
from penumbra.web.guard import SiteGuard


class Guard(SiteGuard):
    def __init__(self, token: str, hosts: Collection[str]) -> None:
        super().__init__(hosts, later("This name for the camera is not among its setup_hosts."))
        self._token = token.encode()

    def identify(self, request: web.Request) -> bool:
        if not hmac.compare_digest(_token_in(request).encode(errors="replace"), self._token):
            raise web.HTTPUnauthorized(
                text=later("Open the whole address, with its token. 'penumbra page' prints it."),
                headers={"WWW-Authenticate": "Bearer"},
            )
        return True


def _token_in(request: web.Request) -> str:
    # Scripts import each other by relative address, which keeps a path but not a query.
    return (
        request.match_info.get("token")
        or request.query.get("token")
        or request.headers.get("Authorization", "").removeprefix("Bearer ")
    )
