"""No alert waits for a second check, and a node without one says so."""

import threading

import pytest

from penumbra.vision.bodies.encoder import FOLDER_VARIABLE, Encoder, encoder_path
from penumbra.vision.bodies.looker import Jobs, Looker
from penumbra.vision.checks.checker import Checker
from tests.support.broker import wait_until
from tests.support.home import Home, a_fall, lying_still


class TroubledChecker(Checker):
    def __init__(self, *, raises):
        super().__init__()
        self.asked, self.may_answer = threading.Event(), threading.Event()
        self._raises = raises

    def read(self, *arguments):
        self.asked.set()
        if self._raises:
            raise MemoryError
        self.may_answer.wait()
        return super().read(*arguments)


def expect_an_alert_on_time(home, carer):
    carer.wait_until_online()
    home.play(a_fall())
    suspected = carer.wait_for_event("fall_suspected")
    home.play(lying_still(15))
    confirmed = carer.wait_for_event("fall_confirmed")
    assert confirmed["t"] == pytest.approx(suspected["t"] + 15, abs=0.11)


def faults_in_the_next_health(home, carer):
    before = len(carer.on("health"))
    home.wait(60)
    carer.wait_for("health", lambda _: len(carer.on("health")) > before)
    return carer.on("health")[-1].json["faults"]


@pytest.mark.parametrize(
    ("trouble", "faults"), [("late", []), ("hangs", ["second_check"]), ("raises", ["second_check"])]
)
def test_a_troubled_check_delays_no_alert(tmp_path, broker, carer, monkeypatch, trouble, faults):
    checker = TroubledChecker(raises=trouble == "raises")
    # Looks are waited for, since this camera is far quicker than a real one.
    looker = Looker(Encoder(), checker=checker)
    looker.checks = Jobs("second check", waits=False)
    monkeypatch.setattr("tests.support.home.open_looker", lambda *_, **__: looker)
    with Home(tmp_path, broker.url, encoder=True) as home:
        home.callback(checker.may_answer.set)
        expect_an_alert_on_time(home, carer)
        assert checker.asked.is_set()
        if trouble == "late":
            checker.may_answer.set()
            wait_until(lambda: looker.checks.is_free)
        home.play(lying_still(1))
        home.wait(60)
        home.play(lying_still(1))
        assert faults_in_the_next_health(home, carer) == faults
        assert carer.on("fall")[-1].json["state"] == "confirmed"


@pytest.mark.parametrize(("wanted", "faults"), [(True, ["second_check"]), (False, [])])
def test_a_node_works_on_without_the_model(tmp_path, broker, carer, monkeypatch, wanted, faults):
    for file in encoder_path().parent.glob(f"{encoder_path().stem}.*"):
        (tmp_path / file.name).symlink_to(file)
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with Home(tmp_path / "state", broker.url, encoder=True, second_check=wanted) as home:
        expect_an_alert_on_time(home, carer)
        assert faults_in_the_next_health(home, carer) == faults
