"""The style `pictogram`, from what the pipeline sees to the PNG."""

import io
from dataclasses import replace

import numpy as np
import pytest
from PIL import Image

from penumbra.common.geometry import Box
from penumbra.contract.events import Event
from penumbra.daemon.event_pictograms import finding_of, pictogram_of
from penumbra.daemon.event_thumbnails import EventThumbnails
from penumbra.pipeline import Pipeline
from penumbra.pipeline.inputs import Tick
from penumbra.settings import RemoteSettings, Settings
from penumbra.thumbnails.pictogram import Outline, Pictogram, cell_at, draw_pictogram
from penumbra.thumbnails.thumbnailer import Thumbnailer
from penumbra.vision.bodies.scene import Body, Look
from tests.support.scenes import faller, film, looker, shipped_model

BED = Outline("bed", "rest", ((0.62, 0.4), (0.95, 0.4), (0.95, 0.7), (0.62, 0.7)))
DOOR = Outline("hall", "exit", ((0, 0), (0.1, 0), (0.1, 0.3), (0, 0.3)))
SETTINGS = RemoteSettings(
    confirm_after_s=5, zones=[{"name": BED.name, "kind": BED.kind, "polygon": BED.corners}]
)


@pytest.fixture(scope="module")
def frames():
    actor = faller()
    return film(actor, seconds=actor.t + 9)


def captions(pipeline, frames):
    return {
        event.event_type: pictogram_of(event, pipeline.latest).caption
        for frame in frames
        for event in pipeline.step(frame).events
    }


def now(pipeline):
    return pictogram_of(Event("help", pipeline.latest.t), pipeline.latest).caption


def test_a_fall_is_only_possible_until_the_person_is_seen_on_the_floor(frames):
    pipeline = Pipeline(SETTINGS, shipped_model(), looker=looker())
    assert now(pipeline) == ("Cannot tell", "place not known")
    said = captions(pipeline, frames)
    assert said["fall_suspected"] == ("Possible fall", "last seen beside bed")
    assert said["fall_confirmed"] == now(pipeline) == ("On the floor", "beside bed")

    pipeline.step(Tick(pipeline.latest.t + 10))
    pipeline.step(Tick(pipeline.latest.t + 100))
    assert now(pipeline) == ("Cannot tell", "last seen beside bed")


def test_without_the_encoder_it_shows_the_place_and_no_more_than_the_event_says(frames):
    pipeline = Pipeline(SETTINGS, shipped_model())
    *_, confirmed = (e for f in frames for e in pipeline.step(f).events if "evidence" in e.details)
    for evidence, caption in (
        ("on_floor", ("On the floor", "beside bed")),
        ("cannot_tell", ("Cannot tell", "last seen beside bed")),
    ):
        event = replace(confirmed, details={**confirmed.details, "evidence": evidence})
        assert pictogram_of(event, pipeline.latest).caption == caption


def test_a_fall_that_is_confirmed_after_a_restart_gets_its_png():
    settings = Settings.model_construct(thumbnail_style="pictogram")
    pipeline = Pipeline(SETTINGS, shipped_model())
    event = Event("fall_confirmed", 0, {"incident": "i-1", "evidence": "on_floor"})
    png = EventThumbnails(settings, Thumbnailer("pictogram"), pipeline).draw(event)
    assert Image.open(io.BytesIO(png)).text == {"event_id": event.id, "style": "pictogram"}
    assert len(png) < 15_000


def test_the_default_is_a_pictogram_under_the_events_title():
    thumbnails = EventThumbnails(
        Settings(), Thumbnailer("pictogram"), Pipeline(SETTINGS, shipped_model())
    )
    one, other = (
        np.array(
            Image.open(
                io.BytesIO(thumbnails.draw(Event("inactivity", 0, {"title": title})))
            ).convert("L"),
            int,
        )
        for title in ("Not up yet", "Not back in bed")
    )
    assert np.abs(one - other)[:58].max() > 100


