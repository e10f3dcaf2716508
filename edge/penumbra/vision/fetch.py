"""Installs the two pretrained models from their published weights."""

import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from penumbra.common.errors import InputError
from penumbra.vision.bodies import encoder, encoder_graph
from penumbra.vision.checks import checker, checker_graph
from penumbra.vision.pretrained.installed import FOLDER_VARIABLE, checksum
from penumbra.vision.pretrained.published import Published
from penumbra.vision.pretrained.weights import Weights


@dataclass(frozen=True)
class Recipe:
    name: str
    file_name: str
    published: Published
    build: Callable[[Weights, Path], None]
    load: Callable[[Path], object]  #: raises `InputError` unless the file is good

    def is_installed(self, folder: Path) -> bool:
        try:
            self.load(folder / self.file_name)
        except InputError:
            return False
        return True

    def install(self, folder: Path, source: Path | None = None) -> None:
        """From a folder that holds the weights, or else from huggingface.co.

        A model that is there stays until the new one has been opened.
        """
        weights = self.published.find(source) if source else None
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                new = Path(scratch, self.file_name)
                self.build(Weights(weights or self.published.download(new.parent)), new)
                new.with_suffix(".crc").write_text(checksum(new))
                self.load(new)
                for part in sorted(new.parent.glob(f"{new.stem}.*")):
                    part.chmod(0o644)  # the service is another user
                    part.replace(folder / part.name)
        except OSError as error:
            raise InputError(
                f"Cannot write to {folder}: {error.strerror}",
                "Run it as the user who installed Penumbra, with 500 MB free, "
                f"or set {FOLDER_VARIABLE}",
            ) from None


ENCODER = Recipe(
    encoder.NAME,
    encoder.FILE_NAME,
    Published(
        "facebook/dinov2-small",
        "ed25f3a31f01632728cabb09d1542f84ab7b0056",
        88_249_960,
        "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1",
    ),
    encoder_graph.build,
    encoder.Encoder,
)
CHECKER = Recipe(
    checker.NAME,
    checker.FILE_NAME,
    Published(
        "google/siglip-base-patch16-224",
        "7fd15f0689c79d79e38b1c2e2e2370a7bf2761ed",
        812_672_320,
        "7a3f735ec6fbcd13e8692385668ca17ef1c64852245c14b629e357adb95e598a",
        unused=range(48_440, 441_135_424),  # the text half, between the header and the image half
    ),
    checker_graph.build,
    checker.Checker,
)
