// The form for one zone.

import { ask } from "./shared/dialog.js";
import { button, card, element, text } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { announce, node, send } from "./node.js";
import { draw, editShape } from "./shapes.js";
import { duration } from "./words.js";
import { isUnsaved, keepDraft } from "./zone-draft.js";
import { findZone } from "./zone-guide.js";
import { KINDS } from "./zone-kinds.js";

const LIMITS_S = [600, 1200, 1800, 3600, 7200, 14400, 28800, 43200];
const DOORS = ["exit", "front_door"];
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
  const save = button(tr("Save"), async () => {
    if (draft.was && !isUnsaved()) return close();
    // Another phone may change the zone while the question is open. Then it is asked again.
    for (let agreed; String(consequences(asSaved(draft))) !== String(agreed); ) {
      agreed = consequences(asSaved(draft));
      if (!(await ask(tr("Save “{name}”?", { name: asSaved(draft).name }), agreed, tr("Yes, save it")))) return;
    }
    await store(zone, tr("Zone saved."));
  }, "primary");
  const remove = async () => {
    if (await ask(tr("Delete “{name}”?", { name: draft.was.name }), kind.without, tr("Yes, delete it"))) await store(null, tr("Zone deleted."));
  };
  const cancel = async () => {
    if (!isUnsaved() || (await ask(tr("Drop your changes?"), tr("They have not been saved."), tr("Yes, drop them")))) close();
  };

  const advice = text("p");
  const undo = button(tr("Undo move"), () => setShape(earlierShapes.pop()));
  const afresh = button(tr("Redraw"), () => reshape(undefined));
  const update = () => {
    keepDraft();
    save.disabled = !zone.polygon || !zone.name;
    afresh.disabled = !zone.polygon;
    undo.disabled = !earlierShapes.length;
    advice.textContent = zone.polygon ? tr("Drag the shape, or one of its corners.") : tr("Drag across the picture to draw it.");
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
    text("div.buttons.tools", !hidesMotion && button(tr("Find it for me"), find), afresh, undo),
    DOORS.includes(zone.kind) && doorField(zone),
    kind.limit && limitField(zone, "limit_s", kind.limit),
    kind.limit && limitField(zone, "night_limit_s", { label: tr("At night, instead"), none: tr("The same as by day") }),
    zone.kind === "rest" && limitField(zone, "back_within_s", { label: tr("At night, alert if they are not back in it after"), none: tr("No limit") }),
    zone.kind === "rest" && upByField(zone),
    zone.kind === "rest" && onFloorField(zone),
    field(tr("Name"), element("input", { type: "text", value: zone.name, maxLength: 40, oninput })),
    text("div.buttons", draft.was && button(tr("Delete"), remove, "danger"), button(tr("Cancel"), cancel), save),
  );
  form.oninput = form.onchange = update;
  return form;
}

/** The node lays the edited fields over the zone that it has now. */
function asSaved({ zone, was }) {
  if (!was) return zone;
  const alike = node.state.config.zones.filter(({ kind }) => kind === was.kind);
  const same = (key, one, other) => JSON.stringify(one[key] ?? null) === JSON.stringify(other[key] ?? null);
  const now = alike.find((each) => same("name", each, was)) ?? alike.find((each) => same("polygon", each, was));
  return { ...(now ?? was), ...Object.fromEntries(Object.entries(zone).filter(([key]) => !same(key, zone, was))) };
}

function limitsInWords({ kind, limit_s, night_limit_s, back_within_s, up_by }) {
  const { config } = node.state;
  const { usual, inWords, rooms } = KINDS[kind].limit;
  const roomsLimit = !config.timers_off.includes(usual.timer) && duration(config[usual.setting]);
  const night = (seconds) => ({ from: config.night_from.slice(0, 5), to: config.night_until.slice(0, 5), time: duration(seconds) });
  return [
    limit_s ? inWords(duration(limit_s)) : `${tr("It has no time limit of its own.")} ${rooms(roomsLimit)}`,
    night_limit_s && tr("At night, from {from} to {to}, the limit is {time} instead.", night(night_limit_s)),
    back_within_s && tr("At night, from {from} to {to}, alert if they are not back in it after {time}.", night(back_within_s)),
    up_by && tr("Alert if they are still here at {time}.", { time: up_by.slice(0, 5) }),
  ];
}

function consequences(zone) {
  const { polygon, on_floor } = zone;
  const { saving, limit } = KINDS[zone.kind];
  const twice = polygon.reduce((sum, [x, y], index) => {
    const [nextX, nextY] = polygon[(index + 1) % polygon.length];
    return sum + x * nextY - nextX * y;
  }, 0);
  const share = Math.abs(twice) / 2;
  return [
    on_floor ? tr("This bed lies on the floor, so nobody who lies in this zone is reported as being on the floor.") : saving,
    share > LARGE_SHARE && tr("It is large: {share}% of the picture.", { share: Math.round(100 * share) }),
    ...(limit ? limitsInWords(zone) : []),
    node.state.zones_to_check && tr("Since the camera was moved, the other zones still have to be checked."),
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

function doorField(zone) {
  const onchange = ({ target }) => {
    Object.assign(zone, { kind: target.value, limit_s: null, night_limit_s: null });
    keepDraft();
    announce();
  };
  const select = element("select", { onchange }, DOORS.map((kind) => new Option(KINDS[kind].title, kind)));
  select.value = zone.kind;
  return field(tr("Kind of door"), select);
}

function onFloorField(zone) {
  const onchange = ({ target }) => (zone.on_floor = target.value === "true");
  const select = element("select", { onchange }, new Option(tr("No, it is raised"), "false"), new Option(tr("Yes, as a mattress or futon does"), "true"));
  select.value = Boolean(zone.on_floor);
  return field(tr("Does it lie on the floor?"), select);
}

function upByField(zone) {
  const oninput = ({ target }) => (zone.up_by = target.value || null);
  const input = element("input", { type: "time", value: zone.up_by?.slice(0, 5) ?? "", oninput });
  return field(tr("Alert if still here at (optional)"), input);
}
