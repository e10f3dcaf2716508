"""The processing loop."""

import logging
import time
from collections.abc import Callable, Sequence
from datetime import datetime
from typing import TYPE_CHECKING

from penumbra.daemon import state_folder
from penumbra.daemon.alert_program import AlertProgram
from penumbra.daemon.camera import Camera
from penumbra.daemon.commands import carry_out
from penumbra.daemon.memory import recall, this_boot
from penumbra.daemon.neighbours import Neighbours
from penumbra.daemon.reporter import Reporter
from penumbra.events import Event
from penumbra.frame_rate import FrameRate
from penumbra.link.broker import Broker
from penumbra.link.discovery import describe_device, discovery_topic
from penumbra.link.outbox import Outbox
from penumbra.link.requests import Request
from penumbra.link.session import Link
from penumbra.link.topics import REQUESTS, encode
from penumbra.pipeline import Pipeline
from penumbra.privacy.thumbnail import Thumbnailer
from penumbra.recognition.model import Model
from penumbra.settings import RemoteSettings, Settings
from penumbra.settings.changes import RefusedError, RemoteChanges
from penumbra.system.clock import clock_is_synchronised
from penumbra.system.notify import ServiceManager
from penumbra.system.signs import SignsMeter

if TYPE_CHECKING:
    from penumbra.setup_page.bridge import SetupPage

_log = logging.getLogger(__name__)

_TURN_S = 0.1
_TICK_AFTER_S = 0.5
_FIRST_HEALTH_AFTER_S = 2.0
_HEALTH_EVERY_S = 10.0
_DELIVER_AT_END_S = 30.0


class CameraHungError(RuntimeError):
    """Only a new process can bring frames back."""


