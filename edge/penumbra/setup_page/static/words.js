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

export function incidentTitle({ kind, confirmed, reason, zone }) {
  const title = {
    fall: confirmed ? "Fall, and not up again" : "Possible fall",
    inactivity: INACTIVITY[reason] ?? "No movement for too long",
    help: "Call for help",
  }[kind] ?? kind;
  return zone ? `${title} (${zone})` : title;
}

export const sentence = (words) => `${words[0].toUpperCase()}${words.slice(1).replace(/\.$/, "")}.`;

export function duration(seconds) {
  if (seconds < 120) return `${+seconds.toFixed(1)} s`;
  if (seconds < 7200) return `${+(seconds / 60).toFixed(1)} min`;
  return `${+(seconds / 3600).toFixed(1)} h`;
}

export function moment(time) {
  const date = new Date(time);
  const today = date.toDateString() === new Date().toDateString();
  const day = today ? {} : { weekday: "short", day: "numeric", month: "short" };
  return date.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
}
