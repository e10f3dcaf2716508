"""The node as one Home Assistant device."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, get_args

from penumbra.contract.commands import ModeName
from penumbra.contract.event_types import EventType
from penumbra.contract.topics import encode, topic

#: Longer than a few missed `health` messages. A bridge that is cut passes on no last will.
_SILENT_AFTER_S = 60
_CONFIRMED = "value_json.incidents | selectattr('confirmed') | list"
_WAITING = f"{_CONFIRMED} | rejectattr('acknowledged') | list"
_MOST_URGENT = f"(({_WAITING}) or ({_CONFIRMED}) or value_json.incidents or [{{}}])[-1]"
_QUESTION = "(value_json.get('questions') or [{}])[-1]"
_PROBLEM = "{{{}}}".format(
    ", ".join(
        f"'{key}': value_json.get('{key}')"
        for key in ("blind", "blind_cause", "blind_remedy", "faults", "fault_details")
    )
)


def discovery_topic(prefix: str, node: str) -> str:
    return f"{prefix}/device/penumbra_{node}/config"


def describe_device(
    node: str, settings_schema: Mapping[str, Any], *, presence: bool, page: str | None
) -> dict[str, Any]:
    """`settings_schema` is the JSON Schema of the remote settings, which get controls.

    `page` is the set-up page's address. It is retained on the broker, so it must hold no token.
    """
    components = _alerts(node) | _sensors(node) | _buttons(node) | _mode(node)
    components |= _occupancy(node) | _controls(node, settings_schema["properties"])
    for key, component in components.items():
        component["unique_id"] = f"penumbra_{node}_{key}"
        name = f"penumbra_{node}_{key}".lower().replace("-", "_")
        component["default_entity_id"] = f"{component['platform']}.{name}"
        # These stay available, or they would hide alerts sent as the node comes or goes.
        if key not in ("alert", "event", "announced", "thumbnail"):
            component["availability_topic"] = topic(node, "availability")
        if component.get("entity_category") == "diagnostic":
            component["visible_by_default"] = False
    if not presence:  # a component with nothing but its platform is removed
        components |= {key: {"platform": "binary_sensor"} for key in _occupancy(node)}
    software = version("penumbra-node")
    return {
        "device": {
            "identifiers": [f"penumbra_{node}"],
            "name": f"Penumbra {node}",
            "model": "Penumbra",
            "sw_version": software,
            **({"configuration_url": page} if page else {}),
        },
        "origin": {"name": "Penumbra", "sw_version": software},
        "components": components,
        "qos": 1,
    }


def _alerts(node: str) -> dict[str, dict[str, Any]]:
    return {
        "alert": {
            "platform": "binary_sensor",
            "name": "Alert",
            "device_class": "safety",
            "state_topic": topic(node, "status"),
            "value_template": f"{{{{ 'ON' if {_WAITING} else 'OFF' }}}}",
            "json_attributes_topic": topic(node, "status"),
            "json_attributes_template": f"{{{{ {{'waiting': ({_WAITING})[-8:]}} | tojson }}}}",
        },
        "fall": {
            "platform": "binary_sensor",
            "name": "Fall",
            "device_class": "safety",
            "state_topic": topic(node, "fall"),
            "value_template": "{{ 'ON' if value_json.state == 'confirmed' else 'OFF' }}",
            "json_attributes_topic": topic(node, "fall"),
        },
        "event": {
            "platform": "event",
            "name": "Event",
            "state_topic": topic(node, "event"),
            "event_types": [each.value for each in EventType],
        },
        "thumbnail": {
            "platform": "image",
            "name": "Thumbnail",
            "image_topic": topic(node, "thumbnail"),
            "content_type": "image/png",
        },
        "problem": {
            "platform": "binary_sensor",
            "name": "Problem",
            "device_class": "problem",
            "state_topic": topic(node, "health"),
            "expire_after": _SILENT_AFTER_S,
            "value_template": "{{ 'ON' if value_json.blind or value_json.faults else 'OFF' }}",
            "json_attributes_topic": topic(node, "health"),
            "json_attributes_template": f"{{{{ {_PROBLEM} | tojson }}}}",
        },
        # The blueprint's memory, kept on the broker. The node neither reads nor writes it.
        "announced": {
            "platform": "text",
            "name": "Announced incidents",
            "command_topic": topic(node, "announced"),
            "state_topic": topic(node, "announced"),
            "retain": True,
            "entity_category": "diagnostic",
        },
    }


def _occupancy(node: str) -> dict[str, dict[str, Any]]:
    """They are unknown while the camera is closed or cannot see."""

    def sensor(name: str, field: str) -> dict[str, Any]:
        unknown = "value_json.mode == 'paused' or value_json.blind or seen is none"
        return {
            "platform": "binary_sensor",
            "name": name,
            "device_class": "occupancy",
            "state_topic": topic(node, "status"),
            "value_template": f"{{% set seen = value_json.presence.get('{field}') %}}"
            f"{{{{ None if {unknown} else 'ON' if seen else 'OFF' }}}}",
        }

    return {"occupancy": sensor("Occupancy", "occupied"), "in_bed": sensor("In bed", "in_bed")}


def _sensors(node: str) -> dict[str, dict[str, Any]]:
    def sensor(name: str, leaf: str, value: str, **rest: Any) -> dict[str, Any]:
        return {
            "platform": "sensor",
            "name": name,
            "state_topic": topic(node, leaf),
            "value_template": f"{{{{ {value} }}}}",
            **rest,
        }

    def health(key: str, name: str, unit: str) -> dict[str, Any]:
        kind = {"state_class": "measurement", "entity_category": "diagnostic"}
        return sensor(name, "health", f"value_json.{key}", unit_of_measurement=unit, **kind)

    return {
        "action": sensor("Action", "action", "value"),
        "presence": sensor(
            "Presence",
            "status",
            "value_json.presence.state",
            json_attributes_topic=topic(node, "status"),
            json_attributes_template="{{ value_json.presence | tojson }}",
        ),
        "question": sensor("Question", "status", f"{_QUESTION}.get('about', 'nothing')"),
        "proposed_zones": sensor(
            "Proposed zones",
            "status",
            "value_json.get('proposed_zones', []) | count",
            entity_category="diagnostic",
        ),
        "lessons": sensor(
            "Lessons", "lessons", "value_json.lessons | count", entity_category="diagnostic"
        ),
        "fps": health("fps", "Frames analysed", "fps"),
        "cpu": health("cpu_percent", "Processor", "%"),
        "temperature": health("temperature_c", "Temperature", "°C"),
    }


def _buttons(node: str) -> dict[str, dict[str, Any]]:
    def button(name: str, command: Mapping[str, Any], **rest: Any) -> dict[str, Any]:
        return {
            "platform": "button",
            "name": name,
            "command_topic": topic(node, "command"),
            "payload_press": encode(command).decode(),
            **rest,
        }

    def about(key: str, subject: str, name: str, command: Mapping[str, Any]) -> dict[str, Any]:
        """The button's attributes follow the subject, so that a press can name it."""
        fields = f"dict(value | from_json, {key}=this.attributes.get('{key}', ''))"
        return button(
            name,
            command,
            json_attributes_topic=topic(node, "status"),
            json_attributes_template=f"{{{{ {subject} | tojson }}}}",
            command_template=f"{{{{ {fields} | tojson }}}}",
        )

    def for_an_incident(name: str, **command: Any) -> dict[str, Any]:
        return about("incident", _MOST_URGENT, name, command)

    def for_a_question(answer: str) -> dict[str, Any]:
        command = {"command": "answer", "answer": answer}
        return about("question", _QUESTION, f"Answer {answer}", command)

    def for_setting_up(name: str, command: str) -> dict[str, Any]:
        return button(name, {"command": command}, entity_category="config")

    return {
        "acknowledge": for_an_incident("Acknowledge", command="acknowledge"),
        "resolve": for_an_incident("Resolve", command="resolve"),
        "false_alarm": for_an_incident("False alarm", command="false_alarm"),
        "learn": for_an_incident("False alarm, and learn", command="false_alarm", learn=True),
        "answer_yes": for_a_question("yes"),
        "answer_no": for_a_question("no"),
        "help": button("Call for help", {"command": "help"}),
        "pause": button("Pause for an hour", {"command": "mode", "mode": "paused"}),
        "test": button("Test alert", {"command": "test"}),
        "confirm_zones": for_setting_up("Confirm view", "confirm_zones"),
        "accept_certificate": for_setting_up("Accept the new certificate", "accept_certificate"),
        "dismiss_faults": for_setting_up("Mark faults as seen", "dismiss_faults"),
        "forget": for_setting_up("Forget all lessons", "forget"),
        "reset_config": for_setting_up("Reset settings", "reset_config"),
    }


