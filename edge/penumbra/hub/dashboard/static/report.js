// An incident's report, which prints as one page, and falls that the camera missed.

import { field, input, select, showForm } from "./forms.js";
import { request } from "./hub.js";
import { nameOf } from "./parts.js";
import { button, byId, element, text } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { settleAfter } from "./shared/taps.js";

const open = ({ node, id }) => (location.hash = `#report?${new URLSearchParams({ node, incident: id })}`);
export const reportButton = (incident) => button(tr("Report"), () => open(incident));

export async function addMissed({ rooms, today, time }, home) {
  const own = rooms.filter((each) => each.home === home);
  const choices = (own.length ? own : rooms).map((each) => [each.node, nameOf(each)]);
  const room = Object.assign(select(choices.length > 1 ? [["", tr("Choose…")], ...choices] : choices), { required: true });
  const at = input(`${today}T${time}`, { type: "datetime-local", required: true });
  const content = [field(tr("Room"), room), field(tr("When it happened"), at), text("p.note", tr("This only adds to the history. It rings nobody."))];
  let entered;
  if (await showForm(tr("Missed fall"), content, async () => (entered = await request("/api/missed", { node: room.value, at: at.value })))) open(entered);
}

export const removeMissed = ({ title, node, id }) =>
  showForm(title, text("p", tr("The entry and its report are deleted for good.")), () => request("/api/remove-missed", { node, incident: id }), tr("Yes, remove"));

function enter(which, { title, entries }) {
  const area = (value) => element("textarea", { value, rows: 3, maxLength: 400 });
  const fields = {
    told: [tr("Who was told"), input(entries.told, { maxLength: 120 })],
    came: [tr("Who came"), input(entries.came, { maxLength: 80 })],
    came_at: [tr("When they came"), input(entries.came_at, { type: "datetime-local" })],
    floor_min: [tr("Minutes on the floor, if you know"), input(entries.floor_min, { type: "number", min: 0, max: 9999 })],
    injury: [tr("Injury"), area(entries.injury)],
    action: [tr("Action taken"), area(entries.action)],
  };
  const valueOf = ({ type, value }) => (type.startsWith("text") ? value : value || null);
  const changed = () => Object.entries(fields).filter(([key, [, control]]) => control.value !== `${entries[key] ?? ""}`);
  const send = () => request("/api/report", { ...which, ...Object.fromEntries(changed().map(([key, [, control]]) => [key, valueOf(control)])) });
  return showForm(title, Object.values(fields).map(([label, control]) => field(label, control)), send);
}

const sheet = ({ facts, lines, entries, as_of }) =>
  text(
    "article.card",
    text("h1", tr("Incident report")),
    text("dl", facts.flatMap(([name, value]) => [text("dt", name), text("dd", value)])),
    text("div.written", text("h3", tr("Injury")), text("p", entries.injury)),
    text("div.written", text("h3", tr("Action taken")), text("p", entries.action)),
    lines.length > 0 && text("div", text("h3", tr("Answers and notes")), lines.map((line) => text("p.line", line))),
    text("small", tr("As recorded on {when}.", { when: as_of }), " ", entries.by && tr("Last entry by {name}.", { name: entries.by })),
    text("p.signature", tr("Date and signature")),
  );

export async function loadReport(state) {
  const { hash } = location;
  const query = new URLSearchParams(hash.split("?")[1]);
  byId("report").replaceChildren();
  let parts;
  try {
    const report = await request(`/api/report?${query}`);
    const edit = async () => (await enter(Object.fromEntries(query), report)) && loadReport(state);
    const buttons = [state.user.role !== "onlooker" && button(tr("Enter details…"), edit), button(tr("Print"), () => print(), "primary")];
    parts = [text("div.buttons", buttons), sheet(report)];
  } catch (refusal) {
    parts = [text("p.error", refusal.message)];
  }
  if (hash === location.hash) settleAfter(() => byId("report").replaceChildren(...parts));
}
