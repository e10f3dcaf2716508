"""Who may log in to the dashboard. Only a salted hash of each password is stored."""

import hashlib
import hmac
import json
import secrets
import sqlite3
import unicodedata
from collections.abc import Sequence
from dataclasses import astuple, dataclass, field
from typing import Literal

from pydantic import TypeAdapter, ValidationError

from penumbra.common.errors import InputError
from penumbra.hub.settings import Name, name_key

Role = Literal["manager", "carer", "onlooker"]  #: each may do all that the next may
ADD_MANAGER = "penumbra hub user add NAME --manager"
SHORTEST_PASSWORD = 8
LONGEST_PASSWORD = 200
_COST = 2**14, 8, 5  # scrypt's n, r and p: 16 MB, which a small board can spare


@dataclass(frozen=True)
class Account:
    name: str
    role: Role
    rooms: tuple[str, ...]  #: nodes, groups or persons; none means all
    password_hash: str = field(repr=False)

    @property
    def manages_all(self) -> bool:
        return self.role == "manager" and not self.rooms


class Accounts:
    """Stores and checks the dashboard's logins.

    Reads the database at each call, so a change from the shell counts at once.
    """

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection

    def add(
        self, name: str, password: str, role: Role = "carer", rooms: Sequence[str] = ()
    ) -> None:
        """Add an account, or replace it and so end its sessions."""
        try:
            name, *rooms = TypeAdapter(list[Name]).validate_python([name, *rooms])
        except ValidationError:
            raise InputError("That is no name", "Give one line of 1 to 64 characters") from None
        if not SHORTEST_PASSWORD <= len(password) <= LONGEST_PASSWORD:
            raise InputError(
                "The password is too short or too long",
                f"Give {SHORTEST_PASSWORD} to {LONGEST_PASSWORD} characters",
            )
        self.put(Account(name, role, tuple(rooms), hashed(password)))

    def put(self, account: Account) -> None:
        if not account.manages_all:
            self._keep_a_manager(account.name)
        name, role, rooms, password = astuple(account)
        row = name_key(name), name, role, json.dumps(rooms), password
        with self._connection:
            self._connection.execute("INSERT OR REPLACE INTO accounts VALUES (?, ?, ?, ?, ?)", row)

    def remove(self, name: str) -> None:
        self._keep_a_manager(name)
        with self._connection:
            sql = "DELETE FROM accounts WHERE key = ?"
            if not self._connection.execute(sql, (name_key(name),)).rowcount:
                raise InputError(f"Nobody is named {name!r}", "See 'penumbra hub user list'")

    def find(self, name: str) -> Account | None:
        return next(iter(self._select("WHERE key = ?", name_key(name))), None)

    def all(self) -> list[Account]:
        return self._select("ORDER BY key")

    def is_last_manager(self, name: str) -> bool:
        return [name_key(each.name) for each in self.all() if each.manages_all] == [name_key(name)]

    def _keep_a_manager(self, name: str) -> None:
        if self.is_last_manager(name):
            raise InputError(
                f"{name} is the last manager of all rooms",
                "Keep that with --manager and no --rooms, or add another manager first",
            )

    def _select(self, clause: str, *values: str) -> list[Account]:
        query = f"SELECT name, role, rooms, password FROM accounts {clause}"
        return [
            Account(name, role, tuple(json.loads(rooms)), password)
            for name, role, rooms, password in self._connection.execute(query, values)
        ]


def hashed(password: str) -> str:
    """It is slow on purpose."""
    return _hash(password, secrets.token_hex(16), *_COST)


def is_password_of(account: Account | None, password: str) -> bool:
    """Check a password. It is slow, and as slow for a name that does not exist."""
    stored = account.password_hash if account else "scrypt${}${}${}$00$".format(*_COST)
    _, n, r, p, salt, _ = stored.split("$")
    return hmac.compare_digest(_hash(password, salt, int(n), int(r), int(p)), stored)


def _hash(password: str, salt: str, n: int, r: int, p: int) -> str:
    secret = unicodedata.normalize("NFKC", password).encode(errors="replace")
    digest = hashlib.scrypt(secret, salt=bytes.fromhex(salt), n=n, r=r, p=p, dklen=32)
    return f"scrypt${n}${r}${p}${salt}${digest.hex()}"
