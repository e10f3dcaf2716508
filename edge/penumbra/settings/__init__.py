"""One schema for the settings file, the flags and `config/set`."""

from penumbra.settings.file import load_settings
from penumbra.settings.schema import RemoteSettings, Settings

__all__ = ["RemoteSettings", "Settings", "load_settings"]
