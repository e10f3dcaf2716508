"""What the server knows of the node. Browsers are answered from here, without asking the node."""

import asyncio
import base64
import itertools
import time
from collections import deque
from typing import Any

import numpy as np

from penumbra.common.geometry import Box
from penumbra.link.requests import Request
from penumbra.room_calibration.outlines import Polygon, trace
from penumbra.setup_page.channel import Channel, Message
from penumbra.setup_page.coverage import Coverage
from penumbra.setup_page.history import MOST_KEPT, with_age
from penumbra.vision.motion.salience_map import GRID, RATE_HZ

LONGEST_TRACE_S = 15
_REPLAY_S = 5
_VIEW_STALE_AFTER_S = 2.0
_SAY_WATCHED_EVERY_S = 2.0
_ANSWER_WITHIN_S = 20.0
_MOST_UNANSWERED = 8
_LIKELY_UPRIGHT = 0.5


class BusyError(Exception):
    """Too many requests wait for the node."""


class NodeView:
    def __init__(self, channel: Channel) -> None:
        self.coverage = Coverage()
        self.replays: dict[str, list[str]] = {}  #: by incident, oldest first; in memory only
        self.accounts: dict[str, list[Message]] = {}  #: by incident or near miss
        self.told = asyncio.Event()  #: set once the node's state is known
        self._channel = channel
        self._state: dict[str, Any] = {}
        self._views: deque[Message] = deque(maxlen=LONGEST_TRACE_S * RATE_HZ)
        self._still: Message | None = None
        self._view_at = self._watched_at = float("-inf")
        self._pulse_at = time.monotonic()
        self._tickets = itertools.count()
        self._unanswered: dict[int, asyncio.Future[Message]] = {}

    @property
    def language(self) -> str | None:
        """The setting, which may change while the page runs."""
        language: str | None = (self._state.get("config") or {}).get("language")
        return language

    def listen(self) -> None:
        """Take in all that the node has sent. Raises `ConnectionError` once it has gone."""
        self._channel.flush()
        while message := self._channel.receive():
            if "view" in message:
                self._see(message["view"])
                self._still = message["still"]
            elif "event" in message:
                self._hear(message["event"])
            elif "account" in message:
                self.accounts[message["account"]] = message["lines"]
                if not message["lines"]:
                    del self.accounts[message["account"]]
            elif "pulse" in message:
                self._pulse_at = message["pulse"]  # all processes share the monotonic clock
            elif "state" in message:
                self._state |= message["state"]
                self.told.set()
            elif (waiting := self._unanswered.pop(message["ticket"], None)) and not waiting.done():
                waiting.set_result(message["answer"])

    def state(self) -> dict[str, Any]:
        self._say_watched()
        history = [
            with_age(entry)
            | {"has_replay": entry["incident"] in self.replays}
            | {"has_account": entry["incident"] in self.accounts}
            for entry in self._state["history"]
        ]
        silent_s = round(time.monotonic() - self._pulse_at, 1)
        near_misses = [with_age(each) for each in self._state["near_misses"]]
        return self._state | {"history": history, "near_misses": near_misses, "silent_s": silent_s}

    def live(self) -> dict[str, Any]:
        self._say_watched()
        fresh = time.monotonic() - self._view_at < _VIEW_STALE_AFTER_S
        coverage = base64.b64encode(self.coverage.levels()).decode()
        view, still = (self._views[-1], self._still) if fresh else (None, None)
        return {"view": view, "coverage": coverage, "still": still}

    def say_aiming(self) -> None:
        self._channel.send({"aiming": True}, perishable=True)

    def outline(self, seconds: float) -> Polygon | None:
        """Round what moved most in the last seconds."""
        if self.live()["view"] is None:
            return None
        grids = [np.frombuffer(base64.b64decode(each), np.uint8) for each in self._grids(seconds)]
        return trace([grid.reshape(GRID, GRID) for grid in grids])

    async def ask(self, request: Request) -> Message:
        """Raises `BusyError`, `TooLargeError` or `asyncio.TimeoutError`."""
        if len(self._unanswered) >= _MOST_UNANSWERED:
            raise BusyError
        ticket = next(self._tickets)
        expires_at = time.monotonic() + _ANSWER_WITHIN_S
        self._channel.send({"ticket": ticket, "expires_at": expires_at, **vars(request)})
        self._unanswered[ticket] = asyncio.get_running_loop().create_future()
        return await asyncio.wait_for(self._unanswered[ticket], _ANSWER_WITHIN_S)

    def _say_watched(self) -> None:
        """The node then analyses each frame as it comes."""
        if (now := time.monotonic()) - self._watched_at >= _SAY_WATCHED_EVERY_S:
            self._watched_at = now
            self._channel.send({"watched": True}, perishable=True)

    def _see(self, view: Message) -> None:
        self._views.append(view)
        self._view_at = time.monotonic()
        for track in view["tracks"]:
            if track["label"] or track["upright"] >= _LIKELY_UPRIGHT:
                self.coverage.add(Box(*track["box"]))

    def _hear(self, event: Message) -> None:
        if event["event_type"] == "fall_suspected" and (grids := self._grids(_REPLAY_S)):
            self.replays[event["incident"]] = grids
            if len(self.replays) > MOST_KEPT:
                del self.replays[next(iter(self.replays))]
        if event["event_type"] == "blind" and event["reason"] == "moved":
            self.coverage.clear()

    def _grids(self, seconds: float) -> list[str]:
        return [each["grid"] for each in self._views if each["t"] > self._views[-1]["t"] - seconds]
