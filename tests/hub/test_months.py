"""The weekly note on generated residents. Its levels were chosen on seeds below 40,000."""

import pytest

from tests.hub.months import MEASURES, share_reported

pytestmark = pytest.mark.extended
_TOO_NOISY = pytest.mark.xfail(strict=True, reason="seven days hold too little to show a third")


def test_at_most_one_steady_week_in_twenty_has_a_note():
    print(shares := share_reported(range(40_000, 41_000)))
    assert shares["any"] <= 1 / 20


@pytest.mark.parametrize("factor", [2 / 3, 4 / 3], ids=["less", "more"])
@pytest.mark.parametrize(
    "measure",
    [each if each == "pace" else pytest.param(each, marks=_TOO_NOISY) for each in MEASURES],
)
def test_a_change_of_a_third_is_found_nine_times_in_ten(measure, factor):
    share = share_reported(range(50_000, 50_300), **{measure: factor})[measure]
    print(f"{measure} times {factor:.2f}: {share}")
    assert share >= 0.9


def test_larger_changes_are_found_more_often():
    print(shares := share_reported(range(60_000, 60_200), trips=2, up_s=1 / 2, falls=10))
    assert shares["up_s"] >= 0.9
