"""Builds the C kernels. All other packaging is in pyproject.toml."""

import sys
from pathlib import Path

from setuptools import Extension, setup

if sys.maxsize < 2**32:
    sys.exit("Penumbra needs a 64-bit system. Install the 64-bit edition of your operating system.")

FIRMWARE = Path("firmware")
# The float flags let loops be vectorised, and keep their results the same on every processor.
COMPILER_FLAGS = (FIRMWARE / "compile_flags.txt").read_text().split()


def extension(name: str, folder: Path) -> Extension:
    return Extension(
        name,
        sources=sorted(map(str, folder.glob("*.c"))),
        depends=sorted(map(str, FIRMWARE.rglob("*.h"))),
        extra_compile_args=COMPILER_FLAGS,
        libraries=["m"],
        define_macros=[("Py_LIMITED_API", "0x030A0000")],
        py_limited_api=True,
    )


setup(
    ext_modules=[
        extension("penumbra.vision._kernel", FIRMWARE),
        extension("penumbra.deidentify._kernels", FIRMWARE / "deidentify"),
        extension("penumbra.recognition._kernel", FIRMWARE / "recognition"),
    ],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
