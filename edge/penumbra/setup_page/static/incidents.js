// Open and recent incidents, to answer, to review and to teach from.

import { button, byId, card, redraw, sleep, text, titled, toast } from "./dom.js";
import { command, get } from "./node.js";
import { GLOW, paint } from "./paint.js";
import { INCIDENTS, moment } from "./words.js";

const ENDINGS = {
  cancelled: "Got up in time",
  recovered: "Seen up again",
  resolved: "Resolved",
  false_alarm: "False alarm",
};

byId("test-alert").onclick = () => command("test", {}, "Test alert sent. Check that it arrives.");

export function showIncidents({ status, history }) {
  // An incident from before a restart is open, but has no history.
  const open = [...status.incidents].reverse().map((each) => ({
    ...history.find(({ incident }) => incident === each.incident),
    ...each,
  }));
  const ended = history.filter((each) => each.ended);
  const facts = [...open, ...ended].map((each) => ({ ...each, age_s: null }));
  redraw(byId("incidents"), facts, () => [
    open.length && card("Open now", open.map(item)),
    card(
      "Recent alerts",
      ended.length ? ended.map(item) : text("p", "None has ended since the node started."),
    ),
  ]);
}

function item({ incident, kind, since, age_s, confidence, ended, acknowledged, has_replay }) {
  const time = moment(age_s === undefined ? since : Date.now() - 1000 * age_s);
  const detail = confidence ? `${time}, confidence ${confidence.toFixed(2)}` : time;
  const standing = ended
    ? text("span.pill", ENDINGS[ended] ?? ended)
    : text("span.pill.bad", acknowledged ? "Help is coming" : "Open");
  const act = (label, name, whenDone, style) =>
    button(label, () => command(name, { incident }, whenDone), style);
  const screen = Object.assign(text("canvas.replay"), { hidden: true });
  return text(
    "div.item",
    text("div.row", titled(INCIDENTS[kind] ?? kind, detail), standing),
    screen,
    !ended &&
      text(
        "div.buttons",
        !acknowledged && act("I'm on my way", "acknowledge", "Reminders rest for a while.", "primary"),
        act("All is well now", "resolve", "Closed."),
        act("False alarm", "false_alarm", "Closed as a false alarm."),
      ),
    kind === "fall" &&
      text(
        "div.buttons",
        has_replay && button("Replay the motion", () => replay(incident, screen)),
        button("Teach: not a fall", () => teach(incident)),
      ),
  );
}

function teach(incident) {
  const sure = confirm("Are you sure that nobody fell? The same motion will no longer raise an alarm.");
  return sure && command("false_alarm", { incident, learn: true }, "Marked as a false alarm.");
}

async function replay(incident, screen) {
  const { grids } = await get(`replay/${encodeURIComponent(incident)}`).catch(() => ({}));
  if (!grids) return toast("That motion is no longer kept.", { bad: true });
  screen.hidden = false;
  for (const grid of grids) {
    paint(screen, grid, GLOW);
    await sleep(0.1);
  }
  screen.hidden = true;
}
