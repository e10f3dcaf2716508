"""The processing loop."""

import logging
import time
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from penumbra.care.blindness import CAUSES
from penumbra.care.commands import PowerCut, SetLocalTime
from penumbra.contract import messages
from penumbra.contract.faults import fault_fields
from penumbra.contract.topics import REQUESTS, encode
from penumbra.daemon import state_folder, wall_clock
from penumbra.daemon.alert_program import AlertProgram
from penumbra.daemon.camera import Camera
from penumbra.daemon.commands import Requests
from penumbra.daemon.faults import NodeFaults
from penumbra.daemon.health import Health
from penumbra.daemon.neighbours import Neighbours
from penumbra.daemon.reporter import Reporter
from penumbra.daemon.saved_state import this_boot
from penumbra.daemon.state_reader import read_state
from penumbra.daemon.stored_lessons import StoredLessons
from penumbra.daemon.watching import TURN_S, Watcher
from penumbra.link.broker import Broker
from penumbra.link.discovery import describe_device, discovery_topic
from penumbra.link.last_address import LastAddress
from penumbra.link.outbox import Outbox
from penumbra.link.requests import Order, Request
from penumbra.link.session import Link
from penumbra.pipeline import Pipeline, Result, inputs
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings, Settings
from penumbra.settings.changes import RemoteChanges
from penumbra.system.notify import ServiceManager
from penumbra.thumbnails.thumbnailer import Thumbnailer
from penumbra.vision.bodies.looker import Looker

if TYPE_CHECKING:
    from penumbra.resident.panel import Panel
    from penumbra.setup_page.bridge import SetupPage

_log = logging.getLogger(__name__)

_DELIVER_AT_END_S = 30.0


class CameraHungError(RuntimeError):
    """Only a new process can bring frames back."""


