"""The room's name, its person, the time zone and the language, and then the node's name."""

from penumbra.common.errors import InputError
from penumbra.contract.language import LANGUAGES
from penumbra.wizard import time_zones
from penumbra.wizard.dialogue import name_from
from penumbra.wizard.node_file import node_name_for
from penumbra.wizard.plan import Plan, Role

_LANGUAGE_NAMES = {
    "de": ("deutsch", "german"),
    "en": ("english",),
    "es": ("español", "espanol", "spanish"),
    "fr": ("français", "francais", "french"),
    "it": ("italiano", "italian"),
    "nl": ("nederlands", "dutch"),
}


def ask_about_room(plan: Plan, role: Role) -> None:
    options, node = plan.options, plan.node
    # The hub keeps these names, and a board that has joined cannot reach them.
    review = plan.review and not (role is plan.former_role is Role.JOINED)
    listed = {} if node.is_fresh else plan.hub.room(node.settings.node)
    if review or options.room is not None:
        default = listed.get("name", options.node if node.is_fresh else node.settings.node)
        question = "What is the room called?"
        plan.room = plan.dialogue.ask(question, "--room", options.room, name_from, default)
    if review or options.person is not None:
        _ask_for_person(plan, listed.get("person", ""))
    if options.timezone is not None or (review and role is not Role.JOINED):
        _ask_for_zone(plan)
    if options.language is not None or (review and role is not Role.JOINED):
        _ask_for_language(plan)
    _name_node(plan, role)


def _ask_for_person(plan: Plan, former: str) -> None:
    question = "Who lives there? Give the same name in all of that person's rooms"
    person = plan.dialogue.ask(
        question if former else f"{question} (Enter to skip)",
        "--person",
        plan.options.person,
        lambda text: text and name_from(text),
        former,
    )
    plan.person = person or None
    settings = plan.node.settings
    # One person's rooms tell each other of her, unless the user has arranged that otherwise.
    is_ours = settings.publish_presence and settings.home in (None, former)
    if person not in ("", former) and is_ours:
        plan.node.set(home=person)


def _ask_for_zone(plan: Plan) -> None:
    given = plan.options.timezone
    present = str(plan.hub.settings.timezone or time_zones.zone_of(plan.board))

    def parse(text: str) -> str:
        is_kept = text == present and (time_zones.ZONES / present).is_file()
        return present if is_kept else time_zones.zone_from(text)

    zone = plan.dialogue.ask("Which time zone?", "--timezone", given, parse, present)
    if given is not None or zone != present:
        plan.zone = zone


def _ask_for_language(plan: Plan) -> None:
    """A further camera takes the home's without a question."""
    given, hub, node = plan.options.language, plan.hub, plan.node
    present = hub.values.get("language") or node.settings.language or "en"
    if given is None and node.is_fresh and hub.values.get("rooms"):
        language = present
    else:
        question = f"Which language should messages and pages use ({', '.join(LANGUAGES)})?"
        language = plan.dialogue.ask(question, "--language", given, _language_from, present)
    if given is not None or language != present or (node.is_fresh and language != "en"):
        plan.speak(language)


def _language_from(text: str) -> str:
    word = text.casefold().replace("_", "-").partition("-")[0]
    for code, names in _LANGUAGE_NAMES.items():
        if word in (code, *names):
            return code
    raise InputError("Penumbra does not have that language", f"Give one of {', '.join(LANGUAGES)}")


def _name_node(plan: Plan, role: Role) -> None:
    """Name it after its room, once: topics, history and entities go by this name."""
    node, wanted = plan.node, plan.options.node
    name = node.settings.node
    if wanted is None:
        if node.is_fresh and plan.room and role is not Role.EXISTING_BROKER:
            node.set(node=node_name_for(plan.room))
        return
    has_account = node.has_own_password and role is plan.former_role
    if wanted != name and not node.is_fresh and (has_account or plan.hub.room(name)):
        raise InputError(
            f"The home knows this node as {name}, which cannot change",
            "Give --room to change what alerts call it",
        )
    node.set(node=wanted)
