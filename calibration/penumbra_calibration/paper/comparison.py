"""The paper's method and ours on a set of single actions, with both ways of drawing folds."""

from collections import Counter
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.model_selection import GroupKFold, KFold
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import SVC
from tqdm import tqdm

from penumbra.common.errors import InputError
from penumbra.recognition.hogs import Floats
from penumbra.recognition.model import Model
from penumbra.recognition.recogniser import score
from penumbra_calibration.data.action_sets import ActionSet, Take
from penumbra_calibration.data.cache import SalienceCache, salience_of
from penumbra_calibration.data.clip import Clip, Segment
from penumbra_calibration.evaluation.figures import share
from penumbra_calibration.evaluation.table import Cell, Table
from penumbra_calibration.paper.hogs import clip_hogs
from penumbra_calibration.training.examples import beats_of
from penumbra_calibration.training.recipe import Recipe, Trainer

Rows = NDArray[np.intp]

# Per cent of frames, with KNN, from the captions of the paper's figures 12 to 17.
_PUBLISHED = {
    "weizmann": 99.66,
    "kth": 99.06,
    "hmdb51": 99.03,
    "dha": 99.59,
    "uiuc1": 99.15,
    "ucfsports": 99.71,
}
_COMPONENTS = 100
_FOLDS = 5
_MOST_GROUPS_SINGLY = 10


def compare(action_set: ActionSet, cache: SalienceCache, recipe: Recipe, most_frames: int) -> Table:
    takes = action_set.takes
    described = [
        clip_hogs(take.frames(), most_frames) for take in tqdm(takes, "HOG-S", leave=False)
    ]
    owner = np.repeat(np.arange(len(takes)), [len(each) for each in described])
    if len(owner) < 2 * _FOLDS:
        raise InputError(f"{action_set.name} has too few frames to split", "Give longer videos")
    descriptors, truth = np.concatenate(described), np.array([take.label for take in takes])
    del described

    splits = list(_splits_apart(takes))
    by_frame = [
        (np.flatnonzero(np.isin(owner, a)), np.flatnonzero(np.isin(owner, b))) for a, b in splits
    ]
    mixed = list(KFold(_FOLDS, shuffle=True, random_state=0).split(descriptors))
    shuffled, apart = (_published(descriptors, truth[owner], folds) for folds in (mixed, by_frame))

    key = "".join(filter(str.isalnum, action_set.name.casefold()))
    figure = next(
        (
            Cell(f"{value}%", value / 100)
            for name, value in _PUBLISHED.items()
            if key.startswith(name)
        ),
        "",
    )
    rows = []
    for name, guesses in apart.items():
        votes = [Counter(guesses[owner == index]).most_common(1) for index in range(len(takes))]
        right = sum(bool(v and v[0][0] == label) for v, label in zip(votes, truth, strict=True))
        per_frame = (float(np.mean(each == truth[owner])) for each in (shuffled[name], guesses))
        rows.append(
            [
                f"HOG-S as published, {name}",
                figure if name == "KNN" else "",
                *(Cell(f"{each:.1%}", each) for each in per_frame),
                share(right, len(takes)),
            ]
        )
    ours = _ours(takes, splits, cache, recipe)
    rows.append(["Space-time HOG-S (ours)", "", "", "", share(ours, len(takes))])

    header = ["Method", "Paper", "Frames shuffled", "Kept apart, per frame", "Kept apart, per clip"]
    note = (
        f"At hand: {len({take.path for take in takes})} videos, {len(takes)} clips, "
        f"{len(set(truth))} classes, {len({take.group for take in takes})} people or sources, "
        f"in {len(splits)} folds; at most {most_frames} frames a clip for the paper's method. "
        "Shuffled frames put near copies of each test frame in the training set."
    )
    return Table(action_set.name, header, rows, note, {"clips": len(takes), "folds": len(splits)})


def _splits_apart(takes: Sequence[Take]) -> Iterator[tuple[Rows, Rows]]:
    groups = [take.group for take in takes]
    count = len(set(groups))
    yield from GroupKFold(count if count <= _MOST_GROUPS_SINGLY else _FOLDS).split(
        groups, groups=groups
    )


def _published(
    descriptors: Floats, truth: NDArray[np.str_], folds: Sequence[tuple[Rows, Rows]]
) -> dict[str, NDArray[np.str_]]:
    guesses = {"KNN": np.empty_like(truth), "SVM": np.empty_like(truth)}
    for train, test in tqdm(folds, "Folds", leave=False):
        if len(set(truth[train])) < 2 or not len(test):
            raise InputError("A fold is left with one class, or no frames", "Give a larger set")
        pca = PCA(min(_COMPONENTS, len(train)), svd_solver="randomized", random_state=0)
        known, unknown = pca.fit_transform(descriptors[train]), pca.transform(descriptors[test])
        scale = known.std() or 1.0
        for name, learner in (("KNN", KNeighborsClassifier(1)), ("SVM", SVC(C=10))):
            guesses[name][test] = learner.fit(known / scale, truth[train]).predict(unknown / scale)
    return guesses


def _ours(
    takes: Sequence[Take], splits: Sequence[tuple[Rows, Rows]], cache: SalienceCache, recipe: Recipe
) -> int:
    """How many clips the node's own training and model get right."""
    # Classes go by number, since a set's `sit` or `stand` is an action and not a state.
    numbers = {label: str(index) for index, label in enumerate({t.label: 0 for t in takes})}
    clips = []
    for index, take in enumerate(tqdm(takes, "Salience", leave=False)):
        maps = salience_of(take.frames())
        whole = Segment(0, float(maps.times[-1]), numbers[take.label])
        clips.append(Clip(str(index), take.group, maps, (whole,)))
    trainer = Trainer(clips, cache, recipe)
    right = 0
    for _, test in tqdm(splits, "Folds", leave=False):
        held = [clips[index] for index in test]
        model = trainer.model(held)
        right += sum(_verdict(clip, model) == clip.segments[0].label for clip in held)
    return right


def _verdict(clip: Clip, model: Model) -> str | None:
    votes = np.zeros(len(model.classes))
    for batch in beats_of(clip.maps):
        if batch.moment >= 0:
            scores, _ = score(model, batch)
            votes += np.array([window.mass for window in batch.windows]) @ scores
    return model.labels[int(votes[: len(model.labels)].argmax())] if votes.any() else None
