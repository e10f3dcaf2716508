"""Opening the dashboard to the home's network, and making its first login."""

from contextlib import closing
from itertools import count

from penumbra.common.errors import InputError
from penumbra.hub.accounts import Accounts
from penumbra.hub.dashboard.server import dashboard_url
from penumbra.hub.database import connect
from penumbra.hub.settings import HubSettings, load_hub_settings
from penumbra.hub.settings_editor import new_secret
from penumbra.system import installation
from penumbra.wizard import cameras
from penumbra.wizard.board import Board
from penumbra.wizard.dialogue import Dialogue, name_from
from penumbra.wizard.hub_file import HubFile
from penumbra.wizard.options import Options

DASHBOARD_FLAGS = {"dashboard", "dashboard_port", "manager"}


def open_dashboard(board: Board, hub: HubFile, options: Options, *, review: bool) -> None:
    """An address that is written down is somebody's choice, and only a flag changes it."""
    if options.manager is not None:
        name_from(options.manager)
    if port := options.dashboard_port:
        pages = cameras.other_cameras(board.config / "none")
        if port in (options.page_port, *(each.get("setup_port") for each in pages)):
            raise InputError(f"Port {port} is taken", "Give another --dashboard-port")
        hub.set(port=port)
    is_undecided = "address" not in hub.values and not hub.settings.behind_https_proxy
    if options.dashboard is False:
        hub.set(address="127.0.0.1")
    elif options.dashboard or (review and is_undecided):
        hub.set(address=options.listen or "0.0.0.0")


def hand_over_dashboard(board: Board, dialogue: Dialogue, options: Options, *, show: bool) -> None:
    """Call it once the hub's settings are stored. A new password is shown in any case."""
    path = board.path(installation.HUB_CONFIG)
    with board.rights_for(path):
        settings = load_hub_settings(path)
        state = settings.state_dir or installation.HUB_STATE
        folder = state if state.is_relative_to(board.root) else board.path(state)
        with closing(connect(folder)) as connection:
            accounts = Accounts(connection)
            name = _manager_to_make(accounts, settings, options)
            if name:
                known = accounts.find(name)
                name = known.name if known else name
                accounts.add(name, password := new_secret(3), "manager")
    if not (show or name):
        return
    say, url = dialogue.say, settings.dashboard_url or dashboard_url(settings, settings.port)
    say("\nThe dashboard is where you change contacts and see the history. Scan this to open it:")
    dialogue.show_code(url)
    say(url)
    if settings.address.is_loopback and not settings.dashboard_url:
        say(f"Only this board can open it. To let phones in: {board.command} setup --dashboard")
    elif settings.address.is_unspecified and not settings.dashboard_url:
        for address in board.names[1:2]:
            say(f"If that name is not found, use {address} in its place.")
        say("Your browser will warn once that it does not know the certificate. Go on.")
    if name:
        say("Log in with this, and write it down. The password is shown only now.")
        say(f"  Name: {name}\n  Password: {password}")
        dialogue.pause("Press Enter when you have it")
    else:
        say(f"If its password is lost, get a new one with: {board.command} setup --manager NAME")


def _manager_to_make(accounts: Accounts, settings: HubSettings, options: Options) -> str | None:
    """A login that exists is replaced only if it is asked for by name."""
    if options.manager is not None:
        return name_from(options.manager)
    if any(each.role == "manager" for each in accounts.all()):
        return None
    names = [*(each.name for each in settings.contacts[:1]), "manager"]
    numbered = (f"manager {number}" for number in count(2))
    return next(name for each in (names, numbered) for name in each if not accounts.find(name))
