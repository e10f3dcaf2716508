// The live picture: salience, tracks and still bodies, over the floor and where people have been.

import { byId, place, text } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { get, node, post, repeat, send } from "./node.js";
import { FLOOR, GLOW, STILL, TRACE, paint } from "./paint.js";
import { ACTIONS, POSTURES } from "./words.js";

const EDGE = 0.02;
const SMALL_PERSON = 0.2;
const ADVICE_VIEWS = 12;
const ATTENDED_MS = 15 * 60_000;

let advice = [];
let touchedAt = Date.now();

export function startLive() {
  byId("clear-coverage").onclick = () => send("coverage/clear", {});
  // A page that was only left open must not hide a knock to the camera.
  addEventListener("pointerdown", () => (touchedAt = Date.now()), true);
  repeat(2, () => document.body.dataset.tab === "aim" && Date.now() - touchedAt < ATTENDED_MS && post("aiming", {}));
  repeat(0.1, async () => {
    if (byId("picture").offsetParent) show(await get("live").catch(() => ({})));
  });
}

function show({ view, coverage, still }) {
  const bodies = still?.bodies ?? [];
  if (view) document.body.style.setProperty("--aspect", view.aspect);
  if (coverage) paint(byId("coverage"), coverage, TRACE);
  paint(byId("floor"), node.state?.floor, FLOOR);
  paint(byId("silhouettes"), still?.silhouettes, STILL);
  paint(byId("salience"), view?.grid, GLOW);
  byId("tracks").replaceChildren(
    ...bodies.map(({ box, posture }) => outline(box, POSTURES[posture] ?? tr("still"), `.still.${posture}`)),
    ...(view?.tracks ?? []).map(({ box, label }) => outline(box, ACTIONS[label] ?? label)),
  );
  byId("hint").textContent = hint(view);
}

function outline([left, top, right, bottom], words, style = "") {
  const box = text(`div.track${style}${top < 0.08 ? ".high" : ""}`, words && text("span", words));
  return place(box, { left, top, width: right - left, height: bottom - top });
}

/** Advice shows only once it has held for about a second. */
function hint(view) {
  if (node.trouble) return tr("No news from the camera");
  if (node.state?.status.mode === "paused") return tr("The camera is paused");
  if (!view) return node.state?.blindness?.cause === "no_frames" ? tr("No signal from the camera") : tr("Waiting for a picture");
  const latest = view.tracks.length ? adviceFor(view.tracks) : tr("Nothing is moving");
  advice = [...advice, latest].slice(-ADVICE_VIEWS);
  return advice.every((each) => each === latest) ? latest : "";
}

function adviceFor(tracks) {
  const walker = tracks.find((track) => track.label === "walk");
  if (!walker || document.body.dataset.tab !== "aim") return "";
  const [, top, , bottom] = walker.box;
  if (top < EDGE && bottom > 1 - EDGE) return tr("Too close to see all of you");
  if (bottom > 1 - EDGE) return tr("Your feet are out of view here");
  if (top < EDGE) return tr("Your head is out of view here");
  return bottom - top < SMALL_PERSON ? tr("You look very small from here") : "";
}
