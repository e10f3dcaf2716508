// A test alert, and how far it is known to have come.

import { button, byId, card, redraw, text } from "./shared/dom.js";
import { announce, command, node } from "./node.js";
import { moment } from "./words.js";

let sent = null; // {id, time}, of the last test from this page

export function showTestAlert(state) {
  const outcome = sent && outcomeOf(state);
  redraw(byId("test-alert"), "once", () =>
    card(
      "Does an alert reach you?",
      text("p", "A test goes the whole way that a real alert would, and may ring every contact."),
      button("Send a test alert", sendTest),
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
  const name = `The test of ${moment(sent.time)}`;
  if (test?.accepted && status.faults.includes("no_qos")) return ["p.note", `${name} has left the node, but this broker confirms nothing.`];
  if (test?.accepted) return ["p.note.good", `${name} reached the MQTT broker. Only the phones can show the rest: check that each rang.`];
  if (!test || node.trouble) return ["p.note.bad", `${name} may not have left the node.`];
  if (!connected) return ["p.note.bad", `${name} has not left the node: there is no link to the MQTT broker.`];
  if (delivery.stuck) return ["p.note.bad", `${name} has not left the node: the MQTT broker does not take it.`];
  return ["p.note", `${name} is waiting for the MQTT broker.`];
}
