"""The node's side of the page: it hands over what may be shown, and passes on requests."""

import errno
import json
import logging
import math
import os
import socket
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from penumbra.care import Reason
from penumbra.care.blindness import CAUSES
from penumbra.common.errors import InputError
from penumbra.contract.errors import ErrorCode
from penumbra.contract.events import Event
from penumbra.contract.topics import topic
from penumbra.link.requests import Order, Request
from penumbra.link.session import Link
from penumbra.pipeline import Pipeline, Result
from penumbra.pipeline.inputs import Aim
from penumbra.settings import RemoteSettings, Settings
from penumbra.settings.changes import RefusedError
from penumbra.setup_page import pictures
from penumbra.setup_page.accounts import Account
from penumbra.setup_page.address import certificate_request, lasting_token, page_url
from penumbra.setup_page.calibrator import Calibrator, describe_steps
from penumbra.setup_page.channel import Channel, Message
from penumbra.setup_page.delivery import DeliveryWatch
from penumbra.setup_page.history import History
from penumbra.setup_page.process import ServerProcess
from penumbra.setup_page.teaching import TeachingOffers
from penumbra.setup_page.zone_edits import edited
from penumbra.system.host_names import own_names
from penumbra.vision.motion.salience_map import SalienceMap

_log = logging.getLogger(__name__)

_IP_FREEBIND = 15  # Linux's, for both IPv4 and IPv6
#: The retained topics that the page is shown. A thumbnail can hold more than salience.
_DOCUMENTS = ("status", "health", "config", "lessons")
_MOST_WAITING_EVENTS = 100
_MOST_WAITING_REASONS = 256
_PULSE_EVERY_S = 1.0
_IN_USE_S = 10.0
_AIMING_S = 120.0  # a phone is put down, and its screen goes off, while the camera is turned

Answer = Callable[[Request], bytes]


