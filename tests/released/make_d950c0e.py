"""Made the files in `d950c0e`, from generated scenes. It runs only in a checkout of that release:

    PYTHONPATH=.:edge:calibration python PATH/TO/make_d950c0e.py FOLDER

The files stand for what users have stored, so they are never made again or edited. Their keys,
passwords and topics were made for them, and open nothing.
"""

import json
import shutil
import socket
import sys
import tempfile
from pathlib import Path

from penumbra.care.commands import Acknowledge, CallForHelp, CameraMoved, Close
from penumbra.daemon import saved_state, wall_clock
from penumbra.daemon.saved_state import IncidentExtras, SavedState
from penumbra.learning import learner
from penumbra.link.outbox import Outbox
from penumbra.settings import RemoteSettings
from penumbra.stored.documents import sealed
from penumbra.system.backup import write_backup
from tests.care.room import Room, a_walk, lying, strip
from tests.support.boards import TemporaryBoard
from tests.support.broker import Mosquitto, free_port
from tests.support.home import Home, a_fall, lying_still, write_video
from tests.support.living_room import a_tour, empty, filmed, with_television
from tests.support.node import penumbra

BED = {"name": "Zoë's bed", "kind": "rest", "polygon": strip(0.85, 1), "back_within_s": 1800}
BATHROOM = {"name": "Bathroom", "kind": "exit", "polygon": strip(0, 0.06), "limit_s": 1200}
FRONT_DOOR = {"name": "Front door", "kind": "exit", "polygon": strip(0, 0.06)}


def lived_in(*zones, hour=12):
    """A room whose floor has been learned, and a resting place in it."""
    room = Room(RemoteSettings(zones=zones), hour=hour)
    for _ in range(3):
        room.see(a_walk(0.7, 0.3)).holds("furniture", lying(0.3)).wait(200).holds(None)
        room.see(a_walk(0.3, 0.7)).wait(2)
    return room


def falls(room, x, track):
    return room.see(a_walk(0.75, x, track=track)).holds("floor", lying(x)).falls(x, track=track)


def scenes():
    """Yield each name with a room. The state of each is stored with the zones in force."""
    room = lived_in(BED, BATHROOM)
    yield "in-room", room.wait(600)
    yield "behind-door", room.see(a_walk(0.7, 0.02)).wait(1140)
    yield "behind-door-rung", room.wait(120)
    yield "gone-out", lived_in(FRONT_DOOR).see(a_walk(0.7, 0.02)).wait(600)
    room = lived_in(BED, BATHROOM, hour=2).see(a_walk(0.7, 0.93))
    yield "in-bed", room.holds("furniture", lying(0.93)).wait(900)
    yield "left-bed", room.holds(None).see(a_walk(0.93, 0.6)).wait(600)
    room = lived_in(BED, BATHROOM).see(a_walk(0.7, 0.55))
    yield "down-not-yet-rung", room.holds("floor", lying(0.55)).wait(40)
    yield "on-floor", room.wait(90)
    yield "dismissed", room.command(Close(room.open[0].id, "false_alarm")).wait(300)
    yield "still", lived_in(BED, BATHROOM).wait(3 * 3600 + 60)
    room = falls(lived_in(BED, BATHROOM), 0.55, 2)
    yield "suspected", room.wait(6)
    yield "confirmed", room.wait(60).command(Acknowledge(room.open[0].id, "Ann"))
    yield "moved", room.command(CallForHelp()).command(CameraMoved(True)).wait(5)


def make_states(out):
    out.mkdir()
    for name, room in scenes():
        notes = {each.id: IncidentExtras(since=wall_clock.rfc_3339()) for each in room.open}
        state = SavedState(**dict(room.care.snapshot()), notes=notes, boot_id="an earlier boot")
        (out / f"{name}.json").write_bytes(sealed(state))
    zones = {"usual": [BED, BATHROOM], "gone-out": [FRONT_DOOR]}
    (out.parent / "zones-of-states.json").write_text(json.dumps(zones))


def command(carer, name, **fields):
    answer = carer.ask("flat", "command", {"command": name, **fields})
    assert answer["ok"], answer


