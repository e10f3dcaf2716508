"""Passes the camera's frames through the pipeline, and time when there are none."""

import time
from collections.abc import Callable
from typing import TYPE_CHECKING

from penumbra.capture.frame_limits import STOPPED_AFTER_S, TICK_AFTER_S
from penumbra.daemon.camera import Camera
from penumbra.daemon.health import Health
from penumbra.pipeline import Pipeline, Result
from penumbra.pipeline.effort import affordable_hold_s
from penumbra.pipeline.inputs import Tick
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
        report: Callable[[Result], None],
    ) -> None:
        self._report = report
        self._camera, self._pipeline, self._thumbnailer = camera, pipeline, thumbnailer
        self._health, self._page, self._clock = health, page, clock
        self._last_frame_at, self._last_frame_t = clock(), 0.0
        self._affordable_s = 0.0

    def watch(self) -> None:
        """Wait for a batch of frames, analyse it up to its first event, and report."""
        self.obey_the_mode()
        camera, hold = self._camera, self._camera.hold
        frame = camera.read(TURN_S + hold.seconds)
        if frame is None:
            hold.allow(0.0)
            self._pass_time()
            return
        leave_at = time.monotonic() + TURN_S
        while frame:
            result = self._pipeline.step(frame)
            if salience := result.salience:
                self._thumbnailer.push(salience, frame)
                self._health.rate.count(salience.t)
            goes_on = not result.events and camera.has_more and time.monotonic() < leave_at
            frame = camera.read(TURN_S) if goes_on else None
            if frame and self._page:
                self._page.follow(result)
        lag_s, span_s = camera.lag_s, result.t - self._last_frame_t
        self._last_frame_at, self._last_frame_t = self._clock() - lag_s, result.t
        # In the middle of a batch, a frame's age says nothing of how fast the board is.
        if not (result.events and camera.has_more and hold.seconds):
            self._affordable_s = affordable_hold_s(lag_s, span_s)
            self._health.lag_s = 0.0 if result.paused else lag_s
        hold.allow(min(result.hold_s, self._affordable_s) if self._may_hold else 0.0)
        self._report(result)

    def obey_the_mode(self) -> None:
        if self._pipeline.latest.paused:
            self._camera.pause()
            self._thumbnailer.close()
            self._health.lag_s = 0.0
        else:
            self._camera.open(self._pipeline.latest.t)

    @property
    def _may_hold(self) -> bool:
        return self._thumbnailer.takes_batches and not (self._page and self._page.in_use)

    def _pass_time(self) -> None:
        """Time waits out a stall, so that its frames follow the earlier ones without a gap."""
        silent_s = self._clock() - self._last_frame_at
        if silent_s < TICK_AFTER_S or self._camera.ended or self._camera.may_catch_up:
            self._report(self._pipeline.latest.without_news())
            return
        t, stopped_t = self._last_frame_t + silent_s, self._last_frame_t + STOPPED_AFTER_S
        # Blindness counts from when the frames stopped, however long they were waited for.
        times = [stopped_t + 0.01, t] if self._pipeline.latest.t < stopped_t < t - 0.01 else [t]
        cause = "certificate" if self._camera.pin.changed else "no_frames"
        for each in times:
            self._report(self._pipeline.step(Tick(each, cause)))
