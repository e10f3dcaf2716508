// What the node has been taught, and the way to undo it.

import { ask } from "./shared/dialog.js";
import { button, byId, card, redraw, text, titled } from "./shared/dom.js";
import { timeOf } from "./incidents.js";
import { command } from "./node.js";
import { moment } from "./words.js";

const KINDS = { false_alarm: "A false alarm", ordinary: "Everyday motion, from calibration" };

export function showLessons({ lessons, history }) {
  const described = (lessons?.lessons ?? []).map(({ id, kind, time, active }, index) => {
    const alert = history.find(({ incident }) => incident === id);
    const source = alert ? `The alarm of ${timeOf(alert)}` : (KINDS[kind] ?? kind);
    const detail = `Taught ${moment(time, { second: "2-digit" })}${active ? "" : ". Not in use with this model"}. Lesson ${id}`;
    return { id, title: `${index + 1}. ${source}`, detail };
  });
  described.reverse();
  redraw(byId("lessons"), described, () => described.length && card("What it was taught", described.map(item)));
}

function item({ id, title, detail }) {
  const undo = async () => {
    const consequence = "Such motion may raise false alarms again. A lesson cannot be brought back.";
    if (await ask("Forget this lesson?", [`${title}.`, consequence], "Yes, forget it")) {
      await command("forget", { lesson: id }, "Forgotten.");
    }
  };
  return text("div.item", text("div.row", titled(title, detail), button("Undo", undo)));
}
