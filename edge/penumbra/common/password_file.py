"""A password kept in a file of its own."""

from pathlib import Path

from penumbra.common.errors import InputError

_LONGEST = 4096


def read_password(path: Path, setting: str) -> str:
    """Errors name the setting and not the path, which may be the password typed in its place."""
    try:
        with path.open(encoding="utf-8-sig") as file:
            password = file.read(_LONGEST + 1).strip("\n")
    except OSError as error:
        raise InputError(
            f"Cannot read {setting}: {error.strerror}",
            "Give the path of a file that holds the password and that this user may read",
        ) from None
    except UnicodeDecodeError:
        raise InputError(f"{setting} is not UTF-8 text", "Save it as UTF-8") from None
    if not 0 < len(password) < _LONGEST or "\n" in password:
        raise InputError(f"{setting} is not one line", "Put the password alone in it")
    return password
