"""The paper's method and ours on a set of single actions, with both ways of drawing folds."""

import os
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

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
from penumbra.vision.motion.paper_hogs import clip_hogs
from penumbra_calibration.data.action_sets import ActionSet, Take
from penumbra_calibration.data.cache import SalienceCache, salience_of
from penumbra_calibration.data.clip import Clip, Segment
from penumbra_calibration.evaluation.figures import share
from penumbra_calibration.evaluation.table import Cell, Table, number
from penumbra_calibration.training.examples import beats_of
from penumbra_calibration.training.recipe import Recipe, Trainer

Rows = NDArray[np.intp]

# Per cent of frames with KNN, from the captions of the paper's figures 12 to 17, and then the
# videos and classes of the whole set.
_PUBLISHED = {
    "weizmann": (99.66, 93, 10),
    "kth": (99.06, 597, 6),
    "hmdb51": (99.03, 6849, 51),
    "dha": (99.59, 483, 23),
    "uiuc1": (99.15, 532, 14),
    "ucfsports": (99.71, 150, 10),
}
_NEARLY_ALL = 0.98  # copies of a set differ by a few videos
_COMPONENTS = 100
_FOLDS = 5
_MOST_GROUPS_SINGLY = 10
_KNN, _SVM, _OURS = "HOG-S as published, KNN", "HOG-S as published, SVM", "Space-time HOG-S (ours)"


def compare(
    action_set: ActionSet, cache: SalienceCache, recipe: Recipe | None, most_frames: int
) -> list[Table]:
    """The scores, the confusion matrix and each clip's results. With no recipe, ours is not run."""
    takes = action_set.takes
    described = [
        clip_hogs(islice(take.frames(), most_frames + 2))
        for take in tqdm(takes, "HOG-S", leave=False)
    ]
    owner = np.repeat(np.arange(len(takes)), [len(each) for each in described])
    if len(owner) < 2 * _FOLDS:
        raise InputError(f"{action_set.name} has too few frames to split", "Give longer videos")
    descriptors, truth = np.concatenate(described), np.array([take.label for take in takes])[owner]
    del described

    splits = list(_splits_apart(takes))
    by_frame = [
        (np.flatnonzero(np.isin(owner, a)), np.flatnonzero(np.isin(owner, b))) for a, b in splits
    ]
    mixed = list(KFold(_FOLDS, shuffle=True, random_state=0).split(descriptors))
    shuffled, apart = (_published(descriptors, truth, folds) for folds in (mixed, by_frame))
    verdicts = {
        name: [_commonest(guesses[owner == index]) for index in range(len(takes))]
        for name, guesses in apart.items()
    }
    if recipe:
        verdicts[_OURS] = _ours(takes, splits, cache, recipe)

    rows, figure = [], published_figure(action_set)
    for name, guesses in verdicts.items():
        rates = [float(np.mean(each[name] == truth)) for each in (shuffled, apart) if name in each]
        per_frame: list[str] = [Cell(f"{each:.1%}", each) for each in rates]
        per_frame = per_frame or ["", ""]
        right = sum(guess == take.label for guess, take in zip(guesses, takes, strict=True))
        rows.append([name, figure if name == _KNN else "", *per_frame, share(right, len(takes))])
    header = ["Method", "Paper", "Frames shuffled", "Kept apart, per frame", "Kept apart, per clip"]
    note = (
        f"At hand: {len({take.path for take in takes})} videos, {len(takes)} clips, "
        f"{len(set(truth))} classes, {len({take.group for take in takes})} people or sources, "
        f"in {len(splits)} folds; at most {most_frames} frames a clip for the paper's method. "
        "Shuffled frames put near copies of each test frame in the training set."
    )
    if not figure:
        note += " The paper's figure is shown only beside one of its sets, whole."
    return [
        Table(action_set.name, header, rows, note, {"clips": len(takes), "folds": len(splits)}),
        _confusion(takes, verdicts[_KNN]),
        _each_clip(action_set, verdicts),
    ]


