"""A camera's settings, and the questions about the camera and its set-up page."""

import itertools
import re
import socket
import unicodedata
import zlib

from pydantic import ValidationError

from penumbra.common.errors import InputError
from penumbra.common.password_file import read_password
from penumbra.settings import Settings, load_settings
from penumbra.settings.problems import describe
from penumbra.settings.schema import safe_name
from penumbra.system import installation
from penumbra.wizard import cameras
from penumbra.wizard.board import Board
from penumbra.wizard.changes import Changes
from penumbra.wizard.dialogue import Dialogue
from penumbra.wizard.logins import own_password_file, store_secret
from penumbra.wizard.options import Options
from penumbra.wizard.toml_file import TomlFile

_HEADING = "# One Penumbra camera. 'penumbra setup' keeps your edits.\n"
_FIRST_PAGE_PORT = 8080


def node_name_for(room: str) -> str:
    """A room in another script gets a checksum of its name, so that two rooms stay apart."""
    letters = unicodedata.normalize("NFKD", room.casefold())
    plain = "".join(each for each in letters if each not in "'\N{RIGHT SINGLE QUOTATION MARK}")
    plain = "".join(each for each in plain if not unicodedata.combining(each))
    scripts = {unicodedata.name(each, "").partition(" ")[0] for each in plain if each.isalnum()}
    if scripts and scripts <= {"LATIN", "DIGIT"} and re.search("[a-z0-9]", plain):
        return safe_name(plain)
    return f"{safe_name(f'room {plain}')[:55]}-{zlib.crc32(letters.encode()):08x}"


class NodeFile(TomlFile):
    def __init__(self, board: Board, changes: Changes, camera: str) -> None:
        path = board.config / f"{camera}.toml"
        if path.exists():
            load_settings(path)  # a mistake in it shows before any question
        super().__init__(path, changes, _HEADING)
        self.unit = installation.unit_of(path)
        self._board = board
        host = safe_name(socket.gethostname().partition(".")[0])
        self.installers_name = host if camera == "main" else camera
        #: Whether it holds no more than the installer put there.
        self.is_fresh = self._found.keys() <= {"node", "source"} and (
            self._found.get("node", host) in (host, self.installers_name)
        )

    @property
    def settings(self) -> Settings:
        return self.check()

    def check(self) -> Settings:
        try:
            return Settings.model_validate(self.values)
        except ValidationError as error:
            cause = describe(error, Settings.model_fields)
            raise InputError(f"The node would not start: {cause}", "Correct that") from None

    @property
    def has_own_password(self) -> bool:
        """Whether its account was made by `setup`, here or on the first board."""
        return self.values.get("broker_password_file") == own_password_file(self.path).name

    def ask_for_camera(self, dialogue: Dialogue, options: Options, *, review: bool) -> None:
        source, given = self.settings.source, options.source
        if source and review and given is None:
            question = f"The camera is {cameras.shown(source)}. Keep it?"
            source = source if dialogue.confirm(question, default=True) else None
        username, password = options.camera_username, None
        if given is not None or not source:
            source = cameras.choose_camera(self._board, dialogue, self.path, given)
            if cameras.shown(source) != cameras.shown(self.settings.source or source):
                # The old camera's password must not be sent to another.
                self.set(camera_username=None, camera_password_file=None)
            self.set(source=source)
            if given is None and username is None and cameras.lacks_login(source):
                question = "The camera's user name (Enter for none)"
                username = dialogue.ask(question, "", None, str, "")
        if options.camera_password_file:
            password = read_password(options.camera_password_file, "--camera-password-file")
        elif username and dialogue.interactive:
            password = dialogue.read("The camera's password", hidden=True)
        if username:
            self.set(camera_username=username)
        if password:
            if not self.settings.camera_username and cameras.lacks_login(source):
                raise InputError("The camera has a password but no user", "Give --camera-username")
            stored = store_secret(self, self._changes, "camera-password", password)
            self.set(camera_password_file=stored)
        if options.rotation is not None:
            self.set(rotation=options.rotation)

    def take_voice(self, dialogue: Dialogue, options: Options) -> None:
        def take(language: str) -> None:
            self.set(voice=None if language.lower() == "off" else language)
            self.check()

        if options.voice is not None:
            dialogue.ask("", "--voice", options.voice, take)

    def ask_for_page(
        self, dialogue: Dialogue, options: Options, dashboard_port: int, *, review: bool
    ) -> None:
        port, wanted = self.settings.setup_port, options.page
        if wanted is None and options.page_port:
            wanted = True
        if wanted is None and review and port is None:
            question = "Turn on the set-up page, to aim the camera from a phone on this network?"
            wanted = dialogue.confirm(question, default=self.is_fresh)
        if wanted:
            taken = {each.get("setup_port") for each in cameras.other_cameras(self.path)}
            taken.add(options.dashboard_port or dashboard_port)
            if options.page_port and options.page_port in taken:
                raise InputError(f"Port {options.page_port} is taken", "Give another --page-port")
            free = next(each for each in itertools.count(_FIRST_PAGE_PORT) if each not in taken)
            address = options.listen or self.values.get("setup_address", "0.0.0.0")
            self.set(setup_port=options.page_port or port or free, setup_address=address)
        elif wanted is False:
            self.set(setup_port=None)
