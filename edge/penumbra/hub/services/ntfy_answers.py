"""Hears the buttons and words of an ntfy server's contacts, and checks that it can.

A button posts its code to a second topic, and a word is written to the contact's own. One
subscription takes all the topics of one login.
"""

import asyncio
import logging
import math
import secrets
from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import replace

import aiohttp

from penumbra.common.backoff import Backoff
from penumbra.contract.language import later, tr
from penumbra.contract.received import tr_received
from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import DAY_S
from penumbra.hub.outbox import Need
from penumbra.hub.phone_requests import Written
from penumbra.hub.rights import NEED_NO_RIGHT, may_close
from penumbra.hub.services.base import SendError
from penumbra.hub.services.ntfy import Line, NtfyServer

_log = logging.getLogger(__name__)

_STREAMING = aiohttp.ClientTimeout(connect=10, sock_read=100)  # it sends a line every 45 s
_MOST_STREAMS = 20  # of the 30 that ntfy allows an address
_TURN_S = 0.3  # for which an opening stream keeps other requests waiting
_SILENT_AFTER_S = 4
_POLL_FOR_S = 1800  # before the stream is tried again
_POLL_EVERY_S, _POLL_SELDOM_S, _LATELY_S = 3, 15, 180
_CHECK_WITHIN_S = 10


class Answers:
    def __init__(self, server: NtfyServer) -> None:
        self.server = server
        self.streams = 0
        self.check_pace = Allowance(2, 60, server.hub.clock.steady)
        self.readers: dict[NtfyTopic, list[str]] = {}  #: contacts' names, by their second topic
        self.writers: dict[NtfyTopic, list[str]] = {}  #: those who may write words, by their own
        for route, topic in server.topics.items():
            self.readers.setdefault(topic.answers, []).append(route.contact.name)
            if may_close(server.hub.settings, route.contact.name):
                self.writers.setdefault(topic, []).append(route.contact.name)

    async def listen(self) -> None:
        logins: dict[str | None, list[NtfyTopic]] = {}
        for topic in self.writers | self.readers:
            logins.setdefault(topic.authorization, []).append(topic)
        # Each subscription costs a request, so of many logins only a few listen all the time, for
        # words. The others listen once they have a button.
        few = _MOST_STREAMS // 2
        listeners = [
            _Listener(
                self, topics, len(logins) > few and (n >= few or topics[0] not in self.writers)
            )
            for n, topics in enumerate(logins.values())
        ]
        await asyncio.gather(*(each.run() for each in listeners))


