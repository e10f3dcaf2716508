import pytest

from penumbra.settings import RemoteSettings
from penumbra_calibration.data.cache import salience_of
from penumbra_calibration.data.clip import Clip, Segment
from penumbra_calibration.evaluation.figures import ActionTotals, per_hour, share
from penumbra_calibration.evaluation.playback import play, sweep
from penumbra_calibration.evaluation.scoring import Alarm, match_actions, score_falls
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
