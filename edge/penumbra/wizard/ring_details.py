"""What a ring tells whoever has to act on it: a telephone number, an address and who has a key."""

from functools import partial

from penumbra.common.errors import InputError
from penumbra.wizard.dialogue import Dialogue
from penumbra.wizard.hub_file import HubFile
from penumbra.wizard.options import Options

#: By the setting's name, the question and the flag.
_DETAILS = {
    "phone": ("The resident's telephone number", "--phone"),
    "home_address": ("The address of the home", "--home-address"),
    "key_holder": ("Who has a key, and how are they reached?", "--key-holder"),
}
DETAIL_FLAGS = set(_DETAILS)
_NONE = "-"
_ABOUT = (
    "\nA ring can show the resident's telephone number, the address and who has a key.\n"
    "The push server, ntfy or Pushover, can read them, so never give the code of a key safe."
)


def ask_for_details(hub: HubFile, dialogue: Dialogue, options: Options, *, review: bool) -> None:
    def take(key: str, text: str) -> None:
        former = hub.values.get(key)
        hub.set(**{key: None if text in ("", _NONE) else text})
        try:
            hub.check()
        except InputError:
            hub.set(**{key: former})
            raise

    given = {key: text for key in _DETAILS if (text := getattr(options, key)) is not None}
    if any(given.values()) or (review and dialogue.interactive):
        dialogue.say(_ABOUT)
    is_in_use = not DETAIL_FLAGS.isdisjoint(hub.values)
    question = "Change them?" if is_in_use else "Should rings show any of these?"
    asks = review and dialogue.confirm(question, default=False)
    for key, (question, flag) in _DETAILS.items():
        if asks or key in given:
            present = hub.values.get(key, "")
            question += f" ({_NONE if present else 'Enter'} for none)"
            dialogue.ask(question, flag, given.get(key), partial(take, key), present)
