// The node's terms in everyday words. Those of the contract come from its own table.

import { words } from "./shared/words.js";

export const ACTIONS = {
  walk: "walking",
  sit_down: "sitting down",
  stand_up: "standing up",
  bend: "bending",
  lie_down: "lying down",
  get_up: "getting up",
};

const ENDINGS = {
  cancelled: "Cancelled",
  recovered: "Seen up again",
  resolved: "Resolved",
  false_alarm: "False alarm",
};
const CANCELLATIONS = {
  got_up: "Got up in time",
  not_on_floor: "Not on the floor",
  nobody_there: "Nobody there",
  resident: "Said all right",
};
const SOMEONE_SEEN = {
  here: "Somebody has been seen in the room since. It may be a visitor.",
  elsewhere: "Somebody has been seen in another room since. It may be a visitor.",
};

export const POSTURES = { on_floor: "on the floor", on_furniture: "resting", upright: "upright" };

const wordingOf = ({ situation }) => words.situations[situation] ?? words.unknown_situation;

export function incidentTitle(incident) {
  const [title, zone] = [incident.title ?? wordingOf(incident).title, incident.not_back_to ?? incident.zone];
  return zone ? `${title} (${zone})` : title;
}

export const ending = ({ ended, cancelled_because }) => CANCELLATIONS[cancelled_because] ?? ENDINGS[ended] ?? "Ended";

/** What else is known of an incident, in sentences. */
export function story(incident) {
  const { confirmed, ended, someone_seen, said_all_right, answers = [] } = incident;
  const answered = answers.map(({ event_type, by, note }) => {
    const what = event_type === "closed" ? "Closed" : "Answered";
    return `${what}${by ? ` by ${by}` : ""}${note ? `: “${note}”` : "."}`;
  });
  const said = said_all_right && "The resident has pressed “I am all right”.";
  return [confirmed && !ended && wordingOf(incident).brief, SOMEONE_SEEN[someone_seen], said, ...answered].filter(Boolean);
}

/** The worst first, and then the newest. Answering one moves none. */
export const byUrgency = (incidents) => [...incidents].reverse().sort((a, b) => wordingOf(b).rank - wordingOf(a).rank);

export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;

export function duration(seconds) {
  if (seconds < 120) return `${+seconds.toFixed(1)} s`;
  if (seconds < 7200) return `${+(seconds / 60).toFixed(1)} min`;
  return `${+(seconds / 3600).toFixed(1)} h`;
}

/** Always with its day. Hand the result to `redraw` as a fact, since it changes at midnight. */
export function moment(time, more = {}) {
  const date = new Date(time);
  const midnight = (each) => new Date(each).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(date) - midnight(Date.now())) / 86_400_000);
  const day = ["yesterday", "today", "tomorrow"][days + 1]
    ?? date.toLocaleDateString([], { weekday: "short", day: "numeric", month: "short" });
  return `${day} ${date.toLocaleTimeString([], { hour: "numeric", minute: "2-digit", ...more })}`;
}
