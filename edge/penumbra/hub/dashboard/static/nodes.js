// The Cameras tab: versions, the values in force, and one request to a group of rooms.

import { request } from "./hub.js";
import { nameOf, roomChoices } from "./parts.js";
import { ask } from "./shared/dialog.js";
import { byId, offer, redraw, text } from "./shared/dom.js";
import { locale, tr } from "./shared/language.js";

const form = byId("group");
const { rooms: chooser, key, value } = form.elements;

let shown;

export function showNodes(state) {
  const { rooms, user } = (shown = state);
  form.hidden = user.role === "onlooker";
  offer(chooser, roomChoices(rooms));
  const rows = rooms.map((room) => [
    nameOf(room),
    room.label,
    key.value in room.settings ? room.settings[key.value]?.toLocaleString(locale) ?? tr("Off") : "–",
    [room.version ?? "–", room.model && tr("model {name}", { name: room.model })].filter(Boolean).join(", "),
    room.fps === null ? "–" : room.fps.toFixed(0),
  ]);
  byId("in-force").textContent = tr("“In force” is each camera’s present value of: {setting}", { setting: key.selectedOptions[0].text });
  redraw(byId("fleet"), rows, () => rows.map((cells) => text("tr", ...cells.map((cell) => text("td", cell)))));
}

key.onchange = () => showNodes(shown);

async function send(path, fields, question, done) {
  if (!(await ask(chooser.selectedOptions[0].text, question, tr("Yes, send it")))) return;
  const unanswered = tr("The camera did not answer. It may still take the change.");
  const show = (...items) => byId("results").replaceChildren(...items);
  show(text("li", tr("Waiting for the cameras…")));
  try {
    const results = await request(path, { rooms: chooser.value, ...fields });
    results.sort((a, b) => Boolean(a.ok) - Boolean(b.ok));
    show(...results.map(({ room, ok, error }) => text(ok ? "li" : "li.error", `${room}: ${ok ? done : error ?? unanswered}`)));
  } catch (refusal) {
    show(text("li.error", refusal.message));
  }
}

form.onsubmit = (event) => {
  event.preventDefault();
  const values = { [key.value]: value.valueAsNumber };
  send("/api/settings", { values }, tr("Set “{setting}” to {value}?", { setting: key.selectedOptions[0].text, value: value.valueAsNumber }), tr("It is set."));
};

byId("test").onclick = () => {
  if (!chooser.reportValidity()) return;
  send("/api/test", {}, tr("Each of these rooms will ring its contacts’ phones."), tr("A test has begun. See whether the phones ring."));
};
