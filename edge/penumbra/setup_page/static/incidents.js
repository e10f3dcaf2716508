// Open and recent incidents, to answer, to review and to teach from.

import { button, byId, card, redraw, sleep, text, titled, toast } from "./dom.js";
import { command, get } from "./node.js";
import { GLOW, paint } from "./paint.js";
import { incidentTitle, moment } from "./words.js";

const ENDINGS = {
  cancelled: "Got up in time",
  recovered: "Seen up again",
  resolved: "Resolved",
  false_alarm: "False alarm",
};

byId("test-alert").onclick = () => command("test", {}, "Test alert sent. Check that it arrives.");

export function showIncidents({ status, history, lessons }) {
  const taught = new Set(lessons?.lessons.map(({ id }) => id));
  const known = history.map((each) => ({ ...each, taught: taught.has(each.incident) }));
  // An incident from before a restart is open, but has no history.
  const open = [...status.incidents].reverse().map((each) => ({
    ...known.find(({ incident }) => incident === each.incident),
    ...each,
  }));
  const ended = known.filter((each) => each.ended);
  const facts = [...open, ...ended].map((each) => ({ ...each, age_s: null }));
  redraw(byId("incidents"), facts, () => [
    open.length && card("Open now", open.map(item)),
    ended.length && card("Recent alerts", ended.map(item)),
    !facts.length && card("Recent alerts", text("p", "None since the node started.")),
  ]);
}

function item(facts) {
  const { incident, kind, since, age_s, confidence, ended, acknowledged, has_replay, taught } = facts;
  const time = moment(age_s === undefined ? since : Date.now() - 1000 * age_s);
  const detail = confidence ? `${time}, confidence\u00a0${confidence.toFixed(2)}` : time;
  const standing = ended
    ? text("span.pill", taught ? "Taught" : (ENDINGS[ended] ?? ended))
    : text("span.pill.bad", acknowledged ? "Help is coming" : "Open");
  const act = (label, name, whenDone, style) =>
    button(label, () => command(name, { incident }, whenDone), style);
  const screen = Object.assign(text("canvas.replay"), { hidden: true });
  const answers = [
    !acknowledged && act("I'm on my way", "acknowledge", "Reminders rest for a while.", "primary.wide"),
    act("All is well now", "resolve", "Closed."),
    act("False alarm", "false_alarm", "Closed as a false alarm."),
  ];
  const teachable = ended && kind === "fall" && !taught;
  return text(
    "div.item",
    text("div.row", titled(incidentTitle(facts), detail), standing),
    text(
      "div.buttons",
      ended ? [] : answers,
      has_replay && button("Replay", () => replay(incident, screen), ended ? "" : "wide"),
      teachable && button("Teach: not a fall", () => teach(incident)),
    ),
    screen,
  );
}

function teach(incident) {
  const sure = confirm("Are you sure that nobody fell? The same motion will no longer raise an alarm.");
  return sure && command("false_alarm", { incident, learn: true }, "Learnt. You can undo it below.");
}

async function replay(incident, screen) {
  const { grids } = await get(`replay/${encodeURIComponent(incident)}`).catch(() => ({}));
  if (!grids) return toast("That motion is no longer kept.", { bad: true });
  screen.hidden = false;
  screen.scrollIntoView({ block: "nearest" });
  for (const grid of grids) {
    paint(screen, grid, GLOW);
    await sleep(0.1);
  }
  screen.hidden = true;
}
