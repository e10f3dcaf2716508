"""Turns a saved state of version 1, which had one wait and a list of sites, into people."""

from typing import Any

from penumbra.care.tuning import FIRST_DAYS_S

Stored = dict[str, Any]

# Version 1 kept conclusions and not their evidence. These give the same conclusions.
_LYING = {"person": 0.99, "floor": 0.99}
_SEATED = {"person": 0.99, "floor": 0.25}


def from_version_1(old: Stored) -> Stored:
    try:
        wait = old.get("wait", {})
        people = _on_the_floor(old)
        if waiting := _waiting(wait, old.get("incidents", [])):
            lying = (wait.get("last") or {}).get("posture") == "lying"
            if people and lying:  # the same person
                people[0] = waiting | people[0]
            else:
                people.append(waiting)
        night = {key: wait[key] for key in ("left_bed", "out_of_bed_s") if key in wait}
    except (AttributeError, KeyError, TypeError) as error:
        raise ValueError("not a state of version 1") from error
    return old | {
        "version": 2,
        "people": people,
        "night": night,
        "watched_s": FIRST_DAYS_S,  # its timers go on ringing as they did
        "usual_places": old.get("resting_places", ()),
    }


def _on_the_floor(old: Stored) -> list[Stored]:
    falls = {each["id"]: each["fall"] for each in old.get("incidents", []) if each.get("fall")}
    sites = list(old.get("sites", []))
    placed = {site.get("incident") for site in sites}
    sites += [
        {"box": f["landing"], "incident": key} for key, f in falls.items() if key not in placed
    ]
    return [
        {
            "box": site["box"],
            "evidence": {
                "mover": 1.0,
                "walked": True,
                "fall": falls.get(site.get("incident"), {}).get("confidence", 0.0),
                "look": _LYING if site.get("was_down") else None,
                "was_down": site.get("was_down", False),
            },
            "counted": True,
            "floor_incident": site.get("incident"),
            "down_s": site.get("down_s", 0.0),
            "denials": 2 * site.get("dismissed", False),
        }
        for site in sites
    ]


def _waiting(wait: Stored, incidents: list[Stored]) -> Stored | None:
    overdue = (
        each["id"]
        for each in incidents
        if each["kind"] == "inactivity"
        and not {"evidence", "not_back_to"} & set(each.get("details", ()))
    )
    incident = next(overdue, None)
    if wait.get("absent") and not incident:
        return None
    last, place = wait.get("last") or {}, wait.get("place", {})
    here = bool(last) and place.get("state") in ("in_room", "resting")
    return {
        "box": last.get("box"),
        "evidence": {"mover": 1.0, "walked": True, "look": _SEATED if here else None},
        "place": place,
        "counted": True,
        "rested": here,
        "wait_incident": incident,
        "still_s": wait.get("still_s", 0.0),
        "exposed_s": wait.get("exposed_s", 0.0),
        "rest_s": wait.get("still_s", 0.0),
    }