class SetupPage:
    """Joins a running node to the process that serves its set-up page.

    For the node's own thread. No method waits for the page, or raises.
    """

    def __init__(self, server: ServerProcess, url: str, settings: Settings) -> None:
        self.url = url
        self._topics = {leaf: topic(settings.node, leaf) for leaf in _DOCUMENTS}
        self.server = server
        # Near misses tell when someone sat down or went to bed, as actions and presence do.
        diary = settings.publish_actions and settings.publish_presence
        self.history = History(settings.state_folder, keeps_near_misses=diary)
        self._reasons: deque[Reason] = deque(maxlen=_MOST_WAITING_REASONS)
        self._told_accounts: dict[str, Account] = {}
        self._channel: Channel | None = None
        self._calibrator = Calibrator(settings.state_folder)
        self._delivery = DeliveryWatch()
        self._teaching = TeachingOffers()
        self._events: deque[Event] = deque(maxlen=_MOST_WAITING_EVENTS)
        self._salience: SalienceMap | None = None
        self._stale_shapes: set[object] | None = None  # of the zones when the camera moved
        self._told: dict[str, Any] = {}
        self._pulse_at = self._in_use_until = 0.0
        self._aiming_until, self._aiming = 0.0, False
        self._answers: list[Message] = []
        self._complaint: str | None = None

    @property
    def in_use(self) -> bool:
        """A browser has the page open, and should not be kept waiting."""
        return time.monotonic() < self._in_use_until

    def follow(self, result: Result) -> None:
        """Call it once with each result."""
        self._events += [event for event in result.events if event.event_type != "action"]
        self._reasons += result.reasons
        with self._restarting_on_error():
            cause = "paused" if result.paused else result.status.blind_cause
            self.history.unwatched.follow(result.t, cause)
            self._calibrator.watch(result)
            salience, channel = result.salience, self.server.channel()
            if channel and salience and salience is not self._salience:
                self._salience = salience
                view = pictures.motion(salience, result.observation)
                still = pictures.still_bodies(result.view)
                channel.flush()
                channel.send({"view": view, "still": still}, perishable=True)

    def attend(self, pipeline: Pipeline, link: Link) -> None:
        """Call it on each turn of the loop."""
        with self._restarting_on_error():
            self._follow_aiming(pipeline)
            events = self.take_events()
            self.history.end_all_but([each.id for each in pipeline.latest.status.incidents])
            self.history.save()
            if not (channel := self.server.channel()):
                return
            if channel is not self._channel:
                self._channel, self._told, self._told_accounts = channel, {}, {}
            self._tell_events(channel, events)
            self._tell_accounts(channel)
            self._tell(channel, self._state(pipeline, link))
            self._answers, answers = [], self._answers
            for answer in answers:
                channel.send(answer)

    def _follow_aiming(self, pipeline: Pipeline) -> None:
        """Until a zone or a calibration depends on the view, a turn at the Aim tab is meant."""
        is_first = not (pipeline.latest.settings.zones or self._calibrator.depends_on_the_view)
        if self._aiming != (is_first and time.monotonic() < self._aiming_until):
            self._aiming = not self._aiming
            pipeline.step(Aim(math.inf if self._aiming else 0.0))

    def take(self) -> list[Order]:
        """One request for each turn, however many wait, so that frames come first."""
        with self._restarting_on_error():
            channel = self.server.channel()
            while channel and (message := channel.receive()):
                self._in_use_until = time.monotonic() + _IN_USE_S
                if "aiming" in message:
                    self._aiming_until = time.monotonic() + _AIMING_S
                if "ticket" not in message:
                    continue
                request = Request(message["leaf"], message["fields"], message["request_id"])
                reply = partial(self._reply, message["ticket"])
                if time.monotonic() <= message["expires_at"]:
                    return [Order(request, reply)]
                # Its sender has given up, and would not expect it to take effect now.
                reply(request.refusal(ErrorCode.EXPIRED, "it reached the node too late"))
                break
        return []

    def _reply(self, ticket: int, answer: bytes) -> None:
        """`attend` sends it, after the state that the request has led to."""
        self._answers.append({"ticket": ticket, "answer": json.loads(answer)})

    def take_events(self) -> list[Event]:
        """Enter what has been heard in the history, and return it."""
        events = [self._events.popleft() for _ in range(len(self._events))]
        for event in events:
            self.history.note(event)
            if event.event_type == "test":
                self._delivery.note_test(event.id)
        self.history.note_reasons([self._reasons.popleft() for _ in range(len(self._reasons))])
        return events

    @contextmanager
    def _restarting_on_error(self) -> Iterator[None]:
        try:
            yield
        except Exception as error:
            self.server.stop()
            self._answers = []
            if self._complaint != (complaint := type(error).__name__):
                self._complaint = complaint
                _log.error("The set-up page failed (%s); starting it again", complaint)

    def _tell_events(self, channel: Channel, events: Sequence[Event]) -> None:
        channel.flush()
        for event in events:
            channel.send({"event": event.to_json()})
        if (now := time.monotonic()) - self._pulse_at >= _PULSE_EVERY_S:
            self._pulse_at = now
            channel.send({"pulse": now}, perishable=True)

    def _state(self, pipeline: Pipeline, link: Link) -> dict[str, Any]:
        """The retained topics are still encoded."""
        retained, connected, history = link.retained(), link.connected, self.history.described
        cause = pipeline.latest.status.blind_cause
        ended = (entry["incident"] for entry in history if entry["ended"])
        return {leaf: retained.get(name) or b"null" for leaf, name in self._topics.items()} | {
            "connected": connected,
            "blindness": cause and {"cause": cause, "remedy": CAUSES[cause].remedy},
            "delivery": self._delivery.describe(link.undelivered(), connected=connected),
            "calibration": self._calibrator.describe(),
            "floor": pictures.floor(pipeline.latest.view),
            "history": history,
            "near_misses": self.history.near_misses,
            "unwatched": self.history.unwatched.describe(),
            "teaching": self._teaching.describe(pipeline, ended),
            "zones_to_check": self._zones_to_check(pipeline),
        }

    def _zones_to_check(self, pipeline: Pipeline) -> list[str] | None:
        """Those not redrawn since the camera moved. None unless it has."""
        zones = pipeline.latest.settings.zones
        if not pipeline.latest.moved:
            self._stale_shapes = None
            return None
        if self._stale_shapes is None:
            self._stale_shapes = {zone.polygon for zone in zones}
        return [zone.name for zone in zones if zone.polygon in self._stale_shapes]

    def _tell(self, channel: Channel, state: dict[str, Any]) -> None:
        # While the server is behind, only the latest state is worth keeping for it.
        if state != self._told and not channel.behind:
            changed = {
                key: json.loads(new) if key in _DOCUMENTS else new
                for key, new in state.items()
                if key not in self._told or new != self._told[key]
            }
            channel.send({"state": changed})
            self._told = state

    def _tell_accounts(self, channel: Channel) -> None:
        """Send each that has changed by itself, since together they might not fit a message."""
        accounts, told = self.history.accounts, self._told_accounts
        if accounts is told or channel.behind:
            return
        for key in accounts.keys() | told.keys():
            if (lines := accounts.get(key, ())) != told.get(key):
                channel.send({"account": key, "lines": [line.model_dump() for line in lines]})
        self._told_accounts = accounts

    def answer_own(self, request: Request, pipeline: Pipeline, answer: Answer) -> bytes:
        """Answer a request that MQTT does not have. Its changes go the way of `config/set`."""
        with self._restarting_on_error():
            return self._answer_own(request, pipeline, answer)
        return request.refusal(ErrorCode.INVALID, "the page has failed")

    def _answer_own(self, request: Request, pipeline: Pipeline, answer: Answer) -> bytes:
        notes: list[str | None] = []

        def change(values: dict[str, Any]) -> None:
            result = json.loads(answer(Request("config/set", values | {"by": "the set-up page"})))
            if not result["ok"]:
                raise RefusedError(result["error"])
            notes.append(result.get("note"))

        try:
            if request.leaf == "calibration":
                notes.append(self._calibrator.obey(request.fields, pipeline, change))
            elif (zones := edited(pipeline.latest.settings.zones, request.fields)) != [
                *pipeline.latest.settings.zones
            ]:
                change({"zones": [zone.model_dump(mode="json") for zone in zones]})
        except RefusedError as refusal:
            return request.refusal(ErrorCode.INVALID, str(refusal))
        return request.answer(note=". ".join(filter(None, notes)) or None)


