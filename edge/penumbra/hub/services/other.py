"""Every other service, through Apprise. These carry no answers."""

import asyncio
import re
import threading
import time
from concurrent.futures import Future

import apprise
from apprise.attachment.memory import AttachMemory

from penumbra.common.errors import InputError
from penumbra.contract.language import later, tr
from penumbra.hub.outbox import Notification, Route, Urgency
from penumbra.hub.services.base import Retry, SendError, Service
from penumbra.hub.settings import Contact

_TYPES = {Urgency.RING: apprise.NotifyType.FAILURE, Urgency.HIGH: apprise.NotifyType.WARNING}
#: The `priority` of a ring, of an ordinary message and of a quiet one. Pushover's emergency
#: is not used, since nothing could stop it when somebody else answers.
_PRIORITIES = {
    "ntfys?": ("max", "default", "low"),
    "pover": ("high", "normal", "moderate"),
    "gotifys?|prowl|join|psafers?|growl": ("emergency", "normal", "moderate"),
}
_READ_WITHIN_S, _PATIENCE_S = 15, 60
# Apprise cannot say whether some of an address's targets were reached, so a try may be a copy.
_SELDOM = Retry(120, 900, most_tries=4)


class AppriseService(Service):
    """The client of one address."""

    def __init__(self, contact: Contact, address: str, dashboard_url: str | None) -> None:
        super().__init__(time.monotonic)
        if not len(_apprise(address)):
            number = contact.apprise.index(address) + 1
            raise InputError(
                f"Apprise cannot use address {number} of {contact.name}",
                "Correct it: each service's form is at appriseit.com/services",
            )
        self._dashboard_url = dashboard_url
        self._running: Future[bool] | None = None

    async def send(self, route: Route, message: Notification) -> None:
        if self._running and not self._running.done():
            raise SendError(later("the service does not answer"))
        # A thread of its own: one that hangs must hold up neither other contacts nor a stop.
        done: Future[bool] = Future()
        self._running = done
        done.set_running_or_notify_cancel()
        arguments = done, route.address, message
        threading.Thread(target=self._notify, args=arguments, daemon=True).start()
        try:
            taken = await asyncio.wait_for(asyncio.wrap_future(done), _PATIENCE_S)
        except asyncio.TimeoutError:
            raise SendError(later("the service does not answer"), _SELDOM) from None
        if not taken:
            raise SendError(later("the service did not take the message"), _SELDOM)

    def _notify(self, done: Future[bool], address: str, message: Notification) -> None:
        text, picture, taken = message.text, message.picture, False
        if message.buttons and message.node and self._dashboard_url:
            text += " " + tr("Answer at {url}", url=self._dashboard_url)
        text += message.details
        try:
            client = _apprise(with_priority(address, message.urgency))
            for service in client if message.details else ():  # a short limit would cut them off
                service.overflow_mode = apprise.OverflowMode.SPLIT
            taken = bool(
                client.notify(
                    body=text,
                    title=message.title,
                    notify_type=_TYPES.get(message.urgency, apprise.NotifyType.INFO),
                    body_format=apprise.NotifyFormat.TEXT,
                    attach=picture and AttachMemory(picture, "motion.png", "image/png"),  # type: ignore[no-untyped-call]
                )
            )
        finally:
            done.set_result(taken)


def with_priority(address: str, urgency: Urgency) -> str:
    """A priority that the address itself names is for rings alone."""
    address = address.strip()
    for schemes, (ring, ordinary, quiet) in _PRIORITIES.items():
        if re.match(f"(?i)({schemes})://", address):
            start, _, query = address.partition("?")
            own = [each for each in query.split("&") if each.lower().startswith("priority=")]
            kept = [each for each in query.split("&") if each and each not in own]
            level = {Urgency.RING: ring, Urgency.QUIET: quiet}.get(urgency, ordinary)
            chosen = own if own and urgency == Urgency.RING else [f"priority={level}"]
            return f"{start}?{'&'.join([*kept, *chosen])}"
    return address


def _apprise(address: str) -> apprise.Apprise:
    # Its logo's address would have the phone fetch from a server that nobody chose.
    asset = apprise.AppriseAsset(
        app_id="Penumbra", app_desc="Penumbra", app_url="", image_url_mask="", image_url_logo=""
    )
    client = apprise.Apprise(asset=asset)
    client.add(address.strip())
    for service in client:  # its own 4 s would count a slow reply as a failure
        service.socket_read_timeout = max(service.socket_read_timeout, _READ_WITHIN_S)
    return client
