"""What one run of the set-up has found and been told. None of it is on the disk yet."""

from enum import Enum, auto

from penumbra.common.errors import InputError
from penumbra.wizard.board import HUB_UNIT, Board
from penumbra.wizard.changes import Changes
from penumbra.wizard.contacts import ContactQuestions, Phone
from penumbra.wizard.dashboard import open_dashboard
from penumbra.wizard.dialogue import Dialogue
from penumbra.wizard.hub_file import HubFile
from penumbra.wizard.node_file import NodeFile
from penumbra.wizard.options import Options
from penumbra.wizard.ring_details import ask_for_details
from penumbra.wizard.trial import has_buttons


class Role(Enum):
    FIRST_BOARD = auto()
    JOINED = auto()
    EXISTING_BROKER = auto()


class Plan:
    def __init__(self, board: Board, dialogue: Dialogue, options: Options) -> None:
        self.board = board
        self.dialogue = dialogue
        self.options = options
        self.changes = Changes(board)
        self.node = NodeFile(board, self.changes, options.camera)
        self.hub = HubFile(board, self.changes)
        self.former_role = _role_of(self.node)
        #: Whether to go through every question, and not only those that the flags bring up.
        self.review = not options.given or self.node.is_fresh
        self.review |= not self.former_role and bool(options.first_board or options.join)
        self.shares_hubs_broker = not self.hub.is_new and (
            self.node.settings.broker == self.hub.settings.broker and not self.node.is_fresh
        )
        self.room: str | None = None
        self.person: str | None = None
        self.zone: str | None = None
        self.language: str | None = None
        self.has_hub = False  #: whether this board runs the node's hub
        self.named_contacts: dict[str, Phone | None] = {}
        self.has_buttons = self.former_role is Role.JOINED
        self.notes: list[str] = []  #: to show once all is stored

    def set_up_hub(self) -> None:
        hub = self.hub
        if not self.board.has_unit(HUB_UNIT):
            raise InputError("The hub's service is not installed", "Run 'sudo make install' again")
        if self.zone:
            hub.set(timezone=self.zone)
        if language := self.language or (hub.is_new and self.node.settings.language):
            hub.set(language=language)
        questions = ContactQuestions(hub, self.changes, self.dialogue, self.options)
        review = not self.options.given or not hub.settings.contacts
        review &= self.review or hub.is_new
        self.named_contacts = questions.ask(review=review)
        ask_for_details(hub, self.dialogue, self.options, review=review)
        open_dashboard(self.board, hub, self.options, review=review or self.review)
        if self.room or self.person or hub.is_new:
            hub.name_room(self.node.settings.node, self.room, self.person)
        hub.save()
        self.has_hub = True
        self.has_buttons = has_buttons(hub.settings)

    def speak(self, language: str) -> None:
        self.language = language
        self.node.set(language=language)

    def refuse_to_strand_other_rooms(self) -> None:
        if any(room.node != self.node.settings.node for room in self.hub.settings.rooms):
            raise InputError(
                "The hub would no longer hear the other rooms on its broker",
                f"Remove them from {self.hub.path} first",
            )


def name_is_taken(node: str) -> InputError:
    return InputError(
        f"The home already has a node named {node!r}",
        "Give another --room or --node, or --replace if this camera takes its place",
    )


def _role_of(node: NodeFile) -> Role | None:
    if node.has_own_password:
        return Role.JOINED if "broker_ca_file" in node.values else Role.FIRST_BOARD
    return Role.EXISTING_BROKER if "broker" in node.values else None
