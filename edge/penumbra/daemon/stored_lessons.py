"""Keeps what the node was taught, and what it may yet be taught, in its state folder."""

from pathlib import Path

from penumbra.daemon.state_folder import ALARMS, LESSONS
from penumbra.learning.learner import Learner
from penumbra.learning.store import lessons_file
from penumbra.recognition.model import Model


class StoredLessons:
    def __init__(self, model: Model, folder: Path) -> None:
        self.file, self.alarms_file = lessons_file(folder / LESSONS), lessons_file(folder / ALARMS)
        self.learner = Learner(model, self.file.load() or (), self.alarms_file.load() or ())
        self._ids, self._rung = self._present_ids(), self.learner.rung_gist

    @property
    def stored(self) -> bool:
        """Whether the last change reached the disk."""
        return self.file.stored

    def keep(self) -> bool:
        """Store the lessons if anything has changed them. Returns whether it had."""
        if (rung := self.learner.rung_gist) != self._rung:
            self._rung = rung
            self.alarms_file.save(self.learner.rung_alarms())
        if (ids := self._present_ids()) == self._ids:
            return False
        self._ids = ids
        self.file.save(self.learner.lessons)
        return True

    def _present_ids(self) -> list[str]:
        return [lesson.id for lesson in self.learner.lessons]