class Node:
    """Runs the pipeline between a camera and a broker.

    The caller holds the state folder's lock, and closes the camera.
    """

    def __init__(
        self,
        settings: Settings,
        model: Model,
        camera: Camera,
        broker: Broker,
        *,
        clock: Callable[[], float] = time.monotonic,
        page: "SetupPage | None" = None,
        looker: Looker | None = None,
    ) -> None:
        folder = settings.state_folder
        self._program = AlertProgram(settings)
        self._camera = camera
        self._page = page
        self._stopping = False
        self._changes = RemoteChanges(settings.remote, folder / state_folder.REMOTE_SETTINGS)
        self._outbox = Outbox(folder / state_folder.OUTBOX, read_state)
        self._lessons = StoredLessons(model, folder)
        saved = read_state(self._outbox.state)
        self._pipeline = Pipeline(
            self._changes.in_force,
            model,
            live=camera.live,
            saved=saved,
            mode=saved.mode.resumed(),
            learner=self._lessons.learner,
            looker=looker,
        )
        #: From the buttons, other nodes, MQTT and the page, in that order on each turn.
        self._queue: deque[inputs.Command | Order] = deque()
        if saved.boot_id != this_boot():
            self._pipeline.step(PowerCut())
        self._panel: Panel | None = None
        if settings.serves_resident:
            from penumbra.resident import panel

            self._panel = panel.Panel(settings, self._pipeline.latest, camera.hurry)
        birth_topic = f"{settings.discovery_prefix}/status" if settings.discovery else None
        self._link = Link(
            replace(broker, last_address=LastAddress(folder)),
            settings.node,
            self._outbox,
            birth_topic=birth_topic,
            neighbourly=bool(settings.home),
            on_message=camera.hurry,
        )
        self._neighbours = Neighbours(settings.home, self._link) if settings.home else None
        self._thumbnailer = Thumbnailer(settings.thumbnail_style)
        self._reporter = Reporter(
            settings, self._pipeline, self._link, self._thumbnailer, self._program, saved
        )
        self._health = Health(folder, model, clock)
        self._service = ServiceManager()
        files = self._changes.file, self._lessons.file, self._lessons.alarms_file
        self._faults = NodeFaults(
            folder,
            self._pipeline,
            self._link,
            self._outbox,
            files,
            self._program,
            model,
            wants_encoder=settings.encoder,
            wants_second_check=settings.second_check,
            tells_of_bed=settings.publish_presence or "left_bed" in settings.alert_program_events,
        )
        if resident := self._panel:
            self._faults.in_the_room = lambda: resident.faults
        self._watcher = Watcher(
            camera, self._pipeline, self._thumbnailer, self._health, page, clock, self._report
        )
        self._requests = Requests(
            self._step, self._changes, self._faults, camera.pin, self._reporter.note_change
        )
        if settings.discovery:
            reachable = not settings.setup_address.is_loopback
            device = describe_device(
                settings.node,
                RemoteSettings.model_json_schema(),
                presence=settings.publish_presence,
                page=page.url.partition("?")[0] if page and reachable else None,
            )
            name = discovery_topic(settings.discovery_prefix, settings.node)
            self._link.send(retained={name: encode(device)})

    def stop(self) -> None:
        """Safe to call from a signal handler or another thread."""
        self._stopping = True
        self._camera.hurry()

    def run(self) -> None:
        """Until `stop`, or the end of a file. A file's `InputError` comes after its events."""
        self._pipeline.step(SetLocalTime(wall_clock.local_time()))
        self._faults.look_again()
        self._report(self._pipeline.latest)
        self._publish_config()
        self._publish_lessons()
        self._link.keep_running()
        self._service.ready()
        try:
            while not self._stopping and not self._camera.ended:
                self._turn()
        finally:
            self._service.stopping()
            state = self._pipeline.snapshot()
            waiting = state.incidents or state.people or state.questions
            self._report(self._pipeline.step(inputs.Finish()), save=bool(waiting))
            if not self._camera.live:
                self._deliver_the_rest()
            self._program.close()
            self._report(self._pipeline.latest.without_news())
            self._link.stop()
            if self._panel:
                self._panel.close()
            self._thumbnailer.close()

    def _turn(self) -> None:
        self._watcher.watch()
        self._camera.hold.relax()
        self._fill_queue()
        while self._queue:
            if isinstance(waiting := self._queue.popleft(), Order):
                waiting.reply(self._answer(waiting.request))
            else:
                self._step(waiting)
        if self._page:
            self._page.attend(self._pipeline, self._link)
        self._keep_lessons()
        self._link.keep_running()
        if self._health.is_due:
            self._check_health()
        # An open incident's countdown matters more than a camera that a restart might cure.
        incidents = self._pipeline.latest.status.incidents
        if self._camera.hung and all(each.confirmed for each in incidents):
            raise CameraHungError
        self._service.feed_watchdog()
        self._service.report(self._what_stops_alerts())

    def _what_stops_alerts(self) -> str:
        if self._pipeline.latest.status.blind == "no_frames":
            return "the camera sends no pictures"
        return "" if self._link.connected else "it cannot reach the broker"

    def _fill_queue(self) -> None:
        now = self._pipeline.latest
        if self._panel:
            self._queue += self._panel.take(now)
        if self._neighbours:
            self._neighbours.tell(now)
            self._queue += self._neighbours.take()
        for request in self._link.inbox.take():
            self._queue.append(Order(request, partial(self._link.reply, REQUESTS[request.leaf])))
        if self._page:
            self._queue += self._page.take()

    def _answer(self, request: Request) -> bytes:
        if self._page and request.leaf not in REQUESTS:
            return self._page.answer_own(request, self._pipeline, self._answer)
        answer = self._requests.answer(request, self._pipeline.latest)
        self._faults.look_again()
        self._report(self._pipeline.latest.without_news())
        self._publish_config()
        self._keep_lessons()
        self._watcher.obey_the_mode()
        return answer

    def _step(self, command: inputs.Command) -> Result:
        self._report(result := self._pipeline.step(command))
        return result

    def _report(self, result: Result, *, save: bool = False) -> None:
        self._reporter.report(result, self._faults.now(), save=save)
        if self._panel:
            self._panel.follow(result, lambda: bool(self._link.undelivered()))
        if self._page:
            self._page.follow(result)

    def _check_health(self) -> None:
        self._pipeline.step(SetLocalTime(wall_clock.local_time()))
        self._link.send()  # has the outbox try a failed disk again
        for file in self._faults.files:
            file.try_again()
        self._faults.look_again()
        now = self._pipeline.latest
        cause = now.status.blind_cause
        health: dict[str, Any] = self._health.take(now.t) | {
            "outbox_depth": len(self._outbox),
            "instance": self._link.instance,
            "blind": now.status.blind,
            "encoder": now.can_look,
            "blind_cause": cause,
            "blind_remedy": cause and CAUSES[cause].remedy,
            **fault_fields(self._faults.now()),
        }
        self._reporter.retain("health", messages.Health.model_construct(**health).to_json())

    def _publish_config(self) -> None:
        self._reporter.retain("config", self._changes.in_force.model_dump(mode="json"))

    def _keep_lessons(self) -> None:
        if self._lessons.keep():
            self._publish_lessons()

    def _publish_lessons(self) -> None:
        self._reporter.retain("lessons", {"lessons": self._lessons.learner.summary()})

    def _deliver_the_rest(self) -> None:
        deadline = time.monotonic() + _DELIVER_AT_END_S
        while not self._stopping and not self._link.drain(TURN_S):
            self._service.feed_watchdog()
            if time.monotonic() > deadline:
                _log.warning(
                    "Events not delivered: %d. Alerts wait for the next run", len(self._outbox)
                )
                return
