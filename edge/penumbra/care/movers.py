"""Decides who is on their feet. Falls and waits are both ended by this one rule."""

from collections import deque
from dataclasses import dataclass, field

from penumbra.care.floor import Floor
from penumbra.care.gait import Gait
from penumbra.common.geometry import Box
from penumbra.recognition.observation import Detection, Observation
from penumbra.vision.bodies.scene import Look, Question, Scene

_TRAIL_S = 8.0
_PERSON_ABOVE = 0.35
_CRAWLING_ABOVE = 0.8
_LATE_S = 1.5
_TRUSTED_S = 20.0
_WALKING_OUT_S = 1.5
_FASTEST_STEP_DOWN = 0.22  # of the picture, in half a second
_FIRST_RETRY_S, _LAST_RETRY_S = 0.7, 15.0


@dataclass(frozen=True)
class Upright:
    """A person who is on their feet and moves."""

    track: int
    box: Box
    stature: float  #: their height in the picture
    walking: bool
    upright_s: float
    came_from: Box  #: where this spell of motion began


@dataclass
class _Spell:
    """One track's motion since it last halted, and what a look made of it."""

    came_from: Box
    gait: Gait = field(default_factory=Gait)
    question: Question | None = None
    look: Look | None = None
    solid_t: float = -_TRAIL_S
    retry_s: float = _FIRST_RETRY_S / 2

    @property
    def is_person(self) -> bool:
        look = self.look
        return look is not None and look.person >= _PERSON_ABOVE and look.floor < _CRAWLING_ABOVE


class Movers:
    def __init__(self) -> None:
        self.questions: list[Question] = []
        self._spells: dict[int, _Spell] = {}
        self._solid: set[int] = set()
        self._trails: dict[int, deque[tuple[float, Detection]]] = {}

    def trail(self, track: int) -> list[tuple[float, Detection]]:
        """Its last few seconds of motion, oldest first."""
        return list(self._trails.get(track, ()))

    def walked_out_below(self, track: int) -> bool:
        """Its head sank out of the picture at a steady walk, long after its feet had left it.

        So someone leaves under the camera. A fall takes the head down far more quickly.
        """
        trail = [(t, each.box) for t, each in self._trails.get(track, ())]
        last = [(t, box) for t, box in trail if t > trail[-1][0] - _WALKING_OUT_S]
        if len(last) < 6 or last[-1][1].top < 0.85 or any(b.bottom < 0.95 for _, b in last):
            return False
        recent = [(t, box.top) for t, box in trail if t > trail[-1][0] - 2 * _WALKING_OUT_S]
        drops = (low - high for a, high in recent for b, low in recent if 0 < b - a <= 0.55)
        return last[-1][0] - last[0][0] > 1 and max(drops, default=1.0) < _FASTEST_STEP_DOWN

    def was_solid(self, track: int) -> bool:
        return track in self._solid

    def see(self, observation: Observation, floor: Floor) -> list[Upright]:
        t, scene = observation.t, observation.scene
        self._spells = {k: each for k, each in self._spells.items() if not each.gait.has_ended(t)}
        self._trails = {k: each for k, each in self._trails.items() if t - each[-1][0] < _TRAIL_S}
        self._solid = (self._solid & self._trails.keys()) | (scene.solid if scene else set())
        answers = dict(scene.answers) if scene else {}
        for spell in self._spells.values():
            if spell.question and spell.question in answers:
                spell.look = answers[spell.question]
        upright = []
        for detection in observation.detections:
            track, box = detection.track, detection.box
            trail = self._trails.setdefault(track, deque())
            trail.append((t, detection))
            while t - trail[0][0] > _TRAIL_S:
                trail.popleft()
            spell = self._spells.setdefault(track, _Spell(box))
            gait = spell.gait
            gait.add(t, detection)
            if not gait.upright_s or not floor.fits_person(box.height, box.bottom):
                continue
            if self._is_person(spell, detection, t, scene) and gait.is_upright(observation.aspect):
                walking = gait.travels(observation.aspect)
                upright.append(
                    Upright(track, box, gait.stature, walking, gait.upright_s, spell.came_from)
                )
        return upright

    def _is_person(
        self, spell: _Spell, detection: Detection, t: float, scene: Scene | None
    ) -> bool:
        """The model's vote is not enough: headlights and a television walk too."""
        if scene is None:
            return True
        if detection.track in scene.solid:
            spell.solid_t = t
        solid = t - spell.solid_t < 0.5
        if not scene.can_look:
            return solid
        asked = spell.question
        if asked is None or t - asked.t >= (_TRUSTED_S if spell.is_person else spell.retry_s):
            spell.question = asked = Question(t, detection.box)
            spell.retry_s = min(1.5 * spell.retry_s, _LAST_RETRY_S)
            self.questions.append(asked)
        if spell.look is None:
            return solid and spell.gait.upright_s >= _LATE_S
        return spell.is_person or (solid and not spell.look.clear)
