"""The result of one check."""

from dataclasses import dataclass
from typing import Literal

CHECKS = (
    "settings",
    "model",
    "encoder",
    "kernel",
    "broker",
    "topics",
    "camera",
    "frame-rate",
    "light",
    "cpu",
    "throttling",
    "clock",
    "swap",
    "disk",
    "speaker",
    "buttons",
)


@dataclass(frozen=True)
class Finding:
    check: str
    verdict: Literal["ok", "warn", "FAIL", "skip"]
    observed: str
    remedy: str | None = None

    def __str__(self) -> str:
        sentences = (part.rstrip(".") for part in (self.observed, self.remedy) if part)
        return f"{self.verdict:<5} {self.check:<11} {'. '.join(sentences)}."
