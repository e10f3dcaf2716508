// The node's terms in everyday words. Those of the contract come from its own table.

import { locale, tr } from "./shared/language.js";
import { words } from "./shared/words.js";

export const ACTIONS = {
  walk: tr("walking"),
  sit_down: tr("sitting down"),
  stand_up: tr("standing up"),
  bend: tr("bending"),
  lie_down: tr("lying down"),
  get_up: tr("getting up"),
};

const ENDINGS = {
  cancelled: tr("Cancelled"),
  recovered: tr("Seen up again"),
  resolved: tr("Resolved"),
  false_alarm: tr("False alarm"),
};
const CANCELLATIONS = {
  got_up: tr("Got up in time"),
  not_on_floor: tr("Not on the floor"),
  nobody_there: tr("Nobody there"),
  resident: tr("Said all right"),
};
const SOMEONE_SEEN = {
  here: tr("Somebody has been seen in the room since. It may be a visitor."),
  elsewhere: tr("Somebody has been seen in another room since. It may be a visitor."),
};

/** The page has no logins, so this is who the records name. */
export const SIGNED = { by: "the set-up page" };

export const POSTURES = { on_floor: tr("on the floor"), on_furniture: tr("resting"), upright: tr("upright") };

const wordingOf = ({ situation }) => words.situations[situation] ?? words.unknown_situation;

export function incidentTitle(incident) {
  const [title, zone] = [words.situations[incident.situation]?.title ?? incident.title ?? wordingOf(incident).title, incident.not_back_to ?? incident.zone];
  return zone ? `${title} (${zone})` : title;
}

export const ending = ({ ended, cancelled_because }) => CANCELLATIONS[cancelled_because] ?? ENDINGS[ended] ?? tr("Ended");

/** What else is known of an incident, in sentences. */
export function story(incident) {
  const { confirmed, ended, someone_seen, said_all_right, answers = [] } = incident;
  const answered = answers.map(({ event_type, by, note }) => {
    const who = { by: by === SIGNED.by ? tr("the set-up page") : by };
    const [signed, unsigned] = event_type === "closed" ? [tr("Closed by {by}", who), tr("Closed")] : [tr("Answered by {by}", who), tr("Answered")];
    return `${by ? signed : unsigned}${note ? `: ${quoted(note)}` : "."}`;
  });
  const said = said_all_right && tr("The resident has pressed “I am all right”.");
  return [confirmed && !ended && wordingOf(incident).brief, SOMEONE_SEEN[someone_seen], said, ...answered].filter(Boolean);
}

/** The worst first, and then the newest. Answering one moves none. */
export const byUrgency = (incidents) => [...incidents].reverse().sort((a, b) => wordingOf(b).rank - wordingOf(a).rank);

export const sentence = (text) => `${text[0].toUpperCase()}${text.slice(1).replace(/\.$/, "")}.`;

export const quoted = (name) => tr("“{name}”", { name });

export const decimal = (number, digits) => number.toLocaleString(locale, { minimumFractionDigits: digits, maximumFractionDigits: digits });

export function duration(seconds) {
  if (seconds < 120) return tr("{count} s", { count: +seconds.toFixed(1) });
  if (seconds < 7200) return tr("{count} min", { count: +(seconds / 60).toFixed(1) });
  return tr("{count} h", { count: +(seconds / 3600).toFixed(1) });
}

/** Always with its day. Hand the result to `redraw` as a fact, since it changes at midnight. */
export function moment(time, more = {}) {
  const date = new Date(time);
  const midnight = (each) => new Date(each).setHours(0, 0, 0, 0);
  const days = Math.round((midnight(date) - midnight(Date.now())) / 86_400_000);
  const day = Math.abs(days) <= 1
    ? new Intl.RelativeTimeFormat(locale, { numeric: "auto" }).format(days, "day")
    : date.toLocaleDateString(locale, { weekday: "short", day: "numeric", month: "short" });
  return `${day} ${date.toLocaleTimeString(locale, { hour: "numeric", minute: "2-digit", ...more })}`;
}
