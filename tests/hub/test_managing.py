"""What a manager changes through the dashboard's routes, on a running hub with real ntfy."""

import json
import stat
from datetime import date, timedelta
from urllib.parse import urlencode

import pytest
import tomli

from penumbra.hub.addresses import NtfyTopic
from penumbra.hub.dashboard.manage.contacts import SaveContact
from penumbra.hub.settings_editor import SettingsEditor
from tests.support.broker import Mosquitto, wait_until
from tests.support.hub import PASSWORD, HubProcess, StandInNodes, contact
from tests.support.ntfy import Phone

ROOMS = '[[rooms]]\nnode = "a"\nperson = "Ada"\n[[rooms]]\nnode = "b"\nperson = "Bea"\n'


@pytest.fixture
def home(tmp_path_factory, ntfy):
    folder = tmp_path_factory.mktemp("home")
    first, ward = (Phone(ntfy, f"{name}-{folder.name}") for name in ("first", "ward"))
    text = f"# Mine.\n{ROOMS}{contact('First', first)}" + contact("Ward", ward, 'rooms = "Bea"')
    with (
        Mosquitto(folder) as broker,
        HubProcess(folder, broker.url, text) as hub,
        StandInNodes(broker, "a", "b") as nodes,
    ):
        hub.config.chmod(0o640)
        yield hub, nodes, hub.visitor("Boss", "manager"), first


def change(visitor, kind, **fields):
    version = visitor.get("/api/manage")["version"]
    code, content = visitor.ask(f"/api/manage/{kind}", {"version": version} | fields)
    return code if code == 200 else (code, content.decode())


def names(visitor, part="contacts"):
    return [each["name"] for each in visitor.get("/api/manage")[part]]


def test_a_contact_is_replaced_while_an_alert_rings(home, ntfy):
    hub, nodes, boss, first = home
    incident, stale = nodes.fall("a"), boss.get("/api/manage")["version"]
    ring = first.wait_for("Fall")
    assert change(boss, "contact", name="New") == 200
    topic = boss.get("/api/manage")["contacts"][-1]["topic"]
    assert NtfyTopic.parse(topic).is_generated
    assert boss.ask("/api/manage/code?name=New")[1].startswith(b"\x89PNG")
    assert boss.ask("/api/manage/remove-contact", {"version": stale, "name": "New"})[0] == 412
    assert change(boss, "remove-contact", name="First") == 200
    first.wait_for("Alerts no longer come to this address. Changed by Boss.")
    first.press(ring)
    new = Phone(ntfy, topic.rpartition("/")[2])
    new.wait_for("First is no longer a contact. Changed by Boss.")
    new.press(new.wait_for("Fall", "&priority=5"))
    wait_until(lambda: nodes.commands)
    assert [each["by"] for each in nodes.commands] == ["New"]
    nodes.close("a", incident)
    assert change(boss, "move-contact", name="New", step=-1) == 200
    assert names(boss) == ["New", "Ward"]
    boss.get("/api/manage/test", {"name": "New"})
    new.wait_for("only a test")
    assert "# Mine." in hub.config.read_text()
    assert stat.S_IMODE(hub.config.stat().st_mode) == 0o640
    assert boss.get("/api/protection")[0]["by"] == "Boss"


def test_a_form_names_no_file_and_no_second_server(home, ntfy):
    hub, _, boss, _ = home
    before = hub.config.read_text()
    for fields in [{"ntfy_token_file": "hub.log"}, {"ntfy": f"{ntfy.url}/x"}, {"apprise": ["x"]}]:
        assert change(boss, "contact", name="X", **fields)[0] == 400
    assert change(boss, "contact", name="ward")[0] == 409
    assert change(boss, "contact", name="X", pushover_user="short")[0] == 409
    (in_the_way := hub.config.with_name("hub.toml.part")).mkdir()
    assert "cannot write hub.toml" in change(boss, "contact", name="X")[1]
    in_the_way.rmdir()
    assert (hub.config.read_text(), "X" in names(boss)) == (before, False)
    name = 'X"\\ {name} = 1'
    assert change(boss, "contact", name=name, ntfy_server=hub.url) == 200
    added = tomli.loads(hub.config.read_text())["contacts"][-1]
    assert (added["name"], NtfyTopic.parse(added["ntfy"]).server) == (name, ntfy.url)
    assert change(boss, "remove-contact", name=name) == 200


