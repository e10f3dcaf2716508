import os
import shutil
import subprocess
import sys
from pathlib import Path

TESTS = """
import pytest
def test_missing(): pytest.skip("ntfy is missing")
@pytest.mark.skipif(True, reason="no chromium")
def test_marked(): pass
def test_excused(): pytest.skip("no real video here")
@pytest.mark.xfail(strict=True)
def test_known(): assert False
"""


def test_in_ci_a_skip_for_a_missing_program_fails(tmp_path):
    shutil.copy(Path(__file__).parents[1] / "conftest.py", tmp_path)
    (tmp_path / "test_a.py").write_text(TESTS)
    (tmp_path / "test_b.py").write_text("import pytest\npytest.importorskip('not_installed')")
    command = [sys.executable, "-m", "pytest", "-q", "--continue-on-collection-errors"]
    environment = os.environ | {"CI": "1", "PYTHONPATH": str(Path(__file__).parents[2])}
    result = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True)
    assert "1 failed, 1 skipped, 1 xfailed, 2 errors" in result.stdout
    assert result.returncode == 1
