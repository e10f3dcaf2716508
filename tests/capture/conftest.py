from contextlib import ExitStack, closing
from functools import partial

import pytest

from penumbra.capture import live
from penumbra.capture.settings import CameraSettings
from penumbra.capture.sources import open_source


@pytest.fixture
def opened(monkeypatch):
    """Opens sources that retry sooner than a node's, and closes them after the test."""
    real = live.Timeouts
    hasty = {"silence_s": 2.0, "first_retry_s": 0.001, "longest_retry_s": 0.1}
    with ExitStack() as stack:

        def open_hasty(source, timeouts=None, hold=None, pin=None, **settings):
            monkeypatch.setattr(live, "Timeouts", partial(real, **hasty | (timeouts or {})))
            settings = CameraSettings(source=str(source), **settings)
            return stack.enter_context(closing(open_source(settings, hold=hold, pin=pin)))

        yield open_hasty
