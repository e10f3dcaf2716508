// The node's terms in everyday words.

export const ACTIONS = {
  walk: "walking",
  sit_down: "sitting down",
  stand_up: "standing up",
  bend: "bending",
  lie_down: "lying down",
  get_up: "getting up",
};

const INACTIVITY = {
  still: "No walking for too long",
  resting: "Resting for too long",
  out_of_view: "Out of view for too long",
  not_up: "Not up at the usual time",
  unseen: "Nobody seen for too long",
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
const EVIDENCE = {
  on_floor: "The node saw somebody on the floor.",
  cannot_tell: "The node could not see whether they were on the floor.",
};
const DOWN = { on_floor: "Somebody is on the floor", cannot_tell: "Somebody may be on the floor" };
const SOMEONE_SEEN = {
  here: "Somebody has been seen in the room since. It may be a visitor.",
  elsewhere: "Somebody has been seen in another room since. It may be a visitor.",
};

export const POSTURES = { on_floor: "on the floor", on_furniture: "resting", upright: "upright" };

export function incidentTitle({ kind, confirmed, reason, evidence, zone, not_back_to }) {
  if (not_back_to) return `Not back in bed (${not_back_to})`;
  const inactivity = DOWN[evidence] ?? INACTIVITY[reason];
  const title = {
    fall: confirmed ? "Fall, and not up again" : "Possible fall",
    inactivity: inactivity ?? "No movement for too long",
    help: "Call for help",
  }[kind] ?? kind;
  return zone ? `${title} (${zone})` : title;
}

export const ending = ({ ended, cancelled_because }) => CANCELLATIONS[cancelled_because] ?? ENDINGS[ended] ?? "Ended";

/** What else is known of an incident, in sentences. */
export function story({ kind, evidence, someone_seen, said_all_right, answers = [] }) {
  const answered = answers.map(({ event_type, by, note }) => {
    const what = event_type === "closed" ? "Closed" : "Answered";
    return `${what}${by ? ` by ${by}` : ""}${note ? `: “${note}”` : "."}`;
  });
  const said = said_all_right && "The resident has pressed “I am all right”.";
  return [kind === "fall" && EVIDENCE[evidence], SOMEONE_SEEN[someone_seen], said, ...answered].filter(Boolean);
}

/** Falls, then calls for help, then the rest; the newest first. Answering one moves none. */
export function byUrgency(incidents) {
  const rank = ({ kind, confirmed, evidence }) => {
    if (kind === "fall") return confirmed ? 0 : 2;
    return kind === "help" || evidence ? 1 : 3;
  };
  return [...incidents].reverse().sort((a, b) => rank(a) - rank(b));
}

export const sentence = (words) => `${words[0].toUpperCase()}${words.slice(1).replace(/\.$/, "")}.`;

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
