// Asks before anything that cannot be undone.

import { byId } from "./dom.js";

const DEAF_MS = 700; // so that a second tap cannot land on "yes"
const dialog = byId("question");
const yes = byId("question-yes");
const note = dialog.querySelector("input");
let openedAt = 0;
let timer;

const isDeaf = () => performance.now() - openedAt < DEAF_MS;
byId("question-no").onclick = () => isDeaf() || dialog.close();
yes.onclick = (event) => {
  if (isDeaf()) event.preventDefault();
};

// Resolves to the note, or to null for no.
export function confirmed(title, text, label, { withNote = false } = {}) {
  byId("question-title").textContent = title;
  byId("question-text").textContent = text;
  byId("question-note").hidden = !withNote;
  [yes.textContent, yes.disabled, note.value, dialog.returnValue] = [label, true, "", ""];
  clearTimeout(timer);
  timer = setTimeout(() => (yes.disabled = false), DEAF_MS);
  openedAt = performance.now();
  dialog.showModal();
  return new Promise((resolve) => {
    dialog.onclose = () => resolve(dialog.returnValue === "yes" ? note.value : null);
  });
}

export const dismiss = () => dialog.close();
