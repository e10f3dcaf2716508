"""The node and the hub that `setup` has configured, in this process, on a clock that can leap.

The camera shows a drawn figure in a hall. The node goes without its image models, which would
search the room after every leap.
"""

import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, closing
from datetime import datetime, timezone
from functools import cache
from zoneinfo import ZoneInfo

from penumbra.capture.frame_rate import FrameGaps
from penumbra.daemon import reporter, wall_clock
from penumbra.hub import diary, rooms, running
from penumbra.hub.clock import Clock
from penumbra.hub.database import Database
from penumbra.hub.services.ntfy import NtfyServer
from penumbra.hub.settings import load_hub_settings
from penumbra.settings import load_settings
from penumbra.system import board_readings
from tests.support.broker import PATIENCE_S, wait_until
from tests.support.home import Home, with_noise
from tests.support.living_room import perform, room
from tests.support.scenes import actor_at

ZONE = ZoneInfo("Europe/Oslo")
LEAP_S = 2 * 3600


@cache
def crossing(speed):
    """In at one edge of the picture, and out at the other."""
    actor = actor_at(-3.2)
    actor.walk_to(3.4, 0, speed=speed, halt=False)
    return list(with_noise([*perform(actor), *[room()] * 40]))


class Household(ExitStack):
    def __init__(self, board, monkeypatch, start):
        super().__init__()
        self._board, self._patch, self._start = board, monkeypatch.setattr, start.timestamp()
        monkeypatch.setenv("STATE_DIRECTORY", str(board.path("/var/lib/penumbra/hub")))
        self._home = self._hub = None
        self._stopping, self._ticked = False, threading.Condition()
        self._empty = list(with_noise([room()] * 7))

    @property
    def now(self):
        return datetime.fromtimestamp(self._start + self._elapsed_s(), ZONE)

    def __enter__(self):
        self._falsify_time()
        settings = load_settings(self._board.main, state_dir=self._board.path("/node"))
        home = Home(settings.state_dir, settings.broker)
        home.settings = settings.model_copy(update={"encoder": False, "setup_port": None})
        self._home, self.node = self.enter_context(home), settings.node
        running_hub = self.enter_context(ThreadPoolExecutor(1)).submit(self._run_hub)
        self.callback(running_hub.result, PATIENCE_S)
        self.callback(setattr, self, "_stopping", True)
        wait_until(lambda: running_hub.done() or (self._hub and self._hub.rooms.get(self.node)))
        self.play(self._empty * 5)
        return self

    def play(self, *scenes):
        self._home.play(*scenes)
        self._has_played = True
        self._settle()

    def leap(self):
        """Two hours pass in which nothing moves."""
        for picture in self._empty * self._has_played:  # until the node sees that she has left
            self._home.camera.leap_s = 4
            self._home.play([picture])
        self._home.camera.leap_s = LEAP_S - self.now.timestamp() % LEAP_S
        self.play(self._empty[:2])
        self._has_played = False

    def _elapsed_s(self):
        return self._home.camera.now if self._home else 0

    def _falsify_time(self):
        patch, started = self._patch, time.monotonic()
        patch(wall_clock, "now", lambda: self.now.astimezone(timezone.utc))
        for module in (wall_clock, reporter, board_readings):
            patch(module, "clock_is_synchronised", lambda: True)
        patch(Clock, "is_synchronised", lambda _: True)
        patch(Clock, "now", lambda _: self.now.timestamp())
        patch(Clock, "steady", lambda _: self._elapsed_s() + time.monotonic() - started)
        patch(NtfyServer, "time", lambda _: time.time())  # the server stays on the real clock
        # A leap is no gap in the video, and no silence of the node.
        patch(FrameGaps, "count", lambda *_: None)
        patch(diary, "_LONGEST_GAP_S", LEAP_S + 60)
        patch(rooms, "SILENT_AFTER_S", LEAP_S + 60)
        patch(running, "_keep_time", self._keep_time)

    def _run_hub(self):
        settings = load_hub_settings(self._board.hub)
        with closing(Database(settings.state_folder)) as database:
            asyncio.run(running._run(settings, self._board.hub, database, Clock(settings.timezone)))

    async def _keep_time(self, hub, _link, tasks):
        self._hub = hub
        while not self._stopping:
            hub.tick()
            assert not [task.result() for task in tasks() if task.done()]
            with self._ticked:
                self._ticked.notify_all()
            await asyncio.sleep(0.005)

    def _settle(self):
        """Wait until the hub has had the node's last health, and its turn."""
        with self._ticked:
            room = self._hub.rooms.get(self.node)
            assert self._ticked.wait_for(
                lambda: room.health and room.health.t > self._elapsed_s() - 11, PATIENCE_S
            )
            assert self._ticked.wait(PATIENCE_S)
