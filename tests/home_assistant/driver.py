"""Runs a real Home Assistant core in its own Python, and obeys JSON lines on standard input.

Only the integrations that the blueprint needs are loaded, and no web server, so that nothing
leaves loopback. Each phone is a notify action that records what it is given.
"""

import asyncio
import json
import logging
import sys
from types import MappingProxyType, SimpleNamespace

from homeassistant import bootstrap, config_entries, core, loader
from homeassistant.auth import auth_manager_from_config
from homeassistant.components.automation.config import async_validate_config
from homeassistant.components.notify import NOTIFY_SERVICE_SCHEMA
from homeassistant.helpers import device_registry, entity_registry
from homeassistant.helpers.json import json_dumps
from homeassistant.setup import async_setup_component


def add_phone(hass, contact, notifications, maker="Google"):
    phone = device_registry.async_get(hass).async_get_or_create(
        config_entry_id=hass.config_entries.async_entries("mqtt")[0].entry_id,
        identifiers={("mobile_app", contact)},
        name=f"{contact} carer's phone",
        manufacturer=maker,
    )
    hass.services.async_register(
        "notify",
        f"mobile_app_{contact}_carer_s_phone",
        core.callback(lambda call: notifications.append({"to": contact, **call.data})),
        NOTIFY_SERVICE_SCHEMA,
    )
    return phone.id


async def start(folder, broker_port, user, password, inputs, notifications):
    hass = core.HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth_manager_from_config(hass, [], [])
    hass.http = SimpleNamespace(register_view=lambda view: None)
    hass.config.components.add("http")
    for domain in ("homeassistant", "mqtt"):
        assert await async_setup_component(hass, domain, {}), domain

    if not hass.config_entries.async_entries("mqtt"):
        login = {"username": user, "password": password, "protocol": "5"}
        await hass.config_entries.async_add(
            config_entries.ConfigEntry(
                domain="mqtt",
                title="broker",
                data={"broker": "127.0.0.1", "port": int(broker_port), **login},
                options={},
                source="user",
                version=2,
                minor_version=1,
                unique_id=None,
                discovery_keys=MappingProxyType({}),
                subentries_data=None,
            )
        )
    # A user can fill in the blueprint only once the device has been discovered.
    for _ in range(600):
        if entity_registry.async_get(hass).async_get("event.penumbra_flat_event"):
            break
        await asyncio.sleep(0.1)
    hass.states.async_set("person.first", "home", {"user_id": "u1", "friendly_name": "First"})
    inputs = {
        "phones": [add_phone(hass, "first", notifications)],
        "second_phones": [add_phone(hass, "second", notifications)],
        "third_phones": [add_phone(hass, "third", notifications, "Apple")],
        "alert_sensor": "binary_sensor.penumbra_flat_alert",
        "problem_sensor": "binary_sensor.penumbra_flat_problem",
        "event_entity": "event.penumbra_flat_event",
        **json.loads(inputs),
    }
    automation = {"alias": "Falls", "use_blueprint": {"path": "penumbra.yaml", "input": inputs}}
    checked = await async_validate_config(hass, {"automation": [automation]})
    assert checked["automation"][0].validation_error is None
    assert await async_setup_component(hass, "automation", {"automation": [automation]})
    await hass.async_start()
    return hass


async def main():
    logging.basicConfig(level=logging.WARNING)
    notifications = []
    hass = await start(*sys.argv[1:], notifications)
    while line := await asyncio.to_thread(sys.stdin.readline):
        match json.loads(line):
            case ["states"]:
                answer = {state.entity_id: state.as_dict() for state in hass.states.async_all()}
            case ["hidden"]:
                entities = entity_registry.async_get(hass).entities.values()
                answer = [each.entity_id for each in entities if each.hidden]
            case ["notifications"]:
                answer = notifications
            case ["call", domain, action, data]:
                answer = await hass.services.async_call(domain, action, data, blocking=True)
            case ["image", entity_id]:
                answer = (await hass.data["image"].get_entity(entity_id).async_image()).hex()
            case ["fire", event_type, data]:
                answer = hass.bus.async_fire(event_type, data, context=core.Context(user_id="u1"))
            case ["lose_action", contact]:
                answer = hass.services.async_remove("notify", f"mobile_app_{contact}_carer_s_phone")
            case ["lose_device", contact]:
                devices = device_registry.async_get(hass)
                (phone,) = (each for each in devices.devices if each.name.startswith(contact))
                answer = devices.async_remove_device(phone.id)
        print(json_dumps(answer), flush=True)
    await hass.async_stop()


asyncio.run(main())
