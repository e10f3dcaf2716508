"""The command's flags."""

from dataclasses import dataclass, fields
from pathlib import Path

JOIN_PORT = 8884
_MANNER = ("camera", "no_input", "wait_s")


@dataclass(frozen=True)
class Options:
    """The flags of `setup`. None, False and () mean that one was not given."""

    camera: str
    no_input: bool
    wait_s: int
    source: str | None
    camera_username: str | None
    camera_password_file: Path | None
    rotation: int | None
    room: str | None
    person: str | None
    node: str | None
    timezone: str | None
    language: str | None
    phone: str | None
    home_address: str | None
    key_holder: str | None
    voice: str | None
    page: bool | None
    page_port: int | None
    dashboard: bool | None
    dashboard_port: int | None
    manager: str | None
    listen: str | None
    first_board: bool
    install_mosquitto: bool
    broker_port: int | None
    broker_tls_port: int | None
    home_assistant: bool
    broker: str | None
    broker_username: str | None
    broker_password_file: Path | None
    broker_ca_file: Path | None
    hub_username: str | None
    hub_password_file: Path | None
    contacts: tuple[str, ...]
    remove_contacts: tuple[str, ...]
    ntfy_server: str | None
    ntfy_token_file: Path | None
    pushover: tuple[str, ...]
    pushover_token_file: Path | None
    invite: bool
    boards: int | None
    minutes: int | None
    join_port: int | None
    join: str | None
    code: str | None
    replace: bool
    test: bool | None

    @property
    def given(self) -> set[str]:
        """The names of those that ask for something."""
        values = {each.name: getattr(self, each.name) for each in fields(self)}
        switches = {each.name for each in fields(self) if each.type is bool}
        return {
            name
            for name, value in values.items()
            if name not in _MANNER and (value if name in switches else value not in (None, ()))
        }
