"""Gets published weights, and proves them by their hash. Nothing else in Penumbra downloads."""

import hashlib
import os
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from tqdm import tqdm

from penumbra.common.errors import InputError

FILE_NAME = "model.safetensors"
_CHUNK = 1 << 20
_TRIES = 5  # for each span, since a board's Wi-Fi drops long downloads


@dataclass(frozen=True)
class Published:
    repository: str
    revision: str
    size: int
    sha256: str  #: of the `spans`, one after the other
    unused: range = range(0)  #: bytes that are neither downloaded nor read

    @property
    def spans(self) -> list[range]:
        return [
            span for span in (range(self.unused.start), range(self.unused.stop, self.size)) if span
        ]

    @property
    def by_hand(self) -> str:
        return (
            f"copy {FILE_NAME} from huggingface.co/{self.repository} into a folder, "
            "and name that with --from"
        )

    def matches(self, path: Path) -> bool:
        if path.stat().st_size != self.size:
            return False
        digest = hashlib.sha256()
        with path.open("rb") as file:
            for span in self.spans:
                file.seek(span.start)
                for start in span[::_CHUNK]:
                    digest.update(file.read(min(_CHUNK, span.stop - start)))
        return digest.hexdigest() == self.sha256

    def find(self, source: Path) -> Path:
        """The file itself, or one of any name anywhere in the folder."""
        if not source.exists():
            raise InputError(f"There is no {source}", f"First {self.by_hand}")
        below = (Path(folder, name) for folder, _, names in os.walk(source) for name in names)
        unreadable = None
        for path in filter(os.path.isfile, below if source.is_dir() else [source]):
            try:
                if self.matches(path):
                    return path
            except OSError as error:
                unreadable = InputError(f"Cannot read {path}: {error.strerror}", "Copy it again")
        raise unreadable or InputError(
            f"The weights of {self.repository} are not in {source}, or are cut off or damaged",
            f"First {self.by_hand}",
        )

    def download(self, folder: Path) -> Path:
        """The unused bytes are left as a hole, which takes no room on the disk."""
        path, total = folder / FILE_NAME, self.size - len(self.unused)
        bar = tqdm(desc=self.repository, total=total, unit="B", unit_scale=True, disable=None)
        with bar, path.open("wb") as file:
            for span in self.spans:
                file.seek(span.start)
                for chunk in self._resumed(span):
                    bar.update(file.write(chunk))
        if not self.matches(path):
            raise InputError(
                f"What was downloaded is not {self.repository}", f"Try again, or {self.by_hand}"
            )
        return path

    def _resumed(self, span: range) -> Iterator[bytes]:
        for _ in range(_TRIES):
            left, cause = len(span), "it was cut off"
            try:
                for chunk in self._request(span):
                    span = span[len(chunk) :]
                    yield chunk
            except Exception as error:  # the HTTP library's errors share no narrower base
                status = getattr(getattr(error, "response", None), "status_code", None)
                cause = f"HTTP {status}" if status else type(error).__name__
            if not span:
                return
            if len(span) == left:
                break
        raise InputError(
            f"Cannot download {self.repository} ({cause})", f"Check the network, or {self.by_hand}"
        )

    def _request(self, span: range) -> Iterator[bytes]:
        from huggingface_hub import constants, get_session, hf_hub_url

        with get_session().stream(
            "GET",
            hf_hub_url(self.repository, FILE_NAME, revision=self.revision),
            headers={"Range": f"bytes={span.start}-{span.stop - 1}", "Accept-Encoding": "identity"},
            follow_redirects=True,
            timeout=max(constants.HF_HUB_DOWNLOAD_TIMEOUT, 30),
        ) as response:
            response.raise_for_status()
            at = span.start if response.status_code == 206 else 0  # a proxy may ignore the range
            for chunk in response.iter_bytes():
                yield chunk[max(span.start - at, 0) : span.stop - at]
                at += len(chunk)
                if at >= span.stop:
                    return
