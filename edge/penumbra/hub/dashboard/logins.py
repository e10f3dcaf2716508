"""Sessions, and the limits on guessing a password."""

import asyncio
import hashlib
import math
import secrets
from dataclasses import dataclass

from aiohttp import web

from penumbra.contract.language import tr
from penumbra.hub.accounts import ADD_MANAGER, Account, Accounts, is_password_of
from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import DAY_S
from penumbra.hub.core import Hub
from penumbra.hub.database import Records
from penumbra.hub.settings import name_key

IDLE_S = 30 * DAY_S
_MOST_SESSIONS = 50  # of one account
_MOST_CHECKING = 8


@dataclass
class Session:
    name: str
    password: str  #: a digest of its hash, so that a new password ends the session
    used_at: float


def _digest(secret: str) -> str:
    return hashlib.sha256(secret.encode(errors="replace")).hexdigest()


class Logins:
    def __init__(self, hub: Hub) -> None:
        self._clock = hub.clock
        self._retention = hub.retention
        self._database = hub.database
        self._sessions = Records(hub.database, "sessions", Session)  # by their token's digest
        # The tightest limit is on the pair, so that a stranger's guesses seldom lock a carer out.
        self._limits = [Allowance(burst, 60, hub.clock.steady) for burst in (5, 20, 30)]
        self._one_at_a_time = asyncio.Lock()
        self._checking = 0

    @property
    def accounts(self) -> Accounts:
        return Accounts(self._database.connection)  # which is replaced when a lost disk returns

    async def log_in(self, name: str, password: str, address: str) -> str:
        """Return a new session's token."""
        keys = (name_key(name), address), address, name_key(name)
        limits = list(zip(self._limits, keys, strict=True))
        wait_s = max(limit.wait_s(key) for limit, key in limits)
        if wait_s or self._checking >= _MOST_CHECKING:
            seconds = math.ceil(wait_s) or 5
            raise web.HTTPTooManyRequests(
                text=tr("Too many tries. Wait {seconds} seconds.", seconds=seconds),
                headers={"Retry-After": str(seconds)},
            )
        for limit, key in limits:
            limit.take(key)
        account = self.accounts.find(name)
        self._checking += 1
        try:
            async with self._one_at_a_time:
                is_right = await asyncio.to_thread(is_password_of, account, password)
        finally:
            self._checking -= 1
        if not (account and is_right):
            nobody = tr("Nobody has a login yet. On the hub, run: {command}", command=ADD_MANAGER)
            text = tr("The name or the password is wrong.") if self.accounts.all() else nobody
            raise web.HTTPUnauthorized(text=text)
        for limit, key in limits:
            limit.give_back(key)
        return self._start(account)

    def account_of(self, token: str) -> Account | None:
        key, now = _digest(token), self._retention.not_before_now(self._clock.now())
        session = self._sessions.get(key)
        if session is None or self._retention.earliest_now() - session.used_at > IDLE_S:
            return None
        account = self.accounts.find(session.name)
        if account is None or _digest(account.password_hash) != session.password:
            return None
        if abs(now - session.used_at) > DAY_S:
            self._sessions[key] = Session(session.name, session.password, now)
        return account

    def log_out(self, token: str) -> None:
        self._sessions.pop(_digest(token), None)
        self._database.commit()

    def _start(self, account: Account) -> str:
        token, now = secrets.token_urlsafe(32), self._retention.not_before_now(self._clock.now())
        own = sorted(
            (s.used_at, key) for key, s in self._sessions.items() if s.name == account.name
        )
        for _, key in own[:-_MOST_SESSIONS]:
            del self._sessions[key]
        self._sessions[_digest(token)] = Session(account.name, _digest(account.password_hash), now)
        self._database.commit()
        return token
