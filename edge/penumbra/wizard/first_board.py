"""The board that runs the home's broker and hub."""

import secrets
from contextlib import suppress

from yarl import URL

from penumbra.common.errors import InputError
from penumbra.hub.settings import load_hub_settings
from penumbra.wizard import mosquitto
from penumbra.wizard.existing_broker import forget_node
from penumbra.wizard.logins import LOOPBACK, Login, own_password
from penumbra.wizard.mosquitto import OwnBroker
from penumbra.wizard.node_file import NodeFile
from penumbra.wizard.plan import Plan, Role, name_is_taken


def be_first_board(plan: Plan) -> None:
    options, hub = plan.options, plan.hub
    broker = OwnBroker(plan.board, plan.changes)
    broker.listen(options.broker_port, options.broker_tls_port, options.listen)
    broker.answer_to(plan.board.names[:1])
    url = f"mqtt://127.0.0.1:{broker.port}"

    login = _admit(plan, broker, plan.node, url)
    if plan.former_role is not Role.FIRST_BOARD:
        login.store(plan.node, plan.changes)
    neighbours = _cameras_without_a_login(plan, broker.port)
    for camera in neighbours:
        _admit(plan, broker, camera, url).store(camera, plan.changes)
    login = Login(url=url, username=mosquitto.HUB_LOGIN, password=own_password(hub, plan.changes))
    broker.admit(mosquitto.HUB_LOGIN, login.password or "", mosquitto.HUB_RIGHTS)
    if hub.settings.broker_username != mosquitto.HUB_LOGIN:
        if not _is_local(hub.settings.broker, broker.port):
            plan.refuse_to_strand_other_rooms()
        login.store(hub, plan.changes)
    if options.home_assistant:
        _admit_home_assistant(plan, broker)
    broker.save()
    plan.set_up_hub()
    for camera in neighbours:
        camera.save(camera.unit)
    if not plan.board.has_mosquitto():
        _install_mosquitto(plan)


def forget_installers_name(plan: Plan) -> None:
    """Clear what the node published before it had its name, or the hub would miss it for good."""
    name = plan.node.installers_name
    if OwnBroker(plan.board, plan.changes).has_account(name) or plan.hub.room(name):
        return
    with plan.board.rights_for(plan.hub.path):
        broker = load_hub_settings(plan.hub.path).resolve_broker()
    forget_node(broker, name, "homeassistant")


def _admit(plan: Plan, broker: OwnBroker, node: NodeFile, url: str) -> Login:
    name, password = node.settings.node, own_password(node, plan.changes)
    if broker.has_account(name) and not (broker.accepts(name, password) or plan.options.replace):
        raise name_is_taken(name)
    broker.admit(name, password, mosquitto.node_rights(name, node.settings.discovery_prefix))
    return Login(url=url, username=name, password=password)


def _cameras_without_a_login(plan: Plan, port: int) -> list[NodeFile]:
    """The board's other cameras that a broker which asks for logins would lock out."""
    cameras = []
    for path in sorted(set(plan.board.config.glob("*.toml")) - {plan.node.path}):
        with suppress(InputError):  # it does not run anyway
            camera = NodeFile(plan.board, plan.changes, path.stem)
            settings = camera.settings
            is_anonymous = not settings.broker_username and "@" not in settings.broker
            if settings.source and is_anonymous and _is_local(settings.broker, port):
                cameras.append(camera)
    return cameras


def _is_local(address: str, port: int) -> bool:
    url = URL(f"//{address.partition('://')[2].rpartition('@')[2]}")
    return url.host in LOOPBACK and (url.explicit_port or mosquitto.PORT) == port


def _admit_home_assistant(plan: Plan, broker: OwnBroker) -> None:
    name, password = mosquitto.HOME_ASSISTANT_LOGIN, secrets.token_urlsafe(18)
    broker.admit(name, password, mosquitto.HOME_ASSISTANT_RIGHTS)
    broker.answer_to(hosts := plan.board.names)
    plan.notes.append(
        "Give this to Home Assistant's MQTT integration. The password is shown only now.\n"
        f"  broker {' or '.join(hosts)}, port {broker.tls_port}\n"
        f"  user {name}, password {password}\n"
        f"  the custom CA certificate {broker.ca_file}"
    )


def _install_mosquitto(plan: Plan) -> None:
    dialogue, question = plan.dialogue, "Mosquitto is missing. Install it with apt?"
    if not plan.options.install_mosquitto and not (
        dialogue.interactive and dialogue.confirm(question, default=True)
    ):
        raise InputError("Mosquitto is missing", "Give --install-mosquitto")
    dialogue.say("Installing Mosquitto...")
    plan.board.install_mosquitto()
