"""Taking a broker that the home already has. It is tried before anything is changed."""

from contextlib import closing
from pathlib import Path
from tempfile import NamedTemporaryFile

from pydantic import ValidationError

from penumbra.common.errors import InputError
from penumbra.common.password_file import read_password
from penumbra.link.broker import Broker, BrokerSettings
from penumbra.link.connection import BrokerError
from penumbra.link.discovery import discovery_topic
from penumbra.link.survey import clear_retained, connect_from_shell, look, no_link
from penumbra.settings import load_settings
from penumbra.wizard.dialogue import Dialogue
from penumbra.wizard.logins import Login
from penumbra.wizard.node_file import node_name_for
from penumbra.wizard.options import Options
from penumbra.wizard.plan import Plan, Role, name_is_taken

BROKER_FLAGS = {"broker", "broker_username", "broker_password_file", "broker_ca_file"}


def use_existing_broker(plan: Plan) -> None:
    options, node, hub = plan.options, plan.node, plan.hub
    is_at_work = plan.former_role is Role.EXISTING_BROKER or not (plan.former_role or plan.review)
    login = former = Login.of(load_settings(node.path)) if is_at_work else None
    if login is None or options.given & BROKER_FLAGS:
        login = _ask_for_login(plan.dialogue, options, former)
    moves = former is None or login.url != former.url
    if login != former:
        if moves and plan.shares_hubs_broker:
            plan.refuse_to_strand_other_rooms()
        login.store(node, plan.changes)
    if node.is_fresh and options.node is None and plan.room:
        _name_after_room(plan, plan.room, nodes_known_to(login))
    if hub.is_new and not _wants_hub(plan):
        return
    had_same_login = former is not None and hub.settings.broker_username == former.username
    follows = plan.shares_hubs_broker and login != former and (moves or had_same_login)
    if hub.is_new or options.hub_username or follows:
        _hub_login(login, options).store(hub, plan.changes)
    plan.set_up_hub()


def _wants_hub(plan: Plan) -> bool:
    question = "Should this board ring phones? Say no if Home Assistant or another hub does"
    if plan.options.contacts or (plan.review and plan.dialogue.confirm(question, default=False)):
        return True
    if not plan.review and plan.options.given & {"room", "hub_username"}:
        raise InputError("That is kept by a hub, and none runs here", "Add one with --contact")
    return False


def _name_after_room(plan: Plan, room: str, known: set[str]) -> None:
    if "node" in plan.node.values and plan.node.settings.node in known:
        return  # it has been at work under that name
    if (name := node_name_for(room)) in known and not plan.options.replace:
        raise name_is_taken(name)
    plan.node.set(node=name)


def _ask_for_login(dialogue: Dialogue, options: Options, present: Login | None) -> Login:
    """What is not given is taken from `present`, unless the address changes."""
    while True:
        question = "The broker's address, as mqtt://HOST"
        given = options.broker or (present.url if present else None)
        login = dialogue.ask(question, "--broker", given, login_at)
        if present and login.url == present.url and not login.username:
            login = present.model_copy()
        _complete(login, dialogue, options, ask=given is None)
        try:
            nodes_known_to(login)
            return login
        except InputError as error:
            if given is not None or not dialogue.interactive:
                raise
            dialogue.say(f"  {error}")


def _hub_login(node_login: Login, options: Options) -> Login:
    """The node's, unless the flags give the hub its own."""
    if not (options.hub_username and options.hub_password_file):
        return node_login
    password = read_password(options.hub_password_file, "--hub-password-file")
    login = node_login.model_copy(update={"username": options.hub_username, "password": password})
    nodes_known_to(login)
    return login


def nodes_known_to(login: Login) -> set[str]:
    """Log in, and return the nodes whose state the broker retains."""
    with NamedTemporaryFile("w") as ca:
        ca.write(login.ca or "")
        ca.flush()
        settings = BrokerSettings(
            broker=login.url, broker_ca_file=Path(ca.name) if login.ca else None
        )
        place = settings.resolve_broker()
    broker = Broker(place.host, place.port, login.username, login.password, place.tls)
    try:
        with closing(connect_from_shell(broker)) as connection:
            messages = look(connection, ["availability"])
    except BrokerError as error:
        raise no_link(broker, error) from None
    return {message.topic.split("/")[1] for message in messages}


def forget_node(broker: Broker, node: str, discovery_prefix: str) -> None:
    try:
        with closing(connect_from_shell(broker)) as connection:
            connection.publish(discovery_topic(discovery_prefix, node), b"", retain=True)
            clear_retained(connection, node)
    except BrokerError as error:
        raise no_link(broker, error) from None


def login_at(text: str) -> Login:
    try:
        return Login.of(BrokerSettings(broker=text if "://" in text else f"mqtt://{text}"))
    except ValidationError:
        raise InputError(
            "That is no broker's address", "Write mqtt://HOST:PORT, or mqtts://HOST:PORT for TLS"
        ) from None


def _complete(login: Login, dialogue: Dialogue, options: Options, *, ask: bool) -> None:
    username = options.broker_username
    if username is None and ask and not login.username:
        username = dialogue.ask("Its user name (Enter for none)", "", None, str, "")
    if username is not None and username != login.username:
        login.username, login.password = username or None, None
    if options.broker_password_file:
        login.password = read_password(options.broker_password_file, "--broker-password-file")
    elif login.username and not login.password and dialogue.interactive:
        login.password = dialogue.read("Its password", hidden=True) or None
    if login.password and not login.username:
        raise InputError("The broker has a password but no user", "Give --broker-username")
    given = str(options.broker_ca_file) if options.broker_ca_file else None
    if given or (ask and login.url.startswith("mqtts")):
        question = "The file of its authority's certificate (Enter if that is a public one)"
        login.ca = dialogue.ask(question, "--broker-ca-file", given, _certificate, "") or None


def _certificate(name: str) -> str:
    if not name:
        return ""
    settings = BrokerSettings(broker="mqtts://localhost", broker_ca_file=Path(name).expanduser())
    return Login.of(settings).ca or ""
