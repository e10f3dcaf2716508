import ctypes
import logging
import os
import time
from dataclasses import dataclass

import psutil
import pytest

from penumbra.system.kernel_files import ROOT, own_memory_kb
from tests.appliance.time_lapse import TimeLapse, dull, outage, play
from tests.support.broker import Mosquitto, wait_until

HOURS = int(os.environ.get("HOURS", 24))


@dataclass(frozen=True)
class Holdings:
    memory_mb: float
    descriptors: int
    threads: int
    state_bytes: int

    @classmethod
    def measure(cls, state_dir):
        ctypes.CDLL(None).malloc_trim(0)  # or a leak could hide in memory that is free but held
        process = psutil.Process()
        # Not the libraries' pages: the kernel drops those at will, which would hide a leak too.
        own_kb = own_memory_kb("RssAnon", ROOT) + own_memory_kb("VmSwap", ROOT)
        return cls(
            round(own_kb / 1024, 1),
            process.num_fds(),
            process.num_threads(),
            sum(path.stat().st_size for path in state_dir.iterdir()),
        )


def until(condition):
    """The person lies there for as long as the real network needs."""
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        yield from play("floor", 2)


def one_hour(hour, broker, carer, clock):
    def fall_state():
        return carer.on("fall") and carer.on("fall")[-1].json

    for _ in range(5):
        yield from play("stroll")
        yield from dull("still", 120)
        yield from outage(120)
        yield from dull("still", 20)
    yield from dull("wide", 30)
    yield from dull("dark", 120)
    yield from dull("still", 30)

    if hour % 2:
        broker.stop()
    carer.messages.clear()
    yield from play("fall")
    yield from dull("floor", 60)
    yield from outage(120)
    yield from dull("floor", 60)
    if hour % 2:
        broker.start()
    yield from until(lambda: fall_state() and fall_state()["state"] == "confirmed")
    carer.publish("penumbra/flat/config/set", {"remind_every_s": 60 + hour % 2})
    while (fall := fall_state())["state"] != "clear":
        carer.publish("penumbra/flat/command", {"command": "resolve", "incident": fall["incident"]})
        yield from until(lambda: fall_state() != fall)
    yield from outage(30)
    while clock() < 3600 * hour:
        yield from dull("still", 10)
        # She left the floor unseen, which rings until a carer says that nobody is there.
        for each in carer.on("status")[-1].json["incidents"]:
            closing = {"command": "false_alarm", "incident": each["incident"]}
            carer.publish("penumbra/flat/command", closing)


@pytest.mark.extended
@pytest.mark.timeout(0)
def test_a_day_of_falls_and_faults_leaves_nothing_behind(tmp_path, request):
    state_dir, hourly = tmp_path / "state", []
    state_dir.mkdir()

    def day():
        for hour in range(1, HOURS + 1):
            yield from one_hour(hour, broker, carer, lapse.clock)
            assert carer.on("health")[-1].json["outbox_depth"] == 0
            hourly.append(Holdings.measure(state_dir))
            print(f"hour {hour}: {hourly[-1]}, {lapse.connections} camera connections", flush=True)

    with Mosquitto(tmp_path) as broker:
        carer = broker.subscribe()
        lapse = TimeLapse(day())
        lapse.run_node(broker, state_dir)
    first, *later = hourly
    assert len(hourly) == HOURS
    assert max(each.memory_mb for each in later) - first.memory_mb < 5
    assert {(each.descriptors, each.threads) for each in later} == {
        (first.descriptors, first.threads)
    }
    kept = "the last 16 alerts are kept so that they can still be taught"
    request.applymarker(pytest.mark.xfail(strict=True, reason=kept))
    assert max(each.state_bytes for each in later) <= first.state_bytes + 4096


@pytest.mark.parametrize(
    ("quiet", "seconds"),
    [
        pytest.param(lambda: outage(3600), 3600, id="an hour with the camera down"),
        pytest.param(lambda: play("still", 180), 180, id="three idle minutes"),
        pytest.param(
            lambda: play("still", 3600), 3600, id="an idle hour", marks=pytest.mark.extended
        ),
    ],
)
def test_quiet_time_writes_only_the_running_timer_and_logs_little(tmp_path, caplog, quiet, seconds):
    caplog.set_level(logging.INFO, "penumbra")
    state_dir, changes = tmp_path / "state", set()
    state_dir.mkdir()

    def script():
        wait_until(lambda: "Connected" in caplog.text)
        yield from play("still", 2)
        for step in quiet():
            changes.add((state_dir / "outbox.sqlite").stat().st_mtime_ns)
            yield step

    with Mosquitto(tmp_path) as broker:
        TimeLapse(script()).run_node(broker, state_dir)
    assert len(changes) <= 1 + seconds // 600
    assert len(caplog.records) <= 4
