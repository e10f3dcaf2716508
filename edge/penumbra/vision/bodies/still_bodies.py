"""Finds what comes to rest, keeps it out of the remembered room, and has it looked at."""

import itertools
import math
from collections import deque
from collections.abc import Mapping, Sequence
from functools import partial

import numpy as np

from penumbra.capture.frame import Frame, Pixels
from penumbra.common.geometry import Box
from penumbra.vision.bodies.background import (
    Levels,
    Mask,
    Patch,
    RememberedRoom,
    levels_of,
    mask_of,
    share_in,
)
from penumbra.vision.bodies.crops import picture_of, square_around
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.bodies.scene import Look, Question, Scene, Watch
from penumbra.vision.bodies.tracked import TrackedBody
from penumbra.vision.checks.check import Check
from penumbra.vision.motion.salience_map import GRID

PICTURES_KEPT_S = 4.0
_BUSY_PERIOD_S, _IDLE_PERIOD_S = 0.19, 0.95
_MOVED_LATELY_S = 1.5
_SETTLES_IN_S, _SETTLED_IOU = 0.95, 0.72
_MOST_BODIES = 8
_SOLID_SHARE = 0.12
_AVERAGED_PICTURES = 4
_SEARCH_EVERY_S, _SEARCH_AFTER_S, _LEAST_SEARCH_GAP_S = 300.0, 2.0, 20.0
_SEARCH_GAP_AFTER_MOTION_S = 25.0
_LONGEST_STEP_S = 2.5  # pictures further apart have a gap between them
_LEAST_OVERVIEW_GAP_S = 60.0
_MIDDLE = Box(0.15, 0.15, 0.85, 0.9)


