"""A study's results as tables."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from penumbra.recognition.observation import FALL
from penumbra_calibration.data.clip import Clip
from penumbra_calibration.evaluation import teaching
from penumbra_calibration.evaluation.figures import ActionTotals, FallTotals, per_hour, share
from penumbra_calibration.evaluation.playback import Playback, playback_of
from penumbra_calibration.evaluation.scoring import FallScore, Pair, match_actions, score_falls
from penumbra_calibration.evaluation.study import THRESHOLDS, Study, by_room
from penumbra_calibration.evaluation.table import Cell, Table, count_of, number

_ALLOWED_FIRING_SHARE = 0.05
_CONFIDENCE_BANDS = ((0.0, 0.5), (0.5, 0.7), (0.7, 0.9), (0.9, 1.0))
_ACTION_HEADER = ["Label", "Segments", "Precision", "Recall", "F1"]


def tables(study: Study) -> list[Table]:
    found = []
    if FALL in study.labels:
        found += [
            *([study.ringing.table()] if study.ringing else []),
            _falls(study),
            _rooms(study),
            _curve(study),
            *([study.worse_cameras.table()] if study.worse_cameras else []),
            _confidence(study),
            _teaching(study),
        ]
    found += [_confirmed_actions(study), _actions(study), _unlabelled(study)]
    return [table for table in found if table.rows]


def totals(playbacks: Iterable[Playback]) -> FallTotals:
    return FallTotals.of((each.clip, each.falls) for each in playbacks)


def curve(study: Study) -> dict[float, FallTotals]:
    clips = [each.clip for each in study.playbacks]
    return {threshold: FallTotals.of(_at(study, clips, threshold)) for threshold in THRESHOLDS}


def action_pairs(playbacks: Iterable[Playback], labels: Sequence[str]) -> list[list[Pair]]:
    return [match_actions(each.clip.segments, each.actions, labels) for each in playbacks]


def confusion(study: Study) -> Table:
    by_clip = action_pairs(study.playbacks, study.labels)
    counts = Counter(pair for pairs in by_clip for pair in pairs)
    names = [*sorted({*study.labels, *(name for _, name in counts if name)}), None]
    rows = []
    for true in names:
        found = (counts[true, reported] for reported in names)
        rows.append([true or "no segment", *(Cell(str(each or ""), each) for each in found)])
    header = ["", *(name or "no event" for name in names)]
    note = "Rows are labelled segments; columns are events."
    return Table("Confusion matrix", header, rows, note)


def _at(study: Study, clips: Iterable[Clip], threshold: float) -> list[tuple[Clip, FallScore]]:
    return [
        (clip, score_falls(clip.segments, study.sweeps[clip.name][threshold])) for clip in clips
    ]


def threshold_without(study: Study, room: str) -> float:
    """The lowest at which at most one in twenty of the other rooms' fall-free clips fires."""
    others = [each.clip for each in study.playbacks if each.clip.room != room]
    for threshold in THRESHOLDS:
        found = FallTotals.of(_at(study, others, threshold))
        if (
            found.other_clips
            and found.other_clips_firing <= _ALLOWED_FIRING_SHARE * found.other_clips
        ):
            return threshold
    return THRESHOLDS[-1]


def _falls(study: Study) -> Table:
    columns = {f"threshold {study.settings.fall_threshold:g}": totals(study.playbacks)}
    rooms = by_room([each.clip for each in study.playbacks])
    if len(rooms) > 1:
        columns["threshold chosen on the other rooms"] = FallTotals.of(
            scored
            for room, clips in rooms.items()
            for scored in _at(study, clips, threshold_without(study, room))
        )
    found = columns.values()
    rows = [
        ["Falls caught", *(share(each.caught, each.falls) for each in found)],
        [
            "Other clips firing",
            *(share(each.other_clips_firing, each.other_clips) for each in found),
        ],
        ["False alarms in all clips", *(number(each.false_alarms) for each in found)],
        ["False alarms an hour", *(per_hour(each.false_alarms, each.hours) for each in found)],
        ["Median delay after the fall ends, s", *(each.median_delay for each in found)],
    ]
    hours = totals(study.playbacks).hours
    facts = {"clips": len(study.playbacks), "hours": hours}
    note = f"{len(study.playbacks)} clips, {hours * 60:.0f} minutes. Brackets hold 95% intervals."
    return Table(f"Falls, {study.method}", ["", *columns], rows, note, facts)


def _counts(found: FallTotals) -> list[str]:
    return [
        count_of(found.caught, found.falls),
        count_of(found.other_clips_firing, found.other_clips),
    ]