def test_a_new_topic_keeps_the_login_of_its_own_server(tmp_path):
    servers = {"A": "http://127.0.0.1:1", "B": "http://bo:secret@127.0.0.1:2/ntfy"}
    tables = [f'[[contacts]]\nname = "{k}"\nntfy = "{url}/old"\n' for k, url in servers.items()]
    editor = SettingsEditor(tmp_path, 'ntfy_token_file = "token"\n'.join(tables).encode())
    form = SaveContact(version="", name="C", ntfy_server="http://127.0.0.1:3")
    for old, server, token in [(None, "A", "token"), (editor.contact("B"), "B", None)]:
        topic = form.topic_for(editor, old)
        assert (topic["ntfy"].rpartition("/")[0], topic["ntfy_token_file"]) == (
            servers[server],
            token,
        )


def test_a_manager_of_some_rooms_gains_nothing_beyond_them(home, ntfy):
    hub, _, boss, _ = home
    limited = hub.visitor("Limited", "manager", ["b"])
    seen = limited.get("/api/manage")
    assert (names(limited), names(limited, "logins")) == (["Ward"], ["Limited"])
    assert ntfy.url not in json.dumps(seen)
    assert "Ada" not in json.dumps(seen)
    assert limited.ask("/api/manage/code?name=Ward")[0] == 403
    login = {"is_new": True, "name": "Aide", "role": "carer", "password": PASSWORD}
    for kind, fields in [
        ("contact", {"name": "Me", "rooms": ["b"]}),
        ("hours", {"name": names(boss)[0], "hours": "01:00-02:00"}),
        ("remove-contact", {"name": "Ward"}),
        ("room", {"node": "b", "person": "Ada"}),
        ("room", {"node": "a", "person": "Ada", "phone": "1"}),
        ("rename", {"was": "Bea", "name": "Cy"}),
        ("home", {"language": "de"}),
        ("login", login),
        ("login", login | {"rooms": ["a"]}),
        ("login", login | {"rooms": ["b"], "name": "Boss", "is_new": False}),
        ("remove-login", {"name": "Boss"}),
    ]:
        assert change(limited, kind, **fields)[0] in (403, 409), kind
    assert limited.get("/api/manage")["version"] == seen["version"]
    assert change(limited, "hours", name="Ward", hours={"sat": ["22:00-07:00"]}) == 200
    assert change(limited, "room", node="b", person="Bea", phone="0123") == 200
    assert change(boss, "login", is_new=False, name="Limited", role="carer", rooms=["Bea"]) == 200
    assert limited.ask("/api/manage")[0] == 403


def test_the_last_manager_stays(home):
    boss = home[2]
    assert "last manager" in change(boss, "remove-login", name="boss")[1]
    for fields in [{"role": "carer"}, {"role": "manager", "rooms": ["a"]}]:
        assert "last manager" in change(boss, "login", is_new=False, name="Boss", **fields)[1]


def test_a_renamed_resident_keeps_history_contacts_and_logins(home):
    hub, nodes, boss, _ = home
    relative = hub.visitor("Son", "onlooker", ["Bea"])
    incident = nodes.fall("b")
    relative.wait_for(lambda state: state["alerts"])
    assert change(boss, "rename", was="Bea", name="ada")[0] == 409
    assert change(boss, "rename", was="Bea", name="Beatrix") == 200
    nodes.close("b", incident)
    relative.wait_for(lambda state: not state["alerts"])
    assert boss.get("/api/state")["homes"] == ["Ada", "Beatrix"]
    assert relative.get("/api/history")["incidents"][0]["title"] == "Fall: Beatrix, b"
    assert 'Bea"' not in hub.config.read_text()


