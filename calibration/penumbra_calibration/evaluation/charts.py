"""The report's chart of what each threshold catches and costs."""

from collections.abc import Mapping
from itertools import groupby

from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from matplotlib.transforms import Bbox

from penumbra_calibration.evaluation.figures import FallTotals

_CAUGHT, _FALSE = "tab:blue", "tab:red"


def trade_off(points: Mapping[float, FallTotals], threshold: float, chosen: FallTotals) -> Figure:
    """Draw falls caught against false alarms, and both against the threshold.

    With few clips many thresholds give one point, and only the second chart shows much.
    """
    figure = Figure((10, 4), dpi=100, layout="constrained")
    FigureCanvasAgg(figure)
    against, along = figure.subplots(1, 2)
    caught = [each.caught for each in points.values()]
    false = [each.false_alarms for each in points.values()]

    against.plot(false, caught, ".-", color=_CAUGHT)
    in_use = f"in use: {threshold:g}"
    against.plot(chosen.false_alarms, chosen.caught, "ko", fillstyle="none", ms=10, label=in_use)
    against.set(xlabel="False alarms in all clips", ylabel=f"Falls caught of {chosen.falls}")
    most_false = max(*false, chosen.false_alarms, 1)
    against.set(xlim=(-0.05 * most_false, 1.25 * most_false), ylim=_limits(chosen.falls))
    against.xaxis.set_major_locator(MaxNLocator(integer=True))
    against.legend(loc="lower right")

    along.plot(list(points), caught, "o-", color=_CAUGHT, ms=4, label="falls caught")
    along.plot(list(points), false, "x--", color=_FALSE, label="false alarms")
    along.axvline(threshold, color="black", linestyle=":", label=in_use)
    along.set(xlabel="fall_threshold", xlim=(0, 1), ylim=_limits(max(chosen.falls, most_false)))
    along.legend(loc="best")
    for axes in (against, along):
        axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid(alpha=0.3)
    figure.draw_without_rendering()
    _label_points(against, points)
    return figure


def _limits(most: int) -> tuple[float, float]:
    return -0.1 * max(most, 1), 1.08 * max(most, 1)


def _label_points(axes: Axes, points: Mapping[float, FallTotals]) -> None:
    """Give each run of thresholds with one result one label, if there is room for it."""
    runs = groupby(points, lambda each: (points[each].false_alarms, points[each].caught))
    taken: list[Bbox] = []
    for place, run in sorted(((p, list(r)) for p, r in runs), key=lambda each: -len(each[1])):
        words = f"{run[0]:g}" if len(run) == 1 else f"{run[0]:g} to {run[-1]:g}"
        label = axes.annotate(
            words, place, xytext=(7, -13), textcoords="offset points", in_layout=False
        )
        extent = label.get_window_extent().padded(2)
        if any(map(extent.overlaps, taken)):
            label.remove()
        else:
            taken.append(extent)
