// The Nodes tab: versions, the values in force, and one request to a group of rooms.

import { request } from "./hub.js";
import { byName, nameOf } from "./parts.js";
import { ask } from "./shared/dialog.js";
import { byId, offer, redraw, text } from "./shared/dom.js";

const form = byId("group");
const { rooms: chooser, key, value } = form.elements;

let shown;

export function showNodes(state) {
  const { rooms, user } = (shown = state);
  form.hidden = user.role === "onlooker";
  const names = (list) => [...new Set(list.filter(Boolean))].sort(byName).map((name) => [name, name]);
  const groups = names(rooms.flatMap((room) => [...room.groups, room.person]));
  const nodes = rooms.map((room) => [room.node, nameOf(room)]).sort(([, a], [, b]) => byName(a, b));
  offer(chooser, [["", "Choose…"], ["all", "All rooms"], ...groups, ...nodes]);
  const rows = rooms.map((room) => [
    nameOf(room),
    room.label,
    key.value in room.settings ? `${room.settings[key.value] ?? "off"}` : "–",
    (room.version ?? "Not reported") + (room.model ? `, model ${room.model}` : ""),
    room.fps === null ? "–" : room.fps.toFixed(0),
  ]);
  byId("in-force").textContent = `“In force” is each node’s present value of: ${key.selectedOptions[0].text}`;
  redraw(byId("fleet"), rows, () => rows.map((cells) => text("tr", ...cells.map((cell) => text("td", cell)))));
}

key.onchange = () => showNodes(shown);

async function send(path, fields, question, done) {
  if (!(await ask(chooser.selectedOptions[0].text, question, "Yes, send it"))) return;
  const unanswered = `no answer. It may still be done${fields.values ? ": see “In force” below" : ""}`;
  const show = (...items) => byId("results").replaceChildren(...items);
  show(text("li", "Waiting for the nodes…"));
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
  send("/api/settings", { values }, `Set “${key.selectedOptions[0].text}” to ${value.value}?`, "set");
};

byId("test").onclick = () => {
  if (!chooser.reportValidity()) return;
  send("/api/test", {}, "Each of these rooms will ring its contacts’ phones.", "raised a test. See whether the phones ring");
};
