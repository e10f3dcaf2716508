"""The lock files that the installer installs from."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import tomli
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

CHECKOUT = Path(__file__).parents[2]
PROJECT = tomli.loads((CHECKOUT / "pyproject.toml").read_text())
PYTHONS = ["3.10", "3.11", "3.12", "3.13"]
TEST_TOOLS = ["hypothesis", "jsonschema", "psutil", "pytest", "pytest-timeout", "trustme"]
#: Between them they use the model, the decoders, TLS, the broker and every stored format.
NODE_TESTS = ["tests/released", "tests/capture/test_tls.py", "tests/link/test_awkward_brokers.py"]


def lock(python):
    return CHECKOUT / f"systemd/locks/python{python}.txt"


@pytest.mark.parametrize("python", PYTHONS)
def test_it_pins_all_that_the_project_needs_and_names_no_registry(python):
    lines = [line for line in lock(python).read_text().splitlines() if not line.startswith("#")]
    assert all(re.fullmatch(r"[\w.-]+==[\w.]+", line) for line in lines)
    pins = dict(line.split("==") for line in lines)
    board = {"python_version": python, "platform_machine": "aarch64"}
    for text in PROJECT["project"]["dependencies"] + PROJECT["build-system"]["requires"]:
        wanted = Requirement(text)
        if not wanted.marker or wanted.marker.evaluate(board):
            pin = pins.get(canonicalize_name(wanted.name))
            assert pin and pin in wanted.specifier, f"{text}: run `make locks`"


@pytest.mark.extended
@pytest.mark.timeout(1800)
@pytest.mark.parametrize("python", PYTHONS)
def test_a_node_works_with_the_pinned_versions(tmp_path, python):
    program = shutil.which(f"python{python}")
    if not program or subprocess.run([program, "--version"]).returncode:
        pytest.skip(f"no python{python} on the PATH")
    uv, inside = [sys.executable, "-m", "uv", "--quiet"], tmp_path / "venv/bin/python"
    subprocess.run([*uv, "venv", "--python", program, tmp_path / "venv"], check=True)
    wanted = ["--requirement", lock(python), CHECKOUT, *TEST_TOOLS]
    subprocess.run([*uv, "pip", "install", "--python", inside, *wanted], check=True)
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONPATH"}
    subprocess.run(
        [inside, "-m", "pytest", "-q", *NODE_TESTS], cwd=CHECKOUT, env=environment, check=True
    )
