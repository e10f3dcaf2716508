"""The files that released versions wrote."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

V1 = Path(__file__).parents[1] / "released" / "v1"  # 46c87cb
D950C0E = V1.with_name("d950c0e")
STATE_FILES = ("outbox.sqlite", "settings.json", "lessons.npz", "setup-token.json")


def state_folder(folder, state=None):
    """A node in the middle of an emergency, or with the document `state` and no alert waiting."""
    folder.mkdir(parents=True, exist_ok=True)
    for name in STATE_FILES:
        shutil.copyfile(V1 / name, folder / name)
    if state is not None:
        with closing(sqlite3.connect(folder / "outbox.sqlite")) as database, database:
            database.execute("DELETE FROM alerts")
            database.execute("UPDATE state SET document = ?", (state,))
    return folder


def holds(stored, shown):
    """Later releases may add fields."""
    if isinstance(stored, dict):
        return all(holds(value, shown[key]) for key, value in stored.items())
    if isinstance(stored, list):
        return len(stored) == len(shown) and all(map(holds, stored, shown))
    return stored == shown


def incidents_in(state):
    """What `status` must show of a saved state's incidents."""
    return [
        {key: each[key] for key in ("kind", "confirmed", "acknowledged")}
        | {"incident": each["id"], "since": state["notes"][each["id"]]["since"], **each["details"]}
        for each in state["incidents"]
    ]
