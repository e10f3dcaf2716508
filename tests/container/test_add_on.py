"""The add-on's manifest, and its options as the Supervisor writes them."""

import json
from pathlib import Path

import pytest
import tomli
import yaml
from click.testing import CliRunner

from penumbra.cli.commands import container
from penumbra.common.errors import InputError
from penumbra.container import add_on
from penumbra.container.volume import VARIABLE, Volume
from penumbra.hub.settings import load_hub_settings
from penumbra.settings import load_settings

CHECKOUT = Path(__file__).parents[2]
BEDROOM = {"room": "Mum's room", "source": "rtsp://127.0.0.1:9/a", "person": "Mum"}
HALL = {"room": "Hall", "source": "rtsp://127.0.0.1:9/b", "username": "me", "password": "-p w"}
ANN = {"first_contact": "Ann", "ntfy_server": "http://127.0.0.1:9"}


def test_the_manifest_has_this_version_and_the_options_that_are_read():
    manifest = yaml.safe_load((CHECKOUT / "config.yaml").read_text())
    project = tomli.loads((CHECKOUT / "pyproject.toml").read_text())["project"]
    assert manifest["version"] == project["version"]
    for schema, model in [
        (manifest["schema"], add_on.Options),
        (manifest["schema"]["cameras"][0], add_on.Camera),
    ]:
        assert schema.keys() == model.model_fields.keys()
        for key, field in model.model_fields.items():
            assert not (field.is_required() and str(schema[key]).endswith("?"))
    add_on.Options.model_validate(manifest["options"])


@pytest.fixture
def start(tmp_path, supervisor, monkeypatch):
    for key, value in {VARIABLE: str(tmp_path / "data"), **supervisor.variables}.items():
        monkeypatch.setenv(key, value)
    (volume := Volume(tmp_path / "data")).root.mkdir()

    def start(*cameras, **options):
        volume.options.write_text(json.dumps({"cameras": cameras, "language": "de", **options}))
        with CliRunner().isolation() as (*_, output):
            is_well = add_on.apply_options(volume, container.run_setup)
            return is_well, output.getvalue().decode()

    start.volume = volume
    return start


def test_changed_options_are_applied_and_the_dashboards_edits_stay(start, supervisor, broker):
    volume = start.volume
    hub_file, hall_file = volume.config / "hub/hub.toml", volume.config / "camera-hall.toml"
    assert start(BEDROOM, HALL | {"rotation": "90"})[0]
    hall = load_settings(hall_file)
    assert (hall.node, hall.rotation, hall.language) == ("hall", 90, "de")
    assert (hall.camera_password_file.read_text(), hub_file.exists()) == ("-p w\n", False)
    assert hall.resolve_broker().password == supervisor.offer["password"]

    assert "Password: " in start(BEDROOM, HALL, **ANN)[1]
    hub = load_hub_settings(hub_file)
    assert [(r.name, r.person) for r in hub.rooms] == [("Mum's room", "Mum"), ("Hall", None)]
    assert (hub.language, load_settings(hall_file).rotation) == ("de", 0)

    hub_file.write_text(edited := hub_file.read_text().replace("Ann", "Bo").replace("Mum", "Dad"))
    assert (start(BEDROOM, HALL, **ANN), hub_file.read_text()) == ((True, ""), edited)

    is_well, log = start(BEDROOM | {"source": "ftp://x"}, HALL | {"rotation": "180"}, **ANN)
    assert (is_well, load_settings(hall_file).rotation) == (False, 180)
    assert "Mum's room cannot be used" in log

    assert start(BEDROOM, HALL, **ANN, broker=broker.url)[0]
    assert {load_hub_settings(hub_file).broker, load_settings(hall_file).broker} == {broker.url}

    listener = broker.subscribe()
    listener.publish("penumbra/hall/availability", "offline", retain=True)
    assert start(BEDROOM, **ANN, broker=broker.url)[0]
    listener.wait_for("availability", lambda message: not message.payload)
    assert [room.node for room in load_hub_settings(hub_file).rooms] == ["mums-room"]
    assert volume.configured_units() == ["penumbra-hub", "penumbra@camera-mums-room"]


def test_options_that_cannot_work_are_named(start, supervisor):
    supervisor.offer = None
    for cameras, cause in [
        ((), "room of its own"),
        ((HALL, HALL | {"room": "hall"}), "room of its own"),
        (({"room": "Hall"},), "source"),
        ((HALL,), "offers no MQTT broker"),
    ]:
        with pytest.raises(InputError, match=cause):
            start(*cameras)
