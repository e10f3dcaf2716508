// Whether the node is watching: the header, the banners and the list of vital signs.

import { button, byId, redraw, text } from "./dom.js";
import { command, node } from "./node.js";
import { incidentTitle, moment } from "./words.js";

const TROUBLE = {
  lost: "The node does not answer. What you see here is out of date.",
  refused: "This address no longer works. Run “penumbra page” on the node for the new one.",
};
const BLIND = {
  no_frames: "No pictures come from the camera. Check its cable and power.",
  frozen: "The camera's picture is frozen. Unplug it and plug it in again.",
  dark: "It is too dark to see. A night light helps.",
  covered: "Something covers the lens.",
  disturbed: "The whole picture keeps changing. Is the camera shaking?",
  moved: "The camera has been moved. Check the zones, confirm, and calibrate again.",
};
const FAULTS = {
  disk: "The node cannot write to its card, so a restart would lose alerts.",
  name_clash: "Another node has the same name. Rename one of them.",
  alert_program: "The node's alert program fails. Its log says why.",
  clock: "The node does not know the time of day, so it cannot tell if somebody is up late.",
};
const PRESENCE = {
  unknown: "Nobody seen yet",
  in_room: "In the room",
  resting: "Resting",
  out_of_view: "Out of view",
  elsewhere: "In another room",
};
const SLOWEST_FPS = 5;
const LONGEST_LAG_S = 2;
const HOTTEST_C = 80;

export function showHealth(state) {
  const [style, words] = condition(state);
  Object.assign(byId("condition"), { className: `pill ${style}` });
  redraw(byId("condition"), words, () => words);
  const notices = node.trouble ? [{ words: TROUBLE[node.trouble], bad: true }] : noticesOf(state);
  redraw(byId("banners"), notices, () => notices.map(banner));
  const signs = state ? signsOf(state) : [];
  redraw(byId("health"), signs, () =>
    signs.flatMap(([name, value, bad]) => [text("dt", name), text(bad ? "dd.bad" : "dd", value)]),
  );
}

function condition(state) {
  if (node.trouble) return ["bad", "No answer"];
  const { incidents, mode, blind } = state.status;
  if (incidents.length) return ["bad", "Alert"];
  if (mode === "paused") return ["warn", "Paused"];
  if (blind) return ["warn", blind === "moved" ? "Moved" : "Cannot see"];
  if (!state.connected) return ["warn", "Cannot alert"];
  return ["good", mode === "away" ? "Away" : "Watching"];
}

function noticesOf({ status, connected }) {
  const newest = status.incidents.at(-1);
  const elsewhere = document.body.dataset.tab !== "alerts";
  const paused = status.mode === "paused";
  const until = status.mode_until ? ` until ${moment(status.mode_until)}` : "";
  return [
    newest && elsewhere && { words: incidentTitle(newest), bad: true, offer: "Review" },
    paused && { words: `The camera is paused${until}.`, offer: "Resume" },
    !paused && status.blind && {
      words: BLIND[status.blind] ?? `The camera cannot see: ${status.blind}.`,
      offer: status.blind === "moved" && "Confirm",
    },
    !connected && { words: "No link to the MQTT broker. Alerts wait here until it is back." },
    ...status.faults.map((fault) => ({ words: FAULTS[fault] ?? `Fault: ${fault}.` })),
  ].filter(Boolean);
}

const OFFERS = {
  Review: () => (location.hash = "alerts"),
  Resume: () => command("mode", { mode: "watching" }, "Watching again."),
  Confirm: () => command("confirm_zones", {}, "The zones are in force again."),
};

function banner({ words, bad, offer }) {
  return text(bad ? "div.banner.bad" : "div.banner", words, offer && button(offer, OFFERS[offer]));
}

/** Each is [name, value, whether that is bad]. */
function signsOf({ health, connected, status: { presence } }) {
  const link = ["MQTT broker", connected ? "Connected" : "Not connected", !connected];
  if (!health) return [link];
  const { fps, lag_s, outbox_depth, cpu_percent, temperature_c, under_voltage } = health;
  const place = PRESENCE[presence.state];
  return [
    place && ["Person", presence.zone ? `${place}: ${presence.zone}` : place],
    link,
    ["Waiting to be sent", `${outbox_depth}`, outbox_depth > 0 && !connected],
    ["Frames a second", fps.toFixed(0), fps < SLOWEST_FPS],
    ["Delay", `${lag_s.toFixed(1)} s`, lag_s > LONGEST_LAG_S],
    ["Processor", `${cpu_percent.toFixed(0)}% of a core`],
    temperature_c !== null && ["Temperature", `${temperature_c.toFixed(0)} °C`, temperature_c > HOTTEST_C],
    under_voltage && ["Power supply", "Too weak", true],
  ].filter(Boolean);
}
