"""What follows a contact who moves or goes, and a room that is renamed."""

from pathlib import Path

import pytest

from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.settings import HomeDetails, load_hub_settings
from tests.wizard.conftest import FIRST

ELSEWHERE = "http://127.0.0.1:10"


@pytest.fixture
def home(board, tmp_path):
    """Ann has a token, and the dead man's switch is on her topic."""
    (tmp_path / "token").write_text("tk_old")
    assert board.setup(f"{board.as_first} {FIRST} --ntfy-token-file {tmp_path}/token") == 0
    return board


def hub_after(board, flags):
    assert board.setup(flags) == 0
    return load_hub_settings(board.hub)


def ways(each):
    return each.ntfy, each.ntfy_token_file and each.ntfy_token_file.read_text().strip()


@pytest.mark.parametrize(
    ("flags", "token"),
    [
        (f"--contact Ann --ntfy-server {ELSEWHERE}", None),
        (f"--contact ann={ELSEWHERE}/topic", None),
        ("--contact Ann=http://127.0.0.1:9/other", "tk_old"),
        (f"--contact Ann={ELSEWHERE}/topic --ntfy-token-file NEW", "tk_new"),
        ("--contact Ann --ntfy-token-file NEW", "tk_new"),
    ],
)
def test_a_token_stays_with_its_server_and_the_switch_with_its_contact(
    home, tmp_path, flags, token
):
    (tmp_path / "new").write_text("tk_new")
    hub = hub_after(home, flags.replace("NEW", str(tmp_path / "new")))
    assert ways(hub.contacts[0])[1] == token
    assert ways(hub.dead_mans_switch) == ways(hub.contacts[0])


@pytest.mark.parametrize("ending", ["", "/"])
def test_the_switch_goes_to_the_next_contact_without_the_token(home, ending):
    topic = load_hub_settings(home.hub).dead_mans_switch.ntfy
    above, _, below = home.hub.read_text().rpartition(topic)
    home.hub.write_text(f"{above}{topic}{ending}{below}")
    hub = hub_after(home, f"--contact Bo={ELSEWHERE}/bo --remove-contact Ann")
    assert ways(hub.dead_mans_switch) == (f"{ELSEWHERE}/bo", None)


def test_with_no_ntfy_contact_left_the_switch_goes_and_comes_back_with_one(home):
    hub = hub_after(home, "--contact Bo=json://127.0.0.1:9 --remove-contact Ann")
    assert hub.dead_mans_switch is None
    assert "nobody is told if the hub itself dies" in home.script.text
    hub = hub_after(home, f"--contact Cy={ELSEWHERE}/cy")
    assert hub.dead_mans_switch.ntfy == f"{ELSEWHERE}/cy"


def limit_ann_to(board, rooms):
    text = board.hub.read_text().replace('name = "Ann"', f'name = "Ann"\nrooms = {rooms}')
    board.hub.write_text(text)


@pytest.mark.parametrize(
    ("rooms", "flags", "after"),
    [
        (["Back room"], "--room Study", ("bedroom",)),
        (["mum"], "--person Dad", ("bedroom",)),
        (["Back room", "Mum"], "--room Study", ("Mum",)),
        (["Mum"], "--room Study", ("Mum",)),
    ],
)
def test_renaming_leaves_a_contact_no_name_that_matches_nothing(home, rooms, flags, after):
    home.setup("--room 'Back room' --person Mum")
    limit_ann_to(home, rooms)
    assert hub_after(home, flags).contacts[0].rooms == after
    assert "is rung for" not in home.script.text


def test_rooms_that_match_nothing_are_told(home):
    limit_ann_to(home, ["bedrom"])
    assert home.setup("--contact Bo") == 0
    assert "Ann is rung for 'bedrom', which is no node" in home.script.text


def test_each_kind_of_phone_is_told_what_would_keep_it_silent(home):
    for words in ("instant delivery", "Do Not Disturb", "Critical Alerts", "newest message"):
        assert words in home.script.text


def test_a_contact_who_has_only_pushover_gets_a_topic_for_replies(home, tmp_path):
    (tmp_path / "app").write_text(f"{'t' * 30}\r\n")
    home.setup(f"--pushover-token-file {tmp_path}/app")
    home.hub.write_text(
        f'{home.hub.read_text()}[[contacts]]\nname="Bo"\npushover_user="{"b" * 30}"'
    )
    ann, bo = hub_after(home, f"--contact bo --pushover ann={'a' * 30}").contacts
    assert (ann.pushover_user, bo.pushover_user) == ("a" * 30, "b" * 30)
    assert NtfyTopic.parse(bo.ntfy).is_generated
    assert "In the Pushover app's settings" in home.script.text


def test_a_ring_shows_only_the_details_that_are_entered(home):
    assert load_hub_settings(home.hub).details_of("bedroom") == HomeDetails()
    hub = hub_after(home, "--phone 0123 --key-holder 'Bo, next door'")
    assert hub.details_of("bedroom") == HomeDetails(phone="0123", key_holder="Bo, next door")
    assert "can read them" in home.script.text
    assert hub_after(home, "--phone ''").phone is None


def test_mosquitto_is_restarted_for_ever_by_the_same_file_as_after_an_upgrade(home):
    written = home.path("/etc/systemd/system/mosquitto.service.d/penumbra.conf").read_text()
    assert written == (Path(__file__).parents[2] / "systemd/mosquitto.conf").read_text()
    assert {"StartLimitIntervalSec=0", "Restart=always"} <= set(written.splitlines())
