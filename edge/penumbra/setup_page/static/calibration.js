// Calibration runs in the node, so it goes on while the phone's screen is off.

import { button, byId, card, element, redraw, text, titled } from "./dom.js";
import { node, send } from "./node.js";
import { showZones } from "./shapes.js";

const order = (what, fields, whenDone) => send("calibration", { do: what, ...fields }, whenDone);

const DOING = { lead_in: ". Get into place", measuring: ". Measuring" };

let lastPhase;

export function showCalibration({ calibration, config }) {
  const { phase, step, left_s, proposal = [] } = calibration;
  const panel = byId("calibrate-panel");
  redraw(panel, [phase, step, proposal, Boolean(config.person_size)], () => {
    if (phase === "idle") return introduction(config.person_size);
    return phase === "proposal" ? review(proposal) : stepCard(phase, step);
  });
  showProposedZones(proposal);
  if (lastPhase === "measuring" && phase !== lastPhase) navigator.vibrate?.(300);
  if (lastPhase !== phase && document.body.dataset.tab === "calibrate") scrollTo(0, 0);
  lastPhase = phase;
  if (phase === "lead_in" || phase === "measuring") {
    const { seconds } = node.about.steps[step];
    panel.querySelector(".count").textContent = left_s;
    panel.querySelector("progress").value = phase === "measuring" ? 1 - left_s / seconds : 0;
  }
}

function showProposedZones(proposal) {
  const shown = document.body.dataset.tab === "calibrate" ? proposal : [];
  const zones = shown.map(({ zone }, index) => zone && { ...zone, faint: !chosen().includes(index) });
  showZones("proposed", zones.filter(Boolean));
}

const chosen = () =>
  [...byId("calibrate-panel").querySelectorAll("input:checked")].map((box) => Number(box.value));

function introduction(calibrated) {
  const { steps } = node.about;
  const minutes = Math.ceil(steps.reduce((sum, step) => sum + step.lead_in_s + step.seconds, 0) / 60);
  return card(
    "Teach it this room",
    text("p", `About ${minutes} minutes of everyday things. Nobody has to fall.`),
    text("ol", steps.map((step) => text("li", step.title))),
    button(calibrated ? "Calibrate again" : "Start calibration", () => order("start"), "primary"),
    text("small", "Alerts stay on meanwhile. Nothing changes until you have seen the result and agreed."),
  );
}

function stepCard(phase, step) {
  const { steps } = node.about;
  const { title, instruction } = steps[step];
  const waiting = phase === "waiting";
  const stage = `Step ${step + 1} of ${steps.length}${DOING[phase] ?? ""}`;
  return text(
    "div.card",
    text("div.row", text("div", text("small", stage), text("h2", title)), !waiting && text("span.count")),
    !waiting && text("progress"),
    text("p", instruction),
    text(
      "div.buttons.finish",
      button("Cancel", () => order("discard"), "danger"),
      button(phase === "measuring" ? "Finish this step" : "Skip", () => order("end_step", { step })),
      waiting && button("I'm ready", () => order("begin_step", { step }), "primary"),
    ),
  );
}

function review(proposal) {
  const onchange = () => showProposedZones(proposal);
  const items = proposal.map(({ title, detail, caution, is_change, advised }, value) => {
    if (!is_change) return text("div.item", titled(title, detail));
    const box = element("input", { type: "checkbox", checked: advised, value, onchange });
    return text("div.item", text("label.tick", box, titled(title, detail)), caution && text("p.note", caution));
  });
  const apply = () => order("apply", { chosen: chosen() }, chosen().length ? "Applied." : "Nothing was changed.");
  const buttons = proposal.some((each) => each.is_change)
    ? [button("Discard", () => order("discard"), "danger"), button("Apply", apply, "primary")]
    : [button("Close", () => order("discard"))];
  // The buttons do not stay in view: the way to them leads past every item.
  return card("What it found", items, text("div.buttons", buttons));
}
