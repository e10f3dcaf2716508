"""What a first run makes, and what a later one leaves alone."""

import shutil
from pathlib import Path

import pytest

from penumbra.common.errors import InputError
from penumbra.hub.running import check_hub
from penumbra.hub.settings import load_hub_settings
from penumbra.settings import load_settings
from penumbra.wizard import changes
from penumbra.wizard.existing_broker import nodes_known_to
from penumbra.wizard.logins import Login
from penumbra.wizard.time_zones import zone_of
from tests.support.boards import Script
from tests.support.broker import Subscriber
from tests.wizard.conftest import CAMERA, FIRST

RELEASED = Path(__file__).parents[1] / "released/v1/camera.toml"


def gets_in(config, load=load_settings):
    nodes_known_to(Login.of(load(config)))
    return True


def test_the_node_and_the_hub_get_logins_and_nobody_else_gets_in(first):
    assert gets_in(first.main)
    assert gets_in(first.hub, load_hub_settings)
    with pytest.raises(InputError, match="refused the login"):
        nodes_known_to(Login(url=f"mqtt://127.0.0.1:{first.port}"))
    hub = load_hub_settings(first.hub)
    check_hub(hub)
    assert (first.values()["node"], hub.room_name("bedroom")) == ("bedroom", "Bedroom")
    assert (str(hub.timezone), zone_of(first)) == ("Europe/Oslo", "Europe/Oslo")
    assert hub.dead_mans_switch.ntfy == hub.contacts[0].ntfy
    readable = {name for name in first.files() if (first.root / name).stat().st_mode & 0o4}
    assert {Path(name).name for name in readable} <= {
        "penumbra.conf",
        "ca.pem",
        "main.toml",
        "mosquitto.conf",
        "localtime",
    }
    assert load_settings(first.main).resolve_broker().password not in first.script.text


def test_the_same_flags_again_change_and_restart_nothing(first):
    before = first.files()
    assert first.setup(f"{first.as_first} {FIRST} --timezone Europe/Oslo") == 0
    assert first.setup() == 0
    assert first.setup(script=Script(*[""] * 8)) == 0
    assert (first.files(), first.controlled) == (before, [])


@pytest.mark.parametrize(
    ("flags", "files", "restarts"),
    [
        ("--rotation 180", {"main.toml"}, ["restart penumbra"]),
        ("--voice de", {"main.toml"}, ["restart penumbra"]),
        ("--no-page", {"main.toml"}, ["restart penumbra"]),
        ("--room 'Front room'", {"hub.toml"}, ["restart penumbra-hub"]),
        ("--contact Bo", {"hub.toml"}, ["restart penumbra-hub"]),
        ("--language fr", {"main.toml", "hub.toml"}, ["restart penumbra-hub", "restart penumbra"]),
        ("--contact ann", set(), []),
        ("--home-assistant", {"acl", "passwords"}, ["reload-or-restart mosquitto"]),
    ],
)
def test_a_flag_changes_only_its_own_matter(first, flags, files, restarts):
    before = first.files()
    assert first.setup(flags) == 0
    changed = {Path(name).name for name, text in first.files().items() if text != before[name]}
    assert (changed, first.controlled) == (files, restarts)
    assert first.values()["node"] == "bedroom"


@pytest.mark.parametrize(("start", "end"), [("", "\n"), ("\ufeff", "\r\n")])
def test_comments_and_other_settings_stay(first, start, end):
    first.setup("--contact Bo --contact Cy")
    text = first.hub.read_text().replace(
        '[[contacts]]\nname = "Bo"',
        '# next door\n[[contacts]]\nname = "Bo"  # has a key\nrooms = ["Bedroom"]',
    )
    first.hub.write_bytes(
        f"{start}keep_days = 30 # enough\n{text}# the end".replace("\n", end).encode()
    )
    node = first.main.read_text().replace('/room"', '/room"   # by the door')
    first.main.write_bytes(f"{start}{node}".replace("\n", end).encode())

    first.setup("--remove-contact Ann --contact Di --room Study --source rtsp://127.0.0.1:9/b")
    assert first.main.read_bytes() == node.replace(":9/room", ":9/b").replace("\n", end).encode()
    for comment in ("keep_days = 30 # enough", "# next door", '"Bo"  # has a key', "# the end"):
        assert f"{comment}{end}".encode() in first.hub.read_bytes()
    hub = load_hub_settings(first.hub)
    assert [contact.name for contact in hub.contacts] == ["Bo", "Cy", "Di"]
    assert hub.selects(hub.contacts[0].rooms, "bedroom")
    assert hub.dead_mans_switch.ntfy == hub.contacts[0].ntfy


def test_contacts_written_inline_can_be_changed(board):
    board.hub.parent.mkdir()
    board.hub.write_text('contacts = [{name = "Old", ntfy = "http://127.0.0.1:9/old"}] # mine')
    board.setup(
        f"{board.as_first} {FIRST} --remove-contact old --contact Bo=json://127.0.0.1:9/?a=b"
    )
    ann, bo = load_hub_settings(board.hub).contacts
    assert (ann.name, bo.apprise) == ("Ann", ("json://127.0.0.1:9/?a=b",))
    assert "# mine" in board.hub.read_text()


