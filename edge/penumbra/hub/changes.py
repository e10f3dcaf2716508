"""Tells whether a week differs from the weeks before it by more than days usually do."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from statistics import NormalDist, fmean, median, variance
from typing import NamedTuple

FEWEST_DAYS, FEWEST_DAYS_BEFORE = 4, 14
#: The chance at which a steady week is taken for a change, for each of the daily measures.
_LEVEL = 0.01
#: The same for rare events. So few of them can give so few results that far less of it is used.
_LEVEL_OF_RARE = 0.05
#: Days come in runs, as with a cold or bad weather, so a small change means little however sure.
_LEAST_SHARE = 1 / 5


class Sample(NamedTuple):
    """So much of something, such as seconds up, was seen in so many hours or walks."""

    day: date
    amount: float
    size: float = 1
    kind: Hashable = None  #: those of one kind are alike, as one hour of the day or one camera


@dataclass(frozen=True)
class Comparison:
    week: float
    usual: float
    has_changed: bool


def compare_days(samples: Sequence[Sample], first: date, least: float = 0) -> Comparison | None:
    """Compare a whole day's amount from `first` on with before it. None if too little was seen.

    A change of less than `least` is none.
    """
    days = _whole_days(samples, first)
    week = [amount for day, amount in days.items() if day >= first]
    before = [amount for day, amount in days.items() if day < first]
    if len(week) < FEWEST_DAYS or len(before) < FEWEST_DAYS_BEFORE:
        return None
    now, usual = fmean(week), fmean(before)
    is_large = abs(now - usual) > max(least, _LEAST_SHARE * usual)
    return Comparison(now, usual, is_large and chance_of_difference(week, before) < _LEVEL)


def compare_rare(samples: Sequence[Sample], first: date) -> Comparison | None:
    """Compare the count from `first` on with the count before it, by an exact binomial test."""
    week = [each for each in samples if each.day >= first]
    before = [each for each in samples if each.day < first]
    if _days_in(week) < FEWEST_DAYS or _days_in(before) < FEWEST_DAYS_BEFORE:
        return None
    now, earlier = (round(sum(each.amount for each in part)) for part in (week, before))
    share, count = sum(e.size for e in week) / sum(e.size for e in samples), now + earlier
    chances = [
        math.comb(count, n) * share**n * (1 - share) ** (count - n) for n in range(count + 1)
    ]
    as_far_out = min(sum(chances[: now + 1]), sum(chances[now:]))
    return Comparison(now, earlier, as_far_out < _LEVEL_OF_RARE)


def chance_of_difference(one: Sequence[float], other: Sequence[float]) -> float:
    """Return the two-sided p-value of Student's t-test.

    It takes t to a normal deviate by Wallace's formula, which spares the hub NumPy and SciPy.
    """
    freedom, difference = len(one) + len(other) - 2, fmean(one) - fmean(other)
    pooled = sum((len(each) - 1) * variance(each) for each in (one, other)) / freedom
    if not pooled:
        return float(not difference)
    t_squared = difference**2 / (pooled * (1 / len(one) + 1 / len(other)))
    z = (8 * freedom + 1) / (8 * freedom + 3) * math.sqrt(freedom * math.log1p(t_squared / freedom))
    return 2 * NormalDist().cdf(-z)


def _whole_days(samples: Sequence[Sample], first: date) -> dict[date, float]:
    """Scale each day up by what its missing samples usually hold. Half a usual day must be there.

    So a day without its afternoon is no lazy day, and a day without its night no busy one.
    """
    weights = _weights([each for each in samples if each.day < first])
    amounts: dict[date, float] = defaultdict(float)
    sizes: dict[date, float] = defaultdict(float)
    for each in samples:
        if each.kind in weights:
            amounts[each.day] += each.amount
            sizes[each.day] += each.size * weights[each.kind]
    before = [size for day, size in sizes.items() if day < first]
    if not any(before):
        return {}
    whole, least = max(before), median(before) / 2
    return {day: amounts[day] * whole / size for day, size in sizes.items() if size > least}


def _weights(samples: Iterable[Sample]) -> dict[Hashable, float]:
    """Return the usual amount in a sample of each kind, or 1 for all if there never was any."""
    amounts: dict[Hashable, float] = defaultdict(float)
    sizes: dict[Hashable, float] = defaultdict(float)
    for each in samples:
        amounts[each.kind] += each.amount
        sizes[each.kind] += each.size
    if not any(amounts.values()):
        return dict.fromkeys(sizes, 1.0)
    return {kind: amounts[kind] / size for kind, size in sizes.items()}


def _days_in(samples: Iterable[Sample]) -> int:
    return len({each.day for each in samples})
