"""How a node or the hub is let in to a broker, and the files in which that is kept."""

import secrets
from pathlib import Path

from pydantic import BaseModel, Field

from penumbra.common.password_file import read_password
from penumbra.link.broker import BrokerSettings
from penumbra.wizard.changes import Changes
from penumbra.wizard.toml_file import TomlFile

LOOPBACK = ("localhost", "127.0.0.1", "::1")


class Login(BaseModel):
    url: str
    username: str | None = None
    password: str | None = Field(default=None, repr=False)
    ca: str | None = None  #: a certificate, as PEM

    @classmethod
    def of(cls, settings: BrokerSettings) -> "Login":
        broker, ca_file = settings.resolve_broker(), settings.broker_ca_file
        ca = ca_file.read_text(errors="replace") if ca_file else None
        return cls(url=str(broker), username=broker.username, password=broker.password, ca=ca)

    def store(self, file: TomlFile, changes: Changes) -> None:
        own = own_password_file(file.path)
        is_own = changes.read(own) == f"{self.password}\n".encode()
        if self.url != file.values.get("broker"):  # they were for the broker before
            file.set(broker_cert_file=None, broker_key_file=None)
        file.set(
            broker=self.url,
            broker_username=self.username,
            broker_password_file=(
                own.name
                if is_own
                else store_secret(file, changes, "broker-password", self.password)
            ),
            broker_ca_file=store_secret(file, changes, "broker-ca", self.ca),
        )


def store_secret(file: TomlFile, changes: Changes, kind: str, text: str | None) -> str | None:
    """Put `text` beside the settings file, and return the name by which they find it.

    No file is overwritten, so the settings as they are go on working until they are replaced.
    """
    if not text:
        return None
    content = text.rstrip("\n").encode() + b"\n"
    number = 1
    while True:
        path = file.path.with_name(f"{file.path.stem}.{kind}{f'-{number}' * (number > 1)}")
        if changes.read(path) in (None, content):
            changes.write(path, content)
            return path.name
        number += 1


def own_password(file: TomlFile, changes: Changes) -> str:
    """Return the password that this node or hub has made for itself, or make it."""
    path = own_password_file(file.path)
    with changes.board.rights_for(path):
        if path.exists():
            return read_password(path, str(path))
    changes.write(path, f"{(password := secrets.token_urlsafe(24))}\n".encode())
    return password


def own_password_file(config: Path) -> Path:
    return config.with_suffix(".own-password")