@contextmanager
def open_setup_page(settings: Settings, *, required: bool) -> Iterator[SetupPage | None]:
    """None if the page is off. Unless it is `required`, a node without its page still watches."""
    listener = _listen(settings, required)
    if listener is None:
        yield None
        return
    token = lasting_token(settings.state_folder)
    greeting = {
        "token": token,
        "hosts": [*own_names(), *settings.setup_hosts],
        "node": settings.node,
        "voice": settings.voice,
        "schema": RemoteSettings.model_json_schema(),
        "steps": describe_steps(),
        "certificate": certificate_request(settings),
    }
    server = ServerProcess(listener, greeting)
    page = SetupPage(server, page_url(settings, listener.getsockname()[1], token), settings)
    print(f"Set-up page: {page.url}", flush=True)
    with listener:
        try:
            yield page
        finally:
            server.stop()
            page.take_events()
            page.history.save(stopping=True)


def _listen(settings: Settings, required: bool) -> socket.socket | None:
    address, port = settings.setup_address, settings.setup_port
    if port is None:
        return None
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        try:
            return socket.create_server((str(address), port), family=family)
        except OSError as error:
            if required or error.errno != errno.EADDRNOTAVAIL:
                raise
        _log.warning("The set-up page waits for this machine to get the address %s", address)
        return _listen_ahead(str(address), port, family)
    except OSError as error:
        reason = os.strerror(error.errno or 0)
        problem = InputError(
            f"Cannot serve the set-up page on {address} port {port}: {reason}",
            "Choose another setup_port, or an address of this machine as setup_address",
        )
        if required:
            raise problem from None
        _log.error("%s Watching without it", problem)
        return None


def _listen_ahead(address: str, port: int, family: socket.AddressFamily) -> socket.socket:
    """The node starts before the network, so its address can be late."""
    listener = socket.socket(family)
    try:
        listener.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        listener.setsockopt(socket.IPPROTO_IP, _IP_FREEBIND, 1)
        listener.bind((address, port))
        listener.listen()
    except OSError:
        listener.close()
        raise
    return listener
