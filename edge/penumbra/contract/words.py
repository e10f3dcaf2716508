"""The words for the contract's other terms. A term that is missing here is shown as it is."""

from dataclasses import asdict
from typing import Any

from penumbra.contract.situations import UNKNOWN, WORDINGS

#: By `command`.
BUTTONS = {"acknowledge": "On my way", "resolve": "All is well", "false_alarm": "False alarm"}

MODES = {"watching": "Watching", "paused": "Paused", "away": "Away"}

#: By the `reason` of `closed` or `fall_cancelled`, with `{who}`, `{by}` and `{when}`.
ENDINGS = {
    "recovered": "{who} was seen up and moving at {when}.",
    "got_up": "{who} got up at {when}.",
    "not_on_floor": "At {when} nobody was on the floor.",
    "nobody_there": "At {when} nobody was there.",
    "resident": '{who} pressed "I am all right" at {when}.',
    "resolved": "{by} said at {when} that all is well.",
    "false_alarm": "{by} said at {when} that it was a false alarm.",
}

#: By a question's `about`, with `{who}`, `{where}`, and `{when}` for the end of the wait.
QUESTIONS = {
    "all_well": "{who} has not been seen {where} for a while. Is all well? "
    "Without an answer, an alert begins at {when}.",
    "back": "Somebody has been {where} for a long time. Is {who} back? "
    "Without an answer, watching starts again at {when}.",
    "bed": "{who} often sleeps in the same place {where}. Is there a bed there?",
    "seat": "{who} often sits in the same place {where}. Is there a chair or a sofa there?",
    "door": "{who} often goes out of sight in the same place {where}. Is there a door there?",
}
ANSWERS = {"yes": "Yes", "no": "No"}

#: By `blind`. Each ends a sentence about a node that cannot see.
BLINDNESS = {
    "no_frames": "its camera sends nothing, or too little",
    "dark": "it is too dark",
    "covered": "its camera is covered",
    "frozen": "its picture is frozen",
    "disturbed": "its picture is disturbed",
    "moved": "its camera has been moved",
}

#: By `presence.state`.
PRESENCE = {
    "unknown": "Nobody seen",
    "in_room": "In the room",
    "resting": "Resting",
    "out_of_view": "Out of view",
    "elsewhere": "In another room",
    "private": "Not shared",
}


def table() -> dict[str, Any]:
    """All the words, as JSON for a web page."""
    return {
        "situations": {name.value: asdict(words) for name, words in WORDINGS.items()},
        "unknown_situation": asdict(UNKNOWN),
        "buttons": BUTTONS,
        "modes": MODES,
        "endings": ENDINGS,
        "questions": QUESTIONS,
        "answers": ANSWERS,
        "blindness": BLINDNESS,
        "presence": PRESENCE,
    }
