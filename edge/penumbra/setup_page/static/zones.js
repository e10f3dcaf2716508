// The list of zones, and the way into the editor.

import { button, byId, card, redraw, text, titled } from "./dom.js";
import { node } from "./node.js";
import { editShape, showZones, whenPicked } from "./shapes.js";
import { duration } from "./words.js";
import { zoneEditor } from "./zone-editor.js";
import { KINDS } from "./zone-kinds.js";

let open = null; // {zone, savedName}

whenPicked((name) => {
  const zone = node.state.config.zones.find((each) => each.name === name);
  if (document.body.dataset.tab === "zones") edit({ zone, savedName: name });
});

export function showZonesPanel({ config: { zones } }) {
  if (open && document.body.dataset.tab !== "zones") return edit(null);
  showZones("saved", zones.filter((zone) => zone.name !== open?.savedName));
  redraw(byId("zones-panel"), open ?? zones, () =>
    open ? zoneEditor(open.zone, open.savedName, () => edit(null)) : overview(zones),
  );
}

function edit(next) {
  open = next;
  editShape(null);
  showZonesPanel(node.state);
  scrollTo(0, 0);
}

function overview(zones) {
  const saved = zones.map((zone) => choice(zone, zone.name, summary(zone), zone.name));
  const fresh = Object.entries(KINDS).map(([kind, { title, name, effect }]) =>
    choice({ kind, name: freeName(name, zones) }, title, effect, null),
  );
  const full = zones.length >= node.about.schema.properties.zones.maxItems;
  return [
    zones.length && card("Zones", saved),
    card("Add a zone", full ? text("p", "There is no room for another. Delete one first.") : fresh),
  ];
}

function choice(zone, title, detail, savedName) {
  return button(titled(title, detail), () => edit({ zone, savedName }), `choice.${zone.kind}`);
}

function summary({ kind, limit_s, up_by }) {
  const limits = [limit_s && `alert after ${duration(limit_s)}`, up_by && `up by ${up_by.slice(0, 5)}`];
  return [KINDS[kind].title, ...limits].filter(Boolean).join(", ");
}

function freeName(wanted, zones) {
  let name = wanted;
  for (let n = 2; zones.some((zone) => zone.name === name); n++) name = `${wanted} ${n}`;
  return name;
}
