// A day's timeline, and bars over weeks.

import { make } from "./dom.js";

const NAMES = {
  up: "Up and about",
  bed: "In bed",
  resting: "Resting",
  out: "Out of view",
  incident: "Incident",
  watched: "Watched",
  blind: "Blind",
  offline: "Offline",
  paused: "Paused",
};
const percent = (share) => `${100 * share}%`;
const legend = (entries) => make("div", "legend", ...entries.map(([kind, name]) => make("span", kind, name)));
const named = (...kinds) => legend(kinds.map((kind) => [kind, NAMES[kind]]));

export function dayName(date) {
  return new Date(`${date}T12:00`).toLocaleDateString([], { weekday: "short", day: "numeric", month: "short" });
}

function placed(element, start, end, title) {
  element.style.left = percent(start);
  if (end) element.style.width = percent(end - start);
  if (title) element.title = title;
  return element;
}

const marks = (spans) =>
  spans.map(([start, end, kind, times]) => placed(make("div", `mark ${kind}`), start, end, `${NAMES[kind]}, ${times}`));

export function timeline({ hours, places, rooms, incidents }, date) {
  const labels = hours.filter(([, hour]) => hour % 4 === 0).map(([at, hour]) => placed(make("span", "", `${hour}:00`), at));
  const flags = incidents.map(([at, title]) => placed(make("div", "mark incident"), at, null, title));
  return [
    make("h2", "", dayName(date)),
    make("div", "hours", ...labels),
    make("div", "track places", ...marks(places), ...flags),
    named("up", "bed", "resting", "out", "incident"),
    ...rooms.flatMap(([name, spans]) => [make("div", "track-name", name), make("div", "track", ...marks(spans))]),
    named("watched", "blind", "offline", "paused"),
    make("p", "track-name", "Where it is blank, nothing is known."),
  ];
}

// Series are [field, class, name], stacked.
export function bars(title, unit, days, series) {
  const rounded = (value) => `${+value.toFixed(1)}${unit}`;
  const top = Math.max(1, ...days.map((day) => Math.ceil(series.reduce((sum, [field]) => sum + day[field], 0) - 0.01)));
  const reading = make("span");
  const columns = days.map((day) => {
    const parts = series.map(([field, kind]) => {
      const part = make("div", kind);
      part.style.height = percent(day[field] / top);
      return part;
    });
    const column = make("div", "", ...parts);
    const values = series.map(([field]) => (day[field] === null ? "not known" : rounded(day[field])));
    column.title = `${dayName(day.date)}: ${values.join(", ")}`;
    column.onpointerenter = () => (reading.textContent = column.title);
    return column;
  });
  return make(
    "div",
    "card plot",
    make("h3", "", title),
    make("div", "scale", make("span", "", rounded(top)), reading),
    make("div", "bars", ...columns),
    make("div", "scale", ...[days[0], days.at(-1)].map((day) => make("span", "", dayName(day.date)))),
    series.length > 1 && legend(series.map(([, kind, name]) => [kind, name])),
  );
}
