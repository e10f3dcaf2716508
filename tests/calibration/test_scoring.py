from itertools import combinations

import pytest

from penumbra.settings import RemoteSettings
from penumbra_calibration.data.cache import salience_of
from penumbra_calibration.data.clip import Clip, Segment
from penumbra_calibration.evaluation.charts import trade_off
from penumbra_calibration.evaluation.figures import (
    ActionTotals,
    FallTotals,
    median,
    per_hour,
    share,
)
from penumbra_calibration.evaluation.playback import play, sweep
from penumbra_calibration.evaluation.scoring import Alarm, match_actions, score_falls
from penumbra_calibration.evaluation.study import THRESHOLDS
from tests.support.scenes import events_of, faller, film, shipped_model, times_for


@pytest.mark.parametrize(
    ("times", "caught", "false"),
    [([], 0, 0), ([4.9], 0, 1), ([5], 1, 0), ([8], 1, 0), ([8.1], 0, 1), ([6, 7], 1, 1)],
)
def test_one_alarm_from_the_start_to_two_seconds_after_the_end_is_right(times, caught, false):
    score = score_falls([Segment(5, 6, "fall")], [Alarm(t, 1) for t in times])
    assert (len(score.caught), len(score.missed), len(score.false)) == (caught, 1 - caught, false)


@pytest.mark.parametrize(
    ("events", "pairs"),
    [
        ([(0, 2, "walk")], [("walk", "walk")]),
        ([(0, 1.9, "walk")], [("walk", None), (None, "walk")]),
        ([(0, 5, "walk"), (5, 10, "walk")], [("walk", "walk"), (None, "walk")]),
        ([(0, 7, "bend"), (7, 10, "walk")], [("walk", "walk"), (None, "bend")]),
        ([(0, 10, "bend")], [("walk", "bend")]),
        ([(11, 13, "bend")], [("walk", None)]),
        ([(16, 18, "bend")], [("walk", None), (None, "bend")]),
    ],
)
def test_actions_match_one_to_one_at_a_fifth_of_overlap(events, pairs):
    truth = [Segment(0, 10, "walk"), Segment(10, 15, "other"), Segment(15, 20, "sit")]
    assert match_actions(truth, [Segment(*event) for event in events], ["walk", "bend"]) == pairs


def test_figures_agree_with_hand_calculation():
    assert share(9, 10) == "9 of 10 (90%, 60% to 98%)"
    assert per_hour(0, 2) == "0.0 (0.0 to 1.8)"
    clip = [("walk", "walk"), ("walk", None), ("walk", "bend"), (None, "walk")]
    segments, *measures = ActionTotals([clip], ["walk", "bend"]).row("walk")
    assert [segments, *(each[:4] for each in measures)] == ["3", "0.50", "0.33", "0.40"]


@pytest.mark.parametrize(
    ("clip", "row"),
    [
        ([("walk", "walk")], ["8", *["1.00 (0.68 to 1.00)"] * 2, "1.00 (0.81 to 1.00)"]),
        ([("walk", None)], ["8", "none to count", "0.00 (0.00 to 0.32)", "0.00 (0.00 to 0.49)"]),
        ([], ["0", *["none to count"] * 3]),
    ],
)
def test_clips_that_all_agree_still_leave_doubt(clip, row):
    totals = ActionTotals([clip] * 8, ["walk", "bend"])
    assert totals.row("walk") == row
    assert totals.macro_f1(["walk", "bend"]) == row[-1]


def test_events_that_come_in_one_clip_count_for_less_than_independent_ones():
    totals = ActionTotals([[("walk", "walk")] * 50, [("walk", None)] * 50], ["walk"])
    assert totals.row("walk")[2] == "0.50 (0.00 to 1.00)"


def test_a_median_gets_an_interval_only_from_enough_values():
    assert median([1.0] * 5) == "1.00 (too few for an interval)"
    assert median(range(1, 7)) == "3.50 (1.00 to 6.00)"
    assert median(range(1, 101)).value == {"value": 50.5, "low": 40, "high": 61}


@pytest.mark.parametrize(
    ("falls", "caught", "false", "label"),
    [
        (8, [8] * 19, [0] * 19, "0.05 to 0.95"),
        (130, range(130, 111, -1), [300, *range(17, -1, -1)], "0.05"),
    ],
)
def test_no_labels_of_the_trade_off_are_printed_over_each_other(falls, caught, false, label):
    points = {
        threshold: FallTotals(falls, right, 4, 0, wrong, 1.0, ())
        for threshold, right, wrong in zip(THRESHOLDS, caught, false, strict=True)
    }
    figure = trade_off(points, 0.55, points[0.55])
    figure.draw_without_rendering()
    against, along = figure.axes
    assert label in [each.get_text() for each in against.texts]
    extents = [each.get_window_extent() for each in against.texts]
    assert not any(one.overlaps(other) for one, other in combinations(extents, 2))
    assert all(tick == round(tick) for tick in [*against.get_xticks(), *against.get_yticks()])
    assert list(along.lines[0].get_xydata()[-1]) == [0.95, caught[-1]]


def test_cached_salience_and_the_sweep_give_the_alarms_of_the_whole_pipeline():
    frames, model = film(faller()), shipped_model()
    clip = Clip("fall", "", salience_of(frames), ())
    swept = sweep(clip.maps, model, (0.1, 0.7, 1.0))
    for threshold, alarms in swept.items():
        played = play(clip, model, RemoteSettings(fall_threshold=threshold))
        from_frames = times_for(events_of(frames, fall_threshold=threshold), "fall_suspected")
        assert [each.t for each in alarms] == [each.t for each in played.alarms] == from_frames
    assert swept[0.7]
    assert not swept[1.0]
