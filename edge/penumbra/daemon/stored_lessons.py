"""Keeps what the node was taught in its state folder."""

from pathlib import Path

from penumbra.learning.learner import Learner
from penumbra.learning.store import lessons_file
from penumbra.recognition.model import Model


class StoredLessons:
    def __init__(self, model: Model, path: Path) -> None:
        self.file = lessons_file(path)
        self.learner = Learner(model, self.file.load() or ())
        self._ids = self._present_ids()

    @property
    def stored(self) -> bool:
        """Whether the last change reached the disk."""
        return self.file.stored

    def keep(self) -> bool:
        """Store the lessons if anything has changed them. Returns whether it had."""
        if (ids := self._present_ids()) == self._ids:
            return False
        self._ids = ids
        self.file.save(self.learner.lessons)
        return True

    def _present_ids(self) -> list[str]:
        return [lesson.id for lesson in self.learner.lessons]
