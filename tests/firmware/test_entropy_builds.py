"""The C itself: under the sanitizers here, and cross-compiled for 64-bit ARM under qemu-user."""

import os
import subprocess
from pathlib import Path

import pytest

from penumbra.privacy.entropy import AVAILABLE_PATHS

FIRMWARE = Path(__file__).parents[2] / "firmware"
SOURCES = [Path(__file__).with_name("entropy_harness.c"), *sorted(FIRMWARE.glob("entropy*.c"))]
SANITIZED = ["-O1", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
AS_SHIPPED = ["-O3"]
ARM_COMPILER = "aarch64-linux-gnu-gcc"
EMULATOR = ["qemu-aarch64", "-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu"]


def digests(folder, compiler, flags, runner=()):
    program = folder / "harness"
    strict = ["-std=c99", "-Wall", "-Wextra", "-Werror"]
    subprocess.run([compiler, *strict, *flags, "-I", FIRMWARE, *SOURCES, "-o", program], check=True)
    # The kernel allocates nothing, and the leak check cannot run under qemu.
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    run = subprocess.run([*runner, program], capture_output=True, text=True, env=environment)
    assert run.returncode == 0, run.stderr
    return dict(line.split() for line in run.stdout.splitlines())


@pytest.fixture(scope="module")
def expected(tmp_path_factory):
    digest = digests(tmp_path_factory.mktemp("native"), "cc", AS_SHIPPED)["portable"]
    assert digest != "0"
    return digest


def test_every_native_path_is_clean_under_the_sanitizers(tmp_path, expected):
    assert digests(tmp_path, "cc", SANITIZED) == dict.fromkeys(AVAILABLE_PATHS, expected)


@pytest.mark.parametrize("flags", [AS_SHIPPED, SANITIZED], ids=["as shipped", "sanitized"])
def test_neon_gives_the_same_bits_as_the_portable_path(tmp_path, expected, flags):
    on_arm = digests(tmp_path, ARM_COMPILER, flags, EMULATOR)
    assert on_arm == {"portable": expected, "neon": expected}
