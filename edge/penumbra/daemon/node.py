"""The processing loop."""

import logging
import time
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

from penumbra.care.blindness import CAUSES
from penumbra.care.commands import PowerCut, SetLocalTime
from penumbra.contract import messages
from penumbra.contract.errors import RequestError
from penumbra.contract.events import Event
from penumbra.contract.faults import fault_fields
from penumbra.contract.topics import REQUESTS, encode
from penumbra.daemon import state_folder, wall_clock
from penumbra.daemon.alert_program import AlertProgram
from penumbra.daemon.camera import Camera
from penumbra.daemon.commands import carry_out
from penumbra.daemon.faults import NodeFaults
from penumbra.daemon.health import Health
from penumbra.daemon.neighbours import Neighbours
from penumbra.daemon.reporter import Reporter
from penumbra.daemon.saved_state import this_boot
from penumbra.daemon.state_reader import mend, read_state
from penumbra.daemon.stored_lessons import StoredLessons
from penumbra.daemon.watching import TURN_S, Watcher
from penumbra.link.broker import Broker
from penumbra.link.discovery import describe_device, discovery_topic
from penumbra.link.outbox import Outbox
from penumbra.link.requests import Request
from penumbra.link.session import Link
from penumbra.pipeline import Pipeline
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
        self._outbox = Outbox(folder / state_folder.OUTBOX, mend)
        self._lessons = StoredLessons(model, folder / state_folder.LESSONS)
        saved = read_state(self._outbox.state, self._outbox.salvaged)
        self._pipeline = Pipeline(
            self._changes.in_force,
            model,
            live=camera.live,
            saved=saved,
            mode=saved.mode.resumed(),
            learner=self._lessons.learner,
            looker=looker,
        )
        self._care = care = self._pipeline.care
        if saved.boot_id != this_boot():
            care.command(PowerCut())
        self._panel: Panel | None = None
        if settings.serves_resident:
            from penumbra.resident import panel

            self._panel = panel.Panel(settings, self._pipeline, camera.hurry)
        birth_topic = f"{settings.discovery_prefix}/status" if settings.discovery else None
        self._link = Link(
            broker,
            settings.node,
            self._outbox,
            birth_topic=birth_topic,
            neighbourly=bool(settings.home),
            on_message=camera.hurry,
        )
        self._neighbours = Neighbours(settings.home, self._link, care) if settings.home else None
        self._thumbnailer = Thumbnailer(settings.thumbnail_style)
        self._reporter = Reporter(
            settings, self._pipeline, self._link, self._thumbnailer, self._program, saved
        )
        self._health = Health(folder, model, clock)
        self._service = ServiceManager()
        files = self._changes.file, self._lessons.file
        self._faults = NodeFaults(
            folder,
            self._pipeline,
            self._link,
            self._outbox,
            files,
            self._program,
            wants_encoder=settings.encoder,
        )
        if resident := self._panel:
            self._faults.in_the_room = lambda: resident.faults
        self._watcher = Watcher(
            camera, self._pipeline, self._thumbnailer, self._health, page, clock
        )
        if settings.discovery:
            device = describe_device(settings.node, RemoteSettings.model_json_schema())
            name = discovery_topic(settings.discovery_prefix, settings.node)
            self._link.send(retained={name: encode(device)})

    def stop(self) -> None:
        """Safe to call from a signal handler or another thread."""
        self._stopping = True
        self._camera.hurry()

    def run(self) -> None:
        """Until `stop`, or the end of a file. A file's `InputError` comes after its events."""
        self._care.command(SetLocalTime(wall_clock.local_time()))
        self._faults.look_again()
        self._report([], save=bool(self._outbox.salvaged))
        self._publish_config()
        self._publish_lessons()
        self._link.keep_running()
        self._service.ready()
        try:
            while not self._stopping and not self._camera.ended:
                self._turn()
        finally:
            self._service.stopping()
            state = self._care.snapshot()
            waiting = state.incidents or state.wait.expected or state.wait.last
            self._report(self._pipeline.finish(), save=bool(waiting))
            if not self._camera.live:
                self._deliver_the_rest()
            self._program.close()
            self._report([])
            self._link.stop()
            if self._panel:
                self._panel.close()
            self._thumbnailer.close()

    def _turn(self) -> None:
        self._report(self._watcher.watch())
        self._camera.hold.relax()
        if self._panel and (events := self._panel.take_presses()):
            self._report(events)
        if self._neighbours:
            self._report(self._neighbours.exchange(self._pipeline.now))
        for request in self._link.inbox.take():
            self._link.reply(REQUESTS[request.leaf], self._answer(request))
        if self._page:
            self._page.attend(self._pipeline, self._link, self._answer)
        self._keep_lessons()
        self._link.keep_running()
        if self._health.is_due:
            self._check_health()
        # An open incident's countdown matters more than a camera that a restart might cure.
        if self._camera.hung and all(each.confirmed for each in self._care.status.incidents):
            raise CameraHungError
        self._service.feed_watchdog()

    def _answer(self, request: Request) -> bytes:
        try:
            outcome = carry_out(request, self._pipeline, self._changes, self._faults)
        except RequestError as error:
            return request.refusal(error.code, str(error))
        if outcome.settings_by:
            self._reporter.note_change(outcome.settings_by.by)
        self._report(outcome.events)
        self._faults.look_again()
        self._publish_config()
        self._keep_lessons()
        self._watcher.obey_the_mode()
        return request.answer(note=outcome.note, learned=outcome.learned)

    def _report(self, events: Sequence[Event], *, save: bool = False) -> None:
        if self._page:
            self._page.hear(events)
        self._reporter.report(events, self._faults.now(), save=save)
        if self._panel:
            self._panel.follow(events, lambda: bool(self._link.undelivered()))

    def _check_health(self) -> None:
        self._care.command(SetLocalTime(wall_clock.local_time()))
        self._link.send()  # has the outbox try a failed disk again
        for file in self._faults.files:
            file.try_again()
        self._faults.look_again()
        cause = self._care.status.blind_cause
        health: dict[str, Any] = self._health.take(self._pipeline.now) | {
            "outbox_depth": len(self._outbox),
            "instance": self._link.instance,
            "blind": self._pipeline.blind,
            "encoder": self._pipeline.can_look,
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