@pytest.mark.parametrize("style", ["pictogram", "salience", "person"])
def test_no_request_gets_a_picture_of_motion_and_a_test_shows_nobody(frames, style):
    pipeline, thumbnailer = Pipeline(SETTINGS, shipped_model()), Thumbnailer(style)
    thumbnails = EventThumbnails(Settings(thumbnail_style=style), thumbnailer, pipeline)
    before = thumbnails.draw(test := Event("test", 0))
    for frame in frames:
        pipeline.step(frame)
        thumbnailer.push(pipeline.latest.salience)
    assert thumbnails.draw(test) == before
    assert Image.open(io.BytesIO(thumbnails.draw(Event("help", 0)))).text["style"] == "pictogram"
    assert (
        EventThumbnails(Settings(thumbnail_style="none"), thumbnailer, pipeline).draw(test) is None
    )


@pytest.mark.parametrize(
    ("point", "words"),
    [
        ((0.8, 0.55), "at bed"),
        ((0.8, 0.8), "beside bed"),
        ((0.2, 0.2), "beside hall"),
        ((0.2, 0.9), "where marked"),
    ],
)
def test_the_place_is_named_by_the_nearest_zone(point, words):
    assert Pictogram("on_floor", cell_at(point), (BED, DOOR), 4 / 3).caption[1] == words


@pytest.mark.parametrize(
    ("name", "shown"), [("Küche\n2", "Küche 2"), ("寝室", "a rest zone"), ("W" * 40, "W" * 40)]
)
@pytest.mark.parametrize("aspect", [9 / 16, 4.0])
def test_any_name_and_shape_of_picture_is_drawn(name, shown, aspect):
    pictogram = Pictogram("on_floor", (6, 4), (replace(BED, name=name),), aspect)
    assert pictogram.caption[1] == f"at {shown}"
    assert draw_pictogram(pictogram).size == (480, 270)


def test_the_mark_is_whole_and_of_one_size_wherever_it_is():
    def red_pixels(cell):
        picture = np.array(draw_pictogram(Pictogram("on_floor", cell, (DOOR,), 4 / 3)), int)
        picture = picture[60:, 190:]
        return np.count_nonzero(picture[..., 0] - picture[..., 1] > 90)

    sizes = [red_pixels(cell) for cell in ((0, 0), (3, 4), (7, 7))]
    assert min(sizes) > 0.95 * max(sizes) > 400


def test_without_zones_the_place_is_coarse_and_only_for_whoever_must_be_found():
    def spots(finding, outlines):
        cells = ((column, row) for column in range(8) for row in range(8))
        return len({Pictogram(finding, cell, outlines, 4 / 3).spot for cell in cells})

    assert spots("on_floor", (BED,)) == spots("upright", (BED,)) == 64
    assert spots("on_floor", ()) == spots("possible_fall", ()) == 9
    assert Pictogram("upright", (0, 0), (), 1).spot is None
    assert Pictogram("upright", (0, 0), (), 1).caption == ("Not on the floor", "in the room")


TALL, WIDE, TALL_IN_BED = Box(0.1, 0.3, 0.25, 0.9), Box(0.1, 0.6, 0.5, 0.8), Box(0.7, 0.4, 0.8, 0.7)


@pytest.mark.parametrize(
    ("box", "posture", "floor", "finding"),
    [
        (TALL, "on_furniture", 0.1, "upright"),
        (WIDE, "on_furniture", 0.1, "on_furniture"),
        (TALL_IN_BED, "on_furniture", 0.1, "on_furniture"),
        (TALL, None, 0.2, "upright"),
        (WIDE, None, 0.2, "cannot_tell"),
        (TALL, None, 0.45, "cannot_tell"),
        (TALL, "on_floor", 0.6, "on_floor"),
        (TALL, "nobody", 0.1, "cannot_tell"),
    ],
)
def test_standing_and_sitting_are_one_finding(box, posture, floor, finding):
    look = Look(0, 0.9, floor, (1 - floor) / 2, (1 - floor) / 2, box)
    body = Body(1, box, box, 0, 0, arrived=True, filled=1, look=look, looks=1)
    assert finding_of(body, posture, Pipeline(SETTINGS, shipped_model()).latest) == finding
