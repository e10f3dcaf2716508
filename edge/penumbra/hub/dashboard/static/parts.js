// What several tabs show alike.

import { request } from "./hub.js";
import { ask } from "./shared/dialog.js";
import { button, element, text, toast } from "./shared/dom.js";
import { locale, tr } from "./shared/language.js";

export const byName = new Intl.Collator(locale, { numeric: true }).compare;

export function duration(seconds) {
  if (seconds === null) return "–";
  if (seconds < 120) return tr("{count} s", { count: Math.round(seconds) });
  return seconds % 3600 ? tr("{count} min", { count: Math.round(seconds / 60) }) : tr("{count} h", { count: seconds / 3600 });
}

export function thumbnail({ node, id }) {
  const src = `/api/thumbnail?${new URLSearchParams({ node, incident: id })}`;
  return element("img.thumbnail", { alt: tr("What the camera saw"), loading: "lazy", src });
}

export const answerList = ({ earlier, answers }) =>
  text(
    "ul.answers",
    earlier.map((line) => text("li", line)),
    answers.map(({ text: words, note }) => text("li", words, note && ` – “${note}”`)),
  );

const drafts = new Map(); // by incident, so that a note outlasts its dialog and its card

export function draftOf({ node, id }) {
  const key = `${node}/${id}`;
  if (!drafts.has(key)) drafts.set(key, element("input", { type: "text", maxLength: 1000, autocomplete: "off" }));
  return drafts.get(key);
}

/** Resolves to nothing, or to what went wrong. A note that the hub has taken is no longer a draft. */
export async function answer(incident, action, draft, eta_s) {
  let problem;
  try {
    await request("/api/answer", { node: incident.node, incident: incident.id, action, note: draft?.value ?? "", eta_s });
  } catch ({ status, message }) {
    if (status !== 409) return `${message} ${tr("It may not have arrived, so please try again.")}`;
    problem = message;
  }
  if (draft) draft.value = "";
  return problem;
}

/** The buttons that add to an incident's record. `done` follows each. */
export function recordButtons(incident, mayTakeBack, done = () => {}) {
  const act = async (question, yes, action, draft) => {
    if (!(await ask(incident.title, question, yes))) return;
    const problem = await answer(incident, action, draft);
    if (problem) toast(problem, { bad: true });
    else done();
  };
  const addNote = () => act(text("label.field", tr("Note"), draftOf(incident)), tr("Yes, add it"), "note", draftOf(incident));
  const takeBack = () => act(tr("The last answer is undone, and the phones ring again."), tr("Yes, take it back"), "take_back");
  return [button(tr("Add a note…"), addNote), mayTakeBack && button(tr("Take back…"), takeBack)];
}

export const nameOf = (room) => (room.person ? `${room.person}, ${room.name}` : room.name);

/** The names by which a request can choose rooms, as [value, label]. */
export function roomChoices(rooms) {
  const groups = [...new Set(rooms.flatMap((room) => [...room.groups, room.person]).filter(Boolean))].sort(byName);
  const nodes = rooms.map((room) => [room.node, nameOf(room)]).sort(([, a], [, b]) => byName(a, b));
  return [["", tr("Choose…")], ["all", tr("All rooms")], ...groups.map((name) => [name, name]), ...nodes];
}
