// The form for one zone.

import { ask } from "./dialog.js";
import { button, card, element, text } from "./dom.js";
import { node, send } from "./node.js";
import { draw, editShape } from "./shapes.js";
import { duration } from "./words.js";
import { isUnsaved, keepDraft } from "./zone-draft.js";
import { findZone } from "./zone-guide.js";
import { KINDS } from "./zone-kinds.js";

const LIMITS_S = [600, 1200, 1800, 3600, 7200, 14400, 28800, 43200];
const LARGE_SHARE = 0.3;

/** `close` is called when the draft is saved, deleted or given up. */
export function zoneEditor(draft, close) {
  const { zone } = draft;
  const kind = KINDS[zone.kind];
  const hidesMotion = zone.kind === "ignore" && draft.was && !node.state.zones_to_check;
  const earlierShapes = [];

  const store = async (edited, whenDone) => {
    if (await send("zone", { was: draft.was, zone: edited }, whenDone)) close();
  };
  const save = button("Save", async () => {
    if (draft.was && !isUnsaved()) return close();
    if (await ask(`Save “${zone.name}”?`, consequences(zone), "Yes, save it")) await store(zone, "Zone saved.");
  }, "primary");
  const remove = async () => {
    if (await ask(`Delete “${draft.was.name}”?`, kind.without, "Yes, delete it")) await store(null, "Zone deleted.");
  };
  const cancel = async () => {
    if (!isUnsaved() || (await ask("Drop your changes?", "They have not been saved.", "Yes, drop them"))) close();
  };

  const advice = text("p");
  const undo = button("Undo move", () => setShape(earlierShapes.pop()));
  const afresh = button("Redraw", () => reshape(undefined));
  const update = () => {
    keepDraft();
    save.disabled = !zone.polygon || !zone.name;
    afresh.disabled = !zone.polygon;
    undo.disabled = !earlierShapes.length;
    advice.textContent = zone.polygon ? "Drag the shape, or one of its corners." : "Drag across the picture to draw it.";
  };
  const setShape = (polygon) => {
    zone.polygon = polygon;
    draw();
    update();
  };
  const reshape = (polygon) => {
    earlierShapes.push(zone.polygon);
    setShape(polygon);
  };
  editShape(zone, (before) => {
    earlierShapes.push(before);
    update();
  });
  update();

  const find = async () => {
    const polygon = await findZone(kind, form);
    if (polygon) reshape(polygon);
  };
  const oninput = ({ target }) => (zone.name = target.value.trim());
  // Save comes last and does not float, so that it covers nothing and the way to it leads past all.
  const form = card(
    kind.title,
    kind.caution && text("p.note", kind.caution),
    advice,
    text("div.buttons.tools", !hidesMotion && button("Find it for me", find), afresh, undo),
    kind.limit && limitField(zone, "limit_s", kind.limit),
    kind.limit && limitField(zone, "night_limit_s", { label: "At night, instead", none: "The same as by day" }),
    zone.kind === "rest" && limitField(zone, "back_within_s", { label: "At night, alert if they are not back in it after", none: "No limit" }),
    zone.kind === "rest" && upByField(zone),
    field("Name", element("input", { type: "text", value: zone.name, maxLength: 40, oninput })),
    text("div.buttons", draft.was && button("Delete", remove, "danger"), button("Cancel", cancel), save),
  );
  form.oninput = form.onchange = update;
  return form;
}

function consequences({ kind, polygon, limit_s }) {
  const { saving, limit } = KINDS[kind];
  const twice = polygon.reduce((sum, [x, y], index) => {
    const [nextX, nextY] = polygon[(index + 1) % polygon.length];
    return sum + x * nextY - nextX * y;
  }, 0);
  const share = Math.abs(twice) / 2;
  return [
    saving,
    share > LARGE_SHARE && `It is large: ${Math.round(100 * share)}% of the picture.`,
    limit && (limit_s ? `${limit.label} ${duration(limit_s)}.` : limit.unlimited),
    node.state.zones_to_check && "Since the camera was moved, the other zones still have to be checked.",
  ];
}

const field = (label, control) => text("label.field", label, control);

function limitField(zone, key, { label, none }) {
  const limits = [...new Set([...LIMITS_S, zone[key]].filter(Boolean))].sort((a, b) => a - b);
  const options = limits.map((seconds) => new Option(duration(seconds), seconds));
  const onchange = ({ target }) => (zone[key] = Number(target.value) || null);
  const select = element("select", { onchange }, new Option(none, ""), options);
  select.value = zone[key] ?? "";
  return field(label, select);
}

function upByField(zone) {
  const oninput = ({ target }) => (zone.up_by = target.value || null);
  const input = element("input", { type: "time", value: zone.up_by?.slice(0, 5) ?? "", oninput });
  return field("Alert if still here at (optional)", input);
}
