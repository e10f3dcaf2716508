"""Holds real messages to the published JSON Schemas."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

from penumbra.contract import messages

REPOSITORY = Path(__file__).parents[2]
ACL = (REPOSITORY / "contrib/mosquitto.acl").read_text()
_JSON_TOPICS = {"event", "fall", "status", "health", "config", "result", "lessons", "seen"}


@cache
def schema(name):
    document = json.loads((REPOSITORY / f"docs/schemas/{name}.json").read_text())
    Draft202012Validator.check_schema(document)
    return Draft202012Validator(document)


def check_contract(received):
    """Returns the names of the schemas that were used."""
    used = set()
    for message in received:
        name = message.topic.rpartition("/")[2]
        if message.topic.startswith("penumbra/") and name in _JSON_TOPICS:
            schema(name).validate(message.json)
            leaf = message.topic.split("/", 2)[2]
            known = messages.read(leaf, message.payload).to_json()
            assert known.keys() == message.json.keys(), "a field that its model lacks"
            used.add(name)
    return used
