"""The node's side of the page: it hands over what may be shown, and passes on requests."""

import base64
import json
import logging
import os
import socket
from collections import deque
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from penumbra.errors import InputError
from penumbra.events import Event
from penumbra.link.requests import Request
from penumbra.link.topics import encode, topic
from penumbra.pipeline import Pipeline
from penumbra.privacy.featureless import featureless
from penumbra.privacy.salience_map import SalienceMap
from penumbra.recognition.observation import Observation
from penumbra.settings import RemoteSettings, Settings
from penumbra.setup_page.address import lasting_token, own_names, page_url
from penumbra.setup_page.calibrator import Answer, Calibrator, describe_steps
from penumbra.setup_page.channel import Channel, Message
from penumbra.setup_page.process import ServerProcess

_log = logging.getLogger(__name__)

#: The retained topics that the page is shown. A thumbnail can hold more than salience.
_DOCUMENTS = ("status", "health", "config", "lessons")
_MOST_WAITING_EVENTS = 100


class SetupPage:
    """For the node's own thread. No method waits or raises."""

    def __init__(self, server: ServerProcess, url: str, node: str) -> None:
        self.url = url
        self._topics = {leaf: topic(node, leaf) for leaf in _DOCUMENTS}
        self.server = server
        self._channel: Channel | None = None
        self._calibrator = Calibrator()
        self._events: deque[Event] = deque(maxlen=_MOST_WAITING_EVENTS)
        self._salience: SalienceMap | None = None
        self._told: dict[str, bytes] = {}
        self._answered: Message | None = None
        self._complaint: str | None = None

    def hear(self, events: Sequence[Event]) -> None:
        self._events += [event for event in events if event.event_type != "action"]

    def attend(
        self, pipeline: Pipeline, retained: Mapping[str, bytes], answer: Answer, *, connected: bool
    ) -> None:
        """Call it on each turn of the loop."""
        try:
            self._calibrator.watch(pipeline)
            if not (channel := self.server.channel()):
                return
            if channel is not self._channel:
                self._channel, self._told = channel, {}
            self._show(channel, pipeline)
            self._tell(channel, retained, connected)
            # The answer to a request follows the state that it led to, and so comes a turn later.
            if self._answered:
                channel.send(self._answered)
            self._answered = self._answer_one(channel, pipeline, answer)
        except Exception as error:
            self.server.stop()
            self._answered = None
            if self._complaint != (complaint := type(error).__name__):
                self._complaint = complaint
                _log.error("The set-up page failed (%s); starting it again", complaint)

    def _show(self, channel: Channel, pipeline: Pipeline) -> None:
        channel.flush()
        if pipeline.salience and pipeline.salience is not self._salience:
            self._salience = pipeline.salience
            channel.send({"view": _view(pipeline.salience, pipeline.observation)}, perishable=True)
        while self._events:
            channel.send({"event": self._events.popleft().to_json()})

    def _tell(self, channel: Channel, retained: Mapping[str, bytes], connected: bool) -> None:
        state = {leaf: retained.get(name) or b"null" for leaf, name in self._topics.items()} | {
            "connected": encode(connected),
            "calibration": encode(self._calibrator.describe()),
        }
        # While the server is behind, only the latest state is worth keeping for it.
        if state != self._told and not channel.behind:
            changed = {key: json.loads(new) for key, new in state.items() - self._told.items()}
            channel.send({"state": changed})
            self._told = state

    def _answer_one(self, channel: Channel, pipeline: Pipeline, answer: Answer) -> Message | None:
        """One for each turn, however many wait, so that frames come first."""
        if not (message := channel.receive()):
            return None
        request = Request(message["leaf"], message["fields"], message["request_id"])
        if request.leaf == "calibration":
            result = self._calibrator.answer(request, pipeline, answer)
        else:
            result = answer(request)
        return {"ticket": message["ticket"], "answer": json.loads(result)}


def _view(salience: SalienceMap, observation: Observation) -> Message:
    return {
        "t": salience.t,
        "aspect": salience.aspect,
        "grid": base64.b64encode(featureless(salience.grid).tobytes()).decode(),
        "tracks": [
            {
                "track": each.track,
                "box": each.box.edges,
                "label": each.label,
                "upright": round(each.upright, 2),
            }
            for each in observation.sightings
        ],
    }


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
        "schema": RemoteSettings.model_json_schema(),
        "steps": describe_steps(),
    }
    server = ServerProcess(listener, greeting)
    page = SetupPage(server, page_url(settings, listener.getsockname()[1], token), settings.node)
    print(f"Set-up page: {page.url}", flush=True)
    with listener:
        try:
            yield page
        finally:
            server.stop()


def _listen(settings: Settings, required: bool) -> socket.socket | None:
    address, port = settings.setup_address, settings.setup_port
    if port is None:
        return None
    family = socket.AF_INET6 if address.version == 6 else socket.AF_INET
    try:
        return socket.create_server((str(address), port), family=family)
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
