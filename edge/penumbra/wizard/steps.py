"""The set-up from its first question to its test. Nothing is stored until all is answered."""

from penumbra.common.errors import InputError
from penumbra.settings import Settings, load_settings
from penumbra.setup_page.address import page_url, stored_token
from penumbra.system import installation
from penumbra.wizard import time_zones
from penumbra.wizard.contacts import show_subscription
from penumbra.wizard.dashboard import DASHBOARD_FLAGS, hand_over_dashboard
from penumbra.wizard.existing_broker import BROKER_FLAGS, use_existing_broker
from penumbra.wizard.first_board import be_first_board, forget_installers_name
from penumbra.wizard.joining import join_home
from penumbra.wizard.mosquitto import has_own_broker
from penumbra.wizard.plan import Plan, Role
from penumbra.wizard.ring_details import DETAIL_FLAGS
from penumbra.wizard.room_questions import ask_about_room
from penumbra.wizard.trial import Trial

_CAMERA_FLAGS = {"source", "camera_username", "camera_password_file", "rotation"}
_PAGE_FLAGS = {"page", "page_port"}
_ROLE_FLAGS = {"first_board", "join", *BROKER_FLAGS}
_HUB_FLAGS = {"remove_contacts", "pushover", "pushover_token_file", *DETAIL_FLAGS, *DASHBOARD_FLAGS}
_ROLES = {
    Role.FIRST_BOARD: "It is the home's first: set up a broker and a hub on it",
    Role.JOINED: "It joins a home that has a first board",
    Role.EXISTING_BROKER: "It uses an MQTT broker that is already there, such as Home Assistant's",
}
_LOCK_THE_PHONES = (
    "\nFor the test, close the app, put each phone on silent and lock the phone, as at night.\n"
    "A phone that makes no sound now would not wake anybody: go back to its settings above."
)


def set_up(plan: Plan) -> bool:
    """Return whether all that was tried went well."""
    node, options, dialogue = plan.node, plan.options, plan.dialogue
    role = _choose_role(plan)
    _refuse_what_does_not_fit(plan, role)
    if plan.review or options.given & _CAMERA_FLAGS:
        node.ask_for_camera(dialogue, options, review=plan.review)
    ask_about_room(plan, role)
    node.take_voice(dialogue, options)
    node.ask_for_page(dialogue, options, plan.hub.settings.port, review=plan.review)
    node.check()
    if role is Role.FIRST_BOARD:
        be_first_board(plan)
    elif role is Role.EXISTING_BROKER:
        use_existing_broker(plan)
    elif options.join or plan.former_role is not Role.JOINED:
        join_home(plan)
    _store(plan)
    if role is Role.FIRST_BOARD and plan.board.runs_services:
        forget_installers_name(plan)
    for name, phone in plan.named_contacts.items():
        if contact := plan.hub.contact(name):
            show_subscription(dialogue, contact, phone)
    if plan.has_hub:
        show = plan.review or bool(options.given & (_ROLE_FLAGS | DASHBOARD_FLAGS))
        hand_over_dashboard(plan.board, dialogue, options, show=show)
    if not plan.board.runs_services:
        dialogue.say("\nNo service was started, so nothing is tested. Once they run:")
        dialogue.say(f"  {plan.board.command} setup --test")
        return not options.test
    return _try_it(plan, load_settings(node.path))


def _choose_role(plan: Plan) -> Role:
    options = plan.options
    if options.first_board:
        return Role.FIRST_BOARD
    if options.join:
        return Role.JOINED
    if options.given & BROKER_FLAGS:
        return Role.EXISTING_BROKER
    if plan.former_role:
        return plan.former_role
    if not plan.review:
        return Role.EXISTING_BROKER  # it is at work on the default one
    if has_own_broker(plan.board):
        return Role.FIRST_BOARD
    question, flags = "What is this board's part?", "--first-board, --join or --broker"
    return list(_ROLES)[plan.dialogue.choose(question, flags, list(_ROLES.values()))]


