"""Says of each moving thing where it came from, and whether it is a person on their feet.

The motion model's vote is not enough. It must last, and belong to something tall that a look
takes for a person, since a pet, a curtain and headlights walk too.
"""

from collections import deque
from dataclasses import dataclass
from statistics import median

from penumbra.care import tuning
from penumbra.care.floor import Floor
from penumbra.common.geometry import Box
from penumbra.recognition.observation import Detection, Observation
from penumbra.vision.bodies.scene import Look, Question, Scene

RISING = ("stand_up", "get_up", "walk")
_FEWEST_BOXES = 6


@dataclass(frozen=True)
class Mover:
    track: int
    box: Box
    came_from: Box  #: where this spell of motion began
    began_t: float
    person: float = 0.0  #: the chance, if it is upright; otherwise 0
    walks: bool = False  #: it is upright and gets somewhere
    busy: bool = False  #: it walks, or has been upright for a while

    @property
    def upright(self) -> bool:
        return self.person > 0


class _Spell:
    """One track's motion since it last halted."""

    def __init__(self, t: float, box: Box) -> None:
        self.came_from, self.began_t, self.t = box, t, t
        self.boxes: deque[tuple[float, Box]] = deque()
        self.upright_s = self._rising_s = 0.0
        self.solid_t = -tuning.GAIT_S
        self.question: Question | None = None
        self.look: Look | None = None
        self.retry_s = tuning.HALT_S / 2

    def add(self, t: float, detection: Detection) -> None:
        step_s, self.t = t - self.t, t
        if detection.upright >= tuning.UPRIGHT_VOTE:
            # The vote comes late, and someone who walks straight off may be gone by then.
            self.upright_s, self._rising_s = self.upright_s + self._rising_s + step_s, 0.0
        else:
            rising_s = min(self._rising_s + step_s, tuning.UPRIGHT_S)
            self.upright_s, self._rising_s = 0.0, rising_s * (detection.label in RISING)
        self.boxes.append((t, detection.box))
        while t - self.boxes[0][0] > tuning.GAIT_S:
            self.boxes.popleft()

    def gait(self, aspect: float) -> tuple[bool, bool]:
        """Whether it is about as tall as it is wide or taller, and whether it gets somewhere."""
        boxes = [box for _, box in self.boxes]
        if self.upright_s < tuning.UPRIGHT_S or len(boxes) < _FEWEST_BOXES:
            return False, False
        stature = sorted(box.height for box in boxes)[3 * len(boxes) // 4]
        width = median(box.width for box in boxes[-_FEWEST_BOXES:]) * aspect
        third = len(boxes) // 3
        first, last = _typical(boxes[:third]), _typical(boxes[-third:])
        across = _shared_shift(last.left - first.left, last.right - first.right) * aspect
        down = _shared_shift(last.top - first.top, last.bottom - first.bottom)
        return stature >= 0.9 * width, max(across, down) >= tuning.TRAVEL * stature


class Movers:
    def __init__(self) -> None:
        self.questions: list[Question] = []
        self._spells: dict[int, _Spell] = {}

    def box_at(self, track: int, t: float) -> tuple[float, Box] | None:
        """The nearest in time of its last few seconds."""
        boxes = self._spells[track].boxes if track in self._spells else ()
        return min(boxes, key=lambda each: abs(each[0] - t), default=None)

    def begin_anew(self, track: int, box: Box) -> None:
        """After a fall, whoever walks has got up from where it ended."""
        if spell := self._spells.get(track):
            spell.came_from = box

    def see(self, observation: Observation, floor: Floor) -> list[Mover]:
        t, scene, movers = observation.t, observation.scene, []
        self._spells = {k: each for k, each in self._spells.items() if t - each.t < tuning.GAIT_S}
        for question, look in scene.answers if scene else ():
            for spell in self._spells.values():
                spell.look = look if spell.question == question else spell.look
        for detection in observation.detections:
            track, box = detection.track, detection.box
            if track not in self._spells or t - self._spells[track].t > tuning.HALT_S:
                self._spells[track] = _Spell(t, box)
            spell = self._spells[track]
            spell.add(t, detection)
            person, walks = 0.0, False
            if spell.upright_s and floor.fits_person(box.height, box.bottom):
                person = self._person(spell, detection, scene)
                tall, walks = spell.gait(observation.aspect) if person else (False, False)
                person, walks = person * tall, walks and tall
            busy = walks or (person > 0 and spell.upright_s >= tuning.SETTLE_S)
            movers.append(Mover(track, box, spell.came_from, spell.began_t, person, walks, busy))
        return movers

    def _person(self, spell: _Spell, detection: Detection, scene: Scene | None) -> float:
        """Without a look that tells, it must hide the room behind it, which light does not."""
        if scene is None:
            return tuning.SURE
        t, look, asked = spell.t, spell.look, spell.question
        spell.solid_t = t if detection.track in scene.solid else spell.solid_t
        solid = tuning.SURE * (t - spell.solid_t < tuning.HALT_S)
        if not scene.can_look:
            return solid
        seen = look.person if look and look.floor < tuning.SURE else 0.0
        seen *= seen >= tuning.LOOKED_LIKE_A_PERSON
        if asked is None or t - asked.t >= (tuning.LOOK_AGAIN_S if seen else spell.retry_s):
            spell.question = Question(t, detection.box)
            spell.retry_s = min(1.5 * spell.retry_s, tuning.LOOK_AGAIN_S)
            self.questions.append(spell.question)
        if look is None:
            return solid * (spell.upright_s >= 2 * tuning.UPRIGHT_S)
        return seen or solid * (not look.clear)


def _typical(boxes: list[Box]) -> Box:
    return Box(*map(median, zip(*(box.edges for box in boxes), strict=True)))


def _shared_shift(one: float, other: float) -> float:
    """How far two opposite edges have gone together. Something that sways moves only one."""
    return min(abs(one), abs(other)) if one * other > 0 else 0.0
