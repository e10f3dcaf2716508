"""The hub's two connections to the broker, each in a thread of its own.

Events come through a lasting session, so that the broker keeps them while the hub is away. State
comes through a plain one. An alert shows on both, so a flood on either delays none.
"""

import asyncio
import logging
import os
import threading
import time
from collections import deque
from collections.abc import Callable
from concurrent.futures import Future
from contextlib import suppress
from typing import Any

from penumbra.common.backoff import Backoff
from penumbra.common.errors import InputError
from penumbra.contract.event_types import BED_ALERTS
from penumbra.contract.messages import Event
from penumbra.contract.topics import encode, topic
from penumbra.hub import payloads
from penumbra.hub.allowance import Allowance
from penumbra.hub.clock import DAY_S
from penumbra.hub.core import Hub
from penumbra.hub.payloads import Report
from penumbra.link.connection import BrokerError, Connection, Message, ReceiveOptions, connect

_log = logging.getLogger(__name__)

_EVENTS, _STATE = "e", "s"  # each ends a client id, of which a broker need take only 23 letters
_EVENT_LEAVES = ("event", "command/result", "config/result")
_NEWS = ("test", "question", "result", *BED_ALERTS)  #: wanted besides incidents, unless retained
#: Health comes before status, so that a room's clock is known once the room is.
_STATE_LEAVES = ("availability", "health", "status", "thumbnail", "seen", "config")
_LARGEST_BYTES = payloads.LARGEST_THUMBNAIL_BYTES + 1024
_FIRST_RETRY_S, _RETRY_S = 0.05, 1.0
_HAND_OVER_EVERY_S = 0.05
_ASK_AGAIN_EVERY_S = 60  # for retained state, of which a busy broker may have dropped some


