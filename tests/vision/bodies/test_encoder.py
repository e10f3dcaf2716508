"""Watching on without the encoder."""

import json
import os
import shutil
import threading

import pytest

from penumbra.capture.frame import Frame
from penumbra.pipeline import Pipeline
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.encoder import FILE_NAME, FOLDER_VARIABLE, encoder_path
from penumbra.vision.bodies.looker import Looker
from tests.support.home import a_fall, lying_still, write_video
from tests.support.node import penumbra
from tests.support.scenes import shipped_model


def spoil(folder, how):
    if how != "missing":
        shutil.copy(encoder_path().with_suffix(".crc"), folder)
        whole = encoder_path().read_bytes()
        flipped = whole[:5_000_000] + bytes([whole[5_000_000] ^ 1]) + whole[5_000_001:]
        spoilt = {
            "cut off": whole[:-100],
            "a bit": flipped,
            "wrong": shipped_model().path.read_bytes(),
        }
        (folder / FILE_NAME).write_bytes(spoilt[how])


@pytest.mark.parametrize("how", ["missing", "cut off", "a bit", "wrong"])
def test_a_bad_encoder_gives_one_line_and_the_fall_is_still_seen(tmp_path, how):
    spoil(tmp_path, how)
    video = write_video(tmp_path / "fall.mp4", a_fall())
    result = penumbra("analyze", video, env=os.environ | {FOLDER_VARIABLE: str(tmp_path)})
    (line,) = result.stderr.splitlines()
    assert "fetch-encoder" in line
    assert "fall_suspected" in [json.loads(e)["event_type"] for e in result.stdout.splitlines()]


@pytest.mark.parametrize("fails", [False, True], ids=["hangs", "fails"])
def test_a_look_that_never_comes_delays_no_alert_and_is_noticed(fails):
    released = threading.Event()

    class Stuck:
        def tokens(self, _crop):
            if not fails:
                released.wait()
            raise RuntimeError

    pipeline = Pipeline(RemoteSettings(), shipped_model(), looker=Looker(Stuck(), waits=False))
    try:
        pictures = enumerate([*a_fall(), *lying_still(16)])
        events = [
            e for n, picture in pictures for e in pipeline.step(Frame(n / 10, picture)).events
        ]
        pipeline.step(Frame(100, next(lying_still(1))))
    finally:
        released.set()
    suspected, confirmed = (event for event in events if "incident" in event.details)
    assert confirmed.t == pytest.approx(suspected.t + 15, abs=0.11)
    assert not pipeline.latest.can_look
