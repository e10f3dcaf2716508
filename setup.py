"""Builds the C kernels. All other packaging is in pyproject.toml."""

import sys
from pathlib import Path

from setuptools import Extension, setup

if sys.maxsize < 2**32:
    sys.exit("Penumbra needs a 64-bit system. Install the 64-bit edition of your operating system.")

FIRMWARE = Path("firmware")


def extension(name: str, folder: Path) -> Extension:
    return Extension(
        name,
        sources=sorted(map(str, folder.glob("*.c"))),
        depends=sorted(map(str, folder.glob("*.h"))),
        extra_compile_args=["-std=c99", "-O3", "-Wall", "-Wextra"],
        libraries=["m"],
        define_macros=[("Py_LIMITED_API", "0x030A0000")],
        py_limited_api=True,
    )


setup(
    ext_modules=[
        extension("penumbra.privacy._kernel", FIRMWARE),
        extension("penumbra.privacy.deidentify._kernels", FIRMWARE / "deidentify"),
    ],
    options={"bdist_wheel": {"py_limited_api": "cp310"}},
)
