"""What may be done from a contact's ntfy topic.

Whoever knows a topic can read it and write to it, so rights belong to the topic. One that several
contacts share has only the rights that each of them has.
"""

from functools import lru_cache

from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.buttons import ARRIVALS
from penumbra.hub.settings import Contact, HubSettings

NEED_NO_RIGHT = ("acknowledge", "decline", *ARRIVALS)  #: buttons that end no alert
_topic = lru_cache(maxsize=256)(NtfyTopic.parse)


def readers_with(settings: HubSettings, name: str) -> list[Contact]:
    """Return all who read this contact's topic, the contact too. Nobody if there is no topic."""
    topics = [(each, _topic(each.ntfy).url) for each in settings.contacts if each.ntfy]
    own = next((url for each, url in topics if each.name == name), None)
    return [each for each, url in topics if url == own]


def may_close(settings: HubSettings, name: str) -> bool:
    """Tell whether the topic may close alerts, take words and answer questions."""
    readers = readers_with(settings, name)
    return bool(readers) and all(map(_is_trusted, readers))


def _is_trusted(contact: Contact) -> bool:
    if contact.ntfy_may_close is not None:
        return contact.ntfy_may_close
    topic = _topic(contact.ntfy or "")
    return bool(contact.ntfy_token_file or topic.authorization or topic.is_generated)
