"""Made the files in `v1`, from generated scenes. It runs only in a checkout of 46c87cb:

    PYTHONPATH=. python PATH/TO/make_v1.py FOLDER

The files stand for what users have stored, so they are never made again or edited.
"""

import json
import shutil
import socket
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

import numpy as np
from penumbra.privacy.salience import LiveSalience

from penumbra.capture.frame import Frame
from penumbra.learning import learner
from penumbra.recognition.model import Model
from penumbra.recognition.windows import WindowStream
from penumbra.system.backup import write_backup
from penumbra_calibration.data.cache import SalienceCache
from penumbra_calibration.scenes.generated import generated_clips
from penumbra_calibration.training.recipe import Recipe, Trainer
from tests.support.broker import Mosquitto, free_port
from tests.support.home import STEP_S, Home, a_fall, lying_still

CONFIG = """\
source = "picam"
node = "flat"
broker = "mqtt://localhost:1883"
remind_every_s = 300

[[zones]]
name = "Television"
kind = "ignore"
polygon = [[0.8, 0.1], [0.95, 0.1], [0.95, 0.25], [0.8, 0.25]]
"""
BED = [[0.85, 0.7], [1, 0.7], [1, 1], [0.85, 1]]
DOOR = [[0, 0.1], [0.08, 0.1], [0.08, 0.5], [0, 0.5]]
REMOTE = {
    "fall_threshold": 0.5,
    "confirm_after_s": 20,
    "inactivity_after_s": 25,
    "zones": [
        {"name": "Zoë's bed", "kind": "rest", "polygon": BED, "limit_s": 36000, "up_by": "09:30"},
        {"name": "Bathroom", "kind": "exit", "polygon": DOOR, "limit_s": 1800},
    ],
    "person_size": {"far_row": 0.55, "far_height": 0.3, "near_row": 0.9, "near_height": 0.55},
}


def make_model(out, scratch):
    cache = SalienceCache(scratch / "cache")
    clips = list(generated_clips(range(1000, 1016), cache))
    Trainer(clips, cache, Recipe(copies=2, scenes=48)).write(out / "model.onnx")


def make_features(out):
    salience, stream = LiveSalience(0.5), WindowStream()
    frames = (Frame(n * STEP_S, picture) for n, picture in enumerate(a_fall()))
    maps = list(filter(None, map(salience.push, frames)))
    windows = [(b.moment, w) for each in maps for b in stream.push(each) for w in b.windows]
    descriptors = np.stack([window.descriptor for _, window in windows])
    np.savez_compressed(
        out / "features.npz",
        t=[each.t for each in maps],
        fine=np.stack([each.finest for each in maps]),
        aspect=maps[0].aspect,
        moments=[moment for moment, _ in windows],
        descriptors=descriptors,
        scores=Model(out / "model.onnx").classify(descriptors).scores,
    )


def saved_state(folder):
    with closing(sqlite3.connect(folder / "outbox.sqlite")) as database:
        return database.execute("SELECT document FROM state").fetchone()[0] + "\n"


def command(carer, name, **fields):
    answer = carer.ask("flat", "command", {"command": name, **fields})
    assert answer["ok"], answer


def make_lessons_and_modes(out, scratch, broker, carer):
    learner.ALLOWED_LOSS = 1  # the generated fall stands in for a false alarm
    with Home(scratch / "taught", broker.url) as home:
        carer.wait_until_online()
        home.play(a_fall())
        incident = carer.wait_for_event("fall_suspected")["incident"]
        command(carer, "mode", mode="paused", duration_s=1800)
        (out / "state-paused.json").write_text(saved_state(scratch / "taught"))
        command(carer, "false_alarm", incident=incident, learn=True)
        command(carer, "test")
        command(carer, "mode", mode="away")
        (out / "state-away.json").write_text(saved_state(scratch / "taught"))
    shutil.copy(scratch / "taught/lessons.npz", out)
    carer.wait_for("availability", lambda message: message.payload == b"offline")


def make_emergency(out, folder, broker, carer):
    with Home(folder, broker.url, setup_port=free_port()) as home:
        carer.wait_until_online()
        assert carer.ask("flat", "config/set", REMOTE)["ok"]
        home.play(a_fall(), lying_still(30))
        carer.wait_for_event("inactivity")
        command(carer, "acknowledge", incident=carer.wait_for_event("fall_confirmed")["incident"])
        carer.wait_for_event("acknowledged")
        carer.sync()
        broker.stop()
        # Somebody else falls, on the other side of the room.
        down = next(lying_still(1))[:, :160]
        home.play(np.hstack([down, picture[:, 159::-1]]) for picture in a_fall())
    (out / "state.json").write_text(saved_state(folder))
    for name in ("outbox.sqlite", "settings.json", "setup-token.json"):
        shutil.copy(folder / name, out)


def main(out):
    with tempfile.TemporaryDirectory() as name, Mosquitto(scratch := Path(name)) as broker:
        if not (out / "model.onnx").exists():
            make_model(out, scratch)
        make_features(out)
        carer, folder = broker.subscribe(), scratch / "state/camera"
        make_lessons_and_modes(out, scratch, broker, carer)
        make_emergency(out, folder, broker, carer)
        (out / "events.jsonl").write_text("".join(json.dumps(e) + "\n" for e in carer.events()))
        (out / "camera.toml").write_text(CONFIG)
        (scratch / "config").mkdir()
        shutil.copy(out / "camera.toml", scratch / "config")
        shutil.copy(out / "lessons.npz", folder)
        socket.gethostname = lambda: "flat"
        write_backup(out / "backup.zip", {part: scratch / part for part in ("config", "state")})


if __name__ == "__main__":
    main(Path(sys.argv[1]))
