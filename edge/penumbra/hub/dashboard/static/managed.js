// What the Manage tab shows, and sending a change to it.

import { someOf } from "./forms.js";
import { request } from "./hub.js";
import { byName } from "./parts.js";
import { byId } from "./shared/dom.js";
import { listed, tr } from "./shared/language.js";

export let managed = null;
let draw = () => {};
let latest = 0;

export const onManaged = (listener) => (draw = listener);

export async function loadManaged() {
  const turn = ++latest;
  try {
    const news = await request("/api/manage");
    if (turn !== latest) return;
    news.rooms.sort((a, b) => byName(a.node, b.node));
    managed = news;
    byId("manage-error").textContent = "";
    draw();
  } catch (refusal) {
    byId("manage-error").textContent = refusal.message;
  }
}

/** Call it as a dialog opens: the hub refuses the change if anything else has changed since. */
export function changer(kind) {
  const { version } = managed;
  return async (fields) => {
    try {
      await request(`/api/manage/${kind}`, { version, ...fields }, 20000);
    } finally {
      await loadManaged();
    }
  };
}

export const labelOf = (room) => [room.resident, room.name ?? room.node].filter(Boolean).join(", ");

function roomChoices() {
  if (!managed.is_all) return managed.own_rooms.map((name) => [name, name]);
  const sets = [...new Set(managed.rooms.flatMap((room) => [room.resident, ...room.groups]).filter(Boolean))].sort(byName);
  return [...sets.map((name) => [name, name]), ...managed.rooms.map((room) => [room.node, room.name ?? room.node])];
}

export const roomsField = (chosen) =>
  someOf(tr("Residents and rooms"), managed.is_all && tr("Choose none for all of them."), roomChoices(), chosen);

export function roomsInWords(names) {
  const labels = new Map(roomChoices());
  return names.length ? listed(names.map((name) => labels.get(name) ?? name)) : tr("All rooms");
}
