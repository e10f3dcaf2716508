"""Where the broker is and how to be let in."""

import re
import ssl
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote, urlsplit

from pydantic import BaseModel, ConfigDict, Field, field_validator

from penumbra.common.errors import InputError
from penumbra.common.password_file import read_password
from penumbra.link.last_address import LastAddress

_PORTS = {"mqtt": 1883, "mqtts": 8883}
_FORM = "should look like mqtt://HOST:PORT, or mqtts://HOST:PORT for TLS"


@dataclass(frozen=True)
class Broker:
    host: str
    port: int
    username: str | None = None
    password: str | None = field(default=None, repr=False)
    tls: ssl.SSLContext | None = None
    password_file: Path | None = field(default=None, repr=False)
    last_address: LastAddress | None = field(default=None, repr=False)

    def present_password(self) -> str | None:
        """The file is read at each connection, so that correcting it needs no restart."""
        if self.password_file:
            with suppress(InputError):
                return read_password(self.password_file, "broker_password_file")
        return self.password

    def __str__(self) -> str:
        host = f"[{self.host}]" if ":" in self.host else self.host
        return f"{'mqtts' if self.tls else 'mqtt'}://{host}:{self.port}"


class BrokerSettings(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, hide_input_in_errors=True)

    broker: str = Field(
        default="mqtt://localhost:1883",
        repr=False,
        description="The broker's address. `mqtts://` uses TLS, on port 8883 unless you give "
        "another.",
    )
    broker_username: str | None = Field(default=None, description="The account on the broker.")
    broker_password_file: Path | None = Field(
        default=None, description="A file that holds that account's password on one line."
    )
    broker_ca_file: Path | None = Field(
        default=None,
        description="The PEM certificate of a private authority, in place of the system's.",
    )
    broker_cert_file: Path | None = Field(default=None, description="A client certificate.")
    broker_key_file: Path | None = Field(
        default=None, description="The key of that certificate, without a passphrase."
    )

    @field_validator("broker")
    @classmethod
    def _is_an_address(cls, url: str) -> str:
        _parse(url)
        return url.strip()

    def resolve_broker(self) -> Broker:
        """Read the password and the certificates."""
        wants_tls, address = _parse(self.broker)
        username = self.broker_username or address.username
        password = address.password
        if self.broker_password_file:
            password = read_password(self.broker_password_file, "broker_password_file")
        if password and not username:
            raise InputError("The broker has a password but no user", "Set broker_username")
        if not wants_tls and (self.broker_ca_file or self.broker_cert_file or self.broker_key_file):
            raise InputError(
                "Certificates are set, but an mqtt:// broker is reached in plain text",
                "Write mqtts:// in its address",
            )
        tls = self._tls_context() if wants_tls else None
        return Broker(
            address.host, address.port, username, password, tls, self.broker_password_file
        )

    def _tls_context(self) -> ssl.SSLContext:
        try:
            context = ssl.create_default_context(cafile=self.broker_ca_file)
        except OSError as error:
            raise InputError(
                f"Cannot load broker_ca_file {self.broker_ca_file}: {error.strerror}",
                "Give a readable certificate in PEM form",
            ) from None
        # Python 3.13 turned this on, and it refuses the CAs that most home guides produce.
        context.verify_flags &= ~ssl.VERIFY_X509_STRICT
        if self.broker_key_file and not self.broker_cert_file:
            raise InputError("broker_key_file has no certificate", "Set broker_cert_file")
        if self.broker_cert_file:
            try:
                context.load_cert_chain(self.broker_cert_file, self.broker_key_file, password="")
            except OSError as error:
                raise InputError(
                    f"Cannot load broker_cert_file {self.broker_cert_file} with its key: "
                    f"{error.strerror}",
                    "Give a readable PEM certificate and its key, without a passphrase",
                ) from None
        return context


def _parse(url: str) -> tuple[bool, Broker]:
    """Its errors never quote the address, which may hold a password."""
    scheme, _, rest = url.strip().partition("://")
    scheme = scheme.lower()
    credentials, _, place = rest.rpartition("@")
    try:
        parts = urlsplit(f"//{place}")
        host, port = parts.hostname or "", parts.port
        host.encode("idna")
    except ValueError:
        raise ValueError(f"{_FORM}, with a port from 1 to 65535") from None
    extras = parts.path.strip("/") or parts.query or parts.fragment
    if scheme not in _PORTS or not re.fullmatch(r"[\w.:%-]+", host) or port == 0 or extras:
        raise ValueError(_FORM)
    username, _, password = credentials.partition(":")
    # No percent-encoded password holds these, so one that does was typed as it is.
    if not re.search(r"[@#/?]", credentials):
        username, password = unquote(username), unquote(password)
    address = Broker(host, port or _PORTS[scheme], username or None, password or None)
    return scheme == "mqtts", address
