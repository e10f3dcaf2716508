// What several tabs show alike.

import { request } from "./hub.js";
import { ask } from "./shared/dialog.js";
import { button, element, text, toast } from "./shared/dom.js";

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const byName = new Intl.Collator(undefined, { numeric: true }).compare;

export function thumbnail({ node, id }) {
  const src = `/api/thumbnail?${new URLSearchParams({ node, incident: id })}`;
  return element("img.thumbnail", { alt: "What the node saw", loading: "lazy", src });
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
export async function answer(incident, action, draft) {
  let problem;
  try {
    await request("/api/answer", { node: incident.node, incident: incident.id, action, note: draft?.value ?? "" });
  } catch ({ status, message }) {
    if (status !== 409) return `${message} It may not have arrived, so please try again.`;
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
  const addNote = () => act(text("label.field", "Note", draftOf(incident)), "Yes, add it", "note", draftOf(incident));
  const takeBack = () => act("The last answer is undone, and the phones ring again.", "Yes, take it back", "take_back");
  return text("div.buttons.record", button("Add a note…", addNote), mayTakeBack && button("Take back…", takeBack));
}

export const nameOf = (room) => (room.person ? `${room.person}, ${room.name}` : room.name);
