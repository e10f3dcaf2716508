"""Writes tests/hub/v2/hub.sqlite. Run it in a checkout of commit 0876394, with a folder to fill."""

import sys
from pathlib import Path

from penumbra.hub.accounts import Accounts
from tests.support.hub import PASSWORD, status, thumbnail
from tests.support.hub_core import Core

core = Core(Path(sys.argv[1]), 'person = "Zoë"')
Accounts(core.hub.database.connection).add("Ann", PASSWORD, "carer", ["Zoë"])
core.say("status", status(state="resting", zone="bed"))
core.wait(600, 30)
core.say("status", status(mode="paused", mode_by="Ann"))
core.wait(30, 30)
core.say("thumbnail", thumbnail(core.fall()["id"]))
core.wait(30, 30)
core.hub.answer(core.hub.incidents.open["bedroom/i-1"], "resolve", "Ann", "a bruise")
core.reply()
core.broken.add("Second")
core.fall("i-2")
core.wait(90, 30)
core.hub.flush()
core.hub.database.close()
print("First's button:", core.rings("First")[-1].buttons["acknowledge"])
