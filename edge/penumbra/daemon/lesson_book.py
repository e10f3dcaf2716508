"""Keeps what the node was taught in its state folder."""

import logging
from pathlib import Path

from penumbra.learning.learner import Learner
from penumbra.learning.store import read_lessons, write_lessons
from penumbra.recognition.model import Model

_log = logging.getLogger(__name__)


class LessonBook:
    def __init__(self, model: Model, path: Path) -> None:
        self.learner = Learner(model, read_lessons(path))
        self.stored = True  #: whether the last change reached the disk
        self._path = path
        self._ids = self._present_ids()

    def keep(self) -> bool:
        """Store the lessons if anything has changed them. Returns whether it had."""
        if (ids := self._present_ids()) == self._ids:
            return False
        self._ids = ids
        try:
            write_lessons(self._path, self.learner.lessons)
        except OSError as error:
            _log.warning("Cannot store %s: %s", self._path, error.strerror)
            self.stored = False
        else:
            self.stored = True
        return True

    def _present_ids(self) -> list[str]:
        return [lesson.id for lesson in self.learner.lessons]
