// What the node has been taught, and the way to undo it.

import { ask } from "./shared/dialog.js";
import { button, byId, card, redraw, text, titled } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { timeOf } from "./incidents.js";
import { command } from "./node.js";
import { moment } from "./words.js";

const KINDS = { false_alarm: tr("A false alarm"), ordinary: tr("Everyday motion, from calibration") };

export function showLessons({ lessons, history }) {
  const described = (lessons?.lessons ?? []).map(({ id, kind, time, active }, index) => {
    const alert = history.find(({ incident }) => incident === id);
    const source = alert ? tr("The alarm of {time}", { time: timeOf(alert) }) : (KINDS[kind] ?? kind);
    const taught = tr("Taught {time}", { time: moment(time, { second: "2-digit" }) });
    const detail = [taught, !active && tr("Not in use with this model"), tr("Lesson {id}", { id })].filter(Boolean).join(". ");
    return { id, title: `${index + 1}. ${source}`, detail };
  });
  described.reverse();
  redraw(byId("lessons"), described, () => described.length && card(tr("What it was taught"), described.map(item)));
}

function item({ id, title, detail }) {
  const undo = async () => {
    const consequence = tr("Such motion may raise false alarms again. A lesson cannot be brought back.");
    if (await ask(tr("Forget this lesson?"), [`${title}.`, consequence], tr("Yes, forget it"))) {
      await command("forget", { lesson: id }, tr("Forgotten."));
    }
  };
  return text("div.item", text("div.row", titled(title, detail), button(tr("Undo"), undo)));
}