def _refuse_what_does_not_fit(plan: Plan, role: Role) -> None:
    given = plan.options.given
    if role is not Role.FIRST_BOARD and given & {
        "home_assistant",
        "broker_port",
        "broker_tls_port",
    }:
        raise InputError("The broker is not this board's", "Run this on the first board")
    if role is not Role.EXISTING_BROKER and "hub_username" in given:
        raise InputError("The hub's login is made for it", "Give one only with --broker")
    if role is not Role.JOINED and "code" in given:
        raise InputError("--code does nothing alone", "Give --join too")
    if role is not Role.JOINED:
        if (
            role is Role.EXISTING_BROKER
            and plan.hub.is_new
            and given & _HUB_FLAGS
            and "contacts" not in given
        ):
            raise InputError("That is kept by a hub, and none runs here", "Add one with --contact")
        return
    if given & {"contacts", *_HUB_FLAGS}:
        raise InputError(
            "The contacts and the dashboard are kept by the hub", "Run this on the first board"
        )
    if plan.former_role is role and given & {"room", "person"} and "join" not in given:
        raise InputError("The room's names are kept by the hub", "Give --join as well")
    if plan.shares_hubs_broker:
        raise InputError(
            "This board runs its own home's hub, and so cannot join another",
            "Start afresh, with 'sudo make uninstall PURGE=1'",
        )


def _store(plan: Plan) -> None:
    say = plan.dialogue.say
    plan.node.save(plan.node.unit)
    if plan.node.settings.source:
        plan.changes.keep_running(plan.node.unit)
    is_new_zone = plan.zone not in (None, time_zones.zone_of(plan.board))
    if plan.zone and is_new_zone:  # before the services start, which read it once
        time_zones.set_zone(plan.board, plan.zone)
        say(f"The time zone is now {plan.zone}.")
    written = plan.changes.apply()
    for path in written:
        if path.suffix == ".toml":
            say(f"Saved {path}")
    if not (written or is_new_zone):
        say("Nothing needed changing.")
    for note in [*plan.notes, *plan.hub.notes]:
        say(f"\n{note}")


def _try_it(plan: Plan, settings: Settings) -> bool:
    options, dialogue = plan.options, plan.dialogue
    trial = Trial(plan.board, dialogue, settings.resolve_broker(), settings.node, plan.node.unit)
    is_whole_run = plan.review or bool(options.given & _ROLE_FLAGS)
    shows_page = is_whole_run or bool(options.given & _PAGE_FLAGS)
    is_well = True
    if shows_page or options.test or options.given & _CAMERA_FLAGS:
        is_well = trial.see()
    wants_test = options.test
    if wants_test is None and (is_whole_run or plan.named_contacts):
        dialogue.say(_LOCK_THE_PHONES)
        wants_test = dialogue.confirm("Ring the phones with a test?", default=True)
    elif wants_test:
        dialogue.say(_LOCK_THE_PHONES)
        dialogue.pause("Press Enter when they are locked")
    if wants_test:
        is_well &= trial.ring(options.wait_s if plan.has_buttons else 0)
    if shows_page and settings.setup_port:
        is_well &= _show_page(plan, settings, settings.setup_port)
    return is_well


def _show_page(plan: Plan, settings: Settings, port: int) -> bool:
    say = plan.dialogue.say
    try:
        token = stored_token(plan.board.path(installation.STATE) / plan.options.camera)
    except (OSError, ValueError):
        say(f"\nThe set-up page is not up. Once the node runs: {plan.board.command} page")
        return False
    say("\nTo aim the camera, scan this with a phone on the same network:")
    plan.dialogue.show_code(url := page_url(settings, port, token))
    say(url)
    if settings.setup_serves_https:
        say("Your browser will warn once that it does not know the page's certificate. Go on.")
    return True
