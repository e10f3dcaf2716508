// Open alerts, and answering them.

import { answer, answerList, draftOf, recordButtons, thumbnail } from "./parts.js";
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
    this.coming = button(words.buttons.acknowledge, () => this.send("acknowledge"), "primary");
    const closing = Object.keys(CAUTIONS).map((action) => button(words.buttons[action], () => this.close(action)));
    this.buttons = text("div.buttons", this.coming, closing);
    // All that comes and goes lies below the buttons.
    this.element = text("article.card.alert", this.head, this.buttons, this.error, this.tail, this.picture);
  }

  async close(action) {
    const draft = draftOf(this.alert);
    const question = [CAUTIONS[action], text("label.field", "Note, if you like", draft)];
    if (await ask(this.alert.title, question, `Yes, ${words.buttons[action].toLowerCase()}`)) await this.send(action, draft);
    if (draft.value && !this.element.isConnected) toast("The alert has ended, and your note is not saved. “Add a note” in History still has it.", { bad: true });
  }

  async send(action, draft) {
    this.error.textContent = "";
    const problem = await answer(this.alert, action, draft);
    this.error.textContent = problem ?? "";
    if (problem && !this.element.isConnected) toast(problem, { bad: true });
  }

  show(alert, mayAnswer) {
    this.alert = alert;
    this.element.classList.toggle("ringing", alert.ringing);
    this.buttons.hidden = !mayAnswer;
    this.coming.disabled = alert.acknowledged;
    redraw(this.head, [alert.title, alert.text], ([title, sentence]) => [text("h2", title), text("p", sentence)]);
    redraw(this.tail, [alert.progress, alert.doubts, alert.earlier, alert.answers, mayAnswer], () => [
      text("p.progress", alert.progress),
      ...alert.doubts.map((doubt) => text("p.error", doubt)),
      answerList(alert),
      mayAnswer && recordButtons(alert, alert.acknowledged),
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
