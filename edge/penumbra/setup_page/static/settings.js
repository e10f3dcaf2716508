// A slider for each number that `config/set` takes, made from the node's own schema.

import { button, byId, card, element, redraw, text } from "./dom.js";
import { command, node, refresh, send } from "./node.js";
import { duration } from "./words.js";

const minutes = (...counts) => counts.map((count) => 60 * count);
const ROUND_SECONDS = [
  ...[1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 90],
  ...minutes(2, 3, 5, 10, 15, 20, 25, 30, 45, 60, 90, 120, 180, 240, 360, 480, 720, 1080, 1440),
];
const ROUND_FRACTIONS = Array.from({ length: 21 }, (_, step) => step / 20);

const sliders = new Map();

export function showSettings({ config }) {
  redraw(byId("settings-panel"), "once", () => {
    const numbers = Object.entries(node.about.schema.properties).filter(
      ([, schema]) => schema.type === "number" && "minimum" in schema && "maximum" in schema,
    );
    const group = (times) => numbers.filter(([key]) => isTime(key) === times).map(slider);
    return [
      card("Detection", group(false)),
      card("Timing", group(true)),
      card(
        "Privacy",
        text("p", "A pause switches the camera off. No fall is seen until it ends."),
        button("Pause for 30 minutes", () => command("mode", { mode: "paused", duration_s: 1800 })),
      ),
      text("div.card", button("Undo all changes", reset, "danger")),
    ];
  });
  for (const [key, show] of sliders) show(config[key]);
}

const isTime = (key) => key.endsWith("_s");

function reset() {
  const sure = confirm("Go back to the node's settings file? Zones and sizes set here are lost too.");
  return sure && command("reset_config", {}, "Back to the settings file.");
}

function slider([key, { title, description, minimum, maximum, default: usual }]) {
  const words = (value) => (isTime(key) ? duration(value) : value.toFixed(2));
  const input = element("input", { type: "range", id: key, min: 0, step: 1 });
  const output = text("output");
  const round = (isTime(key) ? ROUND_SECONDS : ROUND_FRACTIONS).filter(
    (value) => minimum < value && value < maximum,
  );
  let stops;
  let held = false;

  const label = () => {
    output.textContent = words(stops[input.value]);
    input.setAttribute("aria-valuetext", output.textContent);
  };
  sliders.set(key, (value) => {
    if (held) return;
    stops = [...new Set([minimum, ...round, maximum, usual, value])].sort((a, b) => a - b);
    input.max = stops.length - 1;
    input.value = stops.indexOf(value);
    label();
  });
  input.oninput = () => {
    held = true;
    label();
  };
  input.onchange = async () => {
    const value = stops[input.value];
    await send("config/set", { [key]: value }, `${title}: ${words(value)}`);
    held = false;
    await refresh(); // a refused value springs back
  };
  return text(
    "div.item",
    text(
      "div",
      text("div.row", element("label", { htmlFor: key }, text("strong", title)), output),
      input,
      text("small", `${description} Default:\u00a0${words(usual)}.`),
    ),
  );
}
