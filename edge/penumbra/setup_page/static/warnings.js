// What keeps the node from seeing a fall or from telling anyone, and what to do about it.

import { command, node } from "./node.js";
import { ask } from "./shared/dialog.js";
import { sentence } from "./words.js";

export const BLIND = {
  no_frames: "No pictures come from the camera.",
  slow: "The camera sends too few pictures.",
  certificate: "The camera's certificate has changed, so it is not given its password.",
  frozen: "The camera's picture is frozen.",
  dark: "It is too dark to see.",
  grainy: "The picture is too grainy to see a fall.",
  covered: "Something covers the lens.",
  disturbed: "The whole picture keeps changing.",
  flicker: "The picture flickers.",
  panning: "The camera keeps turning.",
  busy: "Too much of the picture keeps moving.",
  sideways: "The picture lies on its side.",
  moved: "The camera has been moved.",
};
const DEAF_THRESHOLD = 0.9;

const goTo = (tab) => () => (location.hash = tab);

async function acceptCertificate() {
  const consequence = "Whatever answers at the camera's address gets its password. Accept only if you replaced, reset or updated the camera.";
  if (await ask("Is this your camera?", consequence, "Yes, accept it")) {
    await command("accept_certificate", {}, "Accepted. Pictures should come back in a few seconds.");
  }
}

/** Worst first. Each has a `condition` of a word or two, `words`, `advice`, and perhaps an `offer`. */
export function warningsOf({ status, config, connected, delivery, calibration, blindness, zones_to_check }) {
  const blind = status.mode !== "paused" && blindness?.cause;
  const warnings = [
    blind && blind !== "moved" && {
      condition: "Cannot see",
      words: BLIND[blind] ?? "The camera cannot see.",
      advice: sentence(blindness.remedy),
      offer: blind === "certificate" && "Accept the new certificate",
      act: acceptCertificate,
    },
    !connected && {
      condition: "Cannot alert",
      words: "No link to the MQTT broker.",
      advice: "Alerts wait in the node until it is back. Check the network, and the machine that runs the broker.",
    },
    connected && delivery.stuck && !status.faults.includes("alerts_refused") && {
      condition: "Cannot alert",
      words: "The MQTT broker does not take the node's alerts.",
      advice: "They wait in the node. “penumbra doctor” says why.",
    },
    config.fall_threshold >= DEAF_THRESHOLD && {
      condition: config.fall_threshold < 1 ? "Misses falls" : "Falls off",
      words: config.fall_threshold < 1 ? "The fall threshold is so high that most falls are missed." : "Fall detection is switched off.",
      advice: `Lower the fall threshold. Its default is ${node.about.schema.properties.fall_threshold.default}.`,
      offer: "Open the settings",
      act: goTo("settings"),
    },
    zones_to_check && {
      condition: "Moved",
      words: BLIND.moved,
      advice: "No zone is in force until you have checked them. Then calibrate again.",
      offer: "Check the zones",
      act: goTo("zones"),
    },
    ...status.fault_details.filter(({ fault }) => fault !== "fall_threshold").map(faultWarning),
    calibration.interrupted && {
      condition: "Not calibrated",
      words: "A calibration was cut short.",
      advice: "Nothing was changed.",
      offer: "See why",
      act: goTo("calibrate"),
    },
  ].filter(Boolean);
  return warnings.sort((a, b) => (b.condition === "Cannot alert") - (a.condition === "Cannot alert"));
}

function faultWarning({ fault, reason, remedy, dismissible }) {
  return {
    condition: fault === "alerts_refused" ? "Cannot alert" : "Fault",
    words: reason,
    advice: remedy,
    offer: dismissible && "I have seen to it",
    act: () => command("dismiss_faults", {}, "Marked as seen."),
  };
}
