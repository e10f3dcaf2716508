// The list of the node's vital signs.

import { byId, redraw, text } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { node } from "./node.js";
import { decimal } from "./words.js";
import { words } from "./shared/words.js";

const LONGEST_LAG_S = 2;
const HOTTEST_C = 80;

export function showHealth(state) {
  const signs = node.trouble ? [[tr("Camera"), tr("Nothing is known"), true]] : signsOf(state);
  redraw(byId("health"), signs, () =>
    signs.flatMap(([name, value, bad]) => [text("dt", name), text(bad ? "dd.bad" : "dd", value)]),
  );
}

/** Each is [name, value, whether that is bad]. */
function signsOf({ health, connected, delivery, blindness, status: { presence, mode } }) {
  const linkWords = delivery.stuck ? tr("Takes no alerts") : tr("Connected");
  const link = [tr("MQTT broker"), connected ? linkWords : tr("Not connected"), !connected || delivery.stuck];
  if (!health) return [link];
  const { lag_s, cpu_percent, temperature_c, under_voltage } = health;
  const place = words.presence[presence.state];
  // `health` may be 10 s old.
  const fps = mode === "paused" || blindness?.cause === "no_frames" ? 0 : health.fps;
  return [
    place && [tr("Person"), presence.zone ? `${place}: ${presence.zone}` : place],
    link,
    [tr("Alerts waiting"), `${delivery.waiting}`, delivery.stuck],
    [tr("Frames a second"), fps.toFixed(0), fps === 0 || blindness?.cause === "slow"],
    [tr("Delay"), `${decimal(lag_s, 1)} s`, lag_s > LONGEST_LAG_S],
    [tr("Processor"), tr("{share}% of a core", { share: Math.round(cpu_percent) })],
    temperature_c !== null && [tr("Temperature"), `${temperature_c.toFixed(0)} °C`, temperature_c > HOTTEST_C],
    under_voltage && [tr("Power supply"), tr("Too weak"), true],
  ].filter(Boolean);
}
