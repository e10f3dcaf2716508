import ctypes
import json
import subprocess
import sys

import pytest

from penumbra.system import board, clock
from penumbra.system.board_readings import BoardMeter
from penumbra.system.secrecy import swap_is_safe, swap_on_disk

PI = {"class/hwmon/hwmon1/name": "rpi_volt", "class/hwmon/hwmon1/in0_lcrit_alarm": 0}
ZONE = "class/thermal/thermal_zone"
COOLER = "class/thermal/cooling_device"


def lay_out(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(f"{content}\n")


@pytest.mark.parametrize(
    ("files", "temperature_c", "throttled", "under_voltage"),
    [
        ({}, None, None, None),
        (PI | {f"{ZONE}0/temp": 51540}, 51.5, False, False),
        (PI | {f"{ZONE}0/temp": 82000}, 82.0, True, False),
        (PI | {"class/hwmon/hwmon1/in0_lcrit_alarm": 1}, None, True, True),
        ({f"{COOLER}0/type": "cpufreq-cpu0", f"{COOLER}0/cur_state": 2}, None, True, None),
        ({f"{COOLER}0/type": "pwm-fan", f"{COOLER}0/cur_state": 2}, None, None, None),
        (
            {f"{ZONE}0/temp": 45000, f"{ZONE}1/temp": -256000, f"{ZONE}2/temp": ""}
            | {f"{ZONE}3/temp": 100000, f"{ZONE}3/type": "PMIC-Die"},
            45.0,
            None,
            None,
        ),
    ],
)
def test_heat_and_power_are_read(tmp_path, files, temperature_c, throttled, under_voltage):
    lay_out(tmp_path / "sys", files)
    assert board.temperature_c(tmp_path) == temperature_c
    assert board.throttled(tmp_path) is throttled
    assert board.under_voltage(tmp_path) is under_voltage


@pytest.mark.parametrize(
    ("area", "backing", "on_disk"),
    [
        ("/var/swap", "none", True),
        ("/dev/zram0", "none", False),
        ("/dev/zram0", "/dev/loop0", True),
    ],
)
@pytest.mark.parametrize("locked_kb", [0, 64, 499_980])
def test_swap_is_safe_in_memory_or_with_all_locked(tmp_path, area, backing, on_disk, locked_kb):
    files = {
        "proc/swaps": f"Filename Type Size Used Priority\n{area} file 524284 0 -2",
        "proc/self/status": f"VmSize:\t 500000 kB\nVmLck:\t {locked_kb} kB",
        "sys/block/zram0/backing_dev": backing,
    }
    lay_out(tmp_path, files)
    assert swap_on_disk(tmp_path) == [area] * on_disk
    assert swap_is_safe(tmp_path) == (not on_disk or locked_kb == 499_980)


def test_neither_the_node_nor_a_camera_program_can_dump_its_memory():
    script = """
import ctypes, os, resource
from penumbra.system.secrecy import keep_frames_in_memory
_, most = resource.getrlimit(resource.RLIMIT_CORE)
resource.setrlimit(resource.RLIMIT_CORE, (most, most))
keep_frames_in_memory()
print(ctypes.CDLL(None).prctl(3, 0, 0, 0, 0), flush=True)  # PR_GET_DUMPABLE
os.system("ulimit -Hc; cat /proc/self/coredump_filter")
"""
    output = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert output.split() == ["0", "0", "00000000"]


@pytest.mark.parametrize(("error_us", "trusted"), [(16_000_000, False), (250_000, True)])
def test_the_clock_is_trusted_once_the_kernel_knows_its_error(monkeypatch, error_us, trusted):
    def adjtimex(state):
        ctypes.cast(state, ctypes.POINTER(ctypes.c_long))[3] = error_us
        return 0

    monkeypatch.setattr(clock._libc, "adjtimex", adjtimex)
    assert clock.clock_is_synchronised() is trusted


def test_signs_are_json_and_reading_them_writes_nothing(tmp_path):
    signs = json.loads(json.dumps(BoardMeter(tmp_path / "not" / "yet").read(), allow_nan=False))
    assert signs["disk_writable"]
    assert signs["disk_free_mb"] > 0
    assert signs["memory_mb"] > 10
    assert list(tmp_path.iterdir()) == []
