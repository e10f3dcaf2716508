"""`penumbra setup`."""

import re
import sys
from ipaddress import ip_address
from pathlib import Path
from typing import Any

import click

from penumbra.common.errors import InputError
from penumbra.wizard.options import JOIN_PORT, Options

_PORT = click.IntRange(1, 65535)
_FOR_INVITING = {"invite", "boards", "minutes", "join_port", "code", "listen"}
_NEEDS = {
    "boards": "invite",
    "minutes": "invite",
    "join_port": "invite",
    "ntfy_server": "contacts",
    "ntfy_token_file": "contacts",
    "hub_username": "hub_password_file",
    "hub_password_file": "hub_username",
}


def _address(_context: click.Context, _option: click.Parameter, text: str | None) -> str | None:
    try:
        return text and str(ip_address(text))
    except ValueError:
        raise click.BadParameter("Give an IP address of this board.") from None


@click.command("setup")
@click.option("--camera", default="main", metavar="NAME", help="A further camera of this board.")
@click.option("--source", metavar="SRC", help="As for 'run'.  [default: the one plugged in]")
@click.option("--camera-username", metavar="NAME", help="For a network camera.")
@click.option("--camera-password-file", type=Path, metavar="FILE", help="It is copied.")
@click.option("--rotation", type=click.Choice([0, 90, 180, 270]), help="Degrees clockwise.")
@click.option("--room", metavar="NAME", help="What alerts call the room.")
@click.option("--person", metavar="NAME", help="Rooms with the same person share presence.")
@click.option("--node", metavar="NAME", help="The name in topics.  [default: from the room]")
@click.option("--timezone", metavar="ZONE", help="Such as Europe/London, or its city.")
@click.option("--language", metavar="LANG", help="The home's language: de, en, es, fr, it or nl.")
@click.option("--phone", metavar="NUMBER", help="Rings show the resident's telephone number.")
@click.option("--home-address", metavar="TEXT", help="Rings show this address.")
@click.option("--key-holder", metavar="TEXT", help="Rings say who has a key.")
@click.option("--voice", metavar="LANG", help="Speak to the resident in this language, or 'off'.")
@click.option("--page/--no-page", default=None, help="Serve the set-up page, or not.")
@click.option("--page-port", type=_PORT, metavar="N", help="[default: 8080, or the next free]")
@click.option(
    "--dashboard/--no-dashboard", default=None, help="Open the dashboard to the network, or not."
)
@click.option("--dashboard-port", type=_PORT, metavar="N", help="[default: 8090]")
@click.option("--manager", metavar="NAME", help="Give this login a new password, as a manager.")
@click.option("--listen", callback=_address, metavar="IP", help="Serve on this address only.")
@click.option("--first-board", is_flag=True, help="Set up Mosquitto and the hub here.")
@click.option("--install-mosquitto", is_flag=True, help="With apt, if it is missing.")
@click.option("--broker-port", type=_PORT, metavar="N", help="For this board.  [default: 1883]")
@click.option("--broker-tls-port", type=_PORT, metavar="N", help="For others.  [default: 8883]")
@click.option("--home-assistant", is_flag=True, help="Make a broker login for Home Assistant.")
@click.option("--broker", metavar="URL", help="Use a broker that is already there.")
@click.option("--broker-username", metavar="NAME", help="For that broker.")
@click.option("--broker-password-file", type=Path, metavar="FILE", help="It is copied.")
@click.option("--broker-ca-file", type=Path, metavar="FILE", help="It is copied.")
@click.option("--hub-username", metavar="NAME", help="The hub's own login to that broker.")
@click.option("--hub-password-file", type=Path, metavar="FILE", help="It is copied.")
@click.option(
    "--contact",
    "contacts",
    multiple=True,
    metavar="NAME[=URL]",
    help="Ring this person, on a new ntfy topic, or at an ntfy or Apprise URL. May be repeated.",
)
@click.option(
    "--remove-contact",
    "remove_contacts",
    multiple=True,
    metavar="NAME",
    help="Stop ringing this person.",
)
@click.option("--ntfy-server", metavar="URL", help="Where new topics are made.")
@click.option("--ntfy-token-file", type=Path, metavar="FILE", help="For the contacts named.")
@click.option(
    "--pushover",
    multiple=True,
    metavar="NAME=KEY",
    help="Ring this contact by Pushover, with this user key. May be repeated.",
)
@click.option(
    "--pushover-token-file", type=Path, metavar="FILE", help="The Pushover application's token."
)
@click.option("--invite", is_flag=True, help="Show a code with which a further board can join.")
@click.option("--boards", type=click.IntRange(1, 1000), metavar="N", help="How many may use it.")
@click.option("--minutes", type=click.IntRange(1, 120), metavar="N", help="[default: 10]")
@click.option("--join-port", type=_PORT, metavar="N", help=f"[default: {JOIN_PORT}]")
@click.option("--join", metavar="HOST[:PORT]", help="Join the home of that first board.")
@click.option("--code", metavar="DIGITS", help="The invitation's code.")
@click.option("--replace", is_flag=True, help="Take the place of a node with the same name.")
@click.option("--test/--no-test", default=None, help="Ring the phones with a test, or not.")
@click.option(
    "--wait",
    "wait_s",
    type=click.IntRange(0, 3600),
    default=300,
    metavar="SECONDS",
    help="For the test's button; 0 does not wait.  [default: 300]",
)
@click.option("--no-input", is_flag=True, help="Ask nothing, as without a terminal.")
@click.option(
    "--root", type=Path, default="/", metavar="DIR", help="To try it: write here, start nothing."
)
@click.pass_obj
def command(stand_ins: Any, /, root: Path, **flags: Any) -> None:
    """Set up the camera, the broker and the phones, and test them.

    Each question has a flag. Run again, it changes only what is asked. Exits 1 if a test fails.
    """
    from penumbra.wizard.board import Board
    from penumbra.wizard.dialogue import Dialogue
    from penumbra.wizard.invitation import Invitation
    from penumbra.wizard.plan import Plan
    from penumbra.wizard.steps import set_up

    options = Options(**flags)
    _check(options)
    interactive = not options.no_input and sys.stdin is not None and sys.stdin.isatty()
    board, dialogue = stand_ins or (Board(root), Dialogue(interactive=interactive))
    board.check()
    if options.invite:
        config = board.config / f"{options.camera}.toml"
        is_well = Invitation(board, dialogue, options, config).run()
    else:
        is_well = set_up(Plan(board, dialogue, options))
    sys.exit(0 if is_well else 1)


def _check(options: Options) -> None:
    """Refuse flags that contradict each other, or that would do nothing."""
    flags = {each.name: each.opts[0] for each in command.params}
    given = options.given
    if not re.fullmatch(r"(?!hub$)[A-Za-z0-9_][A-Za-z0-9_-]{0,63}", options.camera):
        raise InputError("--camera cannot have that name", "Choose one such as bedroom")
    roles = sorted(given & {"first_board", "join", "broker"})
    if options.invite:
        roles = ["invite", *sorted(given - _FOR_INVITING)]
    if len(roles) > 1:
        raise InputError(f"{flags[roles[0]]} does not go with {flags[roles[1]]}", "Leave one out")
    for name, needed in _NEEDS.items():
        if name in given and needed not in given:
            raise InputError(f"{flags[name]} does nothing alone", f"Give {flags[needed]} too")
