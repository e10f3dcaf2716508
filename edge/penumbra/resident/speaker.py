"""Speaks from a thread, so that the node never waits for a sound."""

import logging
import threading

from penumbra.resident.announcer import Sentence
from penumbra.resident.voice import Voice

_log = logging.getLogger(__name__)

_CHECK_EVERY_S, _CHECK_AFTER_FAULT_S = 300.0, 15.0
_FINISH_WITHIN_S = 3.0


class Speaker:
    """Speaks sentences from a thread of its own.

    Holds one waiting sentence for each subject: a newer one makes the older one untrue.
    """

    def __init__(self, voice: Voice) -> None:
        self._voice = voice
        self._waiting: dict[str, Sentence] = {}
        self._news = threading.Condition()
        self._closed = False
        self._thread = threading.Thread(target=self._work, name="speaker", daemon=True)
        self._thread.start()

    def say(self, subject: str, sentence: Sentence) -> None:
        with self._news:
            self._waiting[subject] = sentence
            self._news.notify()

    def close(self) -> None:
        with self._news:
            self._closed = True
            self._news.notify()
        self._thread.join(_FINISH_WITHIN_S)
        self._voice.close()

    def _work(self) -> None:
        sentence = None
        while True:
            try:
                if sentence is None:
                    self._voice.check()
                elif self._voice.say(sentence):
                    _log.info("Said: %s", sentence.key)
            except Exception as error:  # a dead thread would stay silent without a fault
                _log.exception("The speaker failed")
                self._voice.note_error(error)
            with self._news:
                rest_s = _CHECK_AFTER_FAULT_S if self._voice.faults else _CHECK_EVERY_S
                self._news.wait_for(lambda: self._waiting or self._closed, rest_s)
                subject = next(iter(self._waiting), "")
                sentence = self._waiting.pop(subject, None)
                if self._closed and sentence is None:
                    return
