import io
import threading

import numpy as np
import pytest
from PIL import Image

from penumbra.thumbnails.person import Sketcher
from penumbra.thumbnails.strip import panels_of
from penumbra.thumbnails.thumbnailer import Thumbnailer
from penumbra.vision.motion.salience import LiveSalience
from penumbra.vision.motion.salience_map import GRID, SalienceMap
from penumbra_calibration.audit.masks import fine_band
from tests.support.footage import filmed, frame_of, nobody, texture, walk

WALK = (2.0, 4.0)
BELOW_CAPTION = np.s_[20:]


@pytest.fixture(scope="module")
def seen():
    """(map, frame) for someone who walks in from the left."""
    salience = LiveSalience()
    frames = filmed(nobody(1.5) + walk(-10, 170, 2.6)).frames
    return [(shown, frame) for frame in frames if (shown := salience.push(frame))]


def fed(style, seen, waiting=True):
    thumbnailer = Thumbnailer(style)
    for salience_map, frame in seen:
        thumbnailer.push(salience_map, frame)
        if waiting:
            thumbnailer.catch_up()
    return thumbnailer


def opened(png):
    return Image.open(io.BytesIO(png))


def panels(png):
    return [panel[BELOW_CAPTION] for panel in panels_of(np.array(opened(png).convert("RGB")))]


def blank_maps(start_s, seconds, level=0, aspect=4 / 3):
    grid = np.full((GRID, GRID), level, np.uint8)
    return [(SalienceMap(t, grid, aspect), None) for t in start_s + np.arange(0, seconds, 0.1)]


def test_there_is_no_picture_in_the_style_none_or_before_the_first_map(seen):
    assert fed("none", seen).png("id") is None
    assert Thumbnailer("salience").png("id") is None


@pytest.mark.parametrize("style", ["salience", "person"])
def test_a_thumbnail_is_a_small_png_whose_only_text_is_its_events_id(seen, style):
    png = fed(style, seen).png("event-7", WALK)
    assert (opened(png).format, opened(png).text) == ("PNG", {"event_id": "event-7"})
    assert len(png) < 40_000


def test_the_panels_show_the_motion_in_reading_order(seen):
    columns = [
        panel.sum(axis=(0, 2)).argmax() for panel in panels(fed("salience", seen).png("", WALK))
    ]
    assert min(np.diff(columns)) > 10


def test_salience_takes_nothing_from_the_frames(seen):
    without_frames = [(salience_map, None) for salience_map, _ in seen]
    assert fed("salience", seen).png("", WALK) == fed("salience", without_frames).png("", WALK)


def test_after_long_stillness_it_still_shows_the_last_motion(seen):
    at_once = fed("salience", seen).png("")
    assert fed("salience", seen + blank_maps(4.1, 100)).png("") == at_once


def test_faint_noise_is_not_stretched_into_a_picture():
    assert np.max(panels(fed("salience", blank_maps(0, 3, level=2)).png(""))) < 40


@pytest.mark.parametrize(
    ("aspect", "size"), [(16 / 9, (326, 186)), (9 / 16, (186, 326)), (1000, (326, 8))]
)
def test_the_panels_have_the_cameras_shape(aspect, size):
    assert opened(fed("salience", blank_maps(0, 0.1, aspect=aspect)).png("", (5, 6))).size == size


@pytest.mark.parametrize("style", ["salience", "person"])
def test_closing_forgets_everything(seen, style):
    thumbnailer = fed(style, seen)
    thumbnailer.close()
    assert thumbnailer.png("") is None
    thumbnailer.push(*blank_maps(4.1, 0.1)[0])
    assert np.max(panels(thumbnailer.png("", WALK))) < 10


def test_the_person_style_outlines_the_walker_where_they_are(seen):
    outlined = [
        np.nonzero((panel == (248, 200, 0)).all(axis=2))[1].mean() / panel.shape[1]
        for panel in panels(fed("person", seen).png("", WALK))
    ]
    assert outlined == pytest.approx([0.23, 0.41, 0.6, 0.79], abs=0.1)


def test_a_sketch_keeps_no_detail_of_the_room_or_of_someone_it_missed(seen):
    detailed = texture(0, (120, 160))
    sketcher, moving = Sketcher(), seen[-1][0]
    sketches = [sketcher.sketch(frame_of(detailed, t), moving) for t in (0, 0.25)]
    assert not sketches[-1].shows_person
    before, after = (fine_band(each[..., 1]).ravel() for each in (detailed, sketches[-1].picture))
    assert before @ after / (before @ before) < 0.02


@pytest.mark.parametrize(
    "footage",
    [filmed(nobody(4.1)), filmed(walk(0, 170, 4.1), light=lambda t: 1 if t * 10 % 6 < 3 else 0.5)],
    ids=["nobody", "flickering light"],
)
def test_when_unsure_it_sends_salience(footage):
    salience = LiveSalience()
    seen = [(shown, frame) for frame in footage.frames if (shown := salience.push(frame))]
    assert fed("person", seen).png("", WALK) == fed("salience", seen).png("", WALK)


def test_a_sketch_that_hangs_holds_up_nothing(seen, monkeypatch):
    started, released, returned = [], threading.Event(), threading.Event()

    def hang(*arguments):
        started.append(arguments)
        released.wait(60)
        returned.set()

    monkeypatch.setattr(Sketcher, "sketch", hang)
    thumbnailer = fed("person", seen, waiting=False)
    png = thumbnailer.png("", WALK)
    thumbnailer.close()
    assert not returned.is_set()
    released.set()
    assert png == fed("salience", seen).png("", WALK)
    assert len(started) <= 1  # raw frames do not queue up behind it


def test_a_sketch_that_fails_gives_salience_and_one_log_line_without_pixels(
    seen, monkeypatch, caplog
):
    def fail(_sketcher, frame, _salience_map):
        raise ValueError(frame.luma)

    monkeypatch.setattr(Sketcher, "sketch", fail)
    assert fed("person", seen).png("", WALK) == fed("salience", seen).png("", WALK)
    assert caplog.messages == ["A sketch failed (ValueError); thumbnails show salience"]
