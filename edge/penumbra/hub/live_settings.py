"""Keeps a running hub in step with its settings file, whoever edits that."""

import asyncio
import logging
import os
import stat
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from penumbra.common.errors import InputError
from penumbra.common.settings_file import read_toml
from penumbra.contract.language import tr
from penumbra.contract.phrases import listed
from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.core import Hub
from penumbra.hub.jobs import Jobs
from penumbra.hub.outbox import Pending, Urgency
from penumbra.hub.settings import HubSettings, hub_settings_from, load_hub_settings
from penumbra.hub.settings_changes import apply_settings, signed
from penumbra.hub.settings_editor import SettingsEditor
from penumbra.link.broker import BrokerSettings
from penumbra.stored.files import new_draft, put_in_place, read_if_there

_log = logging.getLogger(__name__)

_READ_AT_START = (
    *BrokerSettings.model_fields,
    *("state_dir", "port", "address", "hosts", "behind_https_proxy", "dashboard_url"),
    *("metrics_token_file", "timezone", "keep_days", "bed_zones"),
)
_LOOK_EVERY_S = 1
_FAREWELL, _FAREWELL_WITHIN_S = "farewell", 3


class EditError(Exception):
    """Nothing was changed. The text is for a manager to read."""


class LiveSettings:
    def __init__(self, path: Path, hub: Hub, jobs: Jobs) -> None:
        self.content = read_if_there(path) or b""  #: as it was when it was last taken up
        self.turn = asyncio.Lock()  #: held from reading the settings until a change is in force
        self._path = path
        self._hub = hub
        self._jobs = jobs
        self._at_start = self._in_file = load_hub_settings(path)

    async def watch(self) -> None:
        """Take up an edit by hand once the file is at rest: an editor may save it in parts."""
        seen = self.content
        while True:
            await asyncio.sleep(_LOOK_EVERY_S)
            async with self.turn:
                before, seen = seen, read_if_there(self._path) or b""
                if seen == self.content:
                    self._note_what_waits()
                elif seen == before:
                    await self._take_up(seen)

    async def edit(
        self,
        change: Callable[[SettingsEditor], None],
        by: str,
        then: Callable[[], None] | None = None,
    ) -> None:
        """Change the file, and then the hub. `then` runs just before the hub changes."""
        try:
            editor = SettingsEditor(self._path, self.content)
            change(editor)
            editor.point_dead_mans_switch()
            new = self._checked(hub_settings_from(editor.values, self._path))
        except InputError as error:
            raise EditError(tr("That cannot be saved: {cause}.", cause=error.cause)) from None
        if read_if_there(self._path) != self.content:
            raise EditError(tr("The hub has not taken up an edit of hub.toml. Nothing was saved."))
        try:
            _replace(self._path, editor.content)
        except OSError as error:
            raise EditError(
                tr(
                    "The hub cannot write hub.toml: {cause}. Nothing was saved.",
                    cause=error.strerror,
                )
            ) from None
        await self._apply(new, editor.content, by, then)

    async def _take_up(self, content: bytes) -> None:
        try:
            new = self._checked(hub_settings_from(read_toml(self._path), self._path))
        except InputError as error:
            self._report(
                tr(
                    "The hub is still using its earlier settings, because the new ones have a "
                    "mistake: {cause}. Correct it before the hub next starts.",
                    cause=error.cause.rstrip("."),
                )
            )
        else:
            await self._apply(new, content, None, None)

    def _checked(self, new: HubSettings) -> HubSettings:
        """A start puts up with an address that it cannot use, but a change has something better."""
        old = self._hub.settings
        if old.contacts and not new.contacts:
            raise InputError(tr("nobody would be rung"), "")
        usable = {(each.addresses, each.ntfy_token_file) for each in old.contacts}
        for contact in (c for c in new.contacts if (c.addresses, c.ntfy_token_file) not in usable):
            if contact.ntfy:
                NtfyTopic.parse(contact.ntfy, contact.ntfy_token_file)
            for address in contact.apprise:
                from penumbra.hub.services.other import AppriseService  # slow to load, and large

                AppriseService(contact, address, None)
        return new

    async def _apply(
        self, new: HubSettings, content: bytes, by: str | None, then: Callable[[], None] | None
    ) -> None:
        hub, self.content, self._in_file = self._hub, content, new
        new = new.model_copy(update={key: getattr(hub.settings, key) for key in _READ_AT_START})
        restarts = Jobs.made_from(new) != Jobs.made_from(hub.settings)
        if restarts:
            await self._say_farewell(new, by)
            await self._jobs.stop()
        try:
            if then:
                then()
        finally:
            for route in hub.outbox.routes:
                route.drop(_FAREWELL)
            apply_settings(hub, new, by)
            if restarts:
                self._jobs.start()
        self._note_what_waits()
        _log.info("The new settings are in force")

    async def _say_farewell(self, new: HubSettings, by: str | None) -> None:
        """Whoever counts on being rung should know that they no longer are."""
        outbox = self._hub.outbox
        kept = {address for contact in new.contacts for address in contact.addresses}
        leaving = [
            each.name for each in self._hub.settings.contacts if kept.isdisjoint(each.addresses)
        ]
        text = signed(tr("Alerts no longer come to this address."), by)
        farewell = Pending(
            subject=_FAREWELL, urgency=Urgency.NORMAL, title=tr("Contacts changed"), text=text
        )
        for name in leaving:
            outbox.send(name, farewell)
        for _ in range(20 * _FAREWELL_WITHIN_S):
            if any(_FAREWELL in route.waiting and not route.problem for route in outbox.routes):
                await asyncio.sleep(0.05)

    def _note_what_waits(self) -> None:
        keys = [
            k for k in _READ_AT_START if getattr(self._in_file, k) != getattr(self._at_start, k)
        ]
        text = tr("Restart the hub to use these new settings: {names}.", names=listed(keys))
        self._report(text if keys else None)

    def _report(self, problem: str | None) -> None:
        problems = self._hub.problems
        if not problem:
            problems.pop("settings", None)
        elif problem != problems.get("settings"):
            problems["settings"] = problem
            _log.error("%s", problem)


def _replace(path: Path, content: bytes) -> None:
    path = path.resolve()  # a link stays a link
    before, draft = path.stat(), new_draft(path)
    try:
        draft.write_bytes(content)
        for owner, group in ((-1, before.st_gid), (before.st_uid, -1)):
            with suppress(PermissionError):  # only root can give a file away
                os.chown(draft, owner, group)
        draft.chmod(stat.S_IMODE(before.st_mode))
        put_in_place(draft, path)
    finally:
        draft.unlink(missing_ok=True)
