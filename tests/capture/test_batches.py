"""Frames that are held back come in batches, and none is lost or mistimed by it."""

import itertools
import queue
import signal
import threading
import time
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest

from penumbra.capture.batches import MOST_BYTES, MOST_ITEMS, in_batches
from penumbra.capture.hold import Hold
from penumbra.daemon.camera import Camera
from tests.capture.test_live import arrival, watch
from tests.support.broker import wait_until
from tests.support.cameras import MjpegCamera, RtspCamera, next_frame, next_problem

FOR_EVER = 3600.0


def hold_of(seconds):
    hold = Hold()
    hold.allow(seconds)
    return hold


def sizes_of(batched):
    lasts = [index for index, (_, held) in enumerate(batched, 1) if held.last]
    return np.diff([0, *lasts]).tolist()


def test_without_a_hold_each_item_is_a_batch():
    batched = list(in_batches("abc", len, Hold()))
    assert [(item, held.first, held.last) for item, held in batched] == [
        (item, True, True) for item in "abc"
    ]


def test_what_was_held_comes_before_the_error_that_ended_it():
    def items():
        yield from "abc"
        raise TimeoutError

    batched = in_batches(items(), len, hold_of(FOR_EVER))
    assert [item for item, _ in itertools.islice(batched, 3)] == list("abc")
    with pytest.raises(TimeoutError):
        next(batched)


def test_what_waited_for_a_slow_consumer_counts_as_late():
    """Or the frames that follow a stall's backlog would be dropped as if they had come on time."""
    batched = in_batches("ab", len, Hold())
    next(batched)
    time.sleep(0.2)
    asked_at = time.monotonic()
    assert next(batched)[1].arrived_at > asked_at - 0.1


def test_a_stall_strands_nothing():
    items = queue.SimpleQueue()
    items.put("a")
    with closing(in_batches(iter(items.get, None), len, hold_of(0.3))) as batched:
        assert next(batched)[0] == "a"
        items.put(None)


@pytest.mark.parametrize(("size", "most"), [(1, MOST_ITEMS), (MOST_BYTES // 4, 4)])
def test_no_more_is_read_than_the_limits_allow(size, most):
    read = []
    items = (read.append(number) for number in itertools.count())
    with closing(in_batches(items, lambda _: size, hold_of(FOR_EVER))) as batched:
        assert sizes_of(itertools.islice(batched, 2 * most)) == [most, most]
    assert len(read) <= 3 * most


@pytest.mark.parametrize("end", [Hold.hurry, lambda hold: hold.allow(0)])
def test_a_wait_ends_with_its_hold(end):
    hold = hold_of(FOR_EVER)
    waiter = threading.Thread(target=hold.wait_out, args=(1e12, FOR_EVER), daemon=True)
    waiter.start()
    end(hold)
    wait_until(lambda: not waiter.is_alive())


def batches_from(source, count):
    batches = []
    for _ in range(count):
        batches.append([next_frame(source).t])
        while source.has_more and (frame := source.read(1)):
            batches[-1].append(frame.t)
    return batches


@pytest.mark.parametrize("kind", [RtspCamera, MjpegCamera])
def test_a_camera_gives_its_frames_in_batches_at_its_own_spacing(opened, kind):
    hold = Hold()
    with kind() as camera:
        source = opened(camera.url, hold=hold)
        batches_from(source, 30)
        hold.allow(0.45)
        batches = batches_from(source, 7)[1:]
        hold.hurry()
        hurried = batches_from(source, 12)[2:]
    assert np.median([len(each) for each in batches]) >= 4
    assert np.median(np.diff(np.concatenate(batches))) == pytest.approx(0.1, abs=0.03)
    assert np.median([len(each) for each in hurried]) == 1


def test_a_camera_that_falls_silent_while_frames_wait_in_the_socket_is_noticed(opened):
    with RtspCamera() as camera:
        source = opened(camera.url, hold=hold_of(0.95))
        batches_from(source, 4)
        camera.process.send_signal(signal.SIGSTOP)
        assert next_problem(source)


def test_a_frame_that_comes_alone_displaces_none_of_a_batch():
    sent = threading.Event()

    def connect(timeouts, stop):
        for shade in range(5):
            yield replace(arrival(shade), first=shade == 0, last=shade == 4)
        sent.set()
        yield arrival(5)
        stop.wait()

    with watch(connect) as source:
        assert sent.wait(60)
        assert [next_frame(source).luma[0, 0] for _ in range(6)] == list(range(6))


def test_a_hold_that_grows_during_the_wait_is_obeyed():
    items, hold = queue.SimpleQueue(), Hold()

    def feed():
        hold.allow(FOR_EVER)
        for item in "a", "b", None:
            items.put(item)
            time.sleep(0.3)  # twice as long as a batch is waited for without a hold

    threading.Timer(0.05, feed).start()
    assert sizes_of(in_batches(iter(items.get, None), len, hold)) == [2]


def test_a_command_does_not_wait_for_a_silent_camera():
    def connect(timeouts, stop):
        stop.wait()
        yield from ()

    with watch(connect) as source:
        camera = Camera(lambda _: source)
        camera.open(0)
        threading.Timer(0.05, camera.hurry).start()
        assert camera.read(FOR_EVER) is None
