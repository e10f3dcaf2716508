"""The source, which a pause closes and its end opens again."""

import time
from collections.abc import Callable
from pathlib import Path

from penumbra.capture.address import parse_source
from penumbra.capture.frame import Frame
from penumbra.capture.hold import Hold
from penumbra.capture.live import LiveSource
from penumbra.capture.pin import CertificatePin
from penumbra.capture.settings import CameraSettings
from penumbra.capture.sources import Source, check_source, open_source


class Camera:
    def __init__(
        self,
        open_at: Callable[[float], Source],
        *,
        live: bool = True,
        hold: Hold | None = None,
        pin: CertificatePin | None = None,
    ) -> None:
        """`open_at` takes the stream time to count from. A camera is left closed until `open`."""
        self.live = live
        self.hold = hold or Hold()
        self.pin = pin or CertificatePin(None)
        self._open_at = open_at
        self._source = None if live else open_at(0.0)

    @classmethod
    def named_in(cls, settings: CameraSettings) -> "Camera":
        """Raises `InputError` for what waiting cannot cure."""
        live = not isinstance(parse_source(settings), Path)
        if live:
            check_source(settings)
        hold, pin = Hold(), CertificatePin(settings.pin_file, saves=True)
        return cls(
            lambda t: open_source(settings, start_s=t, hold=hold, pin=pin),
            live=live,
            hold=hold,
            pin=pin,
        )

    @property
    def ended(self) -> bool:
        return self._source is not None and self._source.ended

    @property
    def hung(self) -> bool:
        return self._source is not None and not self._source.alive

    @property
    def may_catch_up(self) -> bool:
        """Whether it has only stalled, and the frames that are missing may still come."""
        return isinstance(self._source, LiveSource) and self._source.may_catch_up

    @property
    def lag_s(self) -> float:
        return self._source.lag_s if self._source else 0.0

    @property
    def has_more(self) -> bool:
        return self._source is not None and self._source.has_more

    def open(self, start_s: float) -> None:
        self._source = self._source or self._open_at(start_s)

    def hurry(self) -> None:
        """Something waits for the node's attention. Safe from any thread or a signal handler."""
        self.hold.hurry()
        if isinstance(source := self._source, LiveSource):
            source.wake()

    def pause(self) -> None:
        """A file plays on unwatched, as the room's life does."""
        if self.live:
            self.close()

    def read(self, timeout_s: float) -> Frame | None:
        if self._source:
            return self._source.read(timeout_s)
        time.sleep(timeout_s)
        return None

    def close(self) -> None:
        self.hold.allow(0.0)
        if self._source:
            self._source.close()
        self._source = None
