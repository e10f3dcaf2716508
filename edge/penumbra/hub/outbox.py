"""What each contact has yet to be told, by each of their services.

The outbox holds subjects. Their words are chosen in `messages`, at the moment of sending.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Literal

from pydantic import BaseModel

from penumbra.common.backoff import doubled
from penumbra.contract.event_types import BED_ALERT_LIFE_S
from penumbra.hub.clock import DAY_S, Clock
from penumbra.hub.database import Database, Records
from penumbra.hub.rights import may_close
from penumbra.hub.settings import Contact, HubSettings
from penumbra.hub.wishes import Offer

_MOST_WAITING, _MOST_WITH_QUIET = 2000, 100  # for one route
_MOST_LINES = 20
_ONLY_BY_NTFY = ("reply", "status", "arrival")
#: By the kind, for those that would mislead if they came late.
_LIFE_S = {"bed": BED_ALERT_LIFE_S, **dict.fromkeys(("test", *_ONLY_BY_NTFY), 3600)}
#: These use nothing that is kept for alerts. The buttons of `arrival` are an alert's own.
_SPARING = ("question", "choice", "bed", "reply", "status")


class Urgency(IntEnum):
    """The values are ntfy's priorities."""

    QUIET = 2
    NORMAL = 3
    HIGH = 4
    RING = 5


class Need(IntEnum):
    """Who goes first at a server, and who may use the last of its limits."""

    FIRST_RING = 0  #: nobody has been rung about it yet
    RING = 1
    REPEAT = 2
    NEWS = 3
    QUIET = 4
    CHECK = 5  #: the hub's own


class Pending(BaseModel):
    subject: str  #: two on the same subject become one
    urgency: Urgency
    kind: Literal[
        "room", "picture", "trouble", "test", "question", "choice", "changes", "text", "reply",
        "status", "bed", "check", "arrival",
    ] = "text"  # fmt: skip
    node: str | None = None
    about: list[str] = []  #: ended incidents, a picture's incident, troubles, rooms or a question
    title: str = ""  #: unless it is worded as it is sent
    text: str = ""  #: `text`, and `changes` with a line for each
    rings_at: float = 0  #: of a `question`, on the clock's timer
    made_at: float | None = None  #: on the same timer
    offers: list[Offer] = []  #: its buttons, unless it is about an alert
    is_first: bool = False
    is_repeat: bool = False
    despite_answer: bool = False  #: it rings although somebody is on the way

    @property
    def need(self) -> Need:
        if self.kind in _SPARING:
            return Need.QUIET
        if self.urgency < Urgency.RING:
            return Need.QUIET if self.urgency == Urgency.QUIET else Need.NEWS
        return Need.FIRST_RING if self.is_first else Need.REPEAT if self.is_repeat else Need.RING

    def after(self, earlier: "Pending | None") -> "Pending":
        """Join it with an unsent one, so that neither is lost or quietened."""
        if earlier is None:
            return self
        lines = [*earlier.text.splitlines(), *self.text.splitlines()][-_MOST_LINES:]
        rings = [each for each in (earlier, self) if each.urgency == Urgency.RING]
        changes = {
            "urgency": max(earlier.urgency, self.urgency),
            "about": list(dict.fromkeys([*earlier.about, *self.about]))[-_MOST_WAITING:],
            "text": "\n".join(lines) if self.kind == "changes" else self.text,
            "is_first": earlier.is_first or self.is_first,
            "is_repeat": bool(rings) and all(each.is_repeat for each in rings),
            "despite_answer": earlier.despite_answer or self.despite_answer,
        }
        return self.model_copy(update=changes)


@dataclass(frozen=True)
class Notification:
    subject: str
    title: str
    text: str
    urgency: Urgency
    node: str | None = None
    #: Their codes, the most needed first. An alert's are by action, and the others by label.
    buttons: dict[str, str] = field(default_factory=dict)
    is_repeat: bool = False
    picture: bytes | None = None
    details: str = ""  #: the lines on the home that follow the text, and are never cut
    incidents: tuple[str, ...] = ()  #: the keys of those that it tells of

    def body(self, most: int, more: str = "", *, in_bytes: bool = False) -> str:
        """Join the text, `more` and the details, cutting the text to fit a service's limit."""
        end = more + self.details
        if not in_bytes:
            return self.text[: max(0, most - len(end))] + end
        start = self.text.encode(errors="replace")[: max(0, most - len(end.encode()))]
        return start.decode(errors="ignore") + end


class Rest:
    """Why a server, a login or a route last failed, and how long it is left alone."""

    def __init__(self, steady: Callable[[], float]) -> None:
        self.problem: str | None = None
        self.failures = 0
        self._steady = steady
        self._until = self._not_before = -math.inf

    def wait_s(self) -> float:
        return max(0, self._until - self._steady())

    def fail(self, problem: str, first_s: float, longest_s: float, at_least_s: float = 0) -> None:
        self.problem, self.failures = problem, self.failures + 1
        self._not_before = self._steady() + at_least_s
        wait_s = max(at_least_s, doubled(first_s, self.failures, longest_s))
        self._until = self._steady() + wait_s

    def shorten(self) -> None:
        """Allow one try, as soon as the service's own rules do."""
        self._until = self._not_before

    def clear(self) -> None:
        self.problem, self.failures = None, 0
        self._until = self._not_before = -math.inf


