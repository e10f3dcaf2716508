"""The page's address, and the token in it."""

import secrets
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, Field

from penumbra.settings import Settings
from penumbra.settings.setup_page import SetupPageSettings
from penumbra.stored import json_file
from penumbra.system.host_names import own_names

TOKEN_FILE = "setup-token.json"


class _Stored(BaseModel):
    version: Literal[1] = 1
    token: str = Field(pattern=r"^[A-Za-z0-9_-]{20,100}$")


def stored_token(state_folder: Path) -> str:
    """Raises `OSError` or `ValueError` if there is none."""
    if stored := json_file(state_folder / TOKEN_FILE, _Stored).peek():
        return stored.token
    raise ValueError("no token")


def lasting_token(state_folder: Path) -> str:
    """The same after a restart, so that a bookmark goes on working."""
    file = json_file(state_folder / TOKEN_FILE, _Stored)
    if not (stored := file.load()):
        file.save(stored := _Stored(token=secrets.token_urlsafe(18)))
    return stored.token


def certificate_request(settings: Settings) -> dict[str, Any] | None:
    """What the page's process needs to make and keep its certificate. None for plain HTTP."""
    if not settings.setup_serves_https:
        return None
    hosts = [*settings.setup_hosts, *own_names(), str(settings.setup_address)]
    return {"folder": str(settings.state_folder.absolute()), "hosts": hosts}


def page_url(settings: SetupPageSettings, port: int, token: str) -> str:
    address = settings.setup_address
    if address.is_unspecified:
        host = [*settings.setup_hosts, *own_names()][0]
    else:
        host = f"[{address}]" if address.version == 6 else str(address)
    scheme = "https" if settings.setup_serves_https else "http"
    return f"{scheme}://{host}:{port}/?token={token}"
