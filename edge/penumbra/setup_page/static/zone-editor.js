// The form for one zone, with the guide that finds its place from motion.

import { button, card, element, sleep, text, toast } from "./dom.js";
import { get, node, send } from "./node.js";
import { draw, editShape } from "./shapes.js";
import { duration } from "./words.js";
import { KINDS } from "./zone-kinds.js";

const PREPARE_S = 10;
const PERFORM_S = 6;
const LIMITS_S = [600, 1200, 1800, 3600, 7200, 14400, 28800, 43200];

/** `savedName` is null for a new zone. `close` is called when it is saved, deleted or left. */
export function zoneEditor(original, savedName, close) {
  const zone = { ...original };
  const kind = KINDS[zone.kind];
  const hidesMotion = zone.kind === "ignore" && savedName !== null;

  // The list is read at the last moment, so that a zone added on another phone is kept.
  const store = async (replacement, whenDone) => {
    const zones = [...node.state.config.zones];
    const index = zones.findIndex((each) => each.name === savedName);
    zones.splice(index < 0 ? zones.length : index, 1, ...replacement);
    if (await send("config/set", { zones }, whenDone)) close();
  };
  const save = button("Save", () => store([zone], "Zone saved."), "primary");
  const remove = () => confirm(`Delete “${savedName}”?`) && store([], "Zone deleted.");
  const advice = text("p");
  const update = () => {
    save.disabled = !zone.polygon || !zone.name;
    advice.textContent = zone.polygon
      ? "Drag the shape to move it, or a corner to reshape it."
      : "Let the camera find it, or drag across the picture to draw it.";
  };
  editShape(zone, update);
  update();

  const oninput = ({ target }) => {
    zone.name = target.value.trim();
    update();
  };
  const form = card(
    kind.title,
    advice,
    !hidesMotion && button("Find it for me", () => find(zone, form).then(update)),
    field("Name", element("input", { type: "text", value: zone.name, maxLength: 40, oninput })),
    kind.caution && text("p.note", kind.caution),
    kind.limit && limitField(zone, kind.limit),
    zone.kind === "rest" && upByField(zone),
    text(
      "div.buttons.finish",
      savedName !== null && button("Delete", remove, "danger"),
      button("Cancel", close),
      save,
    ),
  );
  return form;
}

const field = (label, control) => text("label.field", label, control);

function limitField(zone, { label, none }) {
  const limits = [...new Set([...LIMITS_S, zone.limit_s].filter(Boolean))].sort((a, b) => a - b);
  const options = limits.map((seconds) => new Option(duration(seconds), seconds));
  const onchange = ({ target }) => (zone.limit_s = Number(target.value) || null);
  const select = element("select", { onchange }, new Option(none, ""), options);
  select.value = zone.limit_s ?? "";
  return field(label, select);
}

function upByField(zone) {
  const oninput = ({ target }) => (zone.up_by = target.value || null);
  const input = element("input", { type: "time", value: zone.up_by?.slice(0, 5) ?? "", oninput });
  return field("Alert if still here at (optional)", input);
}

async function find(zone, form) {
  const [count, order] = [text("span.count"), text("h2")];
  order.setAttribute("role", "status");
  const guide = text("div.card", text("div.row", order, count), button("Stop", () => guide.remove()));
  form.before(guide);
  form.hidden = true;
  scrollTo(0, 0);
  const { prepare, perform } = KINDS[zone.kind];
  for (const [words, seconds] of [[prepare, PREPARE_S], [perform, PERFORM_S]]) {
    order.textContent = words;
    navigator.vibrate?.(200);
    const end = Date.now() + 1000 * seconds;
    while (guide.isConnected && Date.now() < end) {
      count.textContent = Math.ceil((end - Date.now()) / 1000);
      await sleep(0.1);
    }
  }
  if (guide.isConnected) {
    const { polygon } = await get(`outline/${PERFORM_S}`).catch(() => ({}));
    zone.polygon = polygon ?? zone.polygon;
    draw();
    if (polygon) toast("Found. Adjust it if you like, then save.");
    else toast("No motion was seen. Is that place in the camera's view?", { bad: true });
  }
  guide.remove();
  form.hidden = false;
}
