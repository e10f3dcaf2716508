"""The words for the contract's other terms. A term that is missing here is shown as it is."""

from typing import Any

from penumbra.contract.language import later, tr
from penumbra.contract.situations import UNKNOWN, WORDINGS, Wording

#: By `command`.
BUTTONS = {
    "acknowledge": later("On my way"),
    "resolve": later("All is well"),
    "false_alarm": later("False alarm"),
}

MODES = {"watching": later("Watching"), "paused": later("Paused"), "away": later("Away")}

#: By the `reason` of `closed` or `fall_cancelled`, with `{who}`, `{by}` and `{when}`.
ENDINGS = {
    "recovered": later("{who} was seen up and moving at {when}."),
    "got_up": later("{who} got up at {when}."),
    "not_on_floor": later("At {when} nobody was on the floor."),
    "nobody_there": later("At {when} nobody was there."),
    "resident": later('{who} pressed "I am all right" at {when}.'),
    "resolved": later("{by} said at {when} that all is well."),
    "false_alarm": later("{by} said at {when} that it was a false alarm."),
}

#: By a question's `about`, with `{who}`, `{where}`, and `{when}` for the end of the wait.
QUESTIONS = {
    "all_well": later(
        "{who} has not been seen {where} for a while. Is all well? "
        "Without an answer, an alert begins at {when}."
    ),
    "back": later(
        "Somebody has been {where} for a long time. Is {who} back? "
        "Without an answer, watching starts again at {when}."
    ),
    "bed": later("{who} often sleeps in the same place {where}. Is there a bed there?"),
    "seat": later("{who} often sits in the same place {where}. Is there a chair or a sofa there?"),
    "door": later(
        "{who} often goes out of sight in the same place {where}. Is there a door there?"
    ),
}
ANSWERS = {"yes": later("Yes"), "no": later("No")}

#: By `blind`. Each ends a sentence about a camera that cannot see.
BLINDNESS = {
    "no_frames": later("it sends no picture, or too few"),
    "dark": later("it is too dark"),
    "covered": later("it is covered"),
    "frozen": later("its picture is frozen"),
    "disturbed": later("its picture is disturbed"),
    "moved": later("it has been moved"),
}

#: By `presence.state`.
PRESENCE = {
    "unknown": later("Nobody seen"),
    "in_room": later("In the room"),
    "resting": later("Resting"),
    "out_of_view": later("Out of view"),
    "elsewhere": later("In another room"),
    "private": later("Not shared"),
}


def table() -> dict[str, Any]:
    """All the words in the language in use, as JSON for a web page."""
    terms = {
        "buttons": BUTTONS,
        "modes": MODES,
        "endings": ENDINGS,
        "questions": QUESTIONS,
        "answers": ANSWERS,
        "blindness": BLINDNESS,
        "presence": PRESENCE,
    }
    return {
        "situations": {name.value: _for_a_page(words) for name, words in WORDINGS.items()},
        "unknown_situation": _for_a_page(UNKNOWN),
    } | {name: {term: tr(text) for term, text in each.items()} for name, each in terms.items()}


def _for_a_page(words: Wording) -> dict[str, object]:
    return {"rank": words.rank, "title": tr(words.title), "brief": tr(words.brief)}
