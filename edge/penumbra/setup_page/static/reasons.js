// Why an incident rang, and why a near miss did not.

import { showDialog } from "./shared/dialog.js";
import { button, text, toast } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { get } from "./node.js";
import { duration } from "./words.js";

const DECISIONS = ["ring", "veto", "quiet"];

export const whyButton = (key, title) => button(tr("Why?"), () => explain(key, title));

async function explain(key, title) {
  let lines;
  try {
    ({ lines } = await get(`account/${encodeURIComponent(key)}`));
  } catch ({ status }) {
    return toast(status === 404 ? tr("Its reasons are no longer kept.") : tr("The camera did not answer."), { bad: true });
  }
  const line = ({ after_s, kind, words }) =>
    text(`li.${kind}`, text("b", after_s === null ? tr("later") : duration(after_s)), text("span", words));
  // The outcome comes first, since a long account does not fit a phone's screen.
  const decision = lines.findLast(({ kind }) => DECISIONS.includes(kind));
  showDialog(title, [decision && text("p.note", decision.words), text("ol.account", lines.map(line))]);
}
