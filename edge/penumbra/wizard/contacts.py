"""Asking who is to be rung, and getting their phones subscribed."""

from yarl import URL

from penumbra.common.errors import InputError
from penumbra.common.password_file import read_password
from penumbra.hub.addresses import NtfyTopic, web_address
from penumbra.hub.settings import Contact
from penumbra.hub.settings_editor import new_topic
from penumbra.wizard.changes import Changes
from penumbra.wizard.dialogue import Dialogue, name_from
from penumbra.wizard.hub_file import HubFile
from penumbra.wizard.logins import store_secret
from penumbra.wizard.options import Options

_ABOUT_NTFY = (
    "Phones ring through the ntfy app. Its server sees the text of each alert.\n"
    "Name your own server, or https://ntfy.sh, which is public and free."
)
_ON_ANDROID = (
    "In the app, turn on instant delivery for this topic, or an alert can come hours late.\n"
    "Let its urgent notifications override Do Not Disturb, and keep alerting until dismissed."
)
_ON_IPHONE = (
    "An iPhone stays silent when it is muted, unless Critical Alerts are allowed for the app in\n"
    "its settings. That goes for Pushover too. Only the newest message's buttons work."
)


class ContactQuestions:
    def __init__(
        self, hub: HubFile, changes: Changes, dialogue: Dialogue, options: Options
    ) -> None:
        self._hub = hub
        self._changes = changes
        self._dialogue = dialogue
        self._options = options
        self._server = None if options.ntfy_server is not None else hub.ntfy_server

    def ask(self, *, review: bool) -> list[str]:
        """Edit the hub's contacts. Returns the names of those who were added or named."""
        named = [self._add_from_flag(entry) for entry in self._options.contacts]
        for name in map(name_from, self._options.remove_contacts):
            if not self._hub.contact(name):
                raise InputError(f"No contact is named {name!r}", f"Name one of {self._listed()}")
            self._hub.remove_contact(name)
        if review and not named and self._dialogue.interactive:
            for contact in self._hub.settings.contacts:
                if not self._dialogue.confirm(f"Go on ringing {contact.name}?", default=True):
                    self._hub.remove_contact(contact.name)
            while name := self._ask_for_name():
                named.append(self._add(name))
        if not self._hub.settings.contacts and (review or self._options.remove_contacts):
            raise InputError("Nobody would be rung", "Give --contact NAME")
        return named

    def _listed(self) -> str:
        return ", ".join(contact.name for contact in self._hub.settings.contacts)

    def _ask_for_name(self) -> str:
        if not self._hub.settings.contacts:
            return self._dialogue.ask("Who is to be rung first?", "--contact", None, name_from)
        question = f"Who is next, after {self._listed()}? (Enter for nobody)"
        return self._dialogue.ask(question, "", None, lambda text: text and name_from(text), "")

    def _add_from_flag(self, entry: str) -> str:
        name, _, address = (part.strip() for part in entry.partition("="))
        if "://" in name:
            raise InputError("--contact has an address but no name", "Write NAME=ADDRESS")
        return self._add(self._dialogue.ask("", "--contact", name, name_from), address)

    def _add(self, name: str, address: str = "") -> str:
        known = self._hub.contact(name)
        if address and not address.lower().startswith(("http://", "https://")):
            _check_apprise(name, address)
            if not known or address not in known.apprise:
                self._hub.set_contact(name, apprise=[*(known.apprise if known else ()), address])
        elif address:
            try:
                NtfyTopic.parse(address)
            except ValueError as error:
                raise InputError(f"{name}'s address {error}", "Correct --contact") from None
            self._hub.set_topic(name, address)
        elif not known or self._moves(known):
            self._hub.set_topic(name, new_topic(self._ntfy_server()))
        if path := self._options.ntfy_token_file:
            token = read_password(path, "--ntfy-token-file")
            stored = store_secret(self._hub, self._changes, "ntfy-token", token)
            self._hub.set_contact(name, ntfy_token_file=stored)
        return name

    def _moves(self, contact: Contact) -> bool:
        """Tell whether a contact is asked to go to another server."""
        if self._options.ntfy_server is None or not contact.ntfy:
            return False
        wanted = NtfyTopic.parse(new_topic(self._ntfy_server())).server
        return NtfyTopic.parse(contact.ntfy).server != wanted

    def _ntfy_server(self) -> str:
        if not self._server:
            given = self._options.ntfy_server
            if given is None and self._dialogue.interactive:
                self._dialogue.say(_ABOUT_NTFY)
            self._server = self._dialogue.ask("Which ntfy server?", "--ntfy-server", given, _server)
        return self._server


def show_subscription(dialogue: Dialogue, contact: Contact) -> None:
    if not contact.ntfy:
        return
    topic = NtfyTopic.parse(contact.ntfy)
    scheme, _, place = topic.url.partition("://")
    dialogue.say(f"\nOn {contact.name}'s phone, install the ntfy app. On Android, then scan this:")
    dialogue.show_code(f"ntfy://{place}{'?secure=false' if scheme == 'http' else ''}")
    dialogue.say(_ON_ANDROID)
    dialogue.say(f"\nOn an iPhone, or from afar, subscribe in the app to\n  {topic.url}")
    dialogue.say(_ON_IPHONE)
    dialogue.say("\nWhoever has this address can read and answer the alerts.")
    dialogue.pause("Press Enter when that is done")


def _server(text: str) -> str:
    try:
        address = web_address(text if "://" in text else f"https://{text}")
        NtfyTopic.parse(new_topic(address))
    except ValueError:
        raise InputError("That is no server's address", "Write it like https://HOST") from None
    if URL(address).path.strip("/"):
        raise InputError("That is a topic's address", "Leave out what follows the host")
    return address


def _check_apprise(name: str, address: str) -> None:
    from penumbra.hub.services.other import AppriseService  # slow to load

    AppriseService(Contact(name=name, apprise=(address,)), address, None)