def published_figure(action_set: ActionSet) -> str:
    """Empty unless this is one of the paper's sets, whole: a part of one is an easier test."""
    key = "".join(filter(str.isalnum, action_set.name.casefold()))
    paths, labels = zip(*((take.path, take.label) for take in action_set.takes), strict=True)
    for name, (percent, videos, classes) in _PUBLISHED.items():
        is_whole = len(set(paths)) >= _NEARLY_ALL * videos and len(set(labels)) == classes
        if key.startswith(name) and is_whole:
            return Cell(f"{percent}%", percent / 100)
    return ""


def _commonest(guesses: NDArray[np.str_]) -> str | None:
    return str(Counter(guesses).most_common(1)[0][0]) if len(guesses) else None


def _confusion(takes: Sequence[Take], guesses: Sequence[str | None]) -> Table:
    counts = Counter(zip((take.label for take in takes), guesses, strict=True))
    labels = sorted({take.label for take in takes})
    rows = [[true, *(number(counts[true, guess]) for guess in labels)] for true in labels]
    note = f"{_KNN}, kept apart, per clip. Rows are the true classes; columns are the guesses."
    return Table("Confusion matrix", ["", *labels], rows, note)


def _each_clip(action_set: ActionSet, verdicts: dict[str, list[str | None]]) -> Table:
    rows = []
    for take, *guesses in zip(action_set.takes, *verdicts.values(), strict=True):
        frames = f", frames {take.span[0]} to {take.span[1]}" if take.span else ""
        name = os.path.relpath(take.path, action_set.folder) + frames
        rows.append([name, take.group, take.label, *(guess or "" for guess in guesses)])
    return Table("Each clip", ["Clip", "Person or source", "Class", *verdicts], rows)


def _splits_apart(takes: Sequence[Take]) -> Iterator[tuple[Rows, Rows]]:
    groups = [take.group for take in takes]
    count = len(set(groups))
    yield from GroupKFold(count if count <= _MOST_GROUPS_SINGLY else _FOLDS).split(
        groups, groups=groups
    )


def _published(
    descriptors: Floats, truth: NDArray[np.str_], folds: Sequence[tuple[Rows, Rows]]
) -> dict[str, NDArray[np.str_]]:
    guesses = {_KNN: np.empty_like(truth), _SVM: np.empty_like(truth)}
    for train, test in tqdm(folds, "Folds", leave=False):
        if len(set(truth[train])) < 2 or not len(test):
            raise InputError("A fold is left with one class, or no frames", "Give a larger set")
        pca = PCA(min(_COMPONENTS, len(train)), svd_solver="randomized", random_state=0)
        known, unknown = pca.fit_transform(descriptors[train]), pca.transform(descriptors[test])
        scale = known.std() or 1.0
        for name, learner in ((_KNN, KNeighborsClassifier(1)), (_SVM, SVC(C=10))):
            guesses[name][test] = learner.fit(known / scale, truth[train]).predict(unknown / scale)
    return guesses


def _ours(
    takes: Sequence[Take], splits: Sequence[tuple[Rows, Rows]], cache: SalienceCache, recipe: Recipe
) -> list[str | None]:
    """What the node's own training and model take each clip for."""
    # Classes go by number, since a set's `sit` or `stand` is an action and not a state.
    numbers = {label: str(index) for index, label in enumerate({t.label: 0 for t in takes})}
    clips = []
    for index, take in enumerate(tqdm(takes, "Salience", leave=False)):
        maps = salience_of(take.frames())
        whole = Segment(0, float(maps.times[-1]), numbers[take.label])
        clips.append(Clip(str(index), take.group, maps, (whole,)))
    trainer = Trainer(clips, cache, recipe)
    names = {index: label for label, index in numbers.items()}
    verdicts: dict[str, str | None] = {}
    for _, test in tqdm(splits, "Folds", leave=False):
        held = [clips[index] for index in test]
        model = trainer.model(held)
        verdicts |= {clip.name: names.get(_verdict(clip, model) or "") for clip in held}
    return [verdicts[clip.name] for clip in clips]


def _verdict(clip: Clip, model: Model) -> str | None:
    votes = np.zeros(len(model.classes))
    for batch in beats_of(clip.maps):
        if batch.moment >= 0:
            scores, _ = score(model, batch)
            votes += np.array([window.mass for window in batch.windows]) @ scores
    return model.labels[int(votes[: len(model.labels)].argmax())] if votes.any() else None
