"""The rules by which events count as right or wrong."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from penumbra.recognition.observation import FALL
from penumbra_calibration.data.clip import UNSCORED, Segment

GRACE_S = 2.0
LEAST_IOU = 0.2


@dataclass(frozen=True)
class Alarm:
    t: float
    confidence: float


@dataclass(frozen=True)
class FallScore:
    caught: tuple[tuple[Segment, Alarm], ...]
    missed: tuple[Segment, ...]
    false: tuple[Alarm, ...]

    @property
    def falls(self) -> int:
        return len(self.caught) + len(self.missed)


def score_falls(segments: Iterable[Segment], alarms: Iterable[Alarm]) -> FallScore:
    """A fall is caught by the first alarm from its start until 2 s after its end. Any other
    alarm, a second one for the same fall too, is false."""
    waiting = [segment for segment in segments if segment.label == FALL]
    caught, false = [], []
    for alarm in sorted(alarms, key=lambda each: each.t):
        fall = next((each for each in waiting if each.start <= alarm.t <= each.end + GRACE_S), None)
        if fall:
            waiting.remove(fall)
            caught.append((fall, alarm))
        else:
            false.append(alarm)
    return FallScore(tuple(caught), tuple(waiting), tuple(false))


#: A true label and a reported one. None stands for no segment, or no event.
Pair = tuple[str | None, str | None]


def match_actions(
    segments: Sequence[Segment], reported: Sequence[Segment], labels: Sequence[str]
) -> list[Pair]:
    """One to one: first by label, best overlap first. What is left is paired across labels,
    which fills the confusion matrix and is wrong all the same."""
    truth = dict(enumerate(each for each in segments if each.label in labels))
    events = dict(enumerate(reported))
    overlaps = sorted(
        (true.label != event.label, -iou, i, j)
        for i, true in truth.items()
        for j, event in events.items()
        if (iou := _iou(true, event)) >= LEAST_IOU
    )
    pairs: list[Pair] = []
    for _, _, i, j in overlaps:
        if i in truth and j in events:
            pairs.append((truth.pop(i).label, events.pop(j).label))
    unscored = [each for each in segments if each.label == UNSCORED]
    pairs += [(true.label, None) for true in truth.values()]
    pairs += [
        (None, event.label)
        for event in events.values()
        if sum(_shared_s(event, each) for each in unscored) <= (event.end - event.start) / 2
    ]
    return pairs


def _shared_s(a: Segment, b: Segment) -> float:
    return max(min(a.end, b.end) - max(a.start, b.start), 0.0)


def _iou(a: Segment, b: Segment) -> float:
    shared = _shared_s(a, b)
    return shared / (a.end - a.start + b.end - b.start - shared)
