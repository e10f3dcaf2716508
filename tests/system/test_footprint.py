import subprocess
import sys

PROGRAM = """
import numpy as np
from penumbra.recognition.descriptor import LENGTH
from penumbra.recognition.model import Model
from penumbra.system.footprint import release_start_up_code
from penumbra.system.kernel_files import own_memory_kb

model, window = Model(), np.full((1, LENGTH), 0.1, np.float32)
scores, before_kb = model.classify(window).scores, own_memory_kb("RssFile")
release_start_up_code()
assert np.array_equal(model.classify(window).scores, scores)
assert np.array_equal(Model().classify(window).scores, scores)
release_start_up_code()
assert own_memory_kb("RssFile") < before_kb
"""


def test_libraries_work_as_before_once_their_pages_are_released():
    run = subprocess.run([sys.executable, "-c", PROGRAM], capture_output=True, text=True)
    assert run.returncode == 0, run.stderr
