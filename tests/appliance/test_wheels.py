"""A board must never have to compile a dependency, but for evdev's three small C files."""

import subprocess
import sys
from pathlib import Path

import pytest
import tomli

PROJECT = tomli.loads((Path(__file__).parents[2] / "pyproject.toml").read_text())["project"]


@pytest.mark.extended
@pytest.mark.timeout(1200)
@pytest.mark.parametrize(
    ("python", "glibc"),
    [("3.10", 35), ("3.11", 36), ("3.13", 41)],
    ids=["JetPack 6", "Bookworm", "Trixie"],
)
def test_every_dependency_has_an_aarch64_wheel(tmp_path, python, glibc):
    platforms = ["manylinux2014", *(f"manylinux_2_{minor}" for minor in range(17, glibc + 1))]
    download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
    target = [f"--python-version={python}", *(f"--platform={name}_aarch64" for name in platforms)]
    lock = (Path(__file__).parents[2] / f"systemd/locks/python{python}.txt").read_text()
    locked = [line for line in lock.splitlines() if not line.startswith(("#", "evdev=="))]
    subprocess.run([*download, *target, "--dest", tmp_path, *locked], check=True)
    wheels = [wheel.name for wheel in tmp_path.iterdir()]
    print(*sorted(wheels), sep="\n")
    assert len(wheels) >= len(PROJECT["dependencies"])
    assert all(name.endswith(("aarch64.whl", "-any.whl")) for name in wheels)
