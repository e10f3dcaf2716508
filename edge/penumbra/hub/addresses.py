"""The web addresses in the settings. Errors never quote one, as it may be a secret."""

import re
from base64 import b64encode
from dataclasses import dataclass, field, replace
from pathlib import Path

from yarl import URL

from penumbra.common.password_file import read_password

_ANSWERS = "-answers"
_LONGEST_TOPIC = 64
_GENERATED = re.compile(r"penumbra((?:-[a-hjkmnp-z2-9]{5}){4})")  # as `penumbra setup` makes them


def web_address(text: str) -> str:
    try:
        url = URL(text.strip())
        if url.scheme in ("http", "https") and re.fullmatch(r"[\w.:-]+", url.host or ""):
            return text.strip()
    except ValueError:
        pass
    raise ValueError("should be a web address that starts with https:// or http://")


@dataclass(frozen=True)
class NtfyTopic:
    server: str
    name: str = field(repr=False)
    authorization: str | None = field(default=None, repr=False)

    @classmethod
    def parse(cls, address: str, token_file: Path | None = None) -> "NtfyTopic":
        url = URL(web_address(address))
        folder, _, name = url.path.rstrip("/").rpartition("/")
        if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", name) or url.query or url.fragment:
            raise ValueError(
                "should look like https://SERVER/TOPIC, with 1 to 64 of a-z, A-Z, 0-9, _ and - "
                "in the topic"
            )
        authorization = None
        if token_file:
            authorization = f"Bearer {read_password(token_file, 'ntfy_token_file').strip()}"
        elif url.password:
            login = f"{url.user or ''}:{url.password}"
            authorization = f"Basic {b64encode(login.encode()).decode()}"
        return cls(f"{url.origin()}{folder}", name, authorization)

    @property
    def url(self) -> str:
        return f"{self.server}/{self.name}"

    @property
    def app_link(self) -> str:
        """The link that makes ntfy's Android app subscribe."""
        scheme, _, place = self.url.partition("://")
        return f"ntfy://{place}{'?secure=false' if scheme == 'http' else ''}"

    @property
    def headers(self) -> dict[str, str]:
        return {"Authorization": self.authorization} if self.authorization else {}

    @property
    def is_generated(self) -> bool:
        """Tell whether its name is a secret that nobody made up, and so nobody can guess."""
        parts = _GENERATED.fullmatch(self.name)
        return parts is not None and len(set(parts[1])) > 8

    @property
    def answers(self) -> "NtfyTopic":
        """The topic to which this one's buttons post."""
        return replace(self, name=self.name[: _LONGEST_TOPIC - len(_ANSWERS)] + _ANSWERS)
