"""The words or the recording for each sentence: the family's own, or else the built-in one."""

import difflib
import errno
import unicodedata
from collections.abc import Iterable, Iterator
from pathlib import Path

from penumbra.common.errors import InputError
from penumbra.common.settings_file import read_toml
from penumbra.contract.language import LANGUAGES, language_of
from penumbra.resident.announcer import Sentence
from penumbra.resident.sound import SoundError, read_recording

OWN_WORDS = "sentences.toml"
CARERS = "carers"
_NAME = "{name}"
_LONGEST_SENTENCE = 250
_MOST_FILES = 100
_NOT_RECORDINGS = (".toml", ".txt", ".md", ".db", ".ini", ".bak")
#: The family's version of the plainer sentence is preferred to the built-in finer one.
_PLAINER = {
    "ask_with_button": ("ask",),
    "calling_inactive": ("calling",),
    "calling_not_up": ("calling_inactive", "calling"),
    "calling_unseen": ("calling_inactive", "calling"),
    "calling_on_floor": ("calling",),
    "calling_not_back": ("calling",),
    "still_calling": ("calling",),
    "name_on_the_way": ("on_the_way",),
    "nothing_open": ("cancelled",),
}


def built_in(language: str) -> dict[str, str]:
    return read_toml(Path(__file__).with_name("languages") / f"{language}.toml")


def folder_stamp(folder: Path | None) -> object:
    """Return something that changes when the folder's files do."""
    try:
        files = [*_files_in(folder), *_files_in(folder / CARERS)] if folder else []
        return folder and folder.is_dir(), [(each, each.stat().st_ctime_ns) for each in files]
    except OSError as error:
        return error.errno


class Sentences:
    """Loads the sentences of one language, with the family's edits and recordings.

    A mistake in the folder costs only the sentence concerned, and is listed in `problems`.
    """

    def __init__(self, voice: str, folder: Path | None) -> None:
        self.problems: list[str] = []
        self._voice = voice
        language = voice.partition("-")[0]
        self._language = language_of(voice)
        self._built_in = built_in(self._language)
        self._words: dict[str, str] = {}
        self._recordings: dict[str, Path] = {}
        self._carers: dict[str, Path] = {}
        if folder:
            self._read(folder)
        lacking = [key for key in self._built_in if not any(self._own(Sentence(key)))]
        if language not in LANGUAGES and lacking:
            self.problems.append(f"these are said in English: {', '.join(lacking)}")

    def versions(self, sentence: Sentence) -> Iterator[Path | tuple[str, str]]:
        """Yield recordings, and words with their voice, best first."""
        yield from self._own(sentence)
        words = self._built_in[sentence.key].replace(_NAME, sentence.name or "")
        if self._voice.partition("-")[0] == self._language != self._voice:
            yield words, self._voice
        yield words, self._language
        if sentence.name:
            yield self._built_in["on_the_way"], self._language

    def _own(self, sentence: Sentence) -> Iterator[Path | tuple[str, str]]:
        if recording := self._carers.get(_folded(sentence.name or "")):
            yield recording
        for key in (sentence.key, *_PLAINER.get(sentence.key, ())):
            if key in self._recordings:
                yield self._recordings[key]
            if key in self._words:
                yield self._words[key].replace(_NAME, sentence.name or ""), self._voice

    def _read(self, folder: Path) -> None:
        try:
            if not folder.is_dir():
                self.problems.append("voice_folder is not a folder")
            files, carers = _files_in(folder), _files_in(folder / CARERS)
        except OSError as error:
            self.problems.append(f"voice_folder cannot be read: {error.strerror}")
            return
        for path in files:
            if path.name.lower() == OWN_WORDS:
                self._read_words(path)
            elif path.name.lower().startswith(OWN_WORDS) and path.suffix == ".txt":
                self.problems.append(f"{path.name} should be named {OWN_WORDS}")
        self._carers = self._playable(carers)
        for key, path in self._playable(files).items():
            if key == "name_on_the_way":
                self.problems.append(f"{path.name} would name one carer for all; use {CARERS}/")
            elif self._is_known(key, path.name):
                self._recordings[key] = path

    def _read_words(self, path: Path) -> None:
        try:
            table = read_toml(path)
        except InputError as error:
            self.problems.append(error.cause.replace(str(path), path.name))
            return
        for key, words in table.items():
            if not self._is_known(key, f"{key[:40]!r} in {OWN_WORDS}"):
                continue
            if not isinstance(words, str) or not 0 < len(words.strip()) <= _LONGEST_SENTENCE:
                self.problems.append(f"{key} should be 1 to {_LONGEST_SENTENCE} letters in quotes")
            elif "{" in (words.replace(_NAME, "") if key == "name_on_the_way" else words):
                self.problems.append(f"{key} has a {{; only name_on_the_way takes one, as {_NAME}")
            else:
                self._words[key] = words

    def _playable(self, files: Iterable[Path]) -> dict[str, Path]:
        found: dict[str, Path] = {}
        for path in files:
            if path.suffix.lower() in _NOT_RECORDINGS:
                continue
            try:
                read_recording(path)
            except SoundError as error:
                self.problems.append(f"{path.name} {error}")
            else:
                if (first := found.setdefault(_folded(path.stem), path)) != path:
                    self.problems.append(f"{path.name} is not used, as there is {first.name}")
        return found

    def _is_known(self, key: str, where: str) -> bool:
        if key not in self._built_in:
            nearest = difflib.get_close_matches(key[:40].lower(), self._built_in, n=1)
            hint = f" (did you mean {nearest[0]}?)" if nearest else ""
            self.problems.append(f"{where} is not a sentence's name{hint}")
        return key in self._built_in


def _folded(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().casefold()


def _files_in(folder: Path) -> list[Path]:
    paths = sorted(folder.iterdir()) if folder.is_dir() else []
    shown = [path for path in paths if not path.name.startswith(".") and path.name[-1] != "~"]
    files = [path for path in shown if path.is_file()]
    if len(files) > _MOST_FILES:
        raise OSError(errno.E2BIG, f"it holds over {_MOST_FILES} files")
    return files
