"""Says a sentence aloud, and knows what keeps it from doing so. Every call may take seconds."""

import logging
import shutil
from pathlib import Path

from penumbra.contract.faults import Fault
from penumbra.contract.language import later
from penumbra.resident import sound
from penumbra.resident.announcer import Sentence
from penumbra.resident.programs import ProgramError, Programs
from penumbra.resident.sentences import Sentences, folder_stamp
from penumbra.settings.resident import ResidentSettings

_log = logging.getLogger(__name__)

_SPARE_S = 5.0  # that a player may take beyond the sound's own length
_MOST_LISTED = 3


class Voice:
    def __init__(self, settings: ResidentSettings) -> None:
        self.complaint = ""  #: the player's own words on its last failure; they may hold a path
        self._language = settings.voice or "en"
        self._folder = settings.voice_folder
        self._player = settings.voice_player
        self._programs = Programs()
        self._sentences: Sentences | None = None
        self._stamp: object = None
        self._player_problem: str | None = None
        self._player_missing = False
        self._speech_problem: str | None = None

    @property
    def faults(self) -> list[Fault]:
        """Safe to read from another thread."""
        found = []
        if problem := self._player_problem:
            remedy = later("Check that the speaker is plugged in and on, then run penumbra doctor.")
            found.append(
                Fault(
                    "speaker",
                    later("The camera cannot speak: its player {problem}.", problem=problem),
                    remedy,
                )
            )
        if problem := self._speech_problem:
            remedy = later("Install espeak-ng, check the voice setting, then run penumbra doctor.")
            found.append(
                Fault(
                    "speech",
                    later("The camera cannot make speech: {problem}.", problem=problem),
                    remedy,
                )
            )
        if problems := self._sentences and self._sentences.problems:
            listed = "; ".join(problems[:_MOST_LISTED])
            reason = later(
                "Some of the family's own sentences cannot be used: {listed}.", listed=listed
            )
            remedy = later(
                "Correct the files in voice_folder. Until then the built-in ones are said."
            )
            found.append(Fault("sentences", reason, remedy))
        return found

    def say(self, sentence: Sentence) -> bool:
        """Return whether the player took it."""
        samples = self._samples(sentence)
        return samples is not None and self._play(samples)

    def check(self) -> None:
        """Look for faults without making a sound, so that they show before an emergency."""
        if self._refresh() or self._speech_problem:
            self._samples(Sentence("test"))
        if not shutil.which(self._player[0]):
            self._player_problem, self._player_missing = "is not installed, or may not be run", True
        elif Path(self._player[0]).name == "aplay":
            self._play(b"")  # opens the device; what another player would do is not known
        elif self._player_missing:
            self._player_problem, self._player_missing = None, False

    def note_error(self, error: Exception) -> None:
        self._speech_problem = f"it met an unexpected {type(error).__name__}"

    def close(self) -> None:
        """Cut short what is being said. Safe to call from another thread."""
        self._programs.close()

    def _refresh(self) -> bool:
        stamp = folder_stamp(self._folder)
        if self._sentences and stamp == self._stamp:
            return False
        self._sentences, self._stamp = Sentences(self._language, self._folder), stamp
        return True

    def _samples(self, sentence: Sentence) -> bytes | None:
        self._refresh()
        assert self._sentences
        problem = None
        for version in self._sentences.versions(sentence):
            try:
                if isinstance(version, Path):
                    samples = sound.read_recording(version)
                else:
                    samples = sound.synthesise(*version, self._programs)
            except ProgramError as error:
                problem = problem or f"espeak-ng {error}"
                if "voice does not exist" in error.complaint:
                    problem = f"espeak-ng has no voice {self._language}"
            except sound.SoundError:
                continue
            else:
                if not isinstance(version, Path):
                    self._speech_problem = problem
                return samples
        self._speech_problem = problem or "espeak-ng gave no sound"
        return None

    def _play(self, samples: bytes) -> bool:
        wav = sound.as_wav(samples)
        self._player_missing = False
        try:
            self._programs.run(self._player, wav, sound.duration_s(wav) + _SPARE_S)
        except ProgramError as error:
            if error.complaint and error.complaint != self.complaint:
                _log.warning("The player says: %s", error.complaint)
            self._player_problem, self.complaint = str(error), error.complaint
            return False
        self._player_problem, self.complaint = None, ""
        return True
