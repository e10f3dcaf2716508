"""The TOML file, and the flags that override it."""

from pathlib import Path
from typing import Any

import tomli
from pydantic import ValidationError

from penumbra.errors import InputError
from penumbra.settings.problems import describe
from penumbra.settings.schema import Settings

_LARGEST_FILE_BYTES = 256 * 1024


def load_settings(path: Path | None = None, **flags: Any) -> Settings:
    """Flags that are None were not given."""
    values = _read(path) if path else {}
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
        key: path.parent / _at_home(value)
        for key, value in settings
        if isinstance(value, Path) and key in values and key not in given
    }
    if settings.alert_program and "/" in settings.alert_program[0]:
        program, *arguments = settings.alert_program
        located = path.parent.absolute() / _at_home(Path(program))
        anchored["alert_program"] = (str(located), *arguments)
    return settings.model_copy(update=anchored)


def _at_home(path: Path) -> Path:
    try:
        return path.expanduser()
    except RuntimeError:
        raise InputError(
            f"{path} starts with the home of an unknown user", "Write ~/ or the full path"
        ) from None


def _read(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            content = file.read(_LARGEST_FILE_BYTES + 1)
        if len(content) > _LARGEST_FILE_BYTES:
            raise InputError(f"{path} is over 256 KB", "Give the settings file")
        return tomli.loads(content.decode("utf-8-sig"))
    except OSError as error:
        raise InputError(
            f"Cannot read {path}: {error.strerror}", "Check the path and its permissions"
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{path} is not UTF-8 text", "Save it as UTF-8") from None
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{path} is not valid TOML: {error}",
            'Write one key = value a line, with text in "straight quotes" and numbers like 0.5',
        ) from None
