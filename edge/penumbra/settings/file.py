"""The TOML file, and the flags that override it."""

from pathlib import Path
from typing import Any

from pydantic import ValidationError

from penumbra.common.errors import InputError
from penumbra.common.settings_file import at_home, read_toml
from penumbra.settings.problems import describe
from penumbra.settings.schema import Settings


def load_settings(path: Path | None = None, **flags: Any) -> Settings:
    """Flags that are None were not given."""
    values = read_toml(path) if path else {}
    given = {key: value for key, value in flags.items() if value is not None}
    try:
        settings = Settings.model_validate(values | given)
    except ValidationError as error:
        cause = describe(error, Settings.model_fields)
        keys = {problem["loc"][0] for problem in error.errors() if problem["loc"]}
        if path is None or (keys and keys <= given.keys()):
            raise InputError(f"Bad option: {cause}", "Correct it on the command line") from None
        raise InputError(f"{path}: {cause}", "Correct the file") from None
    if path is None:
        return settings
    # A path in the file means the same from whatever folder the node is started.
    anchored: dict[str, object] = {
        key: path.parent / at_home(value)
        for key, value in settings
        if isinstance(value, Path) and key in values and key not in given
    }
    for key in ("alert_program", "voice_player"):
        if (command := getattr(settings, key)) and "/" in command[0]:
            located = path.parent.absolute() / at_home(Path(command[0]))
            anchored[key] = (str(located), *command[1:])
    return settings.model_copy(update=anchored)
