"""Letting further boards into the home, for a few minutes."""

import os
import socket
import time
from contextlib import suppress
from ipaddress import ip_address
from pathlib import Path

from pydantic import ValidationError
from yarl import URL

from penumbra.common.errors import InputError
from penumbra.settings import load_settings
from penumbra.wizard.board import Board
from penumbra.wizard.changes import Changes
from penumbra.wizard.channel import Channel, WrongCodeError, code_from, new_code
from penumbra.wizard.dialogue import Dialogue
from penumbra.wizard.hub_file import HubFile
from penumbra.wizard.joining import Reply, Request, Welcome
from penumbra.wizard.logins import LOOPBACK, Login, own_password_file
from penumbra.wizard.mosquitto import OwnBroker, has_own_broker, node_rights
from penumbra.wizard.options import JOIN_PORT, Options
from penumbra.wizard.plan import name_is_taken
from penumbra.wizard.time_zones import zone_of
from penumbra.wizard.trial import has_buttons

_MINUTES = 10
_TRIES = 5
_REQUEST_WITHIN_S = 10


class Invitation:
    def __init__(self, board: Board, dialogue: Dialogue, options: Options, config: Path) -> None:
        self._board = board
        self._dialogue = dialogue
        self._options = options
        self._code = new_code() if options.code is None else code_from(options.code)
        self._wrong_codes = 0
        self._joined: set[str] = set()
        self._shared = _login_to_share(board, config)

    def run(self) -> bool:
        """Return whether all the boards came."""
        boards, minutes = self._options.boards or 1, self._options.minutes or _MINUTES
        with self._listen() as listener:
            self._announce(listener.getsockname()[1], boards, minutes)
            deadline = time.monotonic() + 60 * minutes
            while len(self._joined) < boards:
                if self._wrong_codes >= _TRIES:
                    self._dialogue.say(f"After {_TRIES} wrong codes, this one is withdrawn.")
                    return False
                if (left_s := deadline - time.monotonic()) <= 0:
                    self._dialogue.say(f"The code has expired. {len(self._joined)} joined.")
                    return False
                listener.settimeout(min(left_s, 1))
                with suppress(OSError), listener.accept()[0] as link:
                    self._serve(link)
        return True

    def _listen(self) -> socket.socket:
        address, port = self._options.listen or "", self._options.join_port or JOIN_PORT
        both = not address and socket.has_dualstack_ipv6()
        family = socket.AF_INET6 if both or ":" in address else socket.AF_INET
        try:
            return socket.create_server((address, port), family=family, dualstack_ipv6=both)
        except OSError as error:
            raise InputError(
                f"Cannot listen on port {port}: {os.strerror(error.errno or 0)}",
                "End the other invitation, or give another --join-port",
            ) from None

    def _announce(self, port: int, boards: int, minutes: int) -> None:
        say, listen, hosts = self._dialogue.say, self._options.listen, self._board.names
        if listen and not ip_address(listen).is_unspecified:
            hosts = [URL.build(scheme="mqtt", host=listen).authority]
        place = hosts[0] if port == JOIN_PORT else f"{hosts[0]}:{port}"
        say(f"Within {minutes} min, run this on {'the' if boards == 1 else 'each'} new board:")
        say(f"\n  sudo penumbra setup --join {place} --code {self._code[:4]}-{self._code[4:]}\n")
        if addresses := " or ".join(hosts[1:]):
            say(f"If that name is not found, use {addresses}, and reserve it in the router.")
        if self._shared and self._shared.password:
            say("They will share this board's login to the broker.")
            if self._shared.url.startswith("mqtt://"):
                say("That broker has no TLS, so each login to it can be read on the network.")

    def _serve(self, link: socket.socket) -> None:
        peer = link.getpeername()[0].removeprefix("::ffff:")
        channel = Channel(link, self._code, _REQUEST_WITHIN_S, joining=False)
        try:
            request = Request.model_validate_json(channel.receive())
            welcome = self._admit(request)
        except WrongCodeError:
            self._wrong_codes += 1
            self._dialogue.say(f"A wrong code came from {peer}.")
            channel.send("")  # which it cannot open either, and so it knows
            return
        except ValidationError:
            error = InputError("The request cannot be read", "Install one version on both boards")
        except InputError as refusal:
            error = refusal
        except OSError as failure:
            if not failure.filename:
                raise
            error = InputError(f"Cannot use {failure.filename}: {failure.strerror}", "Check it")
        else:
            channel.send(Reply(welcome=welcome).model_dump_json())
            self._joined.add(request.node)
            self._dialogue.say(f"{request.room or request.node} has joined, from {peer}.")
            return
        self._dialogue.say(f"{peer} was turned down: {error}")
        channel.send(Reply(cause=error.cause, remedy=error.remedy).model_dump_json())

    def _admit(self, request: Request) -> Welcome:
        changes = Changes(self._board)
        hub = HubFile(self._board, changes)
        if self._shared:
            is_taken = bool(hub.room(request.node)) or request.node in self._joined
            url = URL(self._shared.url)
            url = url.with_host(request.host) if url.host in LOOPBACK else url
            login = self._shared.model_copy(update={"url": str(url)})
        else:
            broker = OwnBroker(self._board, changes)
            is_same = broker.accepts(request.node, request.password)
            is_taken = broker.has_account(request.node) and not is_same
            rights = node_rights(request.node, request.discovery_prefix)
            broker.admit(request.node, request.password, rights)
            broker.answer_to([request.host])
            broker.save()
            url = URL.build(scheme="mqtts", host=request.host, port=broker.tls_port)
            login = Login(
                url=str(url), username=request.node, password=request.password, ca=broker.ca
            )
        if is_taken and not request.replace:
            raise name_is_taken(request.node)
        if not hub.is_new:
            hub.name_room(request.node, request.room, request.person)
            hub.save()
        changes.apply()
        for note in hub.notes:
            self._dialogue.say(note)
        zone = str(hub.settings.timezone or zone_of(self._board))
        return Welcome(
            login=login,
            timezone=zone,
            language=hub.settings.language,
            has_buttons=has_buttons(hub.settings),
        )


def _login_to_share(board: Board, config: Path) -> Login | None:
    """None if the broker is this board's own, which gives each board an account."""
    settings = load_settings(config) if config.exists() else None
    if not settings or "broker" not in settings.model_fields_set:
        raise InputError("This board is not set up", "Run 'sudo penumbra setup' first")
    if settings.broker_password_file == own_password_file(config):
        if has_own_broker(board):
            return None
        raise InputError("This board has itself joined a home", "Invite from the first board")
    if settings.broker_cert_file:
        raise InputError(
            "This board logs in with a certificate of its own", "Give the new board one as well"
        )
    return Login.of(settings)
