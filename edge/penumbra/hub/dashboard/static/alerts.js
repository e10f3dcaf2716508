// Open alerts, and answering them.

import { request } from "./hub.js";
import { answerList, thumbnail } from "./parts.js";
import { ask } from "./shared/dialog.js";
import { button, byId, element, redraw, text, toast } from "./shared/dom.js";
import { words } from "./shared/words.js";

const CAUTIONS = {
  resolve: "Close this alert only if you know that they are safe.",
  false_alarm: "Close this alert only if you know that nobody needs help.",
};
const cards = new Map();

class Card {
  constructor() {
    [this.head, this.tail, this.picture] = [text("div"), text("div"), text("div")];
    this.error = element("p.error", { role: "alert" });
    this.note = element("input", { type: "text", maxLength: 1000, autocomplete: "off" });
    this.coming = button(words.buttons.acknowledge, () => this.send("acknowledge"), "primary");
    const closing = Object.keys(CAUTIONS).map((action) => button(words.buttons[action], () => this.close(action)));
    this.buttons = text("div.buttons", this.coming, closing);
    // All that comes and goes lies below the buttons.
    this.element = text("article.card.alert", this.head, this.buttons, this.error, this.tail, this.picture);
  }

  async close(action) {
    const noteField = text("label.field", "Note, if you like", this.note);
    if (await ask(this.alert.title, [CAUTIONS[action], noteField], `Yes, ${words.buttons[action].toLowerCase()}`)) {
      await this.send(action, this.note.value);
    }
  }

  async send(action, note = "") {
    const { node, id } = this.alert;
    this.error.textContent = "";
    try {
      await request("/api/answer", { node, incident: id, action, note });
    } catch (refusal) {
      this.error.textContent = `${refusal.message} Your answer may not have arrived.`;
      // The alert has ended meanwhile, and its card has gone.
      if (!this.element.isConnected) toast(`${refusal.message}${note && ` Your note was not kept: “${note}”`}`, { bad: true });
    }
  }

  show(alert, mayAnswer) {
    this.alert = alert;
    this.element.classList.toggle("ringing", alert.ringing);
    this.buttons.hidden = !mayAnswer;
    this.coming.disabled = alert.acknowledged;
    redraw(this.head, [alert.title, alert.text], ([title, sentence]) => [text("h2", title), text("p", sentence)]);
    redraw(this.tail, [alert.progress, alert.doubts, alert.answers], ([progress, doubts, answers]) => [
      text("p.progress", progress),
      ...doubts.map((doubt) => text("p.error", doubt)),
      answerList(answers),
    ]);
    redraw(this.picture, alert.thumbnail, (has) => has && thumbnail(alert));
  }
}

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
  return news;
}

export function bringIntoView(element) {
  const top = element.getBoundingClientRect().top + scrollY - document.querySelector("header").offsetHeight;
  scrollTo(0, top - 12);
}
