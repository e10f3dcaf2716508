// Finds a zone's place from the motion that somebody makes there.

import { button, sleep, text, toast } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { get, node } from "./node.js";

const PREPARE_S = 10;
const PERFORM_S = 6;

/** Stands in for the `form` while it counts down. Resolves to a polygon, if it finds one. */
export async function findZone({ prepare, perform }, form) {
  const [count, order] = [text("span.count"), text("h2")];
  order.setAttribute("role", "status");
  const guide = text("div.card", text("div.row", order, count), button(tr("Stop"), () => guide.remove()));
  form.before(guide);
  form.hidden = true;
  scrollTo(0, 0);
  for (const [words, seconds] of [[prepare, PREPARE_S], [perform, PERFORM_S]]) {
    order.textContent = words;
    navigator.vibrate?.(200);
    const end = Date.now() + 1000 * seconds;
    while (guide.isConnected && Date.now() < end) {
      count.textContent = Math.ceil((end - Date.now()) / 1000);
      await sleep(0.1);
    }
  }
  const polygon = guide.isConnected && (await outline());
  guide.remove();
  form.hidden = false;
  return polygon;
}

async function outline() {
  const answer = await get(`outline/${PERFORM_S}`).catch(() => null);
  if (answer?.polygon) toast(tr("Found. Adjust it if you like, then save."));
  else toast(whyNot(answer), { bad: true });
  return answer?.polygon;
}

function whyNot(answer) {
  const { mode, blind } = node.state.status;
  if (!answer || node.trouble) return tr("The camera did not answer.");
  if (mode === "paused") return tr("The camera is paused.");
  if (blind && blind !== "moved") return tr("The camera cannot see at the moment.");
  return tr("No motion was seen. Is that place in the camera's view?");
}
