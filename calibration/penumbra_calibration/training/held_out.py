"""How a newly trained model does on video that it never saw, beside the shipped model."""

from collections import Counter
from collections.abc import Sequence

from sklearn.model_selection import GroupKFold

from penumbra.recognition.model import Model
from penumbra.recognition.observation import FALL
from penumbra.settings import RemoteSettings
from penumbra_calibration.data.clip import Clip, action_labels
from penumbra_calibration.evaluation.figures import ActionTotals, share
from penumbra_calibration.evaluation.playback import play
from penumbra_calibration.evaluation.summary import action_pairs, totals
from penumbra_calibration.evaluation.table import Table

_FOLDS = 5
#: Ten of ten right still leaves a 95% interval that reaches down to 72%.
_FEWEST_HELD = 10


def to_hold_out(clips: Sequence[Clip]) -> list[Clip]:
    """About a fifth, in whole rooms if there are several. None if there is only one video."""
    has_rooms = all(clip.room for clip in clips) and len({clip.room for clip in clips}) > 1
    groups = [clip.room if has_rooms else clip.name for clip in clips]
    if len(clips) < 2:
        return []

    def testable(held: list[Clip]) -> int:
        rest = action_labels(clip for clip in clips if clip not in held)
        return len({*action_labels(held)} & {*rest})

    folds = GroupKFold(min(len(set(groups)), _FOLDS)).split(groups, groups=groups)
    parts = ([clips[index] for index in test] for _, test in folds)
    return max(parts, key=lambda held: (testable(held), -abs(len(held) - len(clips) / _FOLDS)))


def beside_shipped(model: Model, held: Sequence[Clip], trained: Sequence[Clip]) -> Table:
    """`model` must have been trained without `held`."""
    labels = action_labels([*held, *trained])
    columns = [_scores(each, held, labels) for each in (model, Model())]
    rows = [[name, *(each.get(name, "") for each in columns)] for name in columns[0] | columns[1]]
    rooms = {clip.room for clip in held} - {clip.room for clip in trained} - {""}
    where = ", ".join(sorted(rooms)) or "rooms that were trained on, which flatters your model"
    notes = [f"{len(held)} videos of {where}. Brackets hold 95% intervals."]
    counts = Counter(segment.label for clip in held for segment in clip.segments)
    if few := [f"{label} ({counts[label]})" for label in labels if counts[label] < _FEWEST_HELD]:
        notes.append(
            f"There is too little video to trust this: it takes {_FEWEST_HELD} held-out examples "
            f"of each action. Add more of {', '.join(few)}."
        )
    return Table("On held-out video", ["", "Your model", "Shipped model"], rows, "\n".join(notes))


def _scores(model: Model, held: Sequence[Clip], labels: Sequence[str]) -> dict[str, str]:
    known = [label for label in labels if label in model.labels]
    playbacks = [play(clip, model, RemoteSettings()) for clip in held]
    scores: dict[str, str] = {}
    if FALL in known:
        falls = totals(playbacks)
        scores["Falls caught"] = share(falls.caught, falls.falls)
        scores["Other videos firing"] = share(falls.other_clips_firing, falls.other_clips)
    actions = ActionTotals(action_pairs(playbacks, known), known)
    return scores | {f"F1 of {label}": actions.macro_f1([label]) for label in known}
