"""`python -m penumbra_calibration.looks MANIFEST FOLDER` rebuilds the shipped head.

FOLDER holds unlabelled video of other places.
"""

import sys
from pathlib import Path

from penumbra.capture.folders import videos_in
from penumbra.vision.bodies.encoder import Encoder
from penumbra.vision.bodies.head import SHIPPED
from penumbra_calibration.data.manifest import read_manifest
from penumbra_calibration.looks.fitting import HeadTrainer

manifest, folder = map(Path, sys.argv[1:])
HeadTrainer.of(read_manifest(manifest), videos_in(folder), Encoder()).head().save(SHIPPED)
