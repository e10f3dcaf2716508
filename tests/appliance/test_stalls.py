"""A fall during a stall of the network, played to the real node in real time."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import cv2
import pytest

from penumbra.capture.file import VideoFile
from penumbra.daemon.camera import Camera
from penumbra.daemon.node import Node
from penumbra.recognition.model import Model
from penumbra.settings import Settings
from penumbra_calibration.data.manifest import read_manifest
from tests.support.broker import PATIENCE_S, Mosquitto, wait_until
from tests.support.home import LEAD_IN_S, a_fall, fall_pictures, lying_still, with_noise
from tests.support.stalls import RATE_HZ, StallingCamera, as_h264, as_mjpeg

SETTLE_S = 3
REAL_FALLS = 12


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


def events_of(folder, broker, chunks, stall_from_s, stall_s=3.0):
    """The types of the events that a node sends. It is named after its folder."""
    folder.mkdir()
    served = StallingCamera(chunks, stall_from_s, stall_s)
    settings = Settings(node=folder.name, state_dir=folder, source=served.url, broker=broker.url)
    carer = broker.subscribe(f"penumbra/{folder.name}/#")
    with closing(Camera.named_in(settings)) as camera:
        node = Node(settings, Model(), camera, settings.resolve_broker())
        (thread := threading.Thread(target=node.run)).start()
        try:
            assert served.over.wait(2 * PATIENCE_S)
            wait_until(lambda: not camera.may_catch_up)
        finally:
            node.stop()
            thread.join()
    carer.wait_for("availability", lambda message: message.payload == b"offline")
    return [event["event_type"] for event in carer.events()]


@pytest.mark.parametrize("encode", [as_mjpeg, as_h264])
def test_a_fall_during_a_stall_is_caught_late(tmp_path, broker, encode):
    still = with_noise(fall_pictures()[:1] * SETTLE_S * RATE_HZ)
    chunks = encode([*still, *a_fall(), *lying_still(2)])
    events = events_of(tmp_path / "flat", broker, chunks, SETTLE_S + LEAD_IN_S - 0.5)
    assert events.count("fall_suspected") == 1
    assert "blind" not in events


def pictures_around(entry, fall):
    """From 6 s before the fall to 6 s after its start. A shorter clip's ends are held."""
    frames = [
        (
            frame.t,
            cv2.resize(
                frame.luma, (320, 2 * round(160 / frame.aspect)), interpolation=cv2.INTER_AREA
            ),
        )
        for frame in VideoFile(entry.path)
    ]
    times = (fall.start - 6 + n / RATE_HZ for n in range(12 * RATE_HZ))
    return [min(frames, key=lambda frame: abs(frame[0] - t))[1] for t in times]


@pytest.mark.extended
@pytest.mark.timeout(3600)
def test_no_real_fall_is_lost_to_a_stall(tmp_path, broker, data):
    entries = read_manifest(data / "home")
    falls = [(e, s) for e in entries for s in e.segments if s.label == "fall"]
    trials = {}
    with ThreadPoolExecutor(5) as pool:
        for number, fall in enumerate(falls[:: len(falls) // REAL_FALLS][:REAL_FALLS]):
            pictures = pictures_around(*fall)
            for encode in (as_mjpeg, as_h264):
                chunks = encode(pictures)
                for when, stall in {"no": (0, 0), "before": (5.5, 3), "amid": (6.5, 3)}.items():
                    folder = tmp_path / f"{number}-{encode.__name__}-{when}"
                    trial = pool.submit(events_of, folder, broker, chunks, *stall)
                    trials.setdefault((encode.__name__, when), []).append(trial)
    caught = {
        kind: {n for n, trial in enumerate(each) if "fall_suspected" in trial.result()}
        for kind, each in trials.items()
    }
    for (name, when), numbers in caught.items():
        print(f"{name}, stall {when}: {len(numbers)} of {REAL_FALLS} caught: {sorted(numbers)}")
    assert all(numbers >= caught[name, "no"] for (name, _), numbers in caught.items())
    assert len(caught["as_mjpeg", "no"]) > REAL_FALLS / 2
