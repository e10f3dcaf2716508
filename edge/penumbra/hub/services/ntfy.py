"""The one client of an ntfy server. All that the hub asks of the server goes through it."""

import asyncio
import json
import math
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import aiohttp
from pydantic import BaseModel, ValidationError
from yarl import URL

from penumbra.contract.language import later, tr
from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.allowance import Allowance
from penumbra.hub.core import Hub
from penumbra.hub.outbox import Need, Notification, Rest, Route, Urgency
from penumbra.hub.rights import NEED_NO_RIGHT, may_close
from penumbra.hub.services.base import Retry, SendError, Service, reply_of, request, time_of
from penumbra.hub.services.ntfy_limits import DailyMessages, Requests
from penumbra.hub.troubles import URGENT
from penumbra.hub.words import LABELS

_LONGEST_TEXT_BYTES = 2500  # phones' push services take 4 KB in all
_LONGEST_CAPTION_BYTES = 600  # it travels in the address
_LOGIN_REST_S = 600
_READ_ACCOUNT_EVERY_S = 60
_MOST_BUTTONS = 3
_BRIEFLY = aiohttp.ClientTimeout(total=2)


class Line(BaseModel):
    """One line of a subscription, or the reply to a message."""

    event: str
    time: int
    id: str = ""
    topic: str = ""
    title: str = ""
    message: str = ""
    sequence_id: str | None = None


