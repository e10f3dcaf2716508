"""A further board's request to join a home, and the answer to it."""

import re
import socket
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, ValidationError

from penumbra.common.errors import InputError
from penumbra.contract.language import Language
from penumbra.hub.settings import NODE_NAME, Name
from penumbra.link.descriptions import printable
from penumbra.wizard.changes import Changes
from penumbra.wizard.channel import Channel, WrongCodeError, code_from
from penumbra.wizard.logins import Login, own_password
from penumbra.wizard.options import JOIN_PORT
from penumbra.wizard.plan import Plan
from penumbra.wizard.time_zones import zone_from

_HOST = r"^([a-z0-9_][a-z0-9_-]{0,62}(\.[a-z0-9_-]{1,63}){0,8}|[0-9a-f:]{2,39})$"
_CONNECT_WITHIN_S = 15
_ANSWER_WITHIN_S = 900  # boards are let in one at a time


class Request(BaseModel):
    node: Annotated[str, Field(pattern=f"^{NODE_NAME.pattern}$")]
    room: Name | None
    person: Name | None
    #: The board makes its own, and so can show at a second try that it is the same board.
    password: str = Field(min_length=16, max_length=200, repr=False)
    host: str = Field(pattern=_HOST)  #: how it reaches the first board
    discovery_prefix: str = Field(pattern=r"^[\w-]+(/[\w-]+)*$", max_length=100)
    replace: bool


class Welcome(BaseModel):
    login: Login
    timezone: str
    language: Language = "en"
    has_buttons: bool  #: whether somebody can answer a test


class Reply(BaseModel):
    welcome: Welcome | None = None
    cause: str = ""
    remedy: str = ""


def join_home(plan: Plan) -> None:
    options, dialogue, node = plan.options, plan.dialogue, plan.node
    if dialogue.interactive and not options.code:
        dialogue.say("On the first board, run: sudo penumbra setup --invite")
    question = "The first board's name or address"
    host, port = dialogue.ask(question, "--join", options.join, _place_from)
    # Stored first: if this stops before the answer comes, the next try is known by it.
    early = Changes(plan.board)
    request = Request(
        node=node.settings.node,
        room=plan.room,
        person=plan.person,
        password=own_password(node, early),
        host=host,
        discovery_prefix=node.settings.discovery_prefix,
        replace=options.replace,
    )
    welcome = None
    while not welcome:
        code = dialogue.ask("The code that it shows", "--code", options.code, code_from)
        early.apply()
        try:
            welcome = _exchange(request, port, code)
        except WrongCodeError:
            if options.code:
                raise InputError("The code is wrong", "Check it on the first board") from None
            dialogue.say("  The code is wrong.")
    welcome.login.store(node, plan.changes)
    if node.is_fresh and not plan.language and welcome.language != "en":
        plan.speak(welcome.language)
    if node.is_fresh and not plan.zone:
        try:
            plan.zone = zone_from(welcome.timezone)
        except InputError:
            plan.notes.append(
                "This board does not know the home's time zone, so it keeps its own.\n"
                "Set it with: sudo penumbra setup --timezone CITY"
            )
    plan.has_buttons = welcome.has_buttons


def _place_from(text: str) -> tuple[str, int]:
    """Read HOST or HOST:PORT."""
    try:
        parts = urlsplit(f"//{text}")
        if re.fullmatch(_HOST, host := parts.hostname or "") and not parts.path:
            return host, parts.port or JOIN_PORT
    except ValueError:
        pass
    raise InputError("That is no board's name or address", "Give the one shown with the code")


def _exchange(request: Request, port: int, code: str) -> Welcome:
    """Raises `WrongCodeError` or `InputError`."""
    try:
        with socket.create_connection((request.host, port), _CONNECT_WITHIN_S) as link:
            channel = Channel(link, code, _ANSWER_WITHIN_S, joining=True)
            channel.send(request.model_dump_json())
            reply = Reply.model_validate_json(channel.receive())
    except socket.gaierror:
        raise InputError(
            f"No board is known as {request.host}", "Check the name, or give its address"
        ) from None
    except OSError as error:
        raise InputError(
            f"No invitation at {request.host}: {error.strerror or error}",
            "Run 'sudo penumbra setup --invite' there, for a fresh code",
        ) from None
    except ValidationError:
        raise InputError(
            "The answer cannot be read", "Install one version on both boards"
        ) from None
    if not reply.welcome:
        raise InputError(printable(reply.cause), printable(reply.remedy))
    return reply.welcome
