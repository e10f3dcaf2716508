// The node's terms in everyday words.

export const ACTIONS = {
  walk: "walking",
  sit_down: "sitting down",
  stand_up: "standing up",
  bend: "bending",
  lie_down: "lying down",
  get_up: "getting up",
};

export const INCIDENTS = {
  fall: "Possible fall",
  inactivity: "No movement for too long",
  help: "Call for help",
};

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
