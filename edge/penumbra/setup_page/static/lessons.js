// What the node has been taught, and the way to undo it.

import { button, byId, card, redraw, text, titled } from "./dom.js";
import { command } from "./node.js";
import { moment } from "./words.js";

const KINDS = { false_alarm: "A false alarm", ordinary: "Everyday motion, from calibration" };

export function showLessons(state) {
  const lessons = [...(state.lessons?.lessons ?? [])].reverse();
  redraw(byId("lessons"), lessons, () => lessons.length && card("What it was taught", lessons.map(item)));
}

function item({ id, kind, time, active }) {
  const detail = active ? moment(time) : `${moment(time)}. Not in use with this model`;
  const undo = button("Undo", () => command("forget", { lesson: id }, "Forgotten."));
  return text("div.item", text("div.row", titled(KINDS[kind] ?? kind, detail), undo));
}