class StillBodies:
    """Finds what has come to rest, and has it looked at.

    Holds a few seconds of pictures and the remembered room, in memory only.
    """

    def __init__(self, looker: Looker | None = None) -> None:
        self.ignored: Mask | None = None  #: cells of the salience grid
        self._looker = looker
        self._room: RememberedRoom | None = None
        self._bodies: list[TrackedBody] = []
        self._numbers = itertools.count(1)
        self._pictures: deque[tuple[float, Pixels]] = deque()
        self._motion: deque[tuple[float, Box]] = deque()
        self._places: deque[tuple[float, list[Box]]] = deque()
        self._answers: list[tuple[Question, Look]] = []
        self._solid: frozenset[int] = frozenset()
        self._levels: Levels = np.zeros(0, np.float32)
        self._t = self._searched_t = -math.inf
        self._search_t = self._overview_t = math.inf
        self._overviewed_t = -math.inf
        self._mover_unseen = False  # something has moved that no body stands for

    def is_due(self, t: float) -> bool:
        """Whether a frame at `t` would be compared with the remembered room."""
        return t - self._t >= (_BUSY_PERIOD_S if self._motion else _IDLE_PERIOD_S)

    def push(
        self,
        frame: Frame,
        movers: Mapping[int, Box],
        sites: Sequence[Watch] = (),
        questions: Sequence[Question] = (),
    ) -> Scene:
        self._motion.extend((frame.t, box) for box in movers.values())
        while self._motion and frame.t - self._motion[0][0] > _MOVED_LATELY_S:
            self._motion.popleft()
        if self.is_due(frame.t):
            self._step(frame, movers, sites)
        looker = self._looker if self._looker and self._looker.works else None
        if looker:
            for question in dict.fromkeys(questions):  # a fall asks with each of its two scores
                self._answer(looker, question, frame.aspect)
            if frame.t == self._t and looker.checks.is_free:
                self._check(looker, frame.t, frame.aspect)
            if frame.t == self._t and looker.looks.is_free:
                self._look(looker, frame.t, frame.aspect)
            looker.collect(frame.t)
        answers, self._answers = tuple(self._answers), []
        bodies = tuple(body.shown() for body in self._bodies)
        can_check = looker is not None and looker.checks.works
        relit = frame.t == self._t and self._room is not None and self._room.relit
        return Scene(bodies, answers, self._solid, looker is not None, can_check, relit)

    def _step(self, frame: Frame, movers: Mapping[int, Box], sites: Sequence[Watch]) -> None:
        t, picture = frame.t, picture_of(frame)
        elapsed_s, self._t = t - self._t, t
        self._levels = levels = levels_of(picture)
        if self._room is None or self._pictures[-1][1].shape != picture.shape:
            self._room = RememberedRoom(levels)
            self._bodies.clear()
            self._pictures.clear()
        self._pictures.append((t, picture))
        while t - self._pictures[0][0] > PICTURES_KEPT_S:
            self._pictures.popleft()

        room, occupied = self._room, mask_of(box for _, box in self._motion)
        for body in self._bodies:
            occupied |= body.cells
        patches = room.compare(levels, occupied, min(elapsed_s, 1.0))
        if room.relit or elapsed_s > _LONGEST_STEP_S or len(self._pictures) == 1:
            self._search_t = max(t + _SEARCH_AFTER_S, self._searched_t + _LEAST_SEARCH_GAP_S)
            self._overview_t = max(self._search_t, self._overviewed_t + _LEAST_OVERVIEW_GAP_S)
        elif movers and not self._bodies:
            self._mover_unseen = True
        elif self._mover_unseen:
            shown = [body for body in self._bodies if body.may_be_person and not body.is_empty]
            self._mover_unseen = not any(b.is_at(box) for b in shown for box in movers.values())
        if room.relit:
            for body in self._bodies:
                body.relight(levels)
            return
        self._solid = frozenset(
            track for track, box in movers.items() if share_in(room.foreground, box) >= _SOLID_SHARE
        )
        self._settle(t, patches)
        self._merge()
        self._watch(t, sites)
        for body in self._bodies:
            body.update(t, levels, room.foreground, room.threshold)
            extent = body.extent
            body.note_motion(t, any(extent.overlap(box) > 0.1 for box in movers.values()))
        self._bodies = [body for body in self._bodies if self._stays(body, room)]

    def _settle(self, t: float, patches: list[Patch]) -> None:
        """Whatever has kept its place for a moment is a body, although its limbs may move."""
        self._places.append((t, [patch.box for patch in patches]))
        while len(self._places) > 1 and t - self._places[1][0] >= _SETTLES_IN_S:
            self._places.popleft()
        then, earlier = self._places[0]
        free = list(self._bodies)
        for patch in sorted(patches, key=lambda each: -each.box.area):
            stayed = any(patch.box.iou(box) >= _SETTLED_IOU for box in earlier)
            if t - then < _SETTLES_IN_S or not stayed or self._is_ignored(patch.box):
                continue
            owners = [body for body in free if body.is_at(patch.box)]
            if owners:
                body = max(owners, key=lambda each: each.box.iou(patch.box))
                # Two that have run together are one. A body that only its look puts here stays:
                # it would come back as a new one, and be looked at anew, with every picture.
                joined = [b for b in owners if b is body or b.box.overlap(patch.box) > 0.3]
                free = [each for each in free if each not in joined]
                self._bodies = [b for b in self._bodies if b is body or b not in joined]
            elif len(self._bodies) < _MOST_BODIES and not any(
                b.is_at(patch.box) for b in self._bodies
            ):
                body = self._add(t, patch.box, arrived=True)
            else:
                continue
            body.settled_t = t
            if not owners or patch.box.iou(body.box) < 0.85 or body.is_empty:
                body.fit(t, patch)
                body.arrived = body.arrived or bool(self._motion)

    def _merge(self) -> None:
        """Where looks have found one person twice, the larger silhouette stands for both."""
        kept: list[TrackedBody] = []
        for body in sorted(self._bodies, key=lambda each: (not each.watched, -each.box.area)):
            if body.watched or not any(map(body.is_same_person, kept)):
                kept.append(body)
            elif self._room:
                self._room.adopt(self._levels, body.cells & ~mask_of([body.focus]))
        self._bodies = kept

    def _watch(self, t: float, sites: Sequence[Watch]) -> None:
        for body in self._bodies:
            body.watched = body.wanted = False
        for site in sites:
            there = [body for body in self._bodies if body.is_at(site.box)]
            for body in there or [self._add(t, site.box, arrived=bool(self._motion))]:
                body.wanted, body.watched = True, body.watched or site.closely
                body.fell_t = max(body.fell_t, site.fell_t)

    def _stays(self, body: TrackedBody, room: RememberedRoom) -> bool:
        if body.wanted:
            return True
        if body.is_object:
            room.adopt(self._levels, body.cells)
            return False
        if not body.is_empty:
            return True
        # Someone who was there before the room was known has no silhouette, only a look.
        looks = self._looker is not None and self._looker.works
        return looks and not body.room_known and body.may_be_person

    def _add(self, t: float, box: Box, *, arrived: bool) -> TrackedBody:
        self._bodies.append(TrackedBody(next(self._numbers), t, box, self._levels, arrived=arrived))
        return self._bodies[-1]

    def _is_ignored(self, box: Box) -> bool:
        column, row = (min(max(int(each * GRID), 0), GRID - 1) for each in box.centre)
        return self.ignored is not None and bool(self.ignored[row, column])

    def _answer(self, looker: Looker, question: Question, aspect: float) -> None:
        def use(looks: list[Look]) -> None:
            self._answers.append((question, looks[0]))

        t, picture = min(self._pictures, key=lambda each: abs(each[0] - question.t))
        looker.ask(t, [picture], square_around(question.box, aspect), question.box, use)

    def _look(self, looker: Looker, t: float, aspect: float) -> None:
        due = [body for body in self._bodies if body.needs_look(t)]
        # Whoever is on the move will be looked at when they stop, unless they are down.
        due = [body for body in due if body.watched or not self._motion or body.settled_t == t]
        if due:
            body = min(due, key=lambda each: (not each.watched, each.asked_t))
            square = square_around(body.extent, aspect, body.ask(t))
            pictures = self._calm_pictures(body.extent)
            looker.ask(t, pictures, square, body.extent, lambda looks: body.note_look(looks[0]))
        elif t >= self._search_t or self._misses_a_mover(t):
            self._searched_t, self._search_t, self._mover_unseen = t, t + _SEARCH_EVERY_S, False
            for square in _tiles(aspect):
                looker.ask(t, self._calm_pictures(square), square, None, partial(self._found, t))

    def _misses_a_mover(self, t: float) -> bool:
        """It may have come to rest without a silhouette. No search finds what still moves."""
        stopped = self._mover_unseen and not self._motion
        return stopped and t >= self._searched_t + _SEARCH_GAP_AFTER_MOTION_S

    def _check(self, looker: Looker, t: float, aspect: float) -> None:
        if due := [body for body in self._bodies if body.needs_check(t)]:
            body = min(due, key=lambda each: not each.watched)
            body.ask_check(t)
            pictures = self._calm_pictures(body.extent)
            looker.check(t, pictures, body.extent, aspect, partial(body.note_check, t))
        elif self._searched_t >= self._overview_t or t >= self._overview_t + _SEARCH_AFTER_S:
            self._overview_t = math.inf
            if not (self._motion or any(body.may_be_person for body in self._bodies)):
                self._overviewed_t = t
                looker.check(t, self._calm_pictures(_MIDDLE), None, aspect, self._overviewed)

    def _overviewed(self, check: Check) -> None:
        """Looks miss people who fill the picture. If the check sees one, they try again."""
        if check.nobody + check.screen < 0.5 and not self._motion:
            body = self._add(self._t, _MIDDLE, arrived=False)
            body.ask_check(self._t)
            body.note_check(self._t, check)

    def _calm_pictures(self, box: Box) -> list[Pixels]:
        """Those since anything there moved, whose mean has less grain."""
        moved_t = max((t for t, each in self._motion if each.shared_area(box)), default=-math.inf)
        calm = [picture for t, picture in self._pictures if t > moved_t or t == self._t]
        return calm[-_AVERAGED_PICTURES:]

    def _found(self, t: float, looks: list[Look]) -> None:
        for look in looks:
            taken = [*(body.focus for body in self._bodies), *(box for _, box in self._motion)]
            known = any(box.overlap(look.box) > 0.3 for box in taken)
            if not known and len(self._bodies) < _MOST_BODIES:
                self._add(t, look.box, arrived=False)


def _tiles(aspect: float) -> list[Box]:
    """Squares that together cover the picture."""
    longer = max(aspect, 1 / aspect)
    starts = np.linspace(0, 1 - 1 / longer, math.ceil(2 * longer - 1.01)).tolist()
    if aspect >= 1:
        return [Box(start, 0, start + 1 / longer, 1) for start in starts]
    return [Box(0, start, 1, start + 1 / longer) for start in starts]
