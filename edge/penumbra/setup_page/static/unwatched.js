// When the node could not have seen a fall.

import { byId, card, redraw, text, titled } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { byViewersClock } from "./node.js";
import { BLIND } from "./warnings.js";
import { duration, moment } from "./words.js";

const OFF = {
  off: tr("The camera, or this page, was switched off."),
  cut_off: tr("The camera lost power or crashed. It may have watched for up to an hour of this time."),
};

const when = ({ at, trusted }) => (trusted ? moment(1000 * at) : tr("perhaps {time}", { time: moment(byViewersClock(1000 * at)) }));

function described({ cause, since, until }) {
  const paused = until ? tr("The camera was paused.") : tr("The camera is paused.");
  const why = cause === "paused" ? paused : (OFF[cause] ?? BLIND[cause] ?? tr("The camera cannot see."));
  if (!until) return [tr("Since {time}", { time: when(since) }), why];
  const isKnown = !(cause in OFF) || (since.trusted && until.trusted);
  const span = { length: duration(Math.round(until.at - since.at)), from: when(since), to: when(until) };
  return [isKnown ? tr("For {length}, from {from}", span) : tr("From {from} to {to}", span), why];
}

export function showUnwatched({ unwatched: { known_since, spells } }) {
  const [since, items] = [when(known_since), spells.map(described)];
  redraw(byId("unwatched"), [since, items], () =>
    card(
      items.length ? tr("When it was not watching") : tr("It has been watching"),
      items.map(([title, why]) => text("div.item", titled(title, why))),
      text("small", items.length
        ? tr("There was no other break of a minute or more since {since}. Earlier times are not on record.", { since })
        : tr("There was no break of a minute or more since {since}. Earlier times are not on record.", { since })),
    ),
  );
}
