// What keeps the node from seeing a fall or from telling anyone, and what to do about it.

import { tr } from "./shared/language.js";
import { command, node } from "./node.js";
import { ask } from "./shared/dialog.js";
import { sentence } from "./words.js";

export const BLIND = {
  no_frames: tr("No pictures come from the camera."),
  slow: tr("The camera sends too few pictures."),
  certificate: tr("The camera's certificate has changed, so it is not given its password."),
  frozen: tr("The camera's picture is frozen."),
  dark: tr("It is too dark to see."),
  grainy: tr("The picture is too grainy to see a fall."),
  covered: tr("Something covers the lens."),
  disturbed: tr("The whole picture keeps changing."),
  flicker: tr("The picture flickers."),
  panning: tr("The camera keeps turning."),
  busy: tr("Too much of the picture keeps moving."),
  sideways: tr("The picture lies on its side."),
  moved: tr("The camera has been moved."),
};
const CANNOT_ALERT = tr("Cannot alert");
const DEAF_THRESHOLD = 0.9;

const goTo = (tab) => () => (location.hash = tab);

async function acceptCertificate() {
  const consequence = tr("Whatever answers at the camera's address gets its password. Accept only if you replaced, reset or updated the camera.");
  if (await ask(tr("Is this your camera?"), consequence, tr("Yes, accept it"))) {
    await command("accept_certificate", {}, tr("Accepted. Pictures should come back in a few seconds."));
  }
}

/** Worst first. Each has a `condition` of a word or two, `words`, `advice`, and perhaps an `offer`. */
export function warningsOf({ status, config, connected, delivery, calibration, blindness, zones_to_check }) {
  const blind = status.mode !== "paused" && blindness?.cause;
  const warnings = [
    blind && blind !== "moved" && {
      condition: tr("Cannot see"),
      words: BLIND[blind] ?? tr("The camera cannot see."),
      advice: sentence(blindness.remedy),
      offer: blind === "certificate" && tr("Accept the new certificate"),
      act: acceptCertificate,
    },
    !connected && {
      condition: CANNOT_ALERT,
      words: tr("No link to the MQTT broker."),
      advice: tr("Alerts wait in the camera until it is back. Check the network, and the machine that runs the broker."),
    },
    connected && delivery.stuck && !status.faults.includes("alerts_refused") && {
      condition: CANNOT_ALERT,
      words: tr("The MQTT broker does not take the camera's alerts."),
      advice: tr("They wait in the camera. “penumbra doctor” says why."),
    },
    config.fall_threshold >= DEAF_THRESHOLD && {
      condition: config.fall_threshold < 1 ? tr("Misses falls") : tr("Falls off"),
      words: config.fall_threshold < 1 ? tr("The fall threshold is so high that most falls are missed.") : tr("Fall detection is switched off."),
      advice: tr("Lower the fall threshold. Its default is {value}.", { value: node.about.schema.properties.fall_threshold.default }),
      offer: tr("Open the settings"),
      act: goTo("settings"),
    },
    zones_to_check && {
      condition: tr("Moved"),
      words: BLIND.moved,
      advice: tr("No zone is in force until you have checked them. Then calibrate again."),
      offer: tr("Check the zones"),
      act: goTo("zones"),
    },
    ...status.fault_details.filter(({ fault }) => fault !== "fall_threshold").map(faultWarning),
    calibration.interrupted && {
      condition: tr("Not calibrated"),
      words: tr("A calibration was cut short."),
      advice: tr("Nothing was changed."),
      offer: tr("See why"),
      act: goTo("calibrate"),
    },
  ].filter(Boolean);
  return warnings.sort((a, b) => (b.condition === CANNOT_ALERT) - (a.condition === CANNOT_ALERT));
}

function faultWarning({ fault, reason, remedy, dismissible }) {
  return {
    condition: fault === "alerts_refused" ? CANNOT_ALERT : tr("Fault"),
    words: reason,
    advice: remedy,
    offer: dismissible && tr("I have seen to it"),
    act: () => command("dismiss_faults", {}, tr("Marked as seen.")),
  };
}