class Node:
    """The caller holds the state folder's lock, and closes the camera."""

    def __init__(
        self,
        settings: Settings,
        model: Model,
        camera: Camera,
        broker: Broker,
        *,
        clock: Callable[[], float] = time.monotonic,
        page: "SetupPage | None" = None,
    ) -> None:
        folder = settings.state_folder
        self._program = AlertProgram(settings)
        self._camera = camera
        self._page = page
        self._clock = clock
        self._stopping = False
        self._changes = RemoteChanges(settings.remote, folder / state_folder.REMOTE_SETTINGS)
        self._outbox = Outbox(folder / state_folder.OUTBOX)
        memory = recall(self._outbox.state)
        self._pipeline = Pipeline(
            self._changes.in_force,
            model,
            live=camera.live,
            handover=memory.handover,
            moved=memory.moved,
        )
        vigil = self._pipeline.vigil
        if memory.boot_id != this_boot():
            vigil.presence.interrupt()
        birth_topic = f"{settings.discovery_prefix}/status" if settings.discovery else None
        self._link = Link(
            broker,
            settings.node,
            self._outbox,
            birth_topic=birth_topic,
            neighbourly=bool(settings.home),
        )
        self._neighbours = Neighbours(settings.home, self._link, vigil) if settings.home else None
        self._thumbnailer = Thumbnailer(settings.thumbnail_style)
        self._reporter = Reporter(
            settings, self._pipeline, self._link, self._thumbnailer, self._program, memory
        )
        self._rate = FrameRate("the camera")
        self._signs = SignsMeter(folder)
        self._service = ServiceManager()
        self._lag_s = 0.0
        self._clock_is_missed = False
        self._last_frame_at, self._last_frame_t = clock(), 0.0
        self._next_health_at = clock() + _FIRST_HEALTH_AFTER_S
        if settings.discovery:
            device = describe_device(settings.node, RemoteSettings.model_json_schema())
            name = discovery_topic(settings.discovery_prefix, settings.node)
            self._link.send(retained={name: encode(device)})

    def stop(self) -> None:
        """Safe to call from a signal handler or another thread."""
        self._stopping = True

    def run(self) -> None:
        """Until `stop`, or the end of a file. A file's `InputError` comes after its events."""
        self._report([])
        self._publish_config()
        self._link.keep_running()
        self._service.ready()
        try:
            while not self._stopping and not self._camera.ended:
                self._turn()
        finally:
            self._service.stopping()
            waiting = self._pipeline.incidents.open or self._pipeline.vigil.presence.is_waiting
            self._report(self._pipeline.finish(), save=bool(waiting))
            if not self._camera.live:
                self._deliver_the_rest()
            self._link.stop()
            self._program.close()
            self._thumbnailer.close()

    def _turn(self) -> None:
        self._report(self._watch())
        if self._neighbours:
            self._report(self._neighbours.exchange(self._pipeline.now))
        for request in self._link.inbox.take():
            self._link.reply(REQUESTS[request.leaf], self._answer(request))
        if self._page:
            retained, connected = self._link.retained(), self._link.connected
            self._page.attend(self._pipeline, retained, self._answer, connected=connected)
        self._link.keep_running()
        if self._clock() >= self._next_health_at:
            self._next_health_at = self._clock() + _HEALTH_EVERY_S
            self._publish_health()
            self._tell_the_time()
        # An open incident's countdown matters more than a camera that a restart might cure.
        counting = any(not incident.confirmed for incident in self._pipeline.incidents.open)
        if self._camera.hung and not counting:
            raise CameraHungError
        self._service.feed_watchdog()

    def _watch(self) -> list[Event]:
        self._obey_the_mode()
        frame = self._camera.read(_TURN_S)
        if frame is None:
            silent_s = self._clock() - self._last_frame_at
            if silent_s < _TICK_AFTER_S or self._camera.ended:
                return []
            return self._pipeline.tick(self._last_frame_t + silent_s)
        events = self._pipeline.push(frame)
        self._last_frame_at, self._last_frame_t = self._clock(), self._pipeline.now
        if salience := self._pipeline.salience:
            self._thumbnailer.push(salience, frame)
            self._rate.count(salience.t)
            self._lag_s = self._camera.lag_s
        return events

    def _obey_the_mode(self) -> None:
        if self._pipeline.paused:
            self._camera.pause()
            self._thumbnailer.close()
            self._lag_s = 0.0
        else:
            self._camera.open(self._pipeline.now)

    def _tell_the_time(self) -> None:
        """Not by a clock that may be wrong, which would wake the family at night."""
        presence, now = self._pipeline.vigil.presence, datetime.now()
        trusted = clock_is_synchronised()
        presence.local_time = now.time() if trusted else None
        self._clock_is_missed = not trusted and any(zone.up_by for zone in presence.zones)

    def _answer(self, request: Request) -> bytes:
        try:
            outcome = carry_out(request, self._pipeline, self._changes)
        except RefusedError as refusal:
            return request.answer(error=str(refusal))
        self._report(outcome.events)
        self._publish_config()
        self._obey_the_mode()
        return request.answer(note=outcome.note)

    def _report(self, events: Sequence[Event], *, save: bool = False) -> None:
        if self._page:
            self._page.hear(events)
        faults = {
            "disk": not self._outbox.on_disk,
            "name_clash": self._link.name_clash,
            "alert_program": self._program.failing,
            "clock": self._clock_is_missed,
        }
        self._reporter.report(events, [name for name, found in faults.items() if found], save=save)

    def _publish_config(self) -> None:
        self._reporter.retain("config", self._changes.in_force.model_dump(mode="json"))

    def _publish_health(self) -> None:
        health = {
            "fps": round(self._rate.hz(self._pipeline.now), 1),
            "lag_s": round(self._lag_s, 3),
            "outbox_depth": len(self._outbox),
            **self._signs.read(),
            "instance": self._link.instance,
            "t": round(self._pipeline.now, 1),
        }
        self._reporter.retain("health", health)

    def _deliver_the_rest(self) -> None:
        deadline = time.monotonic() + _DELIVER_AT_END_S
        while not self._stopping and not self._link.drain(_TURN_S):
            self._service.feed_watchdog()
            if time.monotonic() > deadline:
                _log.warning(
                    "Events not delivered: %d. Alerts wait for the next run", len(self._outbox)
                )
                return
