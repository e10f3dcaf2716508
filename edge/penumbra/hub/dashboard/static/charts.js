// A day's timeline, and bars over weeks.

import { text } from "./shared/dom.js";
import { locale, tr } from "./shared/language.js";

const NAMES = {
  floor: tr("On the floor"),
  maybe_floor: tr("May be on the floor"),
  still: tr("Not moving"),
  up: tr("Up and about"),
  bed: tr("In bed"),
  resting: tr("Resting"),
  out: tr("Out of view"),
  incident: tr("Incident"),
  watched: tr("Watched"),
  blind: tr("Cannot see"),
  offline: tr("Offline"),
  paused: tr("Paused"),
};
const WHEN_SEEN = ["floor", "maybe_floor", "still"];
const percent = (share) => `${100 * share}%`;
const legend = (entries) => text("div.legend", ...entries.map(([kind, name]) => text(`span.${kind}`, name)));
const named = (...kinds) => legend(kinds.map((kind) => [kind, NAMES[kind]]));

export function dayName(date) {
  return new Date(`${date}T12:00`).toLocaleDateString(locale, { weekday: "short", day: "numeric", month: "short" });
}

function placed(element, start, end, title) {
  element.style.left = percent(start);
  if (end) element.style.width = percent(end - start);
  if (title) element.title = title;
  return element;
}

const marks = (spans) =>
  spans.map(([start, end, kind, times]) => placed(text(`div.mark.${kind}`), start, end, `${NAMES[kind]}, ${times}`));

export function timeline({ hours, places, rooms, incidents }, date) {
  const labels = hours.filter(([, hour]) => hour % 4 === 0).map(([at, hour]) => placed(text("span", `${hour}:00`), at));
  const flags = incidents.map(([at, title]) => placed(text("div.mark.incident"), at, null, title));
  // A phone cannot hover, so the times are also written out.
  const times = [...places.map(([start, , kind, span]) => [start, `${NAMES[kind] ?? kind}, ${span}`]), ...incidents];
  times.sort(([a], [b]) => a - b);
  const gaps = rooms.flatMap(([name, spans]) =>
    spans.filter(([, , kind]) => kind !== "watched").map(([start, , kind, span]) => [start, `${name}: ${NAMES[kind]}, ${span}`]),
  );
  return [
    text("h2", dayName(date)),
    text("div.hours", ...labels),
    text("div.track.places", ...marks(places), ...flags),
    named("up", "bed", "resting", "out", ...WHEN_SEEN.filter((kind) => places.some((span) => span[2] === kind)), "incident"),
    ...rooms.flatMap(([name, spans]) => [text("div.track-name", name), text("div.track", ...marks(spans))]),
    named("watched", "blind", "offline", "paused"),
    text("p.track-name", tr("Where it is blank, nothing is known.")),
    text("details", text("summary", tr("Times")), text("ul", [...times, ...gaps].map(([, line]) => text("li", line)))),
  ];
}

// Series are [field, class, name], stacked.
export function bars(title, unit, days, series) {
  const rounded = (value) => (unit === "hours" ? tr("{count} h", { count: +value.toFixed(1) }) : `${value}`);
  const top = Math.max(1, ...days.map((day) => Math.ceil(series.reduce((sum, [field]) => sum + day[field], 0) - 0.01)));
  const reading = text("span");
  const columns = days.map((day) => {
    const parts = series.map(([field, kind]) => {
      const part = text(`div.${kind}`);
      part.style.height = percent(day[field] / top);
      return part;
    });
    const column = text("div", ...parts);
    const values = series.map(([field]) => (day[field] === null ? tr("Not known") : rounded(day[field])));
    column.title = `${dayName(day.date)}: ${values.join(", ")}`;
    column.onpointerenter = () => (reading.textContent = column.title);
    return column;
  });
  return text(
    "div.card.plot",
    text("h3", title),
    text("div.scale", text("span", rounded(top)), reading),
    text("div.bars", ...columns),
    text("div.scale", ...[days[0], days.at(-1)].map((day) => text("span", dayName(day.date)))),
    series.length > 1 && legend(series.map(([, kind, name]) => [kind, name])),
  );
}
