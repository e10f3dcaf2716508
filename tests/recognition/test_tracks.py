import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from penumbra.recognition.descriptor import LENGTH
from penumbra.recognition.tracks import MOST_TRACKS, Tracker
from penumbra.recognition.windows import WindowStream
from penumbra.vision.motion.salience_map import GRID, SalienceMap


def people_at(*columns, top=20, height=24):
    grid = np.zeros((GRID, GRID), np.uint8)
    for column in columns:
        grid[top : top + height, column : column + 6] = 200
    return grid


def moving(tracker):
    return {track.number: track.box.centre[0] for track in tracker.tracks if track.active}


def test_each_of_two_people_has_a_track_with_only_their_own_motion():
    tracker = Tracker()
    for step in range(12):
        tracker.step(people_at(2 + step, 56 - step), 4 / 3)
    left, right = sorted(tracker.tracks, key=lambda track: track.box.left)
    assert np.array_equal(left.maps[-1], people_at(13))
    assert np.array_equal(right.maps[-1], people_at(45))


def test_someone_who_keeps_still_for_a_minute_is_the_same_person():
    tracker = Tracker()
    for grid in [people_at(20)] * 10 + [people_at()] * 600 + [people_at(21)]:
        tracker.step(grid, 4 / 3)
    assert list(moving(tracker)) == [1]


def test_head_and_feet_without_a_trunk_are_one_body():
    tracker = Tracker()
    tracker.step(people_at(20, top=10, height=12) | people_at(20, top=26, height=12), 4 / 3)
    assert len(tracker.tracks) == 1


def test_a_still_room_gives_no_windows():
    stream = WindowStream()
    batches = [b for step in range(50) for b in stream.push(SalienceMap(step / 10, people_at(), 1))]
    assert len(batches) == 25
    assert not any(batch.windows for batch in batches)


def test_a_day_without_frames_costs_only_a_few_beats():
    stream = WindowStream()
    stream.push(SalienceMap(0, people_at(5), 1))
    batches = stream.push(SalienceMap(86_400, people_at(5), 1))
    assert len(batches) <= 20
    assert 86_398 < batches[-1].moment < 86_400


@settings(max_examples=15)
@given(st.integers(0, 2**32 - 1), st.floats(0, 1), st.floats(0.3, 3))
def test_any_salience_gives_finite_descriptors_and_few_tracks(seed, density, aspect):
    random, stream = np.random.default_rng(seed), WindowStream()
    for step in range(16):
        blocks = random.integers(256, size=(16, 16)) * (random.random((16, 16)) < density**3)
        grid = np.kron(blocks, np.ones((4, 4))).astype(np.uint8)
        for batch in stream.push(SalienceMap(step / 10, grid, aspect)):
            assert len(batch.windows) <= MOST_TRACKS
            for window in batch.windows:
                assert window.descriptor.shape == (LENGTH,)
                assert np.isfinite(window.descriptor).all()
