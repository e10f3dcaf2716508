"""One body over time: whether it has changed, and when it is worth another look."""

from collections import deque
from collections.abc import Iterable
from statistics import fmean

import cv2
import numpy as np

from penumbra.common.geometry import Box
from penumbra.vision.bodies.background import Levels, Mask, Patch, changed_share, mask_of, share_in
from penumbra.vision.bodies.scene import Body, Look
from penumbra.vision.checks.check import Check
from penumbra.vision.motion.salience_map import GRID

#: How much of the surroundings each look takes in. Several, since one cut may mislead.
CONTEXTS = (1.6, 2.1, 1.35)
_CHANGED_SHARE = 0.25
_SAME_PLACE_IOU = 0.5
_LEAST_FILLED = 0.1
_NOBODY_BELOW = 0.2
_MOST_RETAKES = 2
#: Seconds between looks: while it changes, until there are enough, and from then on.
_WATCHED_PACE = 1.2, 1.5, 20.0
_SAME_FOR_LONG_S = 60.0  # a body watched so long without a change is looked at as seldom
_MOVED_PACE = 2.5, 3.0, 120.0
_USUAL_PACE = 10.0, 3.0, 120.0
#: Seconds before a first second check: since the body last changed, or else since it came.
_WATCHED_CHECK_AFTER_S, _CHECK_AFTER_S = (1.5, 6.0), (4.0, 15.0)
#: Seconds between second checks of a body that changes. The gap doubles, up to the longest.
_FIRST_CHECK_GAP_S, _LONGEST_CHECK_GAP_S = 4.0, 600.0
_SURELY_UPRIGHT = 0.9
#: Looks that keep giving one posture so surely, at an outline that has shifted no more than this,
#: come at gaps that double.
_SURE_POSTURE, _UNSHIFTED_IOU, _MOST_DOUBLINGS = 0.8, 0.7, 2
_HOLLOW = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (7, 7))


