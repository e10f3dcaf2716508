// The list of zones, the way into the editor, and their check after the camera has moved.

import { ask } from "./shared/dialog.js";
import { button, byId, card, redraw, text, titled } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { announce, command, node } from "./node.js";
import { editShape, showZones, whenPicked } from "./shapes.js";
import { duration, quoted } from "./words.js";
import { beginDraft, draft, isUnsaved, keepDraft } from "./zone-draft.js";
import { zoneEditor } from "./zone-editor.js";
import { KINDS } from "./zone-kinds.js";

const inView = () => document.body.dataset.tab === "zones";

whenPicked((name) => {
  const zone = node.state.config.zones.find((each) => each.name === name);
  if (inView()) edit(zone, zone);
});

export function showZonesPanel({ config: { zones }, status: { proposed_zones: proposed = [] }, zones_to_check }) {
  const open = inView() && draft.current;
  document.querySelector('nav a[href="#zones"]').classList.toggle("unsaved", isUnsaved());
  const saved = zones.filter((zone) => !open || zone.name !== open.was?.name);
  showZones("saved", saved.map((zone) => ({ ...zone, faint: zones_to_check?.includes(zone.name) })));
  showZones("suggested", inView() && !open ? proposed : []);
  redraw(byId("zones-panel"), open ? [open.begun, open.zone.kind] : [zones, zones_to_check, proposed], () => {
    editShape(null);
    return open ? zoneEditor(open, () => edit(null)) : overview(zones, zones_to_check, proposed);
  });
}

function edit(zone, was) {
  zone ? beginDraft(zone, was) : keepDraft(null);
  scrollTo(0, 0);
  announce();
}

function overview(zones, toCheck, proposed) {
  const saved = zones.map((zone) => {
    const detail = toCheck?.includes(zone.name) ? tr("Not redrawn since the camera moved") : summary(zone);
    return choice(zone, zone.name, detail, zone);
  });
  const fresh = Object.entries(KINDS).map(([kind, { title, name, effect }]) =>
    choice({ kind, name: freeName(name, zones) }, title, effect, null),
  );
  const full = zones.length >= node.about.schema.properties.zones.maxItems;
  return [
    toCheck && card(
      tr("The camera has been moved"),
      text("p", tr("No zone is in force. Walk to each, see whether its shape still lies on it, and redraw it if not.")),
      button(tr("Confirm the view"), () => confirmView(toCheck), "primary"),
    ),
    zones.length && card(tr("Zones"), saved),
    proposed.length && !full && card(
      tr("Where they often rest"),
      text("p", tr("The camera has seen somebody settle here, and get up unaided. Open one to make it a zone.")),
      proposed.map((zone) => choice(zone, zone.name, tr("Dashed in the picture. It mutes nothing yet"), null)),
    ),
    card(tr("Add a zone"), full ? text("p", tr("There is no room for another. Delete one first.")) : fresh),
  ];
}

async function confirmView(toCheck) {
  const stale = toCheck.length && [
    tr("Not redrawn since the camera moved: {names}.", { names: toCheck.map(quoted).join(", ") }),
    tr("If the zone of a bed or a television now lies on the floor, a fall there raises no alarm."),
  ];
  if (await ask(tr("Does every zone lie where it should?"), stale || tr("They will be in force again."), tr("Yes, they all do"))) {
    await command("confirm_zones", {}, tr("The zones are in force again."));
  }
}

function choice(zone, title, detail, was) {
  return button(titled(title, detail), () => edit(zone, was), `choice.${zone.kind}`);
}

function summary({ kind, limit_s, night_limit_s, back_within_s, up_by, on_floor }) {
  const limits = [
    on_floor && tr("on the floor"),
    limit_s && tr("alert after {time}", { time: duration(limit_s) }),
    night_limit_s && tr("at night after {time}", { time: duration(night_limit_s) }),
    back_within_s && tr("back within {time}", { time: duration(back_within_s) }),
    up_by && tr("up by {time}", { time: up_by.slice(0, 5) }),
  ];
  return [KINDS[kind].title, ...limits].filter(Boolean).join(", ");
}

function freeName(wanted, zones) {
  let name = wanted;
  for (let n = 2; zones.some((zone) => zone.name === name); n++) name = `${wanted} ${n}`;
  return name;
}