class BrokerLink:
    def __init__(self, client_id: str) -> None:
        self.on_result: Callable[[Report], None] = lambda _: None
        self._client_id = client_id
        self._outgoing: deque[tuple[str, bytes]] = deque(maxlen=10_000)
        self._wake = os.eventfd(0, os.EFD_NONBLOCK)
        self._problems: dict[str, str | None] = dict.fromkeys(
            (_EVENTS, _STATE), "not connected yet"
        )
        self._stopping = threading.Event()
        self._event_rate = Allowance(300, 0.2, time.monotonic)

    def publish(self, node: str, leaf: str, request: dict[str, Any]) -> None:
        """Send a request if the link is up. Whoever needs it to arrive waits for its result."""
        self._outgoing.append((topic(node, leaf), encode(request)))
        os.eventfd_write(self._wake, 1)

    def start(self, hub: Hub) -> None:
        self._hub, self._loop = hub, asyncio.get_running_loop()
        self._threads = [
            threading.Thread(target=self._stay_connected, args=arguments, daemon=True)
            for arguments in [
                (
                    _EVENTS,
                    ReceiveOptions(_LARGEST_BYTES, session_s=7 * DAY_S),
                    self._receive_events,
                ),
                (_STATE, ReceiveOptions(_LARGEST_BYTES), self._receive_state),
            ]
        ]
        for thread in self._threads:
            thread.start()

    def stop(self) -> None:
        self._stopping.set()

    @property
    def is_alive(self) -> bool:
        return all(thread.is_alive() for thread in self._threads)

    def _stay_connected(
        self, name: str, intake: ReceiveOptions, receive: Callable[[Connection], None]
    ) -> None:
        # Quick at first, to be back before the nodes if the broker has lost the session.
        had_mqtt5, backoff = False, Backoff(_FIRST_RETRY_S, _RETRY_S)
        while not self._stopping.is_set():
            connection = None
            try:
                broker = self._hub.settings.resolve_broker()  # reads a corrected password too
                client_id = self._client_id + name
                connection = connect(broker, client_id, expect_mqtt5=had_mqtt5, intake=intake)
                had_mqtt5 = connection.mqtt5
                backoff.reset()
                self._on_loop(self._note, name, None)
                receive(connection)
            except (BrokerError, InputError) as error:
                self._on_loop(self._note, name, str(error).rstrip("."))
            except Exception:
                _log.exception("The link to the broker failed")
                self._on_loop(self._note, name, "the link failed")
            finally:
                if connection:
                    connection.abandon()
            self._stopping.wait(backoff.next_s())

    def _receive_events(self, connection: Connection) -> None:
        self._outgoing.clear()  # late, they might do harm; answers are sent again anyway
        connection.subscribe([topic("+", leaf) for leaf in _EVENT_LEAVES])
        while not self._stopping.is_set():
            with suppress(BlockingIOError):
                os.eventfd_read(self._wake)
            while self._outgoing:
                connection.publish(*self._outgoing.popleft())
            for message in connection.exchange(0.5, self._wake):
                if isinstance(message, Message):
                    report = self._read(message)
                    if report and self._is_wanted(report) and not self._on_loop(self._take, report):
                        return
                    connection.confirm(message)  # only now, as it is on the disk

    def _receive_state(self, connection: Connection) -> None:
        connection.subscribe([topic("+", leaf) for leaf in _STATE_LEAVES], qos=0)
        latest: dict[str, Report] = {}  # so a flood costs the hub one message at each turn
        asked_at = handed_at = time.monotonic()
        while not self._stopping.is_set():
            for message in connection.exchange(_HAND_OVER_EVERY_S if latest else 0.5):
                if isinstance(message, Message) and (report := self._read(message)):
                    earlier = latest.pop(message.topic, None)
                    keep = earlier and report.retained and earlier.payload == report.payload
                    latest[message.topic] = earlier if earlier and keep else report
            now = time.monotonic()
            if latest and now - handed_at >= _HAND_OVER_EVERY_S:
                self._on_loop(self._hub.on_reports, latest.values())
                latest, handed_at = {}, now
            if now - asked_at >= _ASK_AGAIN_EVERY_S:
                leaves = "availability", "status", "config"
                connection.subscribe([topic("+", leaf) for leaf in leaves], qos=0)
                asked_at = now

    def _read(self, message: Message) -> Report | None:
        report = payloads.read(message)
        if report is None and message.payload:
            self._hub.dropped["malformed"] += 1
        return report

    def _is_wanted(self, report: Report) -> bool:
        event = report.payload
        kind = event.event_type if isinstance(event, Event) else "result"
        is_of_incident = isinstance(event, Event) and bool(event.incident or event.rings)
        is_timed_walk = isinstance(event, Event) and event.pace is not None
        if not (is_of_incident or (not report.retained and (is_timed_walk or kind in _NEWS))):
            return False
        if not self._event_rate.take((report.node, kind)):
            self._hub.dropped["too_frequent"] += 1
            return False
        return True

    def _take(self, report: Report) -> None:
        self._hub.on_reports([report])
        self.on_result(report)

    def _note(self, name: str, problem: str | None) -> None:
        if name == _STATE and problem is None:
            self._hub.rooms.start_afresh()
        self._problems[name] = problem
        before = self._hub.broker_problem
        self._hub.on_link(self._problems[_STATE] or self._problems[_EVENTS])
        if before and not self._hub.broker_problem:
            _log.info("Connected to the broker")
        elif name == _STATE and problem and problem != before:
            _log.warning("No link to the broker: %s", problem)

    def _on_loop(self, function: Callable[..., None], *arguments: object) -> bool:
        """Call it in the hub's thread, and wait. False if the hub has stopped."""
        done: Future[bool] = Future()

        def call() -> None:
            running = not self._stopping.is_set()
            try:
                if running:
                    function(*arguments)
            except Exception:  # a message that is tried for ever would block all the others
                _log.exception("Cannot handle a message")
            done.set_result(running)

        try:
            self._loop.call_soon_threadsafe(call)
        except RuntimeError:  # the loop is closed
            return False
        return done.result()
