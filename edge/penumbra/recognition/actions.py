"""Turns a track's scores, window by window, into one action for each occurrence."""

from collections.abc import Sequence

from penumbra.recognition.hogs import Floats
from penumbra.recognition.observation import FALL, Action
from penumbra.recognition.windows import BATCH_EVERY_S

# Another class takes over once its lead has added up to this. One odd window splits nothing.
_CHANGE_EVIDENCE = 1.5
_SHORTEST_S = 0.75


class _Run:
    """Takes no longer, and no more memory, after an hour of one action than after a second."""

    def __init__(self, index: int, start: float, rows: Sequence[list[float]]) -> None:
        self.index, self.start = index, start
        self.batches, self.total = 0, 0.0  # of its own class's scores
        self._latest: list[list[float]] = []
        # For each class, the best case that it has led lately: its size, and over how many windows.
        self._leads = [(0.0, 0)] * len(rows[0])
        for row in rows:
            self.add(row)

    def add(self, row: list[float]) -> None:
        own = row[self.index]
        self.batches += 1
        self.total += own
        if self.batches > 1:
            self._leads = [
                (lead + score - own, batches + 1) if lead > 0 else (score - own, 1)
                for (lead, batches), score in zip(self._leads, row, strict=True)
            ]
            self._latest = [*self._latest, row][-max(batches for _, batches in self._leads) :]

    def give_way(self, moment: float) -> "_Run | None":
        """The run of a class that has led for long enough. It takes those windows with it."""
        lead, batches = best = max(self._leads)
        if lead < _CHANGE_EVIDENCE:
            return None
        rows = self._latest[-batches:]
        self.batches -= batches
        self.total -= sum(row[self.index] for row in rows)
        return _Run(self._leads.index(best), moment - (batches - 0.5) * BATCH_EVERY_S, rows)


class ActionDecider:
    """Turns each track's scores into actions.

    Falls are left to `FallDecider`, so that the action and the alert always agree.
    """

    def __init__(self, labels: Sequence[str]) -> None:
        self._labels = labels
        self._runs: dict[int, _Run] = {}

    def label_of(self, track: int, threshold: float) -> str | None:
        run = self._runs.get(track)
        action = self._action(track, run, threshold) if run else None
        return action.label if action else None

    def step(self, moment: float, scores: dict[int, Floats], threshold: float) -> list[Action]:
        ended = [
            (track, self._runs.pop(track)) for track in sorted(self._runs.keys() - scores.keys())
        ]
        for track, row in scores.items():
            # All states count as one class: no action.
            merged = row.tolist()
            merged[len(self._labels) :] = [sum(merged[len(self._labels) :])]
            run = self._runs.get(track)
            if run is None:
                self._runs[track] = _Run(
                    merged.index(max(merged)), moment - BATCH_EVERY_S / 2, [merged]
                )
                continue
            run.add(merged)
            if successor := run.give_way(moment):
                self._runs[track] = successor
                ended.append((track, run))
        actions = (self._action(track, run, threshold) for track, run in ended)
        return [action for action in actions if action]

    def _action(self, track: int, run: _Run, threshold: float) -> Action | None:
        seconds = run.batches * BATCH_EVERY_S
        if (
            run.index == len(self._labels)
            or self._labels[run.index] == FALL
            or seconds < _SHORTEST_S
        ):
            return None
        confidence = run.total / run.batches
        if confidence < threshold:
            return None
        return Action(
            track, self._labels[run.index], confidence, max(run.start, 0.0), run.start + seconds
        )
