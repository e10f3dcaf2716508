"""Translates the sentences that the node writes for its page. Users' text is in other fields."""

from typing import Any

from penumbra.contract.language import language_in_use
from penumbra.contract.received import tr_received
from penumbra.setup_page.channel import Message

#: By the part of the state.
_SENTENCES = {
    "blindness": ("remedy",),
    "calibration": ("title", "detail", "caution", "changes"),
    "near_misses": ("words",),
    "status": ("reason", "remedy"),
    "teaching": ("refusal",),
}


def translated_state(state: Message) -> Message:
    parts = {part: translated(state[part], *fields) for part, fields in _SENTENCES.items()}
    return state | parts | {"language": language_in_use()}


def translated(part: Any, *fields: str, is_sentence: bool = False) -> Any:
    """Return a copy of a document, with these fields translated at any depth."""
    if isinstance(part, dict):
        return {
            key: translated(each, *fields, is_sentence=key in fields) for key, each in part.items()
        }
    if isinstance(part, list):
        return [translated(each, *fields, is_sentence=is_sentence) for each in part]
    return tr_received(part) if is_sentence and isinstance(part, str) else part