class _Listener:
    def __init__(self, answers: Answers, topics: list[NtfyTopic], on_demand: bool) -> None:
        self._answers = answers
        self._server = answers.server
        self._hub = answers.server.hub
        self._topics = topics
        self._on_demand = on_demand
        self._names = {name for topic in topics for name in answers.readers.get(topic, ())}
        self._writers = {name for topic in topics for name in answers.writers.get(topic, ())}
        self._url = f"{topics[0].server}/{','.join(topic.name for topic in topics)}/json"
        self._sent_at = self._poll_until = self._polled_at = -math.inf
        self._checks: set[str] = set()  # codes that have yet to come back
        self._is_silent = self._is_hearing = False
        self._server.on_sent.append(self._on_sent)

    async def run(self) -> None:
        checking = asyncio.create_task(self._check_for_ever())
        try:
            await self._listen()
        finally:
            checking.cancel()
        # ntfy refuses the whole subscription for one topic. Halving finds it, and spares the rest.
        half = len(self._topics) // 2
        parts = self._topics[:half], self._topics[half:]
        await asyncio.gather(*(_Listener(self._answers, p, self._on_demand).run() for p in parts))

    async def _listen(self) -> None:
        """Return only if the server refuses these topics together."""
        steady, failures = self._hub.clock.steady, Backoff(1, 600)
        while True:
            await _until(lambda: not self._is_idle(), math.inf)
            polls = steady() < self._poll_until or self._answers.streams >= _MOST_STREAMS
            need = Need.NEWS if polls or self._on_demand else Need.RING
            await self._server.wait_for_turn(self._topics[0], need)
            started_at, longest_s = steady(), _POLL_SELDOM_S
            try:
                await (self._poll() if polls else self._stream())
            except SendError as error:
                self._is_hearing, longest_s = False, int(error.retry.longest_s)
                self._report_hearing(
                    tr("the hub cannot listen: {reason}", reason=tr_received(str(error)))
                )
                if error.is_refusal and error.status != 401:
                    if failures.failures and len(self._topics) > 1:
                        return
                elif error.status and failures.failures >= 2:  # it may refuse only streams
                    self._poll_until = steady() + _LATELY_S
            if (polls and self._is_hearing) or steady() - started_at > _LATELY_S:
                failures.reset()
            if polls and self._is_hearing:
                await asyncio.sleep(_POLL_EVERY_S)
                is_lately = steady() - self._sent_at < _LATELY_S
                await self._pause(0 if is_lately else _POLL_SELDOM_S - _POLL_EVERY_S)
            else:
                await self._pause(min(failures.next_s(), longest_s))

    async def _stream(self) -> None:
        """Listen until the stream ends or proves silent, as behind a proxy that buffers it."""
        opened, self._is_silent = asyncio.Event(), False
        self._answers.streams += 1
        with ExitStack() as stack:
            stack.callback(self._count_out)
            async with self._server.turn:
                reading = asyncio.create_task(self._read_stream(opened))
                stack.callback(reading.cancel)
                await _until(lambda: opened.is_set() or reading.done(), _TURN_S, 0.005)
            await _until(lambda: opened.is_set() or reading.done(), _SILENT_AFTER_S)
            if opened.is_set():
                await _until(lambda: reading.done() or self._is_silent or self._is_idle(), math.inf)
            if reading.done():
                reading.result()
            elif self._is_silent or not opened.is_set():
                _log.warning("%s holds answers back, so the hub polls", self._server.host)
                self._poll_until = self._hub.clock.steady() + _POLL_FOR_S

    async def _read_stream(self, opened: asyncio.Event) -> None:
        # From all that the server still holds: a code or a word counts only once.
        options = {"params": {"since": "all"}, "timeout": _STREAMING}
        async with self._server.open(self._topics[0], "GET", self._url, **options) as response:
            async for text in response.content:
                self._take(Line.model_validate_json(text))
                opened.set()
                await asyncio.sleep(0)  # a flood of answers must not hold up the hub

    async def _poll(self) -> None:
        now = self._hub.clock.steady()
        since = "all" if self._polled_at < 0 else f"{now - self._polled_at + 60:.0f}s"
        options = {"params": {"poll": "1", "since": since}}
        async with (
            self._server.turn,
            self._server.open(self._topics[0], "GET", self._url, **options) as response,
        ):
            async for text in response.content:
                self._take(Line.model_validate_json(text))
        self._polled_at = now
        self._note_hearing()

    def _take(self, line: Line) -> None:
        self._note_hearing()
        if line.event != "message":
            return
        self._checks.discard(line.message)
        now, clock = self._server.time(), self._hub.clock
        if now is None:  # a proxy has dropped the server's date
            now = clock.now() if clock.is_trusted() else line.time
        age_s = max(0, now - line.time)
        for topic in (each for each in self._topics if each.name == line.topic):
            for name in self._answers.readers.get(topic, ()):
                if self._is_allowed(name, line.message) and self._hub.press(
                    name, line.message, age_s
                ):
                    self._server.requests.count()  # a phone at home shares the hub's address
                    self._report({name}, "buttons", None)
            # Each of the hub's own messages has a title, and what a person types has none.
            for name in self._answers.writers.get(topic, [])[:1] if not line.title else ():
                if self._hub.on_written(name, Written(line.id, line.message, line.time, age_s)):
                    self._server.requests.count()

    def _is_allowed(self, name: str, code: str) -> bool:
        """The topic may have lost its right since the button was sent."""
        button = self._hub.buttons.find(code)
        if button is None:
            return False
        return button.action in NEED_NO_RIGHT or may_close(self._hub.settings, name)

    async def _check_for_ever(self) -> None:
        """Post to each topic as a button would, once a day, and see that it comes back."""
        steady = self._hub.clock.steady
        due_at = {topic: 0.0 for topic in self._topics if topic in self._answers.readers}
        pace, server, failures = self._answers.check_pace, self._server, Backoff(60, 3600)
        while due_at:
            topic = min(due_at, key=due_at.__getitem__)
            can_hear = (self._is_hearing or self._is_idle()) and not server.login_of(topic).problem
            is_due = steady() >= due_at[topic] and can_hear
            if is_due and server.has_room(Need.CHECK) and pace.take(None):
                has_passed = await self._check(topic)
                due_at[topic], self._checks = steady() + DAY_S, set()
                if has_passed:
                    failures.reset()
                else:
                    due_at[topic] = steady() + failures.next_s()
            await asyncio.sleep(1)

    async def _check(self, topic: NtfyTopic) -> bool:
        code, names = f"check-{secrets.token_hex(8)}", set(self._answers.readers[topic])
        self._checks = {code}
        try:
            # Without the login, which a button does not have.
            await self._server.publish(replace(topic, authorization=None), code.encode(), {})
        except SendError as error:
            if error.is_refusal:
                problem = tr(
                    "the server takes no answer without a login (HTTP {status})",
                    status=error.status,
                )
                self._report(names, "buttons", problem)
            return False
        self._sent_at = self._hub.clock.steady()
        for _ in ("by the stream", "by polling"):
            if await _until(lambda: code not in self._checks, _CHECK_WITHIN_S):
                self._report(names, "buttons", None)
                return True
            self._is_silent = True
        self._report(names, "buttons", tr("answers do not come back from the server"))
        return False

    def _note_hearing(self) -> None:
        if not self._is_hearing:
            self._is_hearing = True
            self._report_hearing(None)

    def _report_hearing(self, problem: str | None) -> None:
        self._report(self._names, "answers", problem)
        # Words alone are missed only if the server refuses to let the hub read that topic.
        self._report(self._writers, "words", None if self._names else problem)

    def _report(self, names: set[str], part: str, problem: str | None) -> None:
        for name in names:
            if problem:
                form = later("{name}'s buttons do not work: {reason}.")
                if part == "words":
                    form = later("What {name} writes is not heard: {reason}.")
                self._hub.problems[f"{part} of {name}"] = tr(form, name=name, reason=problem)
            else:
                self._hub.problems.pop(f"{part} of {name}", None)

    def _on_sent(self, topic: NtfyTopic) -> None:
        if topic.answers in self._topics:
            self._sent_at = self._hub.clock.steady()

    async def _pause(self, seconds: float) -> None:
        """Wait, but not once a message has gone out whose answer may come."""
        before = self._sent_at
        await _until(lambda: self._sent_at != before, seconds)

    def _is_idle(self) -> bool:
        is_awaited = not self._on_demand or self._checks
        return not is_awaited and self._hub.buttons.holders().isdisjoint(
            self._names | self._writers
        )

    def _count_out(self) -> None:
        self._answers.streams -= 1


async def _until(condition: Callable[[], object], seconds: float, every_s: float = 0.25) -> bool:
    """Wait at most so long, and tell whether it came true."""
    deadline = asyncio.get_running_loop().time() + seconds
    while not condition():
        if asyncio.get_running_loop().time() >= deadline:
            return False
        await asyncio.sleep(every_s)
    return True
