"""Counts and rates, with their 95% confidence intervals."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.stats import binomtest, chi2

from penumbra_calibration.data.clip import Clip
from penumbra_calibration.evaluation.scoring import FallScore, Pair

_RESAMPLES = 1000


def share(count: int, total: int) -> str:
    if not total:
        return "none to count"
    low, high = binomtest(count, total).proportion_ci(method="wilson")
    return f"{count} of {total} ({count / total:.0%}, {low:.0%} to {high:.0%})"


def per_hour(count: int, hours: float) -> str:
    low = chi2.ppf(0.025, 2 * count) / 2 if count else 0.0
    high = chi2.ppf(0.975, 2 * count + 2) / 2
    return f"{count / hours:.1f} ({low / hours:.1f} to {high / hours:.1f})"


def with_interval(value: float, resampled: NDArray[np.float64]) -> str:
    low, high = np.quantile(resampled, (0.025, 0.975))
    return f"{value:.2f} ({low:.2f} to {high:.2f})"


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
    def median_delay(self) -> str:
        delays = np.array(self.delays_s)
        if not delays.size:
            return "none to time"
        medians = np.median(delays[_resamples(delays.size)], axis=1)
        return with_interval(float(np.median(delays)), medians)


class ActionTotals:
    """Intervals come from resampling whole clips, whose events are not independent."""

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
        right, reported_count, self._true = np.moveaxis(counts[draws].sum(axis=1), -1, 0)
        self._precision = right / np.maximum(reported_count, 1)
        self._recall = right / np.maximum(self._true, 1)
        self._f1 = 2 * right / np.maximum(reported_count + self._true, 1)

    def row(self, label: str) -> list[str]:
        """Segments, precision, recall and F1."""
        index = self._labels.index(label)
        measures = (each[:, index] for each in (self._precision, self._recall, self._f1))
        return [f"{self._true[0, index]:.0f}", *(with_interval(m[0], m[1:]) for m in measures)]

    def macro_f1(self, labels: Sequence[str]) -> str:
        means = self._f1[:, [self._labels.index(label) for label in labels]].mean(axis=1)
        return with_interval(means[0], means[1:])
