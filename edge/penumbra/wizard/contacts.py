"""Asking who is to be rung, and getting their phones subscribed."""

from enum import Enum

from yarl import URL

from penumbra.common.errors import InputError
from penumbra.common.password_file import read_password
from penumbra.hub.addresses import NtfyTopic, web_address
from penumbra.hub.settings import Contact, pushover_key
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
_ABOUT_PUSHOVER = (
    "Pushover is the surer way to wake somebody with an iPhone: it can sound through the mute\n"
    "switch, and it repeats until they answer. It is a paid app, bought once.\n"
    "Install Pushover on that phone, and make an account. The app then shows a user key."
)
_ABOUT_PUSHOVER_TOKEN = (
    "The hub needs one token for all contacts. Log in at https://pushover.net/apps/build,\n"
    "and register an application named Penumbra."
)
_IN_PUSHOVER = (
    "In the Pushover app's settings, turn on Critical Alerts for emergency messages, and allow\n"
    "them when the phone asks. Without that, a muted iPhone stays silent."
)
_ON_ANDROID = (
    "In the app, turn on instant delivery for this topic, or an alert can come hours late.\n"
    "Let its urgent notifications override Do Not Disturb, and keep alerting until dismissed."
)
_ON_IPHONE = (
    "An iPhone stays silent when it is muted, unless Critical Alerts are allowed for the app in\n"
    "its settings. Only the newest message's buttons work."
)


class Phone(Enum):
    ANDROID = "An Android phone"
    IPHONE = "An iPhone"


class ContactQuestions:
    def __init__(
        self, hub: HubFile, changes: Changes, dialogue: Dialogue, options: Options
    ) -> None:
        self._hub = hub
        self._changes = changes
        self._dialogue = dialogue
        self._options = options
        self._server = None if options.ntfy_server is not None else hub.ntfy_server

    def ask(self, *, review: bool) -> dict[str, Phone | None]:
        """Edit the hub's contacts. Returns those who were added or named, each with their phone."""
        if path := self._options.pushover_token_file:
            flag = "--pushover-token-file"
            token = self._dialogue.ask("", flag, read_password(path, flag), _key)
            self._hub.set(pushover_token=token)
        before = {contact.name for contact in self._hub.settings.contacts}
        names = [*map(self._add_from_flag, self._options.contacts)]
        names += map(self._add_pushover_from_flag, self._options.pushover)
        named = {
            name: None if name in before else self._ask_for_phone(name)
            for name in dict.fromkeys(names)
        }
        for name in map(name_from, self._options.remove_contacts):
            if not self._hub.contact(name):
                raise InputError(f"No contact is named {name!r}", f"Name one of {self._listed()}")
            self._hub.remove_contact(name)
        if review and not named and self._dialogue.interactive:
            for contact in self._hub.settings.contacts:
                if not self._dialogue.confirm(f"Go on ringing {contact.name}?", default=True):
                    self._hub.remove_contact(contact.name)
                elif contact.pushover_user and not contact.ntfy:
                    question = f"Give {contact.name} an ntfy topic, for replies and questions?"
                    if self._dialogue.confirm(question, default=True):
                        named[self._add(contact.name)] = None
            while name := self._ask_for_name():
                name = self._add(name)
                named[name] = self._ask_for_phone(name)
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

    def _ask_for_phone(self, name: str) -> Phone | None:
        contact, dialogue = self._hub.contact(name), self._dialogue
        if not (dialogue.interactive and contact and contact.ntfy) or contact.pushover_user:
            return None
        choices = [each.value for each in Phone]
        phone = Phone(choices[dialogue.choose(f"Which phone does {name} have?", "", choices)])
        if phone is Phone.IPHONE:
            dialogue.say(_ABOUT_PUSHOVER)
            question = f"{name}'s Pushover user key (Enter to use ntfy alone)"
            if key := dialogue.ask(question, "", None, lambda text: text and _key(text), ""):
                self._set_pushover(name, key)
        return phone

    def _add_pushover_from_flag(self, entry: str) -> str:
        name, _, key = entry.partition("=")
        if not (contact := self._hub.contact(name_from(name))):
            raise InputError("--pushover names no contact", "Write NAME=KEY, with --contact NAME")
        self._set_pushover(contact.name, self._dialogue.ask("", "--pushover", key, _key))
        return self._add(contact.name)

    def _set_pushover(self, name: str, key: str) -> None:
        if not self._hub.settings.pushover_token:
            if self._dialogue.interactive:
                self._dialogue.say(_ABOUT_PUSHOVER_TOKEN)
            question, flag = "The Pushover application's token", "--pushover-token-file"
            self._hub.set(pushover_token=self._dialogue.ask(question, flag, None, _key))
        self._hub.set_contact(name, pushover_user=key)

    def _add_from_flag(self, entry: str) -> str:
        name, _, address = (part.strip() for part in entry.partition("="))
        if "://" in name:
            raise InputError("--contact has an address but no name", "Write NAME=ADDRESS")
        return self._add(self._dialogue.ask("", "--contact", name, name_from), address)

    def _add(self, name: str, address: str = "") -> str:
        """Returns the name as the hub spells it."""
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
        elif not known or self._moves(known) or (known.pushover_user and not known.ntfy):
            self._hub.set_topic(name, new_topic(self._ntfy_server()))
        if path := self._options.ntfy_token_file:
            token = read_password(path, "--ntfy-token-file")
            stored = store_secret(self._hub, self._changes, "ntfy-token", token)
            self._hub.set_contact(name, ntfy_token_file=stored)
        return known.name if known else name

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


def show_subscription(dialogue: Dialogue, contact: Contact, phone: Phone | None) -> None:
    """If the phone is not known, say what to do on either kind."""
    if not contact.ntfy:
        return
    say, topic = dialogue.say, NtfyTopic.parse(contact.ntfy)
    say(f"\nOn {contact.name}'s phone, install the ntfy app.")
    if contact.pushover_user:
        say("Pushover rings for alerts, and ntfy carries replies and questions.")
        say(_IN_PUSHOVER)
    if phone is not Phone.IPHONE:
        say("On Android, scan this:")
        dialogue.show_code(topic.app_link)
        say(_ON_ANDROID)
    where = "From afar" if phone is Phone.ANDROID else "On an iPhone, or from afar"
    say(f"\n{where}, subscribe in the ntfy app to\n  {topic.url}")
    if phone is not Phone.ANDROID and not contact.pushover_user:
        say(_ON_IPHONE)
    say("\nWhoever has this address can read and close alerts, and pause the cameras.")
    dialogue.pause("Press Enter when that is done")


def _key(text: str) -> str:
    try:
        return pushover_key(text)
    except ValueError as error:
        raise InputError(f"That {error}", "Copy it again") from None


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
