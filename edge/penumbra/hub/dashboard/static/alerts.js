// Open alerts, and answering them.

import { answerList, byId, fill, make, thumbnail } from "./dom.js";
import { ask } from "./hub.js";
import { confirmed } from "./question.js";

const DEAF_MS = 700; // a button that has just come under the finger was not the one meant
const CLOSING = {
  resolve: ["All is well", "Close this alert only if you know that they are safe."],
  false_alarm: ["False alarm", "Close this alert only if you know that nobody needs help."],
};
const cards = new Map();

class Card {
  movedAt = performance.now();

  constructor() {
    this.head = make("div");
    this.tail = make("div");
    this.picture = make("div");
    this.error = make("p", "error");
    this.error.role = "alert";
    this.coming = this.button("acknowledge", "On my way", "main");
    const closing = Object.entries(CLOSING).map(([action, [label]]) => this.button(action, label));
    this.buttons = make("div", "row", this.coming, ...closing);
    // All that comes and goes lies below the buttons.
    this.element = make("article", "card alert", this.head, this.buttons, this.error, this.tail, this.picture);
  }

  button(action, label, className) {
    const button = make("button", className, label);
    button.onclick = () => performance.now() - this.movedAt > DEAF_MS && this.answer(action);
    return button;
  }

  async answer(action) {
    const { node, id, title } = this.alert;
    let note = "";
    if (action in CLOSING) {
      const [label, caution] = CLOSING[action];
      note = await confirmed(title, caution, label, { withNote: true });
      this.movedAt = performance.now();
      if (note === null) return;
    }
    this.error.textContent = "";
    try {
      await ask("/api/answer", { node, incident: id, action, note });
    } catch (refusal) {
      this.error.textContent = `${refusal.message} Your answer may not have arrived.`;
    }
  }

  show(alert, mayAnswer) {
    this.alert = alert;
    this.element.classList.toggle("ringing", alert.ringing);
    this.buttons.hidden = !mayAnswer;
    this.coming.disabled = alert.acknowledged;
    fill(this.head, [alert.title, alert.text], ([title, text]) => [make("h2", "", title), make("p", "", text)]);
    fill(this.tail, [alert.progress, alert.doubts, alert.answers], ([progress, doubts, answers]) => [
      make("p", "progress", progress),
      ...doubts.map((doubt) => make("p", "error", doubt)),
      answerList(answers),
    ]);
    fill(this.picture, alert.thumbnail, (has) => (has ? [thumbnail(alert)] : []));
  }

  noteMovement() {
    const { x, y, width } = this.buttons.getBoundingClientRect();
    const place = [x + scrollX, y + scrollY, width].map(Math.round).join();
    if (place !== this.place) [this.place, this.movedAt] = [place, performance.now()];
  }
}

new ResizeObserver(() => cards.forEach((card) => card.noteMovement())).observe(byId("alerts"));

// Returns the element of an alert that has just begun to ring, if there is one.
export function showAlerts(alerts, mayAnswer) {
  const open = new Map(alerts.map((alert) => [`${alert.node}/${alert.id}`, alert]));
  let news = null;
  for (const [key, card] of cards) {
    if (!open.has(key)) {
      card.element.remove();
      cards.delete(key);
    }
  }
  for (const [key, alert] of open) {
    if (!cards.has(key)) {
      cards.set(key, new Card());
      byId("alerts").append(cards.get(key).element);
    }
    const card = cards.get(key);
    if (alert.ringing && !card.alert?.ringing) news ??= card.element;
    card.show(alert, mayAnswer);
  }
  cards.forEach((card) => card.noteMovement());
  return news;
}

export function bringIntoView(element) {
  const top = element.getBoundingClientRect().top + scrollY - document.querySelector("header").offsetHeight;
  const before = scrollY;
  scrollTo(0, top - 12);
  if (scrollY !== before) cards.forEach((card) => (card.movedAt = performance.now()));
}
