"""Instructions a frame on 64-bit ARM, under qemu-user. Arguments: the video, set-up.sh's folder."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.footage import RATE_HZ, scenes_from
from benchmarks.processes import PROGRAMS
from benchmarks.tables import print_table
from penumbra.vision.bodies.encoder import FOLDER_VARIABLE, encoder_path

_PROJECT = Path(__file__).parents[2]
_FIRMWARE = _PROJECT / "firmware"
_KERNELS = {
    "vision/_kernel": _FIRMWARE,
    "deidentify/_kernels": _FIRMWARE / "deidentify",
    "recognition/_kernel": _FIRMWARE / "recognition",
}
_COUNTED_S = 20

#: Instructions a second of one core: its clock, times an assumed number for each cycle.
_BOARDS = {"Pi Zero 2 W": 1.0e9 * 0.4, "Pi 4": 1.5e9 * 0.7, "Pi 5": 2.4e9 * 1.2}


def _cross_build(root: Path, target: Path) -> None:
    shutil.copytree(_PROJECT / "edge", target, ignore=shutil.ignore_patterns("*.so"))
    headers = next(root.glob("usr/include/python3*"))
    flags = [*(_FIRMWARE / "compile_flags.txt").read_text().split(), "-shared", "-fPIC"]
    flags += [f"-I{headers}", f"-idirafter{headers.parent}"]
    for module, sources in _KERNELS.items():
        library = target / f"penumbra/{module}.abi3.so"
        command = ["aarch64-linux-gnu-gcc", *flags, *sources.glob("*.c"), "-lm", "-o", library]
        subprocess.run(list(map(str, command)), check=True)


def _play(*arguments: object, **variables: str) -> tuple[list[str], list[int]]:
    """What a program prints, and the emulator's counts."""
    command = list(map(str, arguments))
    run = subprocess.run(command, capture_output=True, text=True, env=os.environ | variables)
    if run.returncode:
        sys.exit(run.stderr[-2000:])
    marks = [line for line in run.stderr.splitlines() if line.startswith("instructions ")]
    return run.stdout.splitlines(), [int(line.split()[1]) for line in marks]


def main(data: Path, arm: Path, folder: Path) -> None:
    _cross_build(arm / "root", folder / "edge")
    emulator: list[object] = ["qemu-aarch64", "-cpu", "cortex-a72", "-L", arm / "root"]
    emulator += ["-plugin", arm / "count.so", arm / "root/usr/bin/python3"]
    variables = {
        "PYTHONPATH": f"{folder / 'edge'}:{arm / 'wheels'}",
        "OPENCV_FOR_THREADS_NUM": "1",
        FOLDER_VARIABLE: str(encoder_path().parent),
    }
    # The models are slow in the emulator. It counts each once, and this machine how often they run.
    _, marks = _play(*emulator, PROGRAMS / "counted_models.py", **variables)
    look, check = np.diff(marks)
    columns = {}
    for scene in scenes_from(data):
        video = scene.encode(folder, scene.span.warm_up_s + _COUNTED_S)
        program = (
            PROGRAMS / "counted.py",
            video,
            scene.span.warm_up_s * RATE_HZ,
            _COUNTED_S * RATE_HZ,
        )
        events, marks = _play(*emulator, *program, **variables)
        here, _ = _play(sys.executable, *program)
        asked, _ = _play(sys.executable, *program, "models")
        looking = look * asked.count("look") / (_COUNTED_S * RATE_HZ)
        checking = check * asked.count("check") / (_COUNTED_S * RATE_HZ)
        decoding, analysis = np.diff(marks[1:]).reshape(-1, 2).mean(axis=0)
        parts = decoding, analysis, looking, checking
        shares = (sum(parts) * RATE_HZ / speed for speed in _BOARDS.values())
        columns[scene.name.capitalize()] = [
            *(f"{each / 1e6:.1f}" for each in (*parts, sum(parts))),
            f"{len(set(events) & set(here))} of {len({*events, *here})}",
            *(f"{share:.0%}" for share in shares),
        ]
    names = [
        "Decoding",
        "Analysis",
        "Looks",
        "Second checks",
        "**All**",
        "Events the same as without the emulator",
        *(f"Estimated share of one core, {board}" for board in _BOARDS),
    ]
    header = ["Million instructions a frame", *columns]
    print_table("64-bit ARM", header, zip(names, *columns.values(), strict=True))
    print(f"\nMillion instructions for a look: {look / 1e6:.0f}; for a check: {check / 1e6:.0f}")


with TemporaryDirectory() as scratch:
    main(Path(sys.argv[1]), Path(sys.argv[2]).resolve(), Path(scratch))