class NtfyServer(Service):
    def __init__(self, hub: Hub, session: aiohttp.ClientSession, server: str) -> None:
        super().__init__(hub.clock.steady)
        self.hub = hub
        self.topics: dict[Route, NtfyTopic] = {}
        self.requests = Requests(hub.clock)
        self.host = URL(server).host
        setting, is_public = hub.settings.ntfy_daily_limit, self.host == "ntfy.sh"
        self.daily = DailyMessages(server, is_public, setting, hub.clock, hub.database)
        self.on_sent: list[Callable[[NtfyTopic], None]] = []
        #: Held for each request: ntfy refuses some logins that it checks at the same moment.
        self.turn = asyncio.Lock()
        self._session = session
        self._url = server
        self._logins: dict[str | None, Rest] = {}
        # ntfy forgives an address one wrong login a minute, and after 30 refuses the right ones.
        self._doubtful_logins = Allowance(1, 120, hub.clock.steady)
        self._accepted: set[str | None] = set()  # logins whose last use worked
        self._time_offset: float | None = None
        self._unread_account: NtfyTopic | None = None

    def add(self, route: Route) -> None:
        topic = self.topics[route] = NtfyTopic.parse(route.address, route.contact.ntfy_token_file)
        super().add(route)
        route.shared_rests.insert(0, self.login_of(topic))

    def login_of(self, topic: NtfyTopic) -> Rest:
        return self._logins.setdefault(topic.authorization, Rest(self.hub.clock.steady))

    def time(self) -> float | None:
        """Return the server's time, if it has been heard."""
        return None if self._time_offset is None else self._time_offset + self.hub.clock.steady()

    def allows(self, route: Route, need: Need) -> bool:
        # A route that keeps failing must not use up what the others' rings need.
        is_failing = route.rest.failures > 3
        return self.has_room(max(need, Need.REPEAT) if is_failing else need, need)

    def has_room(self, need: Need, daily_need: Need | None = None) -> bool:
        daily_need = need if daily_need is None else daily_need
        return self.requests.allows(need) and self.daily.allows(daily_need)

    async def wait_for_turn(self, topic: NtfyTopic, need: Need) -> None:
        """Wait until a request that is no contact's message may be made."""
        login = self.login_of(topic)
        await asyncio.sleep(min(self.rest.wait_s(), 2))
        while login.wait_s() or not self.requests.allows(need):
            await asyncio.sleep(0.25)

    async def send(self, route: Route, message: Notification) -> None:
        topic, more = self.topics[route], ""
        is_ring = message.urgency == Urgency.RING
        is_trusted = may_close(self.hub.settings, route.contact.name)
        # On Android, clearing a ring leaves its insistent alarm with nothing to dismiss.
        button = {"action": "http", "url": topic.answers.url, "clear": not is_ring}
        actions = [
            button | {"label": tr(LABELS[key]) if key in LABELS else key, "body": code}
            for key, code in message.buttons.items()
            if is_trusted or key in NEED_NO_RIGHT
        ][:_MOST_BUTTONS]
        if is_ring and not self.daily.allows(Need.QUIET):
            more = " " + tr("Few of today's messages are left, so this may not be repeated.")
        fields = {
            "title": message.title,
            "priority": int(message.urgency),
            "actions": actions and json.dumps(actions),
            "tags": is_ring and "rotating_light",
            "click": self.hub.settings.dashboard_url,
        }
        if message.picture:
            caption = message.body(_LONGEST_CAPTION_BYTES, in_bytes=True)
            fields |= {"message": caption, "filename": "motion.png"}
        body = message.picture or message.body(_LONGEST_TEXT_BYTES, more, in_bytes=True).encode()
        await self.publish(topic, body, fields)
        for listener in self.on_sent:
            listener(topic)

    async def publish(self, topic: NtfyTopic, body: bytes, fields: dict[str, Any]) -> Line:
        """Post to the topic's own address, which may be all that a proxy lets through."""
        given = {name: value for name, value in fields.items() if value}
        async with self.turn:
            try:
                async with self.open(topic, "POST", topic.url, params=given, data=body) as response:
                    line = _line_of(await reply_of(response))
            except SendError as error:
                if "filename" not in given or not error.status:
                    self.note(error)
                raise
        self.daily.count()
        self._unread_account = topic
        return line

    @asynccontextmanager
    async def open(
        self, topic: NtfyTopic, method: str, url: str, **options: Any
    ) -> AsyncIterator[aiohttp.ClientResponse]:
        """Make a request with the topic's login, unless that is resting."""
        login = self.login_of(topic)
        if login.problem and (login.wait_s() or not self._doubtful_logins.take(None)):
            wait_s = login.wait_s() or self._doubtful_logins.wait_s(None)
            login.fail(login.problem, wait_s, wait_s, wait_s)
            raise SendError(login.problem, Retry(), status=401)
        is_account = url.endswith("/v1/account")  # which is free, and which a proxy may refuse
        self.requests.count(not is_account)
        try:
            async with request(
                self._session, method, url, headers=topic.headers, **options
            ) as response:
                login.clear()
                self._accepted.add(topic.authorization)
                self.note(None)
                if (server_time := time_of(response)) is not None:
                    self._time_offset = server_time - self.hub.clock.steady()
                    self.hub.clock.compare(server_time)
                yield response
        except SendError as error:
            if error.status == 401 and topic.authorization and not is_account:
                if topic.authorization not in self._accepted:  # one refusal may be by chance
                    login.fail(str(error), _LOGIN_REST_S, _LOGIN_REST_S, _LOGIN_REST_S)
                self._accepted.discard(topic.authorization)
            elif error.status == 429 and method == "POST":
                self.requests.note_refusal()
            raise

    async def keep_count(self) -> None:
        """Ask the server what is left of the day's messages, and warn when that is little."""
        part, read_at, topic = f"{URGENT}daily limit of {self.host}", -math.inf, None
        while True:
            await asyncio.sleep(0.25)
            age_s, is_low = self.hub.clock.steady() - read_at, not self.daily.allows(Need.QUIET)
            if age_s >= _READ_ACCOUNT_EVERY_S and (self._unread_account or is_low):
                is_fresh, topic = bool(self._unread_account), self._unread_account or topic
                if topic and (is_fresh or age_s >= 10 * _READ_ACCOUNT_EVERY_S):
                    self._unread_account, read_at = None, self.hub.clock.steady()
                    await self._read_account(topic, is_fresh)
            if self.daily.allows(Need.QUIET):
                self.hub.problems.pop(part, None)
            else:
                self.hub.problems[part] = tr(
                    "Only {count:.0f} of today's {total:.0f} messages are left on {server}. "
                    "Quiet ones wait, and the last are kept for new alerts.",
                    count=self.daily.left,
                    total=self.daily.limit,
                    server=self.host,
                )

    async def _read_account(self, topic: NtfyTopic, follows_message: bool) -> None:
        # A proxy may hide it, and then the hub's own count has to do.
        with suppress(SendError, ValueError, LookupError, TypeError, ArithmeticError):
            url = f"{self._url}/v1/account"
            async with self.turn, self.open(topic, "GET", url, timeout=_BRIEFLY) as response:
                account = json.loads(await reply_of(response))
            self.daily.read(account)
            if follows_message:
                self.requests.read(account)


def _line_of(reply: bytes) -> Line:
    with suppress(ValidationError):
        if (line := Line.model_validate_json(reply)).event == "message":
            return line
    raise SendError(
        later("the server does not answer as ntfy does")
    )  # such as a hotel's login page
