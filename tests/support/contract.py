"""Holds real messages to the published JSON Schemas."""

import json
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

REPOSITORY = Path(__file__).parents[2]
ACL = (REPOSITORY / "contrib/mosquitto.acl").read_text()
_JSON_TOPICS = {"event", "fall", "status", "health", "config", "result", "lessons", "seen"}


@cache
def schema(name):
    document = json.loads((REPOSITORY / f"docs/schemas/{name}.json").read_text())
    Draft202012Validator.check_schema(document)
    return Draft202012Validator(document)


def check_contract(messages):
    """Returns the names of the schemas that were used."""
    used = set()
    for message in messages:
        name = message.topic.rpartition("/")[2]
        if message.topic.startswith("penumbra/") and name in _JSON_TOPICS:
            schema(name).validate(message.json)
            used.add(name)
    return used
