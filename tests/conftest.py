import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("PENUMBRA_DATA", Path(__file__).parents[2] / "shared" / "data"))


@pytest.fixture(scope="session")
def data():
    """The folder of real video."""
    if not DATA.is_dir():
        pytest.skip(f"no real video at {DATA}; set PENUMBRA_DATA")
    return DATA
