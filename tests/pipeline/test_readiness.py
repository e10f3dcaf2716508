"""A node whose model or settings would notice no fall says so."""

from types import SimpleNamespace

import pytest

from penumbra.pipeline.readiness import model_faults, settings_faults
from penumbra.settings import RemoteSettings
from tests.care.room import strip
from tests.support.scenes import shipped_model


@pytest.mark.parametrize("classes", [("walk", "stand"), ("fall", "sit")])
def test_a_model_needs_falls_and_someone_upright(classes):
    model = SimpleNamespace(labels=classes[:1], classes=classes)
    assert [fault.name for fault in model_faults(model)] == ["model"]
    assert model_faults(shipped_model()) == []


@pytest.mark.parametrize(
    ("values", "names"),
    [
        ({}, []),
        ({"motion_sensitivity": 0}, ["motion_sensitivity"]),
        ({"zones": [{"name": "a", "kind": "ignore", "polygon": strip(0, 0.3)}]}, []),
        (
            {"zones": [{"name": "a", "kind": "ignore", "polygon": strip(0, 0.7)}]},
            ["mostly_ignored"],
        ),
    ],
)
def test_settings_that_hide_falls_are_a_fault(values, names):
    assert [fault.name for fault in settings_faults(RemoteSettings(**values))] == names
