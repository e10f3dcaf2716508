import pytest

from penumbra.care.yardstick import Yardstick
from penumbra.geometry import Box
from penumbra.recognition.observation import Action, Fall, Observation

WALKER = Box(0.4, 0.25, 0.5, 0.75)
CAT, FAR_OFF = Box(0.45, 0.65, 0.52, 0.75), Box(0.45, 0.25, 0.52, 0.35)
LYING = Box(0.3, 0.65, 0.6, 0.75)


@pytest.mark.parametrize(
    ("steps", "before", "landing", "kept"),
    [
        (20, CAT, CAT, 0),
        (0, CAT, CAT, 1),
        (20, FAR_OFF, FAR_OFF, 1),
        (20, WALKER, CAT, 1),
        (20, LYING, LYING, 1),
    ],
    ids=["a cat", "nobody has walked", "further than any walk", "behind a sofa", "out of bed"],
)
def test_only_what_is_surely_too_small_is_no_fall(steps, before, landing, kept):
    yardstick = Yardstick()
    for _ in range(steps):
        yardstick.measure(WALKER)
    seen = Observation(2, (), (Action(1, "fall", 1, 0, 1),), (Fall(1, 1, 0, before, landing),))
    sifted = yardstick.sift(seen, 4 / 3)
    assert (len(sifted.falls), len(sifted.actions)) == (kept, kept)
