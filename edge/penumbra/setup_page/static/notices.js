// The header: whether the node is watching, and each alert, pause and warning.

import { closeDialog, showDialog } from "./shared/dialog.js";
import { button, byId, redraw, text, titled } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { byViewersClock, command, node } from "./node.js";
import { words as contract } from "./shared/words.js";
import { warningsOf } from "./warnings.js";
import { byUrgency, incidentTitle, moment, quoted } from "./words.js";

const TROUBLE = {
  lost: [tr("No answer"), tr("The camera does not answer. What you see here is out of date.")],
  hung: [tr("Not running"), tr("The camera has stalled and is not watching. If this lasts, unplug it and plug it in again.")],
  refused: [tr("Old address"), tr("This address no longer works. Run “penumbra page” on the camera for the new one.")],
};

export function showNotices(state) {
  const warnings = state && !node.trouble ? warningsOf(state) : [];
  showCondition(...condition(state, warnings));
  const notices = [
    state && alertNotice(state.status.incidents),
    node.trouble && { words: TROUBLE[node.trouble][1], bad: true },
    state && modeNotice(state.status),
    warningNotice(warnings),
    state && timersNotice(state.status),
  ].filter(Boolean);
  redraw(byId("banners"), notices, () => notices.map(banner));
}

function showCondition(style, words) {
  byId("condition").className = `pill ${style}`;
  redraw(byId("condition"), words, () => words);
}

function condition(state, warnings) {
  if (node.trouble) return ["bad", TROUBLE[node.trouble][0]];
  const { incidents, mode } = state.status;
  if (incidents.length) return ["bad", tr("Alert")];
  if (mode === "paused") return ["warn", tr("Paused")];
  if (warnings.length) return ["warn", warnings[0].condition];
  return mode === "away" ? ["warn", tr("Away")] : ["good", tr("Watching")];
}

function alertNotice(incidents) {
  if (!incidents.length) return null;
  const titles = byUrgency(incidents).map(incidentTitle);
  const counted = [...new Set(titles)].map((title) => {
    const count = titles.filter((each) => each === title).length;
    return count > 1 ? `${title} ×${count}` : title;
  });
  const review = () => {
    closeDialog();
    location.hash = "alerts";
    scrollTo(0, 0);
  };
  return { words: counted.join(" · "), bad: true, offer: tr("Review"), act: review };
}

function modeNotice({ mode, mode_until }) {
  const time = mode_until && moment(byViewersClock(mode_until));
  const words = {
    paused: time ? tr("The camera is paused until {time}.", { time }) : tr("The camera is paused."),
    away: time ? tr("Set to away until {time}: nobody is expected.", { time }) : tr("Set to away: nobody is expected."),
  }[mode];
  // An absence goes on after the pause that interrupted it.
  const act = () => (mode === "paused" ? command("end_pause", {}, tr("The camera is on again.")) : command("mode", { mode: "watching" }, tr("The camera is on duty again.")));
  return words && { words, offer: tr("Resume"), act };
}

function timersNotice({ timers_off }) {
  const titles = timers_off.map((name) => quoted(contract.situations[name].title));
  return titles.length && { words: tr("Timers that are off: {names}.", { names: titles.join(", ") }) };
}

/** One banner for all of them, so that they leave room for the page. */
function warningNotice(warnings) {
  if (!warnings.length) return null;
  const item = ({ words, advice, offer, act }) => {
    const accept = () => (closeDialog(), act());
    return text("div.item", titled(words, advice), offer && button(offer, accept));
  };
  return {
    words: warnings.map(({ words }) => words).join(" "),
    offer: warnings.length > 1 ? tr("{count} warnings", { count: warnings.length }) : tr("What to do"),
    act: () => void showDialog(tr("Warnings"), warningsOf(node.state).map(item)),
  };
}

function banner({ words, bad, offer, act }) {
  return text(bad ? "div.banner.bad" : "div.banner", text("span", words), offer && button(offer, act));
}

// A page that was out of view has asked for no news.
document.addEventListener("visibilitychange", () => showCondition("", tr("Connecting")));
