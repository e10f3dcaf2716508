// The Nodes tab: versions, and one request to a group of rooms.

import { byId, byName, fill, make, offer } from "./dom.js";
import { ask } from "./hub.js";
import { confirmed } from "./question.js";

const form = byId("group");
const { rooms: chooser, key, value } = form.elements;

export function showNodes({ rooms, user }) {
  form.hidden = user.role !== "carer";
  const names = (list) => [...new Set(list.filter(Boolean))].sort(byName).map((name) => [name, name]);
  const groups = names(rooms.flatMap((room) => [...room.groups, room.person]));
  offer(chooser, [["", "Choose…"], ["all", "All rooms"], ...groups, ...names(rooms.map((room) => room.node))]);
  const rows = rooms.map((room) => [
    room.node,
    room.label,
    (room.version ?? "Not reported") + (room.model ? `, model ${room.model}` : ""),
    room.fps === null ? "–" : Math.round(room.fps),
  ]);
  fill(byId("fleet"), rows, () => rows.map((cells) => make("tr", "", ...cells.map((cell) => make("td", "", cell)))));
}

async function send(path, fields, question, done) {
  if ((await confirmed(chooser.selectedOptions[0].text, question, "Send")) === null) return;
  const show = (...items) => byId("results").replaceChildren(...items);
  show(make("li", "", "Waiting for the nodes…"));
  try {
    const results = await ask(path, { rooms: chooser.value, ...fields });
    results.sort((a, b) => Boolean(a.ok) - Boolean(b.ok));
    show(...results.map(({ room, ok, error }) => make("li", ok ? "" : "error", `${room}: ${ok ? done : error ?? "no answer"}`)));
  } catch (refusal) {
    show(make("li", "error", refusal.message));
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