def _rooms(study: Study) -> Table:
    rows = [
        [room or "not named", *_counts(totals(p for p in study.playbacks if p.clip.room == room))]
        for room in by_room([each.clip for each in study.playbacks])
    ]
    return Table("Falls by room", ["Room", "Caught", "Other clips firing"], rows)


def _curve(study: Study) -> Table:
    rows = [
        [number(threshold), *_counts(found), number(found.false_alarms)]
        for threshold, found in list(curve(study).items())[1::2]
    ]
    header = ["fall_threshold", "Caught", "Other clips firing", "All false alarms"]
    return Table("Falls by threshold", header, rows)


def _confidence(study: Study) -> Table:
    threshold = THRESHOLDS[3]
    scores = [score for _, score in _at(study, (each.clip for each in study.playbacks), threshold)]
    alarms = [(alarm.confidence, True) for score in scores for _, alarm in score.caught]
    alarms += [(alarm.confidence, False) for score in scores for alarm in score.false]
    actions = [
        (
            action.confidence,
            (action.label,) * 2 in match_actions(each.clip.segments, [action], study.labels),
        )
        for each in study.playbacks
        for action in each.actions
    ]
    rows = []
    for low, high in _CONFIDENCE_BANDS:
        bands = (
            [right for value, right in kind if low < value <= high] for kind in (alarms, actions)
        )
        span = Cell(f"{low:g} to {high:g}", {"low": low, "high": high})
        rows.append([span, *(share(sum(band), len(band)) for band in bands)])
    header = ["Confidence", f"Alarms right, at threshold {threshold:g}", "Actions right"]
    return Table("What confidence means", header, rows)


def _teaching(study: Study) -> Table:
    outcomes = {}
    if study.teaching:
        outcomes["false alarms"] = study.teaching.from_alarms
        outcomes["calibration, then false alarms"] = study.teaching.with_calibration
        outcomes["half of the real falls, called false"] = study.teaching.by_mistake
    rows = [
        [
            name,
            count_of(each.refused, each.presses),
            Cell(
                f"{each.false_before} to {each.false_after}",
                {"before": each.false_before, "after": each.false_after},
            ),
            share(each.lost, each.caught_before),
        ]
        for name, each in outcomes.items()
    ]
    header = ["Taught by", "Presses refused", "False alarms", "Falls lost"]
    note = (
        "Each half of a room's clips without falls teaches in turn, so each fall counts twice. "
        "The last row is at the default threshold, and tests the other half of the falls."
    )
    return Table(f"Learning in the home, at threshold {teaching.THRESHOLD:g}", header, rows, note)


def _confirmed_actions(study: Study) -> Table:
    events = study.ringing.events if study.ringing else {}
    clips = [each.clip for each in study.playbacks if each.clip.name in events]
    title = f"Actions with the encoder, {study.method}"
    if not clips:
        return Table(title, _ACTION_HEADER, [])
    playbacks = (playback_of(clip, events[clip.name]) for clip in clips)
    found = ActionTotals(action_pairs(playbacks, study.labels), study.labels)
    rows = [[label, *found.row(label)] for label in study.labels]
    macro_f1 = found.macro_f1(study.labels)
    note = f"Played from frames, so postures confirm them. Macro F1: {macro_f1}."
    return Table(title, _ACTION_HEADER, rows, note, {"macro_f1": macro_f1})


def _actions(study: Study) -> Table:
    found = ActionTotals(action_pairs(study.playbacks, study.labels), study.labels)
    rows = [[label, *found.row(label)] for label in study.labels]
    for label, playbacks in study.clips_left_out.items():
        within = ActionTotals(action_pairs(playbacks, study.labels), study.labels)
        rows.append([f"{label}, clips left out", *within.row(label)])
    common = [label for label in study.labels if label not in study.clips_left_out]
    macro_f1 = found.macro_f1(common)
    note = f"Macro F1 of {', '.join(common)}: {macro_f1}." if common else ""
    if study.clips_left_out:
        note += " 'Clips left out' is for labels that nearly only one room has; that room was seen."
    return Table(
        f"Actions, {study.method}", _ACTION_HEADER, rows, note.strip(), {"macro_f1": macro_f1}
    )


def _unlabelled(study: Study) -> Table:
    groups = defaultdict(list)
    for each in study.unlabelled:
        groups[each.clip.room, FALL in each.clip.name.casefold()].append(bool(each.alarms))
    rows = [
        [folder, Cell("yes" if named else "no", named), count_of(sum(fired), len(fired))]
        for (folder, named), fired in sorted(groups.items())
    ]
    return Table("Video without times", ["Folder", "'fall' in the name", "Clips firing"], rows)
