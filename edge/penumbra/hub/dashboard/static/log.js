// The Log tab: pauses, changed settings and troubles.

import { request } from "./hub.js";
import { byId, redraw, text } from "./shared/dom.js";
import { tr } from "./shared/language.js";

const CALM = ["watching", "trouble_over"];
const EVERY_MS = 3000;

const entry = ({ room, when, kind, text: sentence }) =>
  text(CALM.includes(kind) ? "li" : "li.lowered", text("strong", room), text("span.soft", when), text("p", sentence));

export async function loadLog() {
  try {
    const entries = await request("/api/protection");
    redraw(byId("entries"), entries, () => (entries.length ? entries.map(entry) : text("li", tr("Nothing is on record."))));
    byId("log-error").textContent = "";
  } catch (refusal) {
    byId("log-error").textContent = `${refusal.message} ${tr("Newer entries may be missing.")}`;
  }
}

setInterval(() => byId("log").offsetParent && loadLog(), EVERY_MS);