class TrackedBody:
    def __init__(self, number: int, t: float, box: Box, levels: Levels, *, arrived: bool) -> None:
        self.number, self.box, self.arrived = number, box, arrived
        self.cells = mask_of([box])
        self.watched = False  #: closely
        self.wanted = False  #: somebody is thought to be here
        self.fell_t = -np.inf
        self.room_known = arrived
        self.filled = 0.0
        self.asked_t = -np.inf
        self.asked = 0
        self.settled_t = t  #: when its silhouette last kept its place
        self._since = self._unchanged_since = self._unwatched_t = t
        self._snapshot = levels
        self._looks: deque[Look] = deque(maxlen=len(CONTEXTS))
        self._look: Look | None = None
        self._looked_box = box
        self._wider: Box | None = None
        self._retakes = 0
        self._posture: int | None = None  # of the last look, if it was sure
        self._repeats = 0  # of that posture
        self._moving = self._looked_while_moving = False
        self._moved_t = -np.inf
        self._silhouette: Mask | None = None
        self._check: Check | None = None
        self._checked_t = self._check_asked_t = -np.inf
        self._check_gap_s = _FIRST_CHECK_GAP_S / 2

    @property
    def is_empty(self) -> bool:
        return self.filled < _LEAST_FILLED

    @property
    def may_be_person(self) -> bool:
        """For all that the looks and the second check so far say."""
        if self._check and self._check.nobody < 0.5 and self._checked_t >= self._unchanged_since:
            return True
        return self._look is None or self._look.person >= _NOBODY_BELOW

    @property
    def is_object(self) -> bool:
        look = self._look
        return len(self._looks) >= 2 and not self.may_be_person and bool(look and look.clear)

    @property
    def focus(self) -> Box:
        """A silhouette may be a limb alone, or take in a chair. A look finds the whole person."""
        look = self._look
        if self._wider:
            return self._wider
        if look and self._looks and look.person >= 0.5:
            return look.box
        return self.box

    @property
    def extent(self) -> Box:
        """What a look should take in. Its own box alone would shrink with every look."""
        focus = self.focus
        both = focus.union(self.box)
        return both if not self.is_empty and both.area < 4 * focus.area else focus

    def is_at(self, box: Box) -> bool:
        return max(self.box.overlap(box), self.focus.overlap(box)) > 0.3

    def is_same_person(self, other: "TrackedBody") -> bool:
        """Looks from two silhouettes, such as a head and a foot, have found one person."""
        seen = all(each._looks and each.focus is not each.box for each in (self, other))
        return seen and self.focus.iou(other.focus) > _SAME_PLACE_IOU

    def fit(self, t: float, patch: Patch) -> None:
        if patch.box.iou(self.box) < _SAME_PLACE_IOU:
            self._since = t
            self._looks.clear()  # they may be of someone who has walked on and left a blanket
            self._check = None
        if not patch.box.shared_area(self.focus):
            self._look = None
        self.box, self.cells, self._silhouette = patch.box, patch.cells, None

    def update(self, t: float, levels: Levels, foreground: Mask, threshold: float) -> None:
        self.filled = share_in(foreground, self.box)
        if not self.watched:
            self._unwatched_t = t
        if changed_share(levels, self._snapshot, self.cells, threshold) > _CHANGED_SHARE:
            self._snapshot, self._unchanged_since = levels, t
            self._looks.clear()
            self._retakes, self._wider = 0, None

    def note_motion(self, t: float, moving: bool) -> None:
        """What a look saw while something moved there is no longer true when that has stopped."""
        self._moving, self._moved_t = moving, t if moving else self._moved_t
        if self._looked_while_moving and not moving:
            self._looks.clear()
            self._looked_while_moving, self.asked_t = False, -np.inf

    def relight(self, levels: Levels) -> None:
        self._snapshot, self.room_known = levels, False

    def needs_look(self, t: float) -> bool:
        changing, gathering, resting = self._pace()
        if self.watched and self._moving and self._keeps_posture:
            changing = gathering = changing * 2 ** min(self._repeats, _MOST_DOUBLINGS)
        enough = len(self._looks) == len(CONTEXTS)
        gap_s = resting if enough else gathering if self._looks else changing
        return t - self.asked_t >= gap_s

    def ask(self, t: float) -> float:
        """Note that a look is on its way, and give its context."""
        self.asked_t, self._looked_box = t, self.box
        self._looked_while_moving = self._moving and self.watched
        self.asked = self.asked + 1 if self._looks else 0
        return CONTEXTS[self.asked % len(CONTEXTS)]

    def note_look(self, look: Look) -> None:
        if look.t < self._unchanged_since:
            self._look = self._look if look.cut_off else look
            return
        if look.cut_off and self._retakes < _MOST_RETAKES:
            # Part of a person misleads. Look again at once, at more of them.
            self._retakes, self._wider, self.asked_t = self._retakes + 1, look.box, -np.inf
            return
        self._wider = None
        posture = _sure_one(look.person * p for p in (look.floor, look.furniture, look.upright))
        self._repeats = self._repeats + 1 if posture == self._posture else 0
        self._posture = posture
        has_left = look.person < 0.5 or look.upright > _SURELY_UPRIGHT
        if has_left and self._checked_t < self._unchanged_since:
            self._check, self._check_gap_s = None, _FIRST_CHECK_GAP_S  # it is out of date
        self._looks.append(look)
        looks, weights = self._looks, [each.person + 1e-3 for each in self._looks]
        postures = [(each.floor, each.furniture, each.upright) for each in looks]
        floor, furniture, upright = np.average(postures, 0, weights).tolist()
        box = Box(*np.average([each.box.edges for each in looks], 0, weights).tolist())
        person, clear = fmean(each.person for each in looks), all(each.clear for each in looks)
        self._look = Look(look.t, person, floor, furniture, upright, box, clear)

    def needs_check(self, t: float) -> bool:
        look = self._look
        if look is None or not (self.may_be_person or self._may_hide_someone):
            return False
        stands = look.person * look.upright > _SURELY_UPRIGHT
        if stands and not self.watched:
            return False
        urgent = self.watched and not (stands and self._moving)
        calm_s, longest_s = _WATCHED_CHECK_AFTER_S if urgent else _CHECK_AFTER_S
        calm_since = self._unchanged_since
        if self._check_asked_t >= self.fell_t:  # the first after a fall does not wait for limbs
            calm_since = max(calm_since, self._since, self._moved_t)
        waited_s = t - max(self._since, self._check_asked_t, self.fell_t)
        is_calm = t - calm_since >= calm_s
        if self._is_unchecked:
            return is_calm or waited_s >= longest_s
        if self._models_agree or not (is_calm or waited_s >= 2 * max(longest_s, self._check_gap_s)):
            return False
        gap_s = self._check_gap_s if self.watched else _LONGEST_CHECK_GAP_S
        return self._check_asked_t < self._unchanged_since and waited_s >= gap_s

    def ask_check(self, t: float) -> None:
        gap_s = _FIRST_CHECK_GAP_S if self._is_unchecked else 2 * self._check_gap_s
        self._check_asked_t, self._check_gap_s = t, min(gap_s, _LONGEST_CHECK_GAP_S)

    def note_check(self, t: float, check: Check) -> None:
        if t >= self._since:
            self._check, self._checked_t = check, t

    @property
    def _is_unchecked(self) -> bool:
        """Since it came here, or since a fall that has changed it."""
        asked_t = self._check_asked_t
        return asked_t < self._since or asked_t < min(self.fell_t, self._unchanged_since)

    @property
    def _keeps_posture(self) -> bool:
        repeated = self._posture is not None and self._repeats > 0
        return repeated and self.box.iou(self._looked_box) > _UNSHIFTED_IOU

    @property
    def _models_agree(self) -> bool:
        """Then another second check can wait until a look sees something else."""
        if not (self._keeps_posture and (check := self._check)):
            return False
        return _sure_one((check.floor, check.bed + check.seated, check.upright)) == self._posture

    @property
    def _may_hide_someone(self) -> bool:
        """As a duvet does, or a place whose empty look was never known."""
        return self.wanted and not (self.is_empty and self.room_known)

    def shown(self) -> Body:
        if self._silhouette is None:
            self._silhouette = _coarse(self.cells)
        return Body(
            self.number,
            self.focus,
            self.box,
            self._since,
            self._unchanged_since,
            self.arrived,
            self.filled if self.room_known else None,
            self._look,
            len(self._looks),
            None if self.is_empty else self._silhouette,
            self._check,
            self._checked_t,
        )

    def _pace(self) -> tuple[float, float, float]:
        if self.watched:
            same_since = max(self._unchanged_since, self._unwatched_t)
            is_same = self.asked_t - same_since >= _SAME_FOR_LONG_S
            return (*_WATCHED_PACE[:2], _SAME_FOR_LONG_S) if is_same else _WATCHED_PACE
        moved = self.box.iou(self._looked_box) < _SAME_PLACE_IOU
        return _MOVED_PACE if moved else _USUAL_PACE


def _sure_one(shares: Iterable[float]) -> int | None:
    return next((index for index, share in enumerate(shares) if share > _SURE_POSTURE), None)


def _coarse(cells: Mask) -> Mask:
    """Without holes or narrow gaps, which could draw a face."""
    shares = cv2.resize(cells.astype(np.float32), (GRID, GRID), interpolation=cv2.INTER_AREA)
    margin = len(_HOLLOW)
    filled = (shares > 0.4).view(np.uint8)
    padded = cv2.copyMakeBorder(filled, margin, margin, margin, margin, cv2.BORDER_CONSTANT)
    closed = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, _HOLLOW)
    outlines, _ = cv2.findContours(closed, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)
    cv2.drawContours(closed, outlines, -1, (1,), cv2.FILLED)
    return np.asarray(closed[margin:-margin, margin:-margin] > 0)
