"""Lets a link without the token, such as Home Assistant's, work in a browser that knows it.

The browser keeps the token for this scheme, host and port alone. Another site can open the page
with it, but can neither read nor frame the page, and every request still has to carry the token.
"""

import base64
import hashlib

from aiohttp import web

_SCRIPT = (
    'const token = localStorage.getItem("penumbra-token");'
    'if (token) location.replace("/?token=" + encodeURIComponent(token));'
)
_HASH = base64.b64encode(hashlib.sha256(_SCRIPT.encode()).digest()).decode()
_POLICY = f"default-src 'none'; script-src 'sha256-{_HASH}'; frame-ancestors 'none'"


def offer_known_token(request: web.Request, refusal: web.HTTPClientError) -> None:
    """Add a script to the page that refuses. It is inline, since every file needs the token."""
    if refusal.status == 401 and request.path_qs == "/":
        refusal.text = f"{refusal.text}<script>{_SCRIPT}</script>"
        refusal.headers["Content-Security-Policy"] = _POLICY