def _mode(node: str) -> dict[str, dict[str, Any]]:
    return {
        "mode": {
            "platform": "select",
            "name": "Mode",
            "options": list(get_args(ModeName)),
            "state_topic": topic(node, "status"),
            "value_template": "{{ value_json.mode }}",
            "json_attributes_topic": topic(node, "status"),
            "json_attributes_template": "{{ {'until': value_json.mode_until} | tojson }}",
            "command_topic": topic(node, "command"),
            "command_template": "{{ {'command': 'mode', 'mode': value} | tojson }}",
        }
    }


def _controls(node: str, properties: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    controls = {}
    for key, outer in properties.items():
        schema = {**outer.get("anyOf", [{}])[0], **outer}
        if schema.get("type") == "number":
            control = _number(key, schema, optional="anyOf" in schema)
        elif schema.get("format") == "time":
            control = _time_of_day(key, optional="anyOf" in schema)
        else:
            continue
        controls[key] = control | {
            "name": schema["title"],
            "state_topic": topic(node, "config"),
            "command_topic": topic(node, "config/set"),
            "entity_category": "config",
        }
    return controls


def _number(key: str, schema: Mapping[str, Any], *, optional: bool) -> dict[str, Any]:
    """An optional one is switched off by 0."""
    shown, sent = (" or 0", " or 'null'") if optional else ("", "")
    return {
        "platform": "number",
        "value_template": f"{{{{ value_json.{key}{shown} }}}}",
        "command_template": f'{{"{key}": {{{{ value{sent} }}}}}}',
        "min": 0 if optional else schema["minimum"],
        "max": schema["maximum"],
        "mode": "box",
        **({"step": 1, "unit_of_measurement": "s"} if key.endswith("_s") else {"step": 0.01}),
    }


def _time_of_day(key: str, *, optional: bool) -> dict[str, Any]:
    """A list of half hours. Installed blueprints take the device's `text` for their memory."""
    known = "t == 'off' or t[3:] in ['00', '30']"
    return {
        "platform": "select",
        "options": ["off"] * optional + [f"{half // 2:02}:{half % 2 * 3}0" for half in range(48)],
        "value_template": (
            f"{{% set t = (value_json.{key} or 'off')[:5] %}}{{{{ t if {known} else None }}}}"
        ),
        "command_template": f"{{{{ {{'{key}': None if value == 'off' else value}} | tojson }}}}",
    }
