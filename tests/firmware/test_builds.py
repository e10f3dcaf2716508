"""The C itself: under the sanitizers here, and cross-compiled for 64-bit ARM under qemu-user."""

import os
import subprocess
from pathlib import Path

import pytest

from penumbra.vision.motion.entropy import AVAILABLE_PATHS

FIRMWARE = Path(__file__).parents[2] / "firmware"
HARNESSES = {
    "entropy": FIRMWARE,
    "salience": FIRMWARE,
    "room": FIRMWARE,
    "recognition": FIRMWARE / "recognition",
}
STRICT = [*(FIRMWARE / "compile_flags.txt").read_text().split(), "-Werror"]
SANITIZED = ["-O1", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
AS_SHIPPED = []
ARM_COMPILER = "aarch64-linux-gnu-gcc"
EMULATOR = ["qemu-aarch64", "-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu"]


def digests(folder, compiler, flags, runner=()):
    """For each harness, the digest of each path."""
    compile_ = [compiler, *STRICT, *flags, "-I", FIRMWARE]
    kernels = [path for each in set(HARNESSES.values()) for path in each.glob("*.c")]
    kernels = [path for path in kernels if path.name != "binding.c"]
    subprocess.run([*compile_, "-c", *kernels], cwd=folder, check=True)
    # The kernels allocate nothing, and the leak check cannot run under qemu.
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    found = {}
    for name in HARNESSES:
        harness, program = Path(__file__).with_name(f"{name}_harness.c"), folder / name
        subprocess.run([*compile_, harness, *folder.glob("*.o"), "-lm", "-o", program], check=True)
        run = subprocess.run([*runner, program], capture_output=True, text=True, env=environment)
        assert run.returncode == 0, run.stderr
        found[name] = dict(line.split() for line in run.stdout.splitlines())
    return found


@pytest.fixture(scope="module")
def native(tmp_path_factory):
    return digests(tmp_path_factory.mktemp("native"), "cc", AS_SHIPPED)


def same_on(paths, native):
    return {name: dict.fromkeys(paths, found["portable"]) for name, found in native.items()}


def test_every_native_path_gives_the_same_bits(native):
    assert native == same_on(AVAILABLE_PATHS, native)
    assert "0" not in [found["portable"] for found in native.values()]


def test_every_native_path_is_clean_under_the_sanitizers(tmp_path, native):
    assert digests(tmp_path, "cc", SANITIZED) == same_on(AVAILABLE_PATHS, native)


@pytest.mark.parametrize("flags", [AS_SHIPPED, SANITIZED], ids=["as shipped", "sanitized"])
def test_arm_gives_the_same_bits(tmp_path, native, flags):
    on_arm = digests(tmp_path, ARM_COMPILER, flags, EMULATOR)
    assert on_arm == same_on(["portable", "neon"], native)
