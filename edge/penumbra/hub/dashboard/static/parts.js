// What several tabs show alike.

import { element, text } from "./shared/dom.js";

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const byName = new Intl.Collator(undefined, { numeric: true }).compare;

export function thumbnail({ node, id }) {
  const src = `/api/thumbnail?${new URLSearchParams({ node, incident: id })}`;
  return element("img.thumbnail", { alt: "What the node saw", loading: "lazy", src });
}

export const answerList = (answers) =>
  text("ul.answers", answers.map(({ text: words, note }) => text("li", words, note && ` – “${note}”`)));

export const nameOf = (room) => (room.person ? `${room.person}, ${room.name}` : room.name);