def test_what_the_user_adds_to_mosquitto_stays_and_outlasts_a_new_card(first, new_board):
    acl = first.path("/etc/mosquitto/penumbra/acl")
    acl.write_text(f"{acl.read_text()}# my lamp\nuser lamp\ntopic lamp/#\n")
    first.setup("--home-assistant")
    assert "# my lamp\nuser lamp\n" in acl.read_text()
    password = first.script.text.partition("password ")[2].partition("password ")[2].split()[0]
    ca = first.path("/etc/mosquitto/penumbra/ca.pem").read_text()
    url = f"mqtts://localhost:{first.tls_port}"
    nodes_known_to(Login(url=url, username="home.assistant", password=password, ca=ca))

    before = first.files()
    shutil.rmtree(first.path("/etc/mosquitto"))  # a backup holds only Penumbra's folders
    first.setup()
    assert first.files() == before


def test_a_released_file_keeps_its_name_and_settings(board):
    shutil.copy(RELEASED, board.main)
    before = board.values()
    assert board.setup("--rotation 90") == 0
    assert board.values() == before | {"rotation": 90}
    assert board.setup(f"{board.as_first} --contact Ann --ntfy-server http://127.0.0.1:9") == 0
    kept = {key: value for key, value in before.items() if "broker" not in key}
    assert board.values().items() >= kept.items()


def test_a_further_camera_gets_its_own_account_and_page(first):
    assert first.setup("--camera hall --room Hall --source rtsp://127.0.0.1:9/hall") == 0
    hall = first.config / "hall.toml"
    assert gets_in(hall)
    assert (first.values()["setup_port"], first.values(hall)["setup_port"]) == (8080, 8081)
    assert first.controlled[-1] == "restart penumbra@hall"
    with pytest.raises(InputError, match="already has a node named 'hall'"):
        first.setup(f"--camera third --room Hall {CAMERA}")


def test_a_camera_that_was_let_in_without_a_login_is_not_locked_out(new_board):
    board = new_board("mosquitto")
    hall = board.config / "hall.toml"
    hall.write_text(f'node = "hall"\nsource = "picam"\nbroker = "mqtt://localhost:{board.port}"')
    board.setup(f"{board.as_first} {FIRST}")
    assert gets_in(hall)


def test_a_mosquitto_that_others_use_is_left_alone(board):
    theirs = board.path("/etc/mosquitto/conf.d/mine.conf")
    theirs.parent.mkdir(parents=True)
    theirs.write_text("listener 1883\nallow_anonymous true\n")
    before = board.files()
    with pytest.raises(InputError, match=r"mine\.conf.*--broker"):
        board.setup(f"{board.as_first} {FIRST}")
    assert board.files() == before


def test_a_stop_at_any_write_leaves_usable_files_and_the_next_run_finishes(new_board, monkeypatch):
    put, stops = changes.put_in_place, 0
    while True:
        board, allowed = new_board(), iter(range(stops))

        def put_or_stop(draft, path, allowed=allowed):
            if next(allowed, None) is None:
                raise SystemExit("stopped")
            put(draft, path)

        monkeypatch.setattr(changes, "put_in_place", put_or_stop)
        if board.setup(f"{board.as_first} {FIRST}") == 0:
            break
        has_login = load_settings(board.main).resolve_broker().username
        assert has_login or not board.path("/etc/mosquitto/conf.d/penumbra.conf").exists()
        if board.hub.exists():
            check_hub(load_hub_settings(board.hub))
        monkeypatch.setattr(changes, "put_in_place", put)
        board.live = ["mosquitto"]
        assert board.setup(f"{board.as_first} {FIRST}") == 0
        assert gets_in(board.main)
        assert gets_in(board.hub, load_hub_settings)
        assert board.controlled == ["restart mosquitto", "restart penumbra-hub", "restart penumbra"]
        stops += 1
    assert stops > 10


def test_a_restart_that_was_cut_off_is_made_up_for(first, monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr(first, "control", lambda *_: exit("stopped"))
        assert first.setup("--contact Bo") == "stopped"
    first.setup()
    assert first.controlled == ["restart penumbra-hub"]


def test_an_edit_made_during_the_questions_is_not_overwritten(first):
    class Slow(Script):
        def read(self, prompt, **options):
            first.hub.write_text(f"{first.hub.read_text()}# meanwhile\n")
            return super().read(prompt, **options)

    with pytest.raises(InputError, match=r"hub\.toml meanwhile"):
        first.setup(script=Slow("", "Study", *[""] * 6))
    assert "# meanwhile" in first.hub.read_text()


def test_the_name_that_the_installer_gave_is_not_missed_for_good(new_board):
    board = new_board("mosquitto")
    name = board.values()["node"]
    board.setup(f"{board.as_first} {FIRST}")
    login = Login.of(load_hub_settings(board.hub))
    with Subscriber(board.port, user=login.username, password=login.password) as client:
        for node in (name, "bedroom"):
            client.publish(f"penumbra/{node}/availability", "offline", retain=True)
    board.runs_services = True
    assert board.setup("--no-test") == 0
    assert nodes_known_to(login) == {"bedroom"}


def test_a_hub_that_was_off_gets_an_alert_that_came_after_many_actions(first):
    hub, node = Login.of(load_hub_settings(first.hub)), Login.of(load_settings(first.main))
    as_hub = {"user": hub.username, "password": hub.password, "session": "away"}
    Subscriber(first.port, "penumbra/+/event", **as_hub).close()
    with Subscriber(first.port, "nothing", user=node.username, password=node.password) as camera:
        for _ in range(1100):
            camera.publish("penumbra/bedroom/event", {"event_type": "action"}, wait=False)
        camera.publish("penumbra/bedroom/event", {"event_type": "fall_confirmed"})
    with Subscriber(first.port, "penumbra/+/event", **as_hub) as back:
        back.wait_for_event("fall_confirmed")