def make_node(out, scratch, broker):
    """Calibrated and taught, with a call for help open and a fall that nobody has heard of."""
    folder, carer = scratch / "node", broker.subscribe()
    tour = filmed(with_television(empty(8)), with_television(a_tour()))
    flags = "--source", write_video(scratch / "tour.mp4", tour), "--state-dir", folder
    assert penumbra("calibrate", *flags, "--empty-s", 8, "--yes").returncode == 0
    learner.ALLOWED_LOSS = 1  # the generated fall stands in for a false alarm
    with Home(folder, broker.url, setup_port=free_port(), remind_every_s=300) as home:
        zones = carer.wait_for("flat/config").json["zones"]
        remote = {"confirm_after_s": 20, "remind_every_s": 240, "zones": [*zones, BED, BATHROOM]}
        assert carer.ask("flat", "config/set", remote)["ok"]
        home.play(a_fall(), lying_still(25))
        first = carer.wait_for_event("fall_confirmed")["incident"]
        command(carer, "false_alarm", incident=first, learn=True, by="Ann", note="Le chat 🐈")
        home.play(picture[:, ::-1].copy() for picture in a_fall())
        command(carer, "help")
        command(carer, "acknowledge", incident=carer.wait_for_event("help")["incident"], by="Bo")
        carer.wait_for_event("acknowledged")
        carer.sync()
        broker.stop()
        home.play(picture[:, ::-1].copy() for picture in lying_still(25))
    (out / "events.jsonl").write_text("".join(json.dumps(e) + "\n" for e in carer.events()))
    shutil.copytree(folder, out / "node", ignore=shutil.ignore_patterns("lock", "*.spare"))


def note_what_it_shows(out, scratch, broker):
    """What the release itself publishes on opening that folder."""
    carer = broker.subscribe()
    with Home(shutil.copytree(out / "node", scratch / "again"), broker.url):
        leaves = ("status", "config", "lessons")
        shown = {leaf: carer.wait_for(f"flat/{leaf}").json for leaf in leaves}
        carer.wait_for_event("fall_confirmed")
    (out / "shown.json").write_text(json.dumps(shown | {"events": carer.events()}, indent=1))


def make_modes(out, scratch, broker):
    carer = broker.subscribe()
    with Home(scratch / "modes", broker.url):
        carer.wait_until_online()
        for mode, fields in [("paused", {"duration_s": 1800}), ("away", {})]:
            command(carer, "mode", mode=mode, **fields)
            carer.wait_for("status", lambda message, mode=mode: message.json["mode"] == mode)
            copy = shutil.copy(scratch / "modes/outbox.sqlite", scratch / "copy.sqlite")
            (out / f"states/{mode}.json").write_text(Outbox(copy).state)


def make_boards(out, scratch):
    (secret := scratch / "secret").write_text("tk_throwaway\n")
    socket.gethostname = lambda: "first"
    first, joined = TemporaryBoard(scratch / "first"), TemporaryBoard(scratch / "joined")
    camera = "--source rtsp://127.0.0.1:9/room --camera-username admin"
    camera += f" --camera-password-file {secret} --person Zoë --page"
    for flags in [
        f"--first-board {camera} --room Bedroom --timezone Europe/Oslo --voice en --home-assistant"
        f" --contact Ann --contact Bo --ntfy-server http://127.0.0.1:9 --ntfy-token-file {secret}",
        "--contact Cy=json://127.0.0.1:9/cy",
    ]:
        assert first.setup(flags) == 0
    flags, _, outcome = first.invite()
    assert joined.setup(f"{flags} {camera} --room Hall --rotation 180") == 0
    assert outcome.result() == 0
    for board in (first, joined):
        for name, content in board.files().items():
            (path := out / board.root.name / name).parent.mkdir(parents=True, exist_ok=True)
            if name != "etc/localtime":
                # As on a real board, whose root is /.
                path.write_bytes(content.replace(bytes(board.root), b""))
    shutil.copytree(scratch / "node", scratch / "state/main")
    (scratch / "state/hub").mkdir()
    shutil.copy("tests/hub/v1/hub.sqlite", scratch / "state/hub")
    folders = {"config": out / "first/etc/penumbra", "state": scratch / "state"}
    write_backup(out / "backup.zip", folders)


def main(out):
    out.mkdir()
    make_states(out / "states")
    with tempfile.TemporaryDirectory() as name:
        scratch = Path(name)
        saved_state.BOOT_ID = scratch / "boot"
        saved_state.BOOT_ID.write_text("an earlier boot")
        for make in (make_modes, make_node, note_what_it_shows):
            with Mosquitto(Path(tempfile.mkdtemp(dir=scratch))) as broker:
                make(out, scratch, broker)
        make_boards(out, scratch)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
