"""A node says when its encoder or its settings leave it unable to notice a fall."""

import pytest

from penumbra.vision.bodies.encoder import FOLDER_VARIABLE
from tests.support.home import Home


@pytest.mark.parametrize(("wanted", "faults"), [(True, ["encoder"]), (False, [])])
def test_a_node_without_its_encoder_says_so(tmp_path, broker, carer, monkeypatch, wanted, faults):
    monkeypatch.setenv(FOLDER_VARIABLE, str(tmp_path))
    with Home(tmp_path, broker.url, encoder=wanted) as home:
        home.wait(15)
        health = carer.wait_for("health", lambda message: message.payload).json
    assert (health["encoder"], health["faults"]) == (False, faults)


def test_the_fault_comes_and_goes_with_the_remote_change(tmp_path, broker, carer):
    with Home(tmp_path, broker.url):
        carer.wait_until_online()
        for threshold, faults in ((1, ["fall_threshold"]), (0.6, [])):
            carer.messages.clear()
            assert carer.ask("flat", "config/set", {"fall_threshold": threshold})["ok"]
            assert carer.wait_for("status", lambda m, faults=faults: m.json["faults"] == faults)
