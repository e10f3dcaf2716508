"""A home that has a broker, and how the test reports on it."""

import pytest
import trustme

from penumbra.common.errors import InputError
from penumbra.hub.settings import load_hub_settings
from penumbra.link.broker import Broker
from penumbra.settings import load_settings
from penumbra.wizard import trial
from penumbra.wizard.trial import Trial
from tests.support.boards import Script
from tests.support.broker import Mosquitto, free_port
from tests.wizard.conftest import CAMERA, FIRST


@pytest.fixture
def broker(tmp_path):
    with Mosquitto(tmp_path, users={"me": "p@ss #1", "hub": "other"}) as broker:
        (tmp_path / "secret").write_bytes(b"p@ss #1\r\n")
        broker.flags = (
            f"--broker {broker.url} --broker-username me --broker-password-file {tmp_path}/secret"
        )
        yield broker


def test_the_login_is_tried_and_stored_and_no_hub_is_made(board, broker):
    assert board.setup(f"{broker.flags} {CAMERA} --room Hall") == 0
    assert load_settings(board.main).resolve_broker().password == "p@ss #1"
    assert "p@ss" not in board.main.read_text()
    assert {name.split("/")[1] for name in board.files()} == {"penumbra"}
    assert (board.values()["node"], board.hub.exists()) == ("hall", False)


def test_contacts_bring_a_hub_which_may_have_its_own_login(board, broker, tmp_path):
    (tmp_path / "other").write_text("other")
    board.setup(f"{broker.flags} {FIRST}")
    assert load_hub_settings(board.hub).resolve_broker().username == "me"
    board.setup(f"--hub-username hub --hub-password-file {tmp_path}/other")
    assert load_hub_settings(board.hub).resolve_broker().password == "other"
    assert load_settings(board.main).resolve_broker().password == "p@ss #1"


def test_a_refused_login_changes_nothing_and_is_asked_for_again(board, broker):
    before = board.files()
    with pytest.raises(InputError, match="refused the login"):
        board.setup(f"--broker {broker.url} {FIRST}")
    assert board.files() == before
    place = broker.url.removeprefix("mqtt://")
    answers = Script("3", "Hall", "", "", "", "", place, "me", "typo", place, "me", "p@ss #1", "n")
    assert board.setup(CAMERA, answers) == 0
    assert load_settings(board.main).resolve_broker().password == "p@ss #1"


def test_a_node_that_the_broker_knows_keeps_its_name_and_no_other_takes_it(new_board, broker):
    old, new = new_board(), new_board()
    name = old.values()["node"]
    with broker.subscribe(user="me", password="p@ss #1") as client:
        client.publish("penumbra/hall/availability", "offline", retain=True)
        with pytest.raises(InputError, match="already has a node named 'hall'"):
            new.setup(f"{broker.flags} {CAMERA} --room Hall")
        client.publish(f"penumbra/{name}/availability", "offline", retain=True)
    old.setup(f"{broker.flags} {CAMERA} --room Study")
    assert old.values()["node"] == name


def test_a_private_authority_is_copied(board, tmp_path):
    authority, port = trustme.CA(), free_port()
    authority.cert_pem.write_to_path(tmp_path / "ca")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(tmp_path / "tls")
    listener = f"listener {port} 127.0.0.1\ncertfile {tmp_path}/tls\nkeyfile {tmp_path}/tls"
    flags = f"--broker mqtts://127.0.0.1:{port} {CAMERA} --room Hall"
    with Mosquitto(tmp_path, config=listener):
        with pytest.raises(InputError, match="certificate was not accepted"):
            board.setup(flags)
        board.setup(f"{flags} --broker-ca-file {tmp_path}/ca")
    assert load_settings(board.main).broker_ca_file.parent == board.config


def test_a_test_that_nobody_answers_or_the_broker_refuses_is_no_pass(board, tmp_path, monkeypatch):
    script = Script()
    with Mosquitto(tmp_path, acl="topic penumbra/hall/#\n") as broker:
        place, phone = Broker("127.0.0.1", broker.port), broker.subscribe()
        phone.publish("penumbra/hall/tested", {"by": "Long ago"}, retain=True)
        phone.publish("penumbra/hall/health", {"fps": 10}, retain=True)
        assert not Trial(board, script, place, "hall", "penumbra").ring(0.5)
        assert "NOBODY ANSWERED" in script.text
        assert phone.wait_for_event("test")["node"] == "hall"
        assert not Trial(board, script, place, "attic", "penumbra").ring(0)
        assert "REFUSED" in script.text
        monkeypatch.setattr(trial, "_UP_WITHIN_S", 0.5)
        assert not Trial(board, script, place, "hall", "penumbra").see()
        assert "NOT WORKING" in script.text
