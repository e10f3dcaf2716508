"""Counts and rates, with their 95% confidence intervals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binom, binomtest, chi2

from penumbra_calibration.data.clip import Clip
from penumbra_calibration.evaluation.scoring import FallScore, Pair
from penumbra_calibration.evaluation.table import Cell, number

_Floats = NDArray[np.float64]

_RESAMPLES = 1000
_NONE = "none to count"


def share(count: int, total: int) -> Cell:
    numbers = {"count": count, "total": total}
    if not total:
        return Cell(_NONE, numbers | dict.fromkeys(("value", "low", "high")))
    low, high = _wilson(count, total)
    text = f"{count} of {total} ({count / total:.0%}, {low:.0%} to {high:.0%})"
    return Cell(text, numbers | {"value": count / total, "low": low, "high": high})


def per_hour(count: int, hours: float) -> Cell:
    low = chi2.ppf(0.025, 2 * count) / 2 if count else 0.0
    high = chi2.ppf(0.975, 2 * count + 2) / 2
    return _with_interval(count / hours, low / hours, high / hours, digits=1)


def median(values: Sequence[float]) -> Cell:
    """Give it the interval between two of the values, which needs at least six of them."""
    if not values:
        return Cell("none to time")
    ordered, middle = sorted(values), float(np.median(values))
    rank = int(binom.ppf(0.025, len(values), 0.5))
    if not rank:
        text = f"{middle:.2f} (too few for an interval)"
        return Cell(text, {"value": middle, "low": None, "high": None})
    return _with_interval(middle, ordered[rank - 1], ordered[-rank])


def _with_interval(value: float, low: float, high: float, digits: int = 2) -> Cell:
    text = f"{value:.{digits}f} ({low:.{digits}f} to {high:.{digits}f})"
    return Cell(text, {"value": float(value), "low": float(low), "high": float(high)})


def _wilson(count: int, total: int) -> tuple[float, float]:
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return float(low), float(high)


def _resamples(count: int) -> NDArray[np.int64]:
    return np.random.default_rng(0).integers(count, size=(_RESAMPLES, count))


@dataclass(frozen=True)
class FallTotals:
    falls: int
    caught: int
    other_clips: int
    other_clips_firing: int
    false_alarms: int  #: in all clips
    hours: float
    delays_s: tuple[float, ...]  #: from the end of each caught fall

    @classmethod
    def of(cls, scored: Iterable[tuple[Clip, FallScore]]) -> FallTotals:
        listed = list(scored)
        scores = [score for _, score in listed]
        others = [score for score in scores if not score.falls]
        return cls(
            sum(score.falls for score in scores),
            sum(len(score.caught) for score in scores),
            len(others),
            sum(bool(score.false) for score in others),
            sum(len(score.false) for score in scores),
            sum(max(float(clip.maps.times[-1]), 0.1) for clip, _ in listed) / 3600,
            tuple(alarm.t - fall.end for score in scores for fall, alarm in score.caught),
        )

    @property
    def median_delay(self) -> Cell:
        return median(self.delays_s)


class ActionTotals:
    """Gives precision, recall and F1 for each label.

    Intervals come from resampling whole clips, whose events are not independent. Resampling finds
    no doubt where every clip agrees, as in 8 of 8, so none is narrower than Wilson's.
    """

    def __init__(self, pairs_by_clip: Sequence[Sequence[Pair]], labels: Sequence[str]) -> None:
        self._labels = list(labels)
        counts = np.zeros((len(pairs_by_clip), len(labels), 3))
        for clip, pairs in enumerate(pairs_by_clip):
            for index, label in enumerate(labels):
                for true, reported in pairs:
                    counts[clip, index] += (
                        true == reported == label,
                        reported == label,
                        true == label,
                    )
        # The first draw is the data as it is.
        draws = np.vstack([np.arange(len(counts)), _resamples(len(counts))])
        self._right, self._reported, self._true = np.moveaxis(counts[draws].sum(axis=1), -1, 0)
        self._f1 = _ratio(2 * self._right, self._reported + self._true)

    def row(self, label: str) -> list[Cell]:
        """Segments, precision, recall and F1."""
        index = self._labels.index(label)
        right, cells = self._right[:, index], [number(int(self._true[0, index]))]
        for total in (self._reported[:, index], self._true[:, index]):
            least = _wilson(int(right[0]), int(total[0])) if total[0] else None
            cells.append(_resampled(_ratio(right, total), *least) if least else Cell(_NONE))
        return [*cells, self.macro_f1([label])]

    def macro_f1(self, labels: Sequence[str]) -> Cell:
        """The mean over those of the labels that have a segment or an event."""
        indices = [i for i in map(self._labels.index, labels) if not np.isnan(self._f1[0, i])]
        if not indices:
            return Cell(_NONE)
        f1 = self._f1[:, indices]
        means = _ratio(np.nansum(f1, axis=1), np.isfinite(f1).sum(axis=1))
        # Each label's doubt is its own, so they add up in squares.
        reaches = np.array([self._f1_interval(index) for index in indices]) - f1[0, :, None]
        below, above = np.linalg.norm(reaches, axis=0) / len(indices)
        return _resampled(means, max(means[0] - below, 0), min(means[0] + above, 1))

    def _f1_interval(self, index: int) -> list[float]:
        """F1 is 2J / (1 + J), where J is the share of right ones among all that occur."""
        right = int(self._right[0, index])
        occurring = int(self._reported[0, index] + self._true[0, index]) - right
        return [2 * each / (1 + each) for each in _wilson(right, occurring)]


def _ratio(counts: _Floats, totals: _Floats) -> _Floats:
    """NaN in a draw that has nothing to count."""
    return counts / np.where(totals > 0, totals, np.nan)


def _resampled(draws: _Floats, low: float, high: float) -> Cell:
    """The first draw, with the interval of all, widened to reach `low` and `high`."""
    lowest, highest = np.nanquantile(draws, (0.025, 0.975))
    return _with_interval(draws[0], min(lowest, low), max(highest, high))
