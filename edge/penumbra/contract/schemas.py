"""The JSON schemas of the models, which `make reference` writes to docs/schemas.

A model says what a reader accepts. This adds what a node always sends.
"""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema

from penumbra.contract import messages
from penumbra.contract.commands import LONGEST_PAUSE_S, ON_AN_INCIDENT, Command
from penumbra.contract.fields import Payload

Schema = dict[str, Any]

#: By model. Fields that came after the first release are left out, so that its events still fit.
_ALWAYS_SENT = {
    "Event": "schema id event_type t",
    "Status": "incidents blind faults mode mode_until presence",
    "ListedIncident": "incident kind since time_trusted confirmed acknowledged",
    "Presence": "state zone since",
    "FaultDetails": "fault reason remedy dismissible",
    "Fall": "state incident",
    "Health": "fps lag_s cpu_percent temperature_c outbox_depth blind faults",
    "Seen": "home sighting age_s",
}
_EVENT_FIELDS = {
    "action": "label confidence start end",
    "fall_suspected": "incident confidence",
    "fall_confirmed fall_cancelled help": "incident",
    "inactivity": "incident reason zone",
    "question_closed": "question about reason",
    "reminder acknowledged resident_all_right": "incident kind",
    "closed": "incident kind reason",
    "blind": "reason",
}


class _Plain(GenerateJsonSchema):
    def field_title_should_be_set(self, schema: object) -> bool:
        return False

    def default_schema(self, schema: Any) -> Schema:
        return self.generate_inner(schema["schema"])


def _when(field: str, values: list[Any], **then: Any) -> Schema:
    return {"if": {"required": [field], "properties": {field: {"enum": values}}}, "then": then}


def _schema(model: type[Payload], topic: str, **rules: Any) -> Schema:
    schema = model.model_json_schema(schema_generator=_Plain)
    for each in schema, *schema.get("$defs", {}).values():
        each.pop("description", None)
        if always := _ALWAYS_SENT.get(each["title"]):
            each["required"] = always.split()
    return {"$schema": _Plain.schema_dialect, **schema, "title": f"penumbra/<node>/{topic}"} | rules


def schemas() -> dict[str, Schema]:
    """By file name. The schema of `config` is that of the settings."""
    event = _schema(
        messages.Event,
        "event, and a line of `penumbra analyze`",
        oneOf=[{"required": ["file"]}, {"required": ["node", "time", "time_trusted"]}],
        allOf=[
            _when("event_type", types.split(), required=fields.split())
            for types, fields in _EVENT_FIELDS.items()
        ],
    )
    event["properties"]["file"] = {"type": "string"}
    return {
        "event": event,
        "status": _schema(messages.Status, "status"),
        "fall": _schema(
            messages.Fall,
            "fall",
            allOf=[
                _when("state", ["clear"], properties={"incident": {"type": "null"}}),
                _when(
                    "state", ["suspected", "confirmed"], properties={"incident": {"type": "string"}}
                ),
            ],
        ),
        "health": _schema(messages.Health, "health"),
        "lessons": _schema(messages.Lessons, "lessons"),
        "seen": _schema(messages.Seen, "seen"),
        "result": _schema(
            messages.Result,
            "command/result and config/result",
            allOf=[_when("ok", [False], required=["code", "error"])],
        ),
        "command": _schema(
            Command,
            "command",
            allOf=[
                _when("command", [*ON_AN_INCIDENT], required=["incident"]),
                _when("command", ["answer"], required=["question", "answer"]),
                _when("command", ["mode"], required=["mode"]),
                _when("mode", ["paused"], properties={"duration_s": {"maximum": LONGEST_PAUSE_S}}),
            ],
        ),
    }
