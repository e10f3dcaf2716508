"""What a contact can ask for by a word or a button, and how typed text is read as that."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from typing import Literal

from pydantic import BaseModel

from penumbra.common.dates import DateError, end_from, length_s
from penumbra.contract.language import later, tr
from penumbra.hub.clock import Clock

Verb = Literal["status", "pause", "away", "resume", "yes", "no", "arrival"]
#: Each word's button. Its label in the home's language can be typed too.
WORDS: dict[Verb, str] = {
    "status": later("Status"),
    "pause": later("Pause"),
    "away": later("Away"),
    "resume": later("Resume"),
}
LONGEST_TEXT = 200
LONGEST_JOURNEY_S = 12 * 3600


class Wish(BaseModel):
    verb: Verb
    nodes: list[str] = []  #: none means all of the contact's
    duration_s: float | None = None
    until: float | None = None  #: a Unix time, in place of a duration
    question: str | None = None  #: the one that `yes` or `no` answers


class Offer(BaseModel):
    """A button for a wish."""

    label: str
    wish: Wish


class UnclearError(ValueError):
    """A word that has changed nothing. Its text tells the contact why."""


def offer(verb: Verb, nodes: Iterable[str] = ()) -> Offer:
    return Offer(label=tr(WORDS[verb]), wish=Wish(verb=verb, nodes=list(nodes)))


def typed(text: str) -> str:
    """Take away what a phone's keyboard adds or varies: capitals, accents, spaces and a stop."""
    letters = unicodedata.normalize("NFKD", text.casefold().replace("\u2019", "'"))
    words = "".join(each for each in letters if not unicodedata.combining(each)).split()
    return " ".join(words).strip(" \"'\u201c\u201d\u201e\u00ab\u00bb\u00bf\u00a1!?")


def split_word(text: str) -> tuple[Verb, str] | None:
    """Return the word that the text begins with, and the rest."""
    for verb, label in WORDS.items():
        for word in (verb, typed(tr(label))):
            if found := re.fullmatch(rf"{re.escape(word)}(?:[.,:]* (.*)|\.*)", typed(text)):
                return verb, found[1] or ""
    return None


def split_name(text: str, names: Iterable[str]) -> tuple[str | None, str]:
    """Return the longest of the names that the text begins or ends with, and the rest."""
    named = [name for name in names if typed(name) and typed(name) in text]
    for name in sorted(named, key=lambda each: (-len(each), each)):
        word = re.escape(typed(name))
        for form in (rf"{word}(?:[.,:]* (.*)|\.*)", rf"(.*?),? {word}\.*"):
            if found := re.fullmatch(form, text):
                return name, found[1] or ""
    return None, text


def with_end(wish: Wish, text: str, clock: Clock) -> Wish:
    """Add the duration or the date that the text gives. Raises `UnclearError`."""
    try:
        until = _end_in(text, clock, away=wish.verb == "away")
    except DateError as error:
        problems = {
            "unreadable": tr("The hub did not understand the name or the time."),
            "ambiguous": tr("That can be read in two ways. Name the month, as in 14 January."),
            "passed": tr("That time has passed."),
        }
        raise UnclearError(problems[error.code]) from None
    duration_s = length_s(text.rstrip("."))
    if duration_s and abs(until - clock.now() - duration_s) < 1:  # "18h" may be a time of day
        return wish.model_copy(update={"duration_s": duration_s})
    if not clock.is_trusted():
        raise UnclearError(tr("The hub's clock may be wrong. Give a duration, such as 3 days."))
    return wish.model_copy(update={"until": until})


def journey_s(text: str, clock: Clock) -> float | None:
    """Read "20", "20 min" or "03:45" as the time from now to an arrival."""
    text = typed(text).rstrip(".")
    seconds = int(text) * 60 if re.fullmatch("[0-9]{1,3}", text) else length_s(text)
    if seconds is None and clock.is_trusted():
        with suppress(DateError):
            seconds = _end_in(text, clock) - clock.now()
    return seconds if seconds and seconds <= LONGEST_JOURNEY_S else None


def _end_in(text: str, clock: Clock, *, away: bool = False) -> float:
    """A last full stop may be the keyboard's or, as in "14.1.", the date's."""
    with suppress(DateError):
        return end_from(text.rstrip("."), clock.local(), away=away).timestamp()
    return end_from(text, clock.local(), away=away).timestamp()
