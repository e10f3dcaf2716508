"""The node as one Home Assistant device."""

from collections.abc import Mapping
from importlib.metadata import version
from typing import Any

from penumbra.link.topics import topic

_EVENT_TYPES = [
    "fall_suspected",
    "fall_confirmed",
    "fall_cancelled",
    "reminder",
    "acknowledged",
    "closed",
    "blind",
    "sighted",
    "test",
    "action",
]


def discovery_topic(prefix: str, node: str) -> str:
    return f"{prefix}/device/penumbra_{node}/config"


def describe_device(node: str, settings_schema: Mapping[str, Any]) -> dict[str, Any]:
    """`settings_schema` is the JSON Schema of the remote settings; each number gets a control."""
    components = _sensors(node) | _buttons(node) | _controls(node, settings_schema["properties"])
    for key, component in components.items():
        component["unique_id"] = f"penumbra_{node}_{key}"
        name = f"penumbra_{node}_{key}".lower().replace("-", "_")
        component["default_entity_id"] = f"{component['platform']}.{name}"
        # The event entity stays available, or it would hide alerts sent as the node comes or goes.
        if key not in ("event", "announced"):
            component["availability_topic"] = topic(node, "availability")
    software = version("penumbra-node")
    return {
        "device": {
            "identifiers": [f"penumbra_{node}"],
            "name": f"Penumbra {node}",
            "model": "Penumbra",
            "sw_version": software,
        },
        "origin": {"name": "Penumbra", "sw_version": software},
        "components": components,
        "qos": 1,
    }


def _sensors(node: str) -> dict[str, dict[str, Any]]:
    def health(key: str, name: str, unit: str) -> dict[str, Any]:
        return {
            "platform": "sensor",
            "name": name,
            "state_topic": topic(node, "health"),
            "value_template": f"{{{{ value_json.{key} }}}}",
            "unit_of_measurement": unit,
            "state_class": "measurement",
            "entity_category": "diagnostic",
        }

    return {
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
            "event_types": _EVENT_TYPES,
        },
        "action": {"platform": "sensor", "name": "Action", "state_topic": topic(node, "action")},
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
            "state_topic": topic(node, "status"),
            "value_template": "{{ 'ON' if value_json.blind or value_json.faults else 'OFF' }}",
            "json_attributes_topic": topic(node, "status"),
            "json_attributes_template": (
                "{{ {'blind': value_json.blind, 'faults': value_json.faults} | tojson }}"
            ),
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
        "fps": health("fps", "Frames analysed", "fps"),
        "cpu": health("cpu_percent", "Processor", "%"),
        "temperature": health("temperature_c", "Temperature", "°C"),
    }


def _buttons(node: str) -> dict[str, dict[str, Any]]:
    def button(command: str, name: str, **rest: Any) -> dict[str, Any]:
        return {
            "platform": "button",
            "name": name,
            "command_topic": topic(node, "command"),
            "payload_press": f'{{"command": "{command}"}}',
            **rest,
        }

    def for_the_open_fall(command: str, name: str) -> dict[str, Any]:
        fields = f"{{'command': '{command}', 'incident': this.attributes.get('incident') or ''}}"
        return button(
            command,
            name,
            json_attributes_topic=topic(node, "fall"),
            command_template=f"{{{{ {fields} | tojson }}}}",
        )

    return {
        "acknowledge": for_the_open_fall("acknowledge", "Acknowledge"),
        "resolve": for_the_open_fall("resolve", "Resolve"),
        "false_alarm": for_the_open_fall("false_alarm", "False alarm"),
        "test": button("test", "Test alert"),
        "confirm_zones": button("confirm_zones", "Confirm view", entity_category="config"),
        "reset_config": button("reset_config", "Reset settings", entity_category="config"),
    }


def _controls(node: str, properties: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    return {
        key: {
            "platform": "number",
            "name": schema["title"],
            "state_topic": topic(node, "config"),
            "value_template": f"{{{{ value_json.{key} }}}}",
            "command_topic": topic(node, "config/set"),
            "command_template": f'{{"{key}": {{{{ value }}}}}}',
            "min": schema["minimum"],
            "max": schema["maximum"],
            "mode": "box",
            "entity_category": "config",
            **({"step": 1, "unit_of_measurement": "s"} if key.endswith("_s") else {"step": 0.01}),
        }
        for key, schema in properties.items()
        if schema.get("type") == "number"
    }
