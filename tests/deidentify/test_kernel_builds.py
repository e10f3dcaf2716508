"""The C of de-identification: under the sanitizers, and on 64-bit ARM under qemu-user."""

import os
import subprocess
from pathlib import Path

FIRMWARE = Path(__file__).parents[2] / "firmware"
KERNELS = FIRMWARE / "deidentify"
SANITIZED = ["-O1", "-fsanitize=address,undefined,float-cast-overflow", "-fno-sanitize-recover=all"]
EMULATOR = ["qemu-aarch64", "-cpu", "cortex-a53", "-L", "/usr/aarch64-linux-gnu"]


def digest(program, compiler, flags=(), runner=()):
    strict = [*(FIRMWARE / "compile_flags.txt").read_text().split(), "-Werror"]
    sources = [path for path in KERNELS.glob("*.c") if path.name != "binding.c"]
    sources.append(Path(__file__).with_name("kernel_harness.c"))
    build = [compiler, *strict, *flags, "-I", KERNELS, *sources, "-lm", "-o", program]
    subprocess.run(build, check=True)
    # The kernels allocate nothing, and the leak check fails wherever tracing is forbidden.
    environment = os.environ | {"ASAN_OPTIONS": "detect_leaks=0"}
    return int(subprocess.check_output([*runner, program], env=environment), 16)


def test_the_kernels_are_clean_under_the_sanitizers_and_give_the_same_bits_on_arm(tmp_path):
    sanitized = digest(tmp_path / "native", "cc", SANITIZED)
    assert digest(tmp_path / "arm", "aarch64-linux-gnu-gcc", runner=EMULATOR) == sanitized
