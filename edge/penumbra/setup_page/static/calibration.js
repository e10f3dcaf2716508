// Calibration runs in the node, so it goes on while the phone's screen is off.

import { ask } from "./shared/dialog.js";
import { button, byId, card, element, keep, recall, redraw, text, titled } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { node, send } from "./node.js";
import { showZones } from "./shapes.js";
import { moment } from "./words.js";

const order = (what, fields, whenDone) => send("calibration", { do: what, ...fields }, whenDone);

const DOING = { lead_in: tr("Get into place"), measuring: tr("Measuring") };
const INTERRUPTED = {
  restart: tr("The last calibration was cut short, because the camera restarted. Nothing was changed."),
  moved: tr("The last calibration was cut short, because the camera was moved. Nothing was changed."),
};

const TICKS = "calibration-ticks";

let lastPhase;

export function showCalibration({ calibration }) {
  const { phase, step, left_s, interrupted, proposal = [] } = calibration;
  const applied = calibration.applied && { ...calibration.applied, time: moment(calibration.applied.time) };
  const panel = byId("calibrate-panel");
  redraw(panel, [phase, step, proposal, applied, interrupted], () => {
    if (phase === "idle") return [interrupted && apology(interrupted), applied && record(applied), introduction(applied)];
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

function apology(cause) {
  return text("div.card", text("p.note", INTERRUPTED[cause]), button(tr("Dismiss"), () => order("discard")));
}

function record({ id, time, changes }) {
  const undo = async () => {
    const consequence = tr("What it changed goes back. Your own zones, and whatever you have changed since, stay.");
    if (await ask(tr("Undo the calibration of {time}?", { time }), consequence, tr("Yes, undo it"))) {
      await order("undo", { id }, tr("The calibration is undone."));
    }
  };
  return card(
    tr("Calibrated {time}", { time }),
    text("ul", changes.map((change) => text("li", change))),
    button(tr("Undo this calibration"), undo, "danger"),
  );
}

async function giveUp() {
  if (await ask(tr("Give up this calibration?"), tr("What it has measured is lost."), tr("Yes, give it up"))) await order("discard");
}

function introduction(calibrated) {
  const { steps } = node.about;
  const minutes = Math.ceil(steps.reduce((sum, step) => sum + step.lead_in_s + step.seconds, 0) / 60);
  return card(
    tr("Teach it this room"),
    text("p", tr("About {minutes} minutes of everyday things. Nobody has to fall.", { minutes })),
    text("ol", steps.map((step) => text("li", step.title))),
    button(calibrated ? tr("Calibrate again") : tr("Start calibration"), () => order("start"), "primary"),
    text("small", tr("Alerts stay on meanwhile. Nothing changes until you have seen the result and agreed.")),
  );
}

function stepCard(phase, step) {
  const { steps } = node.about;
  const { title, instruction } = steps[step];
  const waiting = phase === "waiting";
  const stage = [tr("Step {step} of {steps}", { step: step + 1, steps: steps.length }), DOING[phase]].filter(Boolean).join(". ");
  const end = async () => {
    const [question, yes] = phase === "measuring" ? [tr("Cut “{title}” short?", { title }), tr("Yes, finish it")] : [tr("Skip “{title}”?", { title }), tr("Yes, skip it")];
    if (await ask(question, tr("The camera will know less of this room."), yes)) await order("end_step", { step });
  };
  return text(
    "div.card",
    text("div.row", text("div", text("small", stage), text("h2", title)), !waiting && text("span.count")),
    !waiting && text("progress"),
    text("p", instruction),
    text(
      "div.buttons",
      waiting && button(tr("I'm ready"), () => order("begin_step", { step }), "primary.wide"),
      button(tr("Cancel"), giveUp, "danger"),
      button(phase === "measuring" ? tr("Finish this step") : tr("Skip"), end),
    ),
  );
}

function review(proposal) {
  // A reload must not tick again what was refused.
  const [shown, kept] = [JSON.stringify(proposal), recall(TICKS)];
  const ticked = kept?.shown === shown ? kept.chosen : null;
  const onchange = () => {
    keep(TICKS, { shown, chosen: chosen() });
    showProposedZones(proposal);
  };
  const items = proposal.map(({ title, detail, caution, is_change, advised }, value) => {
    if (!is_change) return text("div.item", titled(title, detail));
    const box = element("input", { type: "checkbox", checked: ticked?.includes(value) ?? advised, value, onchange });
    return text("div.item", text("label.tick", box, titled(title, detail)), caution && text("p.note", caution));
  });
  const apply = () =>
    order("apply", { chosen: chosen() }, chosen().length ? tr("Applied. You can undo it here.") : tr("Nothing was changed."));
  const buttons = proposal.some((each) => each.is_change)
    ? [button(tr("Discard"), giveUp, "danger"), button(tr("Apply"), apply, "primary")]
    : [button(tr("Close"), () => order("discard"))];
  // The buttons do not stay in view: the way to them leads past every item.
  return card(tr("What it found"), items, text("div.buttons", buttons));
}