@dataclass(eq=False)
class Route:
    """One way to reach one contact."""

    contact: Contact
    service: str
    address: str = field(repr=False)
    waiting: Records[Pending]
    rest: Rest
    shared_rests: list[Rest] = field(default_factory=list)  #: its login's and its server's
    queued_at: dict[str, float] = field(default_factory=dict)  #: steady, by subject
    sent: int = 0
    failures: int = 0
    on_queued: Callable[[Pending], None] = lambda _: None

    @property
    def problem(self) -> str | None:
        return next(
            (each.problem for each in (*self.shared_rests, self.rest) if each.problem), None
        )

    def wait_s(self) -> float:
        return max(each.wait_s() for each in (self.rest, *self.shared_rests))

    def drop(self, subject: str) -> None:
        self.waiting.pop(subject, None)
        self.queued_at.pop(subject, None)


class Outbox:
    def __init__(self, settings: HubSettings, database: Database, clock: Clock) -> None:
        self._settings = settings
        self._clock = clock
        self._database = database
        self.routes: list[Route] = []
        self.follow_settings()

    def follow_settings(self) -> None:
        """A route that stays keeps its state. What waits for one that has gone is dropped."""
        former = {(route.contact.name, route.service): route for route in self.routes}
        self._routes: dict[str, list[Route]] = {}
        for contact in self._settings.contacts:
            addresses = {
                "ntfy": contact.ntfy,
                "pushover": contact.pushover_user,
                **{f"apprise {n}": url for n, url in enumerate(contact.apprise, 1)},
            }
            for service, address in addresses.items():
                if address:
                    route = former.pop((contact.name, service), None)
                    if not route or route.address != address:
                        route = self._new_route(contact, service, address)
                    route.contact = contact
                    self._routes.setdefault(contact.name, []).append(route)
        self.routes = [route for routes in self._routes.values() for route in routes]
        for route in former.values():
            route.waiting.clear()

    def _new_route(self, contact: Contact, service: str, address: str) -> Route:
        waiting = Records(self._database, f"outbox/{service}/{contact.name}", Pending)
        route = Route(contact, service, address, waiting, Rest(self._clock.steady))
        route.queued_at = dict.fromkeys(waiting, self._clock.steady())
        return route

    def routes_of(self, name: str) -> list[Route]:
        return self._routes.get(name, [])

    def is_unreachable(self, contact: Contact) -> bool:
        return all(route.problem for route in self.routes_of(contact.name))

    def send(self, name: str, pending: Pending, age_s: float = 0) -> None:
        pending = pending.model_copy(update={"made_at": self._clock.timer() - age_s})
        for route in self._routes_for(name, pending):
            route.waiting[pending.subject] = pending.after(route.waiting.get(pending.subject))
            route.queued_at[pending.subject] = self._clock.steady()
            if len(route.waiting) > _MOST_WITH_QUIET:
                least = min(route.waiting.values(), key=lambda e: (e.need < Need.QUIET, e.urgency))
                if least.need == Need.QUIET or len(route.waiting) > _MOST_WAITING:
                    route.drop(least.subject)
            route.on_queued(pending)

    def _routes_for(self, name: str, pending: Pending) -> list[Route]:
        """Beside a working Pushover, ntfy carries only alarms, their ends, checks and buttons."""
        routes = self.routes_of(name)
        ntfy = [each for each in routes if each.service == "ntfy"]
        if pending.kind in _ONLY_BY_NTFY or (pending.offers and may_close(self._settings, name)):
            return ntfy
        wakes = pending.urgency >= Urgency.HIGH and pending.kind != "bed"
        is_for_both = wakes or pending.kind in ("room", "trouble", "check")
        has_pushover = any(each.service == "pushover" and not each.problem for each in routes)
        return [each for each in routes if is_for_both or not has_pushover or each not in ntfy]

    def is_too_late(self, pending: Pending) -> bool:
        life_s, made_at = _LIFE_S.get(pending.kind), pending.made_at
        return bool(life_s and made_at is not None and self._clock.has_passed(life_s, made_at))

    def drop_stale(self, is_open: Callable[[str], object]) -> None:
        """Give up on what no longer helps, but never on a room with an open incident."""
        for route in self.routes:
            for subject, pending in route.waiting.items():
                life_s = DAY_S * (7 if pending.urgency >= Urgency.HIGH else 1)
                age_s = self._clock.steady() - route.queued_at[subject]
                is_kept = pending.kind == "room" and is_open(pending.node or "")
                if self.is_too_late(pending) or (age_s > life_s and not is_kept):
                    route.drop(subject)
