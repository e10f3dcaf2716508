// The list of the node's vital signs.

import { byId, redraw, text } from "./shared/dom.js";
import { node } from "./node.js";
import { words } from "./shared/words.js";

const LONGEST_LAG_S = 2;
const HOTTEST_C = 80;

export function showHealth(state) {
  const signs = node.trouble ? [["Node", "Nothing is known", true]] : signsOf(state);
  redraw(byId("health"), signs, () =>
    signs.flatMap(([name, value, bad]) => [text("dt", name), text(bad ? "dd.bad" : "dd", value)]),
  );
}

/** Each is [name, value, whether that is bad]. */
function signsOf({ health, connected, delivery, blindness, status: { presence, mode } }) {
  const linkWords = delivery.stuck ? "Takes no alerts" : "Connected";
  const link = ["MQTT broker", connected ? linkWords : "Not connected", !connected || delivery.stuck];
  if (!health) return [link];
  const { lag_s, cpu_percent, temperature_c, under_voltage } = health;
  const place = words.presence[presence.state];
  // `health` may be 10 s old.
  const fps = mode === "paused" || blindness?.cause === "no_frames" ? 0 : health.fps;
  return [
    place && ["Person", presence.zone ? `${place}: ${presence.zone}` : place],
    link,
    ["Alerts waiting", `${delivery.waiting}`, delivery.stuck],
    ["Frames a second", fps.toFixed(0), fps === 0 || blindness?.cause === "slow"],
    ["Delay", `${lag_s.toFixed(1)} s`, lag_s > LONGEST_LAG_S],
    ["Processor", `${cpu_percent.toFixed(0)}% of a core`],
    temperature_c !== null && ["Temperature", `${temperature_c.toFixed(0)} °C`, temperature_c > HOTTEST_C],
    under_voltage && ["Power supply", "Too weak", true],
  ].filter(Boolean);
}
