"""Passes the camera's frames through the pipeline, and time when there are none."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from penumbra.capture.frame_limits import STOPPED_AFTER_S, TICK_AFTER_S
from penumbra.contract.events import Event
from penumbra.daemon.camera import Camera
from penumbra.daemon.health import Health
from penumbra.daemon.holding import affordable_hold_s, harmless_hold_s
from penumbra.pipeline import Pipeline
from penumbra.thumbnails.thumbnailer import Thumbnailer

if TYPE_CHECKING:
    from penumbra.setup_page.bridge import SetupPage

TURN_S = 0.15  #: longer than from frame to frame, so that the loop wakes only for frames


class Watcher:
    def __init__(
        self,
        camera: Camera,
        pipeline: Pipeline,
        thumbnailer: Thumbnailer,
        health: Health,
        page: "SetupPage | None",
        clock: Callable[[], float],
    ) -> None:
        self._camera, self._pipeline, self._thumbnailer = camera, pipeline, thumbnailer
        self._health, self._page, self._clock = health, page, clock
        self._last_frame_at, self._last_frame_t = clock(), 0.0
        self._affordable_s = 0.0

    def watch(self) -> list[Event]:
        """Wait for a batch of frames, and analyse it up to its first event."""
        self.obey_the_mode()
        camera, pipeline, hold = self._camera, self._pipeline, self._camera.hold
        frame = camera.read(TURN_S + hold.seconds)
        if frame is None:
            hold.allow(0.0)
            return self._pass_time()
        leave_at = time.monotonic() + TURN_S
        while frame:
            events = pipeline.push(frame)
            if salience := pipeline.salience:
                self._thumbnailer.push(salience, frame)
                self._health.rate.count(salience.t)
            if self._page:
                self._page.show(pipeline)
            goes_on = not events and camera.has_more and time.monotonic() < leave_at
            frame = camera.read(TURN_S) if goes_on else None
        lag_s, span_s = camera.lag_s, pipeline.now - self._last_frame_t
        self._last_frame_at, self._last_frame_t = self._clock() - lag_s, pipeline.now
        # In the middle of a batch, a frame's age says nothing of how fast the board is.
        if not (events and camera.has_more and hold.seconds):
            self._affordable_s = affordable_hold_s(lag_s, span_s)
            self._health.lag_s = 0.0 if pipeline.paused else lag_s
        hold.allow(min(harmless_hold_s(pipeline), self._affordable_s) if self._may_hold else 0.0)
        return events

    def obey_the_mode(self) -> None:
        if self._pipeline.paused:
            self._camera.pause()
            self._thumbnailer.close()
            self._health.lag_s = 0.0
        else:
            self._camera.open(self._pipeline.now)

    @property
    def _may_hold(self) -> bool:
        return self._thumbnailer.takes_batches and not (self._page and self._page.in_use)

    def _pass_time(self) -> list[Event]:
        """Time waits out a stall, so that its frames follow the earlier ones without a gap."""
        silent_s = self._clock() - self._last_frame_at
        if silent_s < TICK_AFTER_S or self._camera.ended or self._camera.may_catch_up:
            return []
        t, stopped_t = self._last_frame_t + silent_s, self._last_frame_t + STOPPED_AFTER_S
        # Blindness counts from when the frames stopped, however long they were waited for.
        times = [stopped_t + 0.01, t] if self._pipeline.now < stopped_t < t - 0.01 else [t]
        return [event for each in times for event in self._pipeline.tick(each)]
