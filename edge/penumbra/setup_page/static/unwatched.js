// When the node could not have seen a fall.

import { byId, card, redraw, text, titled } from "./shared/dom.js";
import { byViewersClock } from "./node.js";
import { BLIND } from "./warnings.js";
import { duration, moment } from "./words.js";

const OFF = {
  off: "The node, or this page, was switched off.",
  cut_off: "The node lost power or crashed. It may have watched for up to an hour of this time.",
};

const when = ({ at, trusted }) => (trusted ? moment(1000 * at) : `perhaps ${moment(byViewersClock(1000 * at))}`);

function described({ cause, since, until }) {
  const why = cause === "paused" ? `The camera ${until ? "was" : "is"} paused.` : (OFF[cause] ?? BLIND[cause] ?? "The camera cannot see.");
  if (!until) return [`Since ${when(since)}`, why];
  const isKnown = !(cause in OFF) || (since.trusted && until.trusted);
  return [isKnown ? `For ${duration(Math.round(until.at - since.at))}, from ${when(since)}` : `From ${when(since)} to ${when(until)}`, why];
}

export function showUnwatched({ unwatched: { known_since, spells } }) {
  const [since, items] = [when(known_since), spells.map(described)];
  redraw(byId("unwatched"), [since, items], () =>
    card(
      items.length ? "When it was not watching" : "It has been watching",
      items.map(([title, why]) => text("div.item", titled(title, why))),
      text("small", `There was no ${items.length ? "other " : ""}break of a minute or more since ${since}. Earlier times are not on record.`),
    ),
  );
}
