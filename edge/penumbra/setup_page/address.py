"""The page's address, and the token in it."""

import logging
import os
import secrets
import socket
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, Field

from penumbra.settings.setup_page import SetupPageSettings

_log = logging.getLogger(__name__)

TOKEN_FILE = "setup-token.json"


class _Stored(BaseModel):
    version: Literal[1] = 1
    token: str = Field(pattern=r"^[A-Za-z0-9_-]{20,100}$")


def stored_token(state_folder: Path) -> str:
    """Raises `OSError` or `ValueError` if there is none."""
    return _Stored.model_validate_json((state_folder / TOKEN_FILE).read_bytes()).token


def lasting_token(state_folder: Path) -> str:
    """The same after a restart, so that a bookmark goes on working."""
    try:
        return stored_token(state_folder)
    except (OSError, ValueError):
        token = secrets.token_urlsafe(18)
    path = state_folder / TOKEN_FILE
    try:
        with open(path, "w", opener=lambda name, flags: os.open(name, flags, 0o600)) as file:
            os.fchmod(file.fileno(), 0o600)  # a damaged one may have had any mode
            file.write(_Stored(token=token).model_dump_json())
    except OSError as error:
        _log.warning("Cannot store %s (%s), so a restart will change it", path, error.strerror)
    return token


def own_names() -> list[str]:
    name = socket.gethostname().lower()
    return [f"{name.partition('.')[0]}.local", name, name.partition(".")[0]]


def page_url(settings: SetupPageSettings, port: int, token: str) -> str:
    address = settings.setup_address
    if address.is_unspecified:
        host = [*settings.setup_hosts, *own_names()][0]
    else:
        host = f"[{address}]" if address.version == 6 else str(address)
    return f"http://{host}:{port}/?token={token}"
