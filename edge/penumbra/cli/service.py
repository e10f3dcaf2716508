"""For commands that open the camera in place of the installed service."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from penumbra.system import installation

if TYPE_CHECKING:
    from penumbra.settings import Settings


def stand_in_for_service(config: Path | None, flags: Mapping[str, str | Path | None]) -> Settings:
    """Keeps frames in memory. With a service's config, also takes its state folder and user."""
    from penumbra.settings import load_settings
    from penumbra.system.secrecy import keep_frames_in_memory

    if config is None and not any(flags.values()) and installation.CONFIG.exists():
        config = installation.MAIN_CONFIG
    keep_frames_in_memory()
    if folder := installation.service_state_folder(config):
        flags = {**flags, "state_dir": flags["state_dir"] or folder}
        installation.become_service_user()
    return load_settings(config, **flags)
