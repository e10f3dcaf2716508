"""Fits the weights, so that somebody is believed to be on the floor in just the right trials."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import least_squares

from penumbra.care import tuning
from penumbra.care.belief import Evidence, Surroundings, Weights, weigh
from penumbra.care.entry import Care
from penumbra.care.person import Person
from penumbra.care.places import Places
from penumbra.recognition.observation import Fall
from penumbra.settings import RemoteSettings
from penumbra_calibration.belief.recordings import Recording

#: Few rooms are at hand, and they hold few sofas, so each weight is drawn towards a guess. Those of
#: the fall score, the look and the check come from a regression that held on 40 other rooms.
_GUESS = Weights(
    {"bias": -1.0, "look": 0.5, "check": 0.5, "unchecked": 1.0, "empty": -1.0},
    {"fall": 1.21, "look": 0.31, "check": 0.53, "seen": -1.0, "look_alone": 0.8}
    | {"check_lying": 0.2, "trodden": 0.5, "hidden": -2.0, "edge": -1.0},
)
_ONE_ACTOR = ("le2i", "gmdcsa24")  # so a second person is a chair or a reflection
_PULL, _FIRM_PULLS = 2.0, {"fall": 30.0, "look": 30.0, "check": 30.0, "check_lying": 100.0}
_PHOTOGRAPH = 0.5  # of a video's weight, since many are close-ups
_WITHOUT_CHECK = 0.3  # of a trial's weight, for the same trial on a node that has no second check
_DOWN = {
    "fall": True,
    "floor": True,
    "seated": False,
    "no_fall": False,
    "person": False,
    "nobody": False,
}
_SOMEBODY = {"floor": True, "person": True, "seated": True, "nobody": False}


@dataclass(frozen=True)
class Example:
    """The list of people at the end of one trial."""

    room: str
    people: tuple[tuple[Evidence, Surroundings], ...]
    down: bool
    somebody: bool | None  #: whether anybody is to be seen, if that is known
    weight: float
    alone: bool  #: it shows one person at most


def examples_of(recording: Recording) -> Iterator[Example]:
    if recording.truth not in _DOWN:
        return
    care, falls = Care(RemoteSettings()), []
    for moment in recording.moments:
        care.step(moment)
        if seen := moment.observation:
            falls += [*seen.falls, *seen.weak_falls]
    state, end = care.snapshot(), recording.moments[-1]
    places = Places(state.floor)
    places.aspect = next(m.observation.aspect for m in recording.moments if m.observation)
    people = [Person.restored(each) for each in state.people if each.box]
    found = tuple((_with_fall(p, falls, end.t), places.around(p.box)) for p in people)
    if not found:
        return
    weight = _PHOTOGRAPH if recording.truth in ("floor", "person", "nobody") else 1.0
    truth = _DOWN[recording.truth], _SOMEBODY.get(recording.truth)
    yield Example(recording.room, found, *truth, weight, recording.room.startswith(_ONE_ACTOR))
    unchecked = tuple((replace(evidence, check=None), around) for evidence, around in found)
    yield Example(
        recording.room,
        unchecked,
        *truth,
        weight * _WITHOUT_CHECK,
        recording.room.startswith(_ONE_ACTOR),
    )


def _with_fall(person: Person, falls: Sequence[Fall], end_t: float) -> Evidence:
    """A score is forgotten once it has been decided on, and it is that decision which is fitted."""
    since_t = end_t - person.rest_s - tuning.SETTLE_S
    theirs = (f.confidence for f in falls if f.start >= since_t and person.is_at(f.landing))
    return replace(person.evidence, fall=max([person.evidence.fall, *theirs]))


def fit(examples: Sequence[Example], start: Weights = _GUESS) -> Weights:
    """Logistic regression, in which a trial is as sure as the surest entry of its list."""
    guess = _as_vector(_GUESS)
    firmly = {name: _FIRM_PULLS.get(name, _PULL) for name in _GUESS.down}
    pulls = _as_vector(Weights(dict.fromkeys(_GUESS.seen, _PULL), firmly))

    def misfit(vector: NDArray[np.float64]) -> NDArray[np.float64]:
        weights, losses = _as_weights(vector), []
        for each in examples:
            beliefs = [weigh(*person, weights) for person in each.people]
            losses.append(each.weight * _loss(max(b.floor for b in beliefs), each.down))
            if each.somebody is not None:
                losses.append(each.weight * _loss(max(b.seen for b in beliefs), each.somebody))
            if each.alone and len(beliefs) > 1:
                losses.append(each.weight * _loss(sorted(b.seen for b in beliefs)[-2], False))
        return np.append(np.sqrt(2 * np.array(losses)), np.sqrt(pulls) * (vector - guess))

    return _as_weights(
        least_squares(misfit, _as_vector(start), ftol=1e-4, diff_step=1e-4).x.round(2)
    )


def as_toml(weights: Weights) -> str:
    tables = {"seen": weights.seen, "down": weights.down}
    return "# Log-odds for `belief.py`. `make weights` fits them.\n" + "".join(
        f"\n[{name}]\n" + "".join(f"{key} = {value}\n" for key, value in terms.items())
        for name, terms in tables.items()
    )


def _loss(chance: float, truth: bool) -> float:
    """Bounded, since some labels are wrong and some people are never found."""
    return -float(np.log(0.01 + 0.98 * (chance if truth else 1 - chance)))


def _as_vector(weights: Weights) -> NDArray[np.float64]:
    return np.array(
        [*(weights.seen[k] for k in _GUESS.seen), *(weights.down[k] for k in _GUESS.down)]
    )


def _as_weights(vector: NDArray[np.float64]) -> Weights:
    values = iter(vector.tolist())
    return Weights({k: next(values) for k in _GUESS.seen}, {k: next(values) for k in _GUESS.down})
