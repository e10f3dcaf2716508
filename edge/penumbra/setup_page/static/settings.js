// A list of values for each number and time that `config/set` takes, made from the node's own schema.
// A swipe cannot move a list, as it can a slider.

import { ask } from "./shared/dialog.js";
import { button, byId, card, element, redraw, text } from "./shared/dom.js";
import { languageName, tr } from "./shared/language.js";
import { announce, command, node, send } from "./node.js";
import { language, languages, words as contract } from "./shared/words.js";
import { decimal, duration, SIGNED } from "./words.js";

const minutes = (...counts) => counts.map((count) => 60 * count);
const ROUND_SECONDS = [
  ...[1, 2, 3, 5, 10, 15, 20, 30, 45, 60, 90],
  ...minutes(2, 3, 5, 10, 15, 20, 25, 30, 45, 60, 90, 120, 180, 240, 360, 480, 720, 1080, 1440),
];
const ROUND_FRACTIONS = Array.from({ length: 21 }, (_, step) => step / 20);
const HALF_HOURS = Array.from({ length: 48 }, (_, half) => `${`${half >> 1}`.padStart(2, "0")}:${half % 2 * 3}0:00`);

const TIMERS = ["still", "in_bed_too_long", "unseen"];

const followers = new Map();

export function showSettings({ config }) {
  redraw(byId("settings-panel"), "once", () => {
    const all = Object.entries(node.about.schema.properties).map(([key, { anyOf, ...schema }]) => (
      { ...anyOf?.[0], ...schema, key, optional: Boolean(anyOf) }
    ));
    const numbers = all.filter((each) => each.type === "number" && "minimum" in each && "maximum" in each);
    const group = (times) => numbers.filter(({ key }) => isTime(key) === times).map(setting);
    const daily = all.filter(({ format }) => format === "time").map(setting);
    return [
      card(
        tr("Privacy"),
        text("p", tr("A pause switches the camera off. No fall is seen until it ends.")),
        button(tr("Pause for 30 minutes"), pause),
        button(tr("The resident's sheet"), () => location.assign(new URL("shared/resident-sheet.html", import.meta.url))),
      ),
      languageCard(),
      card(tr("Detection"), group(false)),
      card(tr("Timing"), group(true)),
      card(tr("Inactivity timers"), text("small", tr("A room may report falls only. Someone on the floor is always reported.")), TIMERS.map(timer)),
      daily.length > 0 && card(tr("Day and night"), daily),
      text("div.card", button(tr("Undo all changes"), reset, "danger")),
    ];
  });
  for (const [key, follow] of followers) follow(key in config ? config[key] : config.timers_off.includes(key));
}

const isTime = (key) => key.endsWith("_s");

async function pause() {
  const longer = node.state.status.mode === "paused" && tr("It is paused already. If that pause is longer, it stays.");
  if (await ask(tr("Switch the camera off?"), [tr("No fall is seen for 30 minutes, or until somebody resumes."), longer], tr("Yes, pause"))) {
    await command("mode", { mode: "paused", duration_s: 1800 });
  }
}

async function reset() {
  const consequence = tr("Every zone, size and value that was set here, by calibration or over MQTT is lost.");
  if (await ask(tr("Go back to the camera's settings file?"), consequence, tr("Yes, undo them all"))) {
    await command("reset_config", {}, tr("Back to the settings file."));
  }
}

/** What is lost by this change, if anything. */
function cost(key, from, to) {
  if (to === null) return tr("This limit will no longer apply.");
  if (key === "fall_threshold" && to === 1) return tr("This switches fall detection off.");
  if (key === "fall_threshold" && to > from) return tr("More falls will be missed.");
  if (key === "motion_sensitivity" && to < from) return tr("Faint motion will be missed, and a fall with it.");
  return isTime(key) && from !== null && to > from && tr("Help may come later.");
}

function languageCard() {
  const named = (code) => new Option(languageName(code), code, false, code === language);
  const select = element("select", { id: "language" }, languages.map(named));
  select.onchange = async () => {
    if (!(await send("config/set", { language: select.value, ...SIGNED }))) select.value = language;
  };
  return text(
    "div.card",
    text("div.row", element("label", { htmlFor: select.id }, text("strong", tr("Language"))), select),
    text("small", tr("The translations were made by a language model, and may have mistakes.")),
  );
}

function timer(name) {
  const { title } = contract.situations[name];
  const select = element("select", { id: `timer-${name}` }, new Option(tr("On"), "false"), new Option(tr("Off"), "true"));
  let asking = false;
  followers.set(name, (isOff) => asking || select.value === `${isOff}` || (select.value = isOff));
  select.onchange = async () => {
    const off = select.value === "true";
    asking = true;
    if (!off || (await ask(tr("Switch “{title}” off?", { title }), tr("This timer will no longer raise an alert."), tr("Yes, switch it off")))) {
      const others = node.state.config.timers_off.filter((each) => each !== name);
      await send("config/set", { timers_off: off ? [...others, name] : others, ...SIGNED }, `${title}: ${off ? tr("off") : tr("on")}`);
    }
    asking = false;
    announce();
  };
  return text("div.item", text("div.row", element("label", { htmlFor: select.id }, text("strong", title)), select));
}

function setting({ key, title, description, format, minimum, maximum, optional, default: usual }) {
  const words = (value) => {
    if (value === null) return tr("Off");
    if (format === "time") return value.slice(0, 5);
    return isTime(key) ? duration(value) : decimal(value, 2);
  };
  const select = element("select", { id: key });
  const between = (isTime(key) ? ROUND_SECONDS : ROUND_FRACTIONS).filter((value) => minimum < value && value < maximum);
  const round = format === "time" ? HALF_HOURS : [minimum, ...between, maximum];
  let asking = false;

  followers.set(key, (value) => {
    if (asking) return;
    const values = [...new Set([...round, usual, value])].filter((each) => each !== null);
    const stops = [...(optional ? [null] : []), ...values.sort((a, b) => (a < b ? -1 : 1))];
    redraw(select, stops, () => stops.map((stop) => new Option(words(stop), JSON.stringify(stop))));
    if (select.value !== JSON.stringify(value)) select.value = JSON.stringify(value);
  });
  select.onchange = async () => {
    const [from, to] = [node.state.config[key], JSON.parse(select.value)];
    asking = true;
    if (await ask(tr("{title}: from {from} to {to}?", { title, from: words(from), to: words(to) }), cost(key, from, to), tr("Yes, change it"))) {
      await send("config/set", { [key]: to, ...SIGNED }, `${title}: ${words(to)}`);
    }
    asking = false;
    announce(); // a value that was not taken springs back
  };
  return text(
    "div.item",
    text("div.row", element("label", { htmlFor: key }, text("strong", title)), select),
    text("small", `${description} ${tr("Default:\u00a0{value}.", { value: words(usual) })}`),
  );
}
