// Why an incident rang, and why a near miss did not.

import { showDialog } from "./dialog.js";
import { button, text, toast } from "./dom.js";
import { get } from "./node.js";
import { duration } from "./words.js";

export const whyButton = (key, title) => button("Why?", () => explain(key, title));

async function explain(key, title) {
  let lines;
  try {
    ({ lines } = await get(`account/${encodeURIComponent(key)}`));
  } catch ({ status }) {
    return toast(status === 404 ? "Its reasons are no longer kept." : "The node did not answer.", { bad: true });
  }
  const line = ({ after_s, kind, words }) =>
    text(`li.${kind}`, text("b", after_s === null ? "later" : duration(after_s)), text("span", words));
  showDialog(title, text("ol.account", lines.map(line)));
}
