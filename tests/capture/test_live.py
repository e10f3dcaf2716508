import logging
import math
import queue
import threading
from contextlib import closing

import numpy as np

from penumbra.capture.frame import Frame
from penumbra.capture.live import Arrival, CameraError, LiveSource, Timeouts
from tests.support.cameras import next_frame, next_problem

HASTY = Timeouts(first_retry_s=0.001, longest_retry_s=0.001, hang_s=0.3)


def arrival(shade, backlog_s=0.0):
    return Arrival(Frame(math.nan, np.full((2, 2), shade, np.uint8)), backlog_s)


def watch(connect, **options):
    return closing(LiveSource("test", connect, lambda frame: frame, timeouts=HASTY, **options))


def test_a_slow_reader_gets_only_the_newest_frame_and_learns_its_age():
    sent = threading.Event()

    def connect(timeouts, stop):
        yield from (arrival(shade, backlog_s=1.5) for shade in range(100))
        sent.set()
        stop.wait()

    with watch(connect, start_s=500) as source:
        assert sent.wait(60)
        frame = source.read(0)
        assert frame.luma[0, 0] == 99
        assert frame.t > 498
        assert source.lag_s >= 1.5
        assert source.read(0) is None


def test_a_read_that_hangs_for_good_is_left_behind():
    release, hangs = threading.Event(), iter([True])

    def connect(timeouts, stop):
        if next(hangs, False):
            release.wait()
            yield arrival(1)
        while not stop.wait(0.01):
            yield arrival(2)

    with watch(connect) as source:
        assert next_frame(source).luma[0, 0] == 2
        release.set()
        assert {next_frame(source).luma[0, 0] for _ in range(5)} == {2}
        assert source.alive


def test_reads_that_keep_hanging_ask_for_a_restart():
    release = threading.Event()

    def connect(timeouts, stop):
        release.wait()
        yield arrival(0)

    with watch(connect) as source:
        for _ in range(600):
            if not source.alive:
                break
            source.read(0.1)
        assert not source.alive
        release.set()


def test_an_unforeseen_error_is_survived_and_not_quoted():
    def connect(timeouts, stop):
        raise ValueError("rtsp://admin:hunter2@camera")

    with watch(connect) as source:
        assert next_problem(source) == "reading it raised ValueError"


def test_a_long_outage_logs_two_lines(caplog):
    caplog.set_level(logging.INFO)
    tries = queue.SimpleQueue()

    def connect(timeouts, stop):
        tries.put(None)
        if tries.qsize() < 720:  # an hour's worth
            raise CameraError(f"try {tries.qsize()} failed")
        yield arrival(0)
        stop.wait()

    with watch(connect) as source:
        next_frame(source)
    assert [record.levelname for record in caplog.records] == ["WARNING", "INFO"]


def test_closing_lets_go_of_the_camera():
    let_go = threading.Event()

    def connect(timeouts, stop):
        try:
            while not stop.wait(0.01):
                yield arrival(0)
        finally:
            let_go.set()

    with watch(connect) as source:
        next_frame(source)
    assert let_go.wait(60)
    assert source.ended
    assert source.read(0) is None