def test_whoever_moves_in_does_not_get_the_former_residents_number(home):
    hub, _, boss, _ = home
    assert change(boss, "home", language="en", phone="555 0199", home_address="1 High St") == 200
    assert change(boss, "room", node="a", name="Attic", person="ada") == 200
    assert "555 0199" in hub.config.read_text()
    assert change(boss, "room", node="a", person="Cy") == 200
    assert "555 0199" not in hub.config.read_text()
    assert boss.get("/api/manage")["rooms"][0]["in_force"]["home_address"] == "1 High St"


def test_a_former_residents_records_are_not_mixed_with_anothers(home):
    hub, _, boss, _ = home
    assert change(boss, "room", node="a", person="Cy") == 200
    assert "already in use" in change(boss, "rename", was="Bea", name="Ada")[1]
    before = {"node": "a", "at": f"{date.today() - timedelta(days=2)}T12:00"}
    assert hub.visitor("Aide", "carer", ["a"]).ask("/api/missed", before)[0] == 403
    which = {"node": "a", "incident": boss.get("/api/missed", before)["id"]}
    assert ["Resident", "Ada"] in boss.get(f"/api/report?{urlencode(which)}")["facts"]
    boss.get("/api/remove-missed", which)


def test_an_edit_by_hand_is_taken_up_unless_it_is_bad(home):
    hub, _, boss, _ = home
    good = hub.config.read_text()
    hub.config.write_text(good.partition("[[contacts]]")[0])
    boss.wait_for(lambda state: "nobody would be rung" in str(state["troubles"]))
    assert "not taken up" in change(boss, "hours", name="Ward", hours=None)[1]
    assert len(names(boss)) == 2
    hub.config.write_text("keep_days = 9\n" + good.replace('"Ward"', '"Nurse"'))
    restart = ["Restart the hub to use these new settings: keep_days."]
    boss.wait_for(lambda state: state["troubles"] == restart)
    assert change(boss, "remove-contact", name="Nurse") == 200
    assert "last contact" in change(boss, "remove-contact", name=names(boss)[0])[1]
    assert "keep_days = 9" in hub.config.read_text()


def test_only_a_carer_of_the_room_changes_its_mode_and_its_records(home):
    hub, nodes, boss, _ = home
    state, incident = boss.get("/api/state"), nodes.fall("a")
    boss.wait_for(lambda state: state["alerts"])
    now, which = f"{state['today']}T{state['time']}", {"node": "a", "incident": incident}
    missed = {"node": "a", "incident": boss.get("/api/missed", {"node": "a", "at": now})["id"]}
    for visitor, code in [
        (hub.visitor("B", "manager", ["b"]), 404),
        (hub.visitor("O", "onlooker"), 403),
    ]:
        for path, body in [
            ("mode", {"rooms": "a", "mode": "paused"}),
            ("bed-alert", {"rooms": "a", "hours": "night"}),
            ("question", {"node": "a", "question": "q", "yes": True}),
            ("report", which | {"injury": "none"}),
            ("missed", {"node": "a", "at": now}),
            ("remove-missed", missed),
        ]:
            assert visitor.ask(f"/api/{path}", body)[0] == code, path
    assert hub.visitor("C").ask("/api/bed-alert", {"rooms": "a", "hours": "night"})[0] == 403
    for at in ("2199-01-01T00:00", "2001-01-01T00:00", f"{now}Z"):
        assert boss.ask("/api/missed", {"node": "a", "at": at})[0] == 400
    assert boss.ask("/api/mode", {"rooms": "a", "mode": "away", "until": state["today"]})[0] == 400
    assert boss.ask("/api/remove-missed", which)[0] == 409
    boss.get("/api/report", which | {"injury": "a\nbruise"})
    boss.get("/api/report", which | {"came": "Boss"})
    entries = boss.get(f"/api/report?node=a&incident={incident}")["entries"]
    assert (entries["injury"], entries["came"]) == ("a bruise", "Boss")
    boss.get("/api/remove-missed", missed)
    assert boss.get("/api/history")["totals"]["missed"] == 0
