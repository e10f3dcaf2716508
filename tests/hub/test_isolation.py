import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("modules", "unwanted"),
    [
        ("penumbra.cli.commands.run, penumbra.daemon.node", {"penumbra.hub", "apprise"}),
        ("penumbra.hub.running", {"apprise", "av", "cv2", "onnxruntime"}),
    ],
    ids=["node", "hub"],
)
def test_neither_loads_what_only_the_other_needs(modules, unwanted):
    program = f"import sys, {modules}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not unwanted.intersection(loaded)
