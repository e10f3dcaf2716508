"""`python -m penumbra_calibration.belief DATA WORK` refits the shipped weights, and tests them.

WORK keeps the models and the recordings. Delete its recordings after a change to `vision`.
"""

import pickle
import sys
from pathlib import Path

from tqdm import tqdm

from penumbra.care.belief import SHIPPED_WEIGHTS
from penumbra.settings import RemoteSettings
from penumbra.vision.bodies.looker import Looker
from penumbra.vision.checks.checker import Checker
from penumbra_calibration.belief.fitting import as_toml, examples_of, fit
from penumbra_calibration.belief.recordings import Recording, record
from penumbra_calibration.belief.rooms import Room, rooms_in
from penumbra_calibration.evaluation.ringing import WITH, RememberingEncoder, Ringing

data, work = map(Path, sys.argv[1:])
encoder, checker, rooms = RememberingEncoder(), Checker(keep=True), rooms_in(data, work)


def recordings_of(room: Room) -> list[Recording]:
    path = work / f"{room.name}.recordings"
    if not path.exists():
        made = [
            record(trial, room.name, room.model, Looker(encoder, room.head, checker=checker))
            for trial in tqdm(room.trials, room.name, leave=False)
        ]
        path.write_bytes(pickle.dumps(made))
    return list(pickle.loads(path.read_bytes()))


fitted = (recording for room in rooms if room.is_fitted for recording in recordings_of(room))
examples = [example for recording in fitted for example in examples_of(recording)]
shipped = fit(examples)
SHIPPED_WEIGHTS.write_text(as_toml(shipped))

heads = {room.name: room.head for room in rooms}
ringing = Ringing(RemoteSettings(), encoder, heads.__getitem__, checker, columns=(WITH,))
for room in rooms:
    weights = fit([each for each in examples if each.room != room.name], shipped)
    ringing.add(room.set, room.trials, room.model, room.name, weights)
print(ringing.table())
