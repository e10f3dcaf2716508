"""The home's own broker: its listeners, accounts, access list and certificate.

The files lie where Mosquitto's users expect them, and what they add there stays. Each has a copy
in Penumbra's folder, so that a backup holds it.
"""

import hashlib
import hmac
import re
import secrets
from base64 import b64decode, b64encode
from collections.abc import Iterable
from pathlib import Path

from penumbra.common.errors import InputError
from penumbra.link.discovery import discovery_topic
from penumbra.wizard import certificates
from penumbra.wizard.board import BROKER_UNIT, Board
from penumbra.wizard.changes import RELOAD, RESTART, Changes

# No node's name can hold a dot.
HUB_LOGIN, HOME_ASSISTANT_LOGIN = "penumbra.hub", "home.assistant"
HUB_RIGHTS = ("readwrite penumbra/#", "write homeassistant/device/+/config")
HOME_ASSISTANT_RIGHTS = (
    "read penumbra/#",
    "write penumbra/+/command",
    "write penumbra/+/config/set",
    "write penumbra/+/announced",
    "readwrite homeassistant/#",
)
PORT, _TLS_PORT = 1883, 8883
_CONF, _CA, _CERTIFICATE, _PASSWORDS, _ACL = (
    "penumbra.conf",
    "ca.pem",
    "tls.pem",
    "passwords",
    "acl",
)
_ROUNDS = 101  # Mosquitto's own number; the passwords are too long to guess anyway
_SETS_ACCESS = re.compile(
    r"(?m)^\s*(listener|port|bind_address|password_file|acl_file|allow_anonymous"
    r"|per_listener_settings|plugin|auth_plugin)\s"
)
_KEEP_RESTARTING = """\
# From Penumbra. Mosquitto exits if an address that it listens on is late at boot,
# and systemd would give up on it after five tries.
[Unit]
StartLimitIntervalSec=0

[Service]
Restart=always
RestartSec=2
"""


def node_rights(node: str, discovery_prefix: str) -> tuple[str, ...]:
    return (
        f"readwrite penumbra/{node}/#",
        "read penumbra/+/seen",
        f"write {discovery_topic(discovery_prefix, node)}",
        f"read {discovery_prefix}/status",
    )


def has_own_broker(board: Board) -> bool:
    return (board.config / "broker/authority.pem").exists()


