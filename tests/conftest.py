import os
from pathlib import Path

import pytest
from hypothesis import settings

from penumbra.contract.language import use_language
from tests.support.broker import Mosquitto
from tests.support.contract import check_contract

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

DATA = Path(os.environ.get("PENUMBRA_DATA", Path(__file__).parents[2] / "shared" / "data"))

#: How the reason for a skip may start in CI, which has to install every program that a test needs.
_EXCUSES = ("no real video", "only root", "it can log in with SHA-256")


def _fail_skip_in_ci(report):
    if os.environ.get("CI") and report.skipped and not hasattr(report, "wasxfail"):
        reason = report.longrepr[2].removeprefix("Skipped: ")
        if not reason.startswith(_EXCUSES):
            report.outcome, report.longrepr = "failed", f"In CI nothing is skipped for: {reason}"
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_makereport():
    return _fail_skip_in_ci((yield))


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_make_collect_report():
    return _fail_skip_in_ci((yield))


@pytest.fixture(autouse=True)
def _english_afterwards():
    """A hub chooses the language for the whole process."""
    yield
    use_language("en")


@pytest.fixture(scope="session")
def data():
    """The folder of real video."""
    if not DATA.is_dir():
        pytest.skip(f"no real video at {DATA}; set PENUMBRA_DATA")
    return DATA


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path) as broker:
        yield broker


@pytest.fixture
def carer(broker):
    """All that it hears is held to the schemas."""
    subscriber = broker.subscribe()
    yield subscriber
    check_contract(subscriber.messages)
