"""Notifications that wait to be sent, in a queue for each of a contact's services."""

from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum

from pydantic import BaseModel

from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.database import Database, Records
from penumbra.hub.incidents import Action
from penumbra.hub.settings import Contact, HubSettings

_MOST_WAITING = 2000  # for one route


class Urgency(IntEnum):
    """The values are ntfy's priorities."""

    QUIET = 2
    NORMAL = 3
    HIGH = 4
    RING = 5


class Notification(BaseModel):
    subject: str  #: it replaces an unsent one on the same subject
    title: str
    text: str
    urgency: Urgency
    node: str | None = None
    buttons: dict[Action, str] = {}  #: their codes
    is_repeat: bool = False
    picture_of: str | None = None  #: an incident's key
    made_at: float = 0.0


@dataclass
class Route:
    """One way to reach one contact."""

    contact: Contact
    service: str
    waiting: Records[Notification]
    address: str = field(default="", repr=False)  #: for Apprise
    problem: str | None = None  #: why the last try failed
    sent: int = 0
    failures: int = 0
    wake: Callable[[Notification], None] = lambda _: None


class Outbox:
    def __init__(self, settings: HubSettings, database: Database, clock: Clock) -> None:
        self._clock = clock
        self.routes: list[Route] = []
        for contact in settings.contacts:
            addresses = {
                "ntfy": contact.ntfy,
                "pushover": contact.pushover_user,
                **{f"apprise {n}": url for n, url in enumerate(contact.apprise, 1)},
            }
            for service, address in addresses.items():
                if address:
                    waiting = Records(database, f"outbox/{service}/{contact.name}", Notification)
                    self.routes.append(Route(contact, service, waiting, address))

    def routes_of(self, contact: Contact) -> list[Route]:
        return [route for route in self.routes if route.contact.name == contact.name]

    def is_unreachable(self, contact: Contact) -> bool:
        return all(route.problem for route in self.routes_of(contact))

    def send(self, contact: Contact, notification: Notification) -> None:
        for route in self.routes_of(contact):
            queued = notification.model_copy(update={"made_at": self._clock.now()})
            unsent = route.waiting.get(notification.subject)
            if unsent and unsent.urgency >= Urgency.HIGH and not unsent.is_repeat:
                # This is now the first that the contact hears of it.
                queued.urgency, queued.is_repeat = max(queued.urgency, Urgency.HIGH), False
            route.waiting[notification.subject] = queued
            if len(route.waiting) > _MOST_WAITING:
                del route.waiting[min(route.waiting.values(), key=lambda n: n.urgency).subject]
            route.wake(queued)

    def drop_stale(self) -> None:
        """Give up on what no longer helps. An open incident's ring is renewed as it repeats."""
        for route in self.routes:
            for subject, notification in route.waiting.items():
                life_s = DAY_S * (7 if notification.urgency >= Urgency.HIGH else 1)
                if self._clock.now() - notification.made_at > life_s:
                    del route.waiting[subject]
