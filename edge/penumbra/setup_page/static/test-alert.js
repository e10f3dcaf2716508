// A test alert, and how far it is known to have come.

import { button, byId, card, redraw, text } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { announce, command, node } from "./node.js";
import { moment } from "./words.js";

let sent = null; // {id, time}, of the last test from this page

export function showTestAlert(state) {
  const outcome = sent && outcomeOf(state);
  redraw(byId("test-alert"), "once", () =>
    card(
      tr("Does an alert reach you?"),
      text("p", tr("A test goes the whole way that a real alert would, and may ring every contact.")),
      button(tr("Send a test alert"), sendTest),
      text("div.outcome"),
    ),
  );
  redraw(byId("test-alert").querySelector(".outcome"), outcome, () => outcome && text(...outcome));
}

async function sendTest() {
  const done = await command("test");
  sent = done && !node.trouble ? { id: node.state.delivery.tests.at(-1)?.id, time: Date.now() } : null;
  announce();
}

function outcomeOf({ connected, delivery, status }) {
  const test = delivery.tests.find(({ id }) => id === sent.id);
  const time = moment(sent.time);
  if (test?.accepted && status.faults.includes("no_qos")) return ["p.note", tr("The test of {time} has left the camera, but this broker confirms nothing.", { time })];
  if (test?.accepted) return ["p.note.good", tr("The test of {time} reached the MQTT broker. Only the phones can show the rest: check that each rang.", { time })];
  if (!test || node.trouble) return ["p.note.bad", tr("The test of {time} may not have left the camera.", { time })];
  if (!connected) return ["p.note.bad", tr("The test of {time} has not left the camera: there is no link to the MQTT broker.", { time })];
  if (delivery.stuck) return ["p.note.bad", tr("The test of {time} has not left the camera: the MQTT broker does not take it.", { time })];
  return ["p.note", tr("The test of {time} is waiting for the MQTT broker.", { time })];
}