class OwnBroker:
    def __init__(self, board: Board, changes: Changes) -> None:
        self._board = board
        self._changes = changes
        self._copies = board.config / "broker"
        self._folder = board.path("/etc/mosquitto/penumbra")
        self.conf = board.path("/etc/mosquitto/conf.d") / _CONF
        self.ca_file = self._folder / _CA
        self._authority = changes.read(self._copies / "authority.pem") or b""
        self._authority = self._authority or certificates.new_authority()
        try:
            self.ca = certificates.without_key(self._authority).decode()
        except ValueError:
            raise self._damaged(self._copies / "authority.pem") from None
        # With another authority they are another home's: a backup has been restored over it.
        is_same_home = changes.read(self.ca_file) == self.ca.encode()
        self._texts = {
            name: (
                (is_same_home and changes.read(self._live(name)))
                or changes.read(self._copies / name)
                or b""
            ).decode(errors="surrogateescape")
            for name in (_CERTIFICATE, _PASSWORDS, _ACL, _CONF)
        }

    def listen(self, port: int | None, tls_port: int | None, address: str | None) -> None:
        """Give it listeners, unless it has them."""
        if self._texts[_CONF]:
            if port not in (None, self.port) or tls_port not in (None, self.tls_port):
                raise InputError(
                    "The broker has its ports, and other boards rely on them",
                    f"Change them in {self.conf}, and in each settings file",
                )
            return
        self._refuse_if_in_use()
        if (port or PORT) == (tls_port or _TLS_PORT):
            raise InputError("The broker's two ports are the same", "Give two different ones")
        self._texts[_CONF] = (
            "# Made by 'penumbra setup', which keeps what you change here.\n"
            "allow_anonymous false\n"
            f"password_file {self._live(_PASSWORDS)}\n"
            f"acl_file {self._live(_ACL)}\n\n"
            "# Events wait here while the hub is off. Actions would soon fill the usual 1,000.\n"
            "max_queued_messages 20000\n\n"
            "# For this board.\n"
            f"listener {port or PORT} 127.0.0.1\n\n"
            "# For other boards. No password crosses the network without TLS.\n"
            f"listener {tls_port or _TLS_PORT} {address or ''}".rstrip()
            + f"\ncertfile {self._live(_CERTIFICATE)}\nkeyfile {self._live(_CERTIFICATE)}\n"
        )

    @property
    def port(self) -> int:
        return self._ports()[0]

    @property
    def tls_port(self) -> int:
        return self._ports()[1]

    def answer_to(self, hosts: Iterable[str]) -> None:
        """Have the certificate hold these names and addresses, beside those that it has."""
        bundle = self._texts[_CERTIFICATE].encode(errors="replace")
        try:
            known = certificates.hosts_in(bundle) if bundle else set()
        except ValueError:
            raise self._damaged(self._live(_CERTIFICATE)) from None
        if (wanted := known | set(hosts)) != known:
            bundle = certificates.new_certificate(self._authority, wanted)
            self._texts[_CERTIFICATE] = bundle.decode()

    def has_account(self, name: str) -> bool:
        return self._hash_of(name) is not None

    def accepts(self, name: str, password: str) -> bool:
        stored = self._hash_of(name) or ""
        parts = re.fullmatch(r"\$7\$(\d+)\$([A-Za-z0-9+/]{16})\$\S+", stored)
        return bool(
            parts
            and hmac.compare_digest(_hash(password, b64decode(parts[2]), int(parts[1])), stored)
        )

    def admit(self, name: str, password: str, rights: Iterable[str]) -> None:
        """Add an account, or set its password. One that is on the access list keeps its rights."""
        if not self.accepts(name, password):
            lines = self._texts[_PASSWORDS].splitlines()
            lines = [line for line in lines if not line.startswith(f"{name}:")]
            lines.append(f"{name}:{_hash(password, secrets.token_bytes(12), _ROUNDS)}")
            self._texts[_PASSWORDS] = "\n".join(lines) + "\n"
        if not re.search(rf"(?m)^user\s+{re.escape(name)}\s*$", self._texts[_ACL]):
            block = "".join(f"topic {right}\n" for right in rights)
            self._texts[_ACL] = f"{self._texts[_ACL].rstrip()}\n\nuser {name}\n{block}".lstrip()

    def save(self) -> None:
        contents = {
            name: text.encode(errors="surrogateescape") for name, text in self._texts.items()
        }
        for name, content in {"authority.pem": self._authority, **contents}.items():
            self._changes.write(self._copies / name, content, owner="root:root", mode=0o600)
        for name, content in {**contents, _CA: self.ca.encode()}.items():
            is_secret = name not in (_CONF, _CA)
            self._changes.write(
                self._live(name),
                content,
                BROKER_UNIT,
                verb=RESTART if name == _CONF else RELOAD,
                owner="mosquitto:mosquitto" if is_secret else "root:root",
                mode=0o600 if is_secret else 0o644,
                last=name == _CONF,  # it asks for logins, so the node must have its own by then
            )
        drop_in = self._board.path(f"/etc/systemd/system/{BROKER_UNIT}.service.d/{_CONF}")
        self._changes.write(drop_in, _KEEP_RESTARTING.encode(), owner="root:root", mode=0o644)
        self._changes.keep_running(BROKER_UNIT)

    def _live(self, name: str) -> Path:
        return self.conf if name == _CONF else self._folder / name

    def _hash_of(self, name: str) -> str | None:
        line = re.search(rf"(?m)^{re.escape(name)}:(\S*)", self._texts[_PASSWORDS])
        return line[1] if line else None

    def _ports(self) -> list[int]:
        ports = re.findall(r"(?m)^listener\s+(\d+)", self._texts[_CONF])
        if len(ports) < 2:
            raise InputError(
                f"{self.conf} lacks a listener", "Put back the local one, and then the TLS one"
            )
        return list(map(int, ports))

    def _refuse_if_in_use(self) -> None:
        for path in sorted({*self._folder.parent.glob("*.conf"), *self.conf.parent.glob("*.conf")}):
            if path != self.conf and _SETS_ACCESS.search(path.read_text(errors="replace")):
                raise InputError(
                    f"Mosquitto is already set up, in {path}, and its users would be locked out",
                    "Use it as it is, with --broker mqtt://localhost",
                )

    @staticmethod
    def _damaged(path: Path) -> InputError:
        return InputError(f"{path} is damaged", "Put it back from a backup")


def _hash(password: str, salt: bytes, rounds: int) -> str:
    """In Mosquitto's format. Its own tool would show the password in the process list."""
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, rounds)
    return f"$7${rounds}${b64encode(salt).decode()}${b64encode(digest).decode()}"
