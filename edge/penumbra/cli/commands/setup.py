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
@click.option(
    "--camera",
    default="main",
    metavar="NAME",
    help="Set up a further camera of this board, under this name.",
)
@click.option(
    "--source",
    metavar="SRC",
    help="The camera, as for 'run'.  [default: the free one that is plugged in]",
)
@click.option("--camera-username", metavar="NAME", help="The network camera's user name.")
@click.option(
    "--camera-password-file",
    type=Path,
    metavar="FILE",
    help="A file with its password, which is copied.",
)
@click.option(
    "--rotation",
    type=click.Choice([0, 90, 180, 270]),
    help="Turn the picture clockwise by so many degrees.",
)
@click.option("--room", metavar="NAME", help="What alerts call the room.")
@click.option(
    "--person",
    metavar="NAME",
    help="Who lives there. Give the same name in all of that person's rooms.",
)
@click.option("--node", metavar="NAME", help="The name in topics.  [default: from the room]")
@click.option(
    "--timezone", metavar="ZONE", help="The time zone, such as Europe/London, or its city."
)
@click.option("--language", metavar="LANG", help="The home's language: de, en, es, fr, it or nl.")
@click.option("--phone", metavar="NUMBER", help="Rings show the resident's telephone number.")
@click.option("--home-address", metavar="TEXT", help="Rings show this address.")
@click.option("--key-holder", metavar="TEXT", help="Rings say who has a key.")
@click.option("--voice", metavar="LANG", help="Speak to the resident in this language, or 'off'.")
@click.option("--page/--no-page", default=None, help="Serve the set-up page, or not.")
@click.option(
    "--page-port",
    type=_PORT,
    metavar="N",
    help="The set-up page's port.  [default: 8080, or the next free]",
)
@click.option(
    "--dashboard/--no-dashboard", default=None, help="Open the dashboard to the network, or not."
)
@click.option(
    "--dashboard-port", type=_PORT, metavar="N", help="The dashboard's port.  [default: 8090]"
)
@click.option("--manager", metavar="NAME", help="Give this login a new password, as a manager.")
@click.option(
    "--listen",
    callback=_address,
    metavar="IP",
    help="Serve the pages, the TLS port and an invitation on this address only.",
)
@click.option("--first-board", is_flag=True, help="Set up Mosquitto and the hub here.")
@click.option(
    "--install-mosquitto", is_flag=True, help="Install Mosquitto with apt if it is missing."
)
@click.option(
    "--broker-port",
    type=_PORT,
    metavar="N",
    help="The new broker's port for this board.  [default: 1883]",
)
@click.option(
    "--broker-tls-port", type=_PORT, metavar="N", help="Its port for other boards.  [default: 8883]"
)
@click.option("--home-assistant", is_flag=True, help="Make a broker login for Home Assistant.")
@click.option(
    "--broker",
    metavar="URL",
    help="Use a broker that is already there. With a --contact, a hub runs here too.",
)
@click.option("--broker-username", metavar="NAME", help="The user name for that broker.")
@click.option(
    "--broker-password-file",
    type=Path,
    metavar="FILE",
    help="A file with its password, which is copied.",
)
@click.option(
    "--broker-ca-file",
    type=Path,
    metavar="FILE",
    help="Its authority's certificate, which is copied.",
)
@click.option("--hub-username", metavar="NAME", help="The hub's own login to that broker.")
@click.option(
    "--hub-password-file",
    type=Path,
    metavar="FILE",
    help="A file with that password, which is copied.",
)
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
@click.option(
    "--ntfy-server",
    metavar="URL",
    help="Make new topics on this server.  [default: the present contacts']",
)
@click.option(
    "--ntfy-token-file",
    type=Path,
    metavar="FILE",
    help="A file with an ntfy token for the contacts named.",
)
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
@click.option(
    "--boards",
    type=click.IntRange(1, 1000),
    metavar="N",
    help="How many boards may use the code.  [default: 1]",
)
@click.option(
    "--minutes",
    type=click.IntRange(1, 120),
    metavar="N",
    help="How long the code lasts.  [default: 10]",
)
@click.option(
    "--join-port", type=_PORT, metavar="N", help=f"The invitation's port.  [default: {JOIN_PORT}]"
)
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
    help="How long to wait for the test's button; 0 does not wait.  [default: 300]",
)
@click.option("--no-input", is_flag=True, help="Ask nothing, as without a terminal.")
@click.option(
    "--root",
    type=Path,
    default="/",
    metavar="DIR",
    help="To try it out, write below this folder and start no service.",
)
@click.pass_obj
def command(stand_ins: Any, /, root: Path, **flags: Any) -> None:
    """Set up the camera, the broker and the phones, and test them.

    Each question has a flag. Run again, it changes only what is asked. Exits 1 if a test fails.
    """
    from penumbra.container.board import ContainerBoard
    from penumbra.container.volume import Volume
    from penumbra.wizard.board import Board
    from penumbra.wizard.dialogue import Dialogue
    from penumbra.wizard.invitation import Invitation
    from penumbra.wizard.plan import Plan
    from penumbra.wizard.steps import set_up

    options = Options(**flags)
    _check(options)
    interactive = not options.no_input and sys.stdin is not None and sys.stdin.isatty()
    volume = Volume.of_this_container() if root == Path("/") else None
    board = ContainerBoard(volume) if volume else Board(root)
    board, dialogue = stand_ins or (board, Dialogue(interactive=interactive))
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
