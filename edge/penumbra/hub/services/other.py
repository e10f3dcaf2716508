"""Every other service, through Apprise. These carry no answers."""

import asyncio
import threading
from concurrent.futures import Future

import apprise
from apprise.attachment.memory import AttachMemory

from penumbra.common.errors import InputError
from penumbra.hub.outbox import Notification, Urgency
from penumbra.hub.services.base import SendError, Service
from penumbra.hub.settings import Contact

_TYPES = {Urgency.RING: apprise.NotifyType.FAILURE, Urgency.HIGH: apprise.NotifyType.WARNING}
_PATIENCE_S = 20


class AppriseService(Service):
    def __init__(self, contact: Contact, address: str, dashboard_url: str | None) -> None:
        self._dashboard_url = dashboard_url
        # Its logo's address would have the phone fetch from a server that nobody chose.
        asset = apprise.AppriseAsset(
            app_id="Penumbra", app_desc="Penumbra", app_url="", image_url_mask="", image_url_logo=""
        )
        self._apprise = apprise.Apprise(asset=asset)
        if not self._apprise.add(address.strip()):
            number = contact.apprise.index(address) + 1
            raise InputError(
                f"Apprise cannot use address {number} of {contact.name}",
                "Correct it: each service's form is at appriseit.com/services",
            )
        self._running: Future[bool] | None = None

    async def send(self, notification: Notification, picture: bytes | None) -> None:
        if self._running and not self._running.done():
            raise SendError("the service does not answer")
        # A thread of its own: one that hangs must hold up neither other contacts nor a stop.
        done: Future[bool] = Future()
        self._running = done
        done.set_running_or_notify_cancel()
        arguments = done, notification, picture
        threading.Thread(target=self._notify, args=arguments, daemon=True).start()
        try:
            taken = await asyncio.wait_for(asyncio.wrap_future(done), _PATIENCE_S)
        except asyncio.TimeoutError:
            raise SendError("the service does not answer") from None
        if not taken:
            raise SendError("the service did not take the message", wait_s=5)

    def _notify(
        self, done: Future[bool], notification: Notification, picture: bytes | None
    ) -> None:
        text, taken = notification.text, False
        if notification.buttons and self._dashboard_url:
            text += f" Answer at {self._dashboard_url}"
        try:
            taken = bool(
                self._apprise.notify(
                    body=text,
                    title=notification.title,
                    notify_type=_TYPES.get(notification.urgency, apprise.NotifyType.INFO),
                    body_format=apprise.NotifyFormat.TEXT,
                    attach=picture and AttachMemory(picture, "motion.png", "image/png"),  # type: ignore[no-untyped-call]
                )
            )
        finally:
            done.set_result(taken)
