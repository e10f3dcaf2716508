"""Reads published weights one tensor at a time, so that a board never holds them all."""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open


@dataclass(frozen=True)
class Weights:
    path: Path
    prefix: str = ""

    def __getitem__(self, name: str) -> NDArray[np.float32]:
        with safe_open(self.path, "numpy") as file:
            return np.asarray(file.get_tensor(self.prefix + name), np.float32)

    def under(self, name: str) -> Weights:
        return Weights(self.path, f"{self.prefix}{name}.")
