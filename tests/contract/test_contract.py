import json
import re

import pytest

from penumbra.care.blindness import CAUSES
from penumbra.care.incidents import Incidents
from penumbra.common.geometry import Box
from penumbra.contract import messages, words
from penumbra.contract.errors import ErrorCode
from penumbra.contract.language import LANGUAGES
from penumbra.contract.situations import WORDINGS, Situation
from penumbra.recognition.observation import Fall
from penumbra.resident.announcer import Sentence
from penumbra.resident.sentences import Sentences, built_in
from penumbra.settings import RemoteSettings
from tests.support.contract import REPOSITORY

MANUAL = (REPOSITORY / "docs/reference/mqtt.md").read_text()
BLUEPRINT = (REPOSITORY / "contrib/alerts.blueprint.yaml").read_text()


@pytest.mark.parametrize("situation", Situation)
def test_each_situation_has_words_everywhere(situation):
    wording = WORDINGS[situation]
    assert "Ann" in wording.sentence.format(who="Ann", where="in the hall", when="12:00")
    assert all(built_in(language)[wording.spoken] for language in LANGUAGES)
    in_blueprint = json.loads(re.search(r"set briefs = (\{.*?\}) %\}", BLUEPRINT, re.DOTALL)[1])
    assert in_blueprint[situation.value] == wording.brief
    assert json.loads(json.dumps(words.table()))["situations"][situation.value]["title"]


def test_each_blindness_has_words_and_each_code_is_in_the_manual():
    assert {cause.reason for cause in CAUSES.values()} == set(words.BLINDNESS)
    assert [code for code in ErrorCode if f"`{code}`" not in MANUAL] == []


def test_a_family_s_older_sentences_are_used_only_where_they_are_true(tmp_path):
    (tmp_path / "sentences.toml").write_text('calling = "Help!"\ncalling_inactive = "So still!"')
    sentences = Sentences("en", tmp_path)
    said = {name: next(sentences.versions(Sentence(w.spoken)))[0] for name, w in WORDINGS.items()}
    assert said["on_floor"] == said["maybe_on_floor"] == said["not_back"] == "Help!"
    assert said["still"] == said["not_up"] == said["unseen"] == "So still!"


def test_a_situation_follows_the_evidence_and_each_ring_carries_it():
    incidents, box = Incidents(RemoteSettings()), Box(0, 0, 1, 1)
    events = [incidents.suspect(Fall(1, 0.9, 0.0, box, box)), *incidents.advance(15)]
    incidents.note_evidence(events[0].details["incident"], "on_floor")
    events += incidents.advance(200)
    events.append(incidents.declare("inactivity", {"reason": "still", "evidence": "cannot_tell"}))
    assert [(e.event_type, e.details["situation"], e.details["title"]) for e in events] == [
        ("fall_suspected", "possible_fall", "Possible fall"),
        ("fall_confirmed", "possible_fall", "Possible fall"),
        ("reminder", "fall", "Fall"),
        ("inactivity", "maybe_on_floor", "May be on the floor"),
    ]


def test_a_reader_takes_a_later_release_s_words_and_tames_its_text():
    sent = {"id": "e-1", "event_type": "help", "time": "2027-01-01T00:00:00Z", "new": [1]}
    sent |= {"situation": "smoke", "note": "\x1b" + "x" * 5000}
    event = messages.read("event", json.dumps(sent).encode())
    assert (event.rings, event.heading, event.note) == (True, "Needs help", " " + "x" * 999)
    assert event.wording.rank == max(each.rank for each in WORDINGS.values())
    with pytest.raises(ValueError, match="too large"):
        messages.read("event", json.dumps(sent | {"note": "x" * 70_000}).encode())
