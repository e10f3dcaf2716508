// Open alerts, and answering them.

import { answer, answerList, draftOf, duration, recordButtons, thumbnail } from "./parts.js";
import { ask } from "./shared/dialog.js";
import { button, byId, element, redraw, text, toast } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { words } from "./shared/words.js";

const CLOSINGS = {
  resolve: [tr("Close this alert only if you know that they are safe."), tr("Yes, all is well")],
  false_alarm: [tr("Close this alert only if you know that nobody needs help. The camera will try to learn from it."), tr("Yes, false alarm")],
};
const JOURNEYS_S = [300, 900, 1800, 3600];
const cards = new Map();

class Card {
  constructor() {
    [this.head, this.tail, this.picture] = [text("div"), text("div"), text("div")];
    this.error = element("p.error", { role: "alert" });
    this.coming = button(words.buttons.acknowledge, () => this.send("acknowledge"), "primary");
    const closing = Object.keys(CLOSINGS).map((action) => button(words.buttons[action], () => this.close(action)));
    this.buttons = text("div.buttons", this.coming, closing);
    // All that comes and goes lies below the buttons.
    this.element = text("article.card.alert", this.head, this.buttons, this.error, this.tail, this.picture);
  }

  async close(action) {
    const draft = draftOf(this.alert);
    const [caution, yes] = CLOSINGS[action];
    const question = [caution, text("label.field", tr("Note, if you like"), draft)];
    if (await ask(this.alert.title, question, yes)) await this.send(action, draft);
    if (draft.value && !this.element.isConnected) toast(tr("The alert has ended, and your note is not saved. “Add a note” in History still has it."), { bad: true });
  }

  async send(action, draft, etaS) {
    this.error.textContent = "";
    const problem = await answer(this.alert, action, draft, etaS);
    this.error.textContent = problem ?? "";
    if (problem && !this.element.isConnected) toast(problem, { bad: true });
  }

  journeys() {
    const buttons = JOURNEYS_S.map((seconds) => button(duration(seconds), () => this.send("acknowledge", null, seconds)));
    return text("div", text("small", tr("How long will you need?")), text("div.buttons.record", buttons));
  }

  show(alert, mayAnswer) {
    this.alert = alert;
    this.element.classList.toggle("ringing", alert.ringing);
    this.buttons.hidden = !mayAnswer;
    this.coming.disabled = alert.is_mine;
    const mayDecline = alert.is_mine || (alert.ringing && !alert.is_declined);
    redraw(this.head, [alert.title, alert.text], ([title, sentence]) => [text("h2", title), text("p", sentence)]);
    redraw(this.tail, [alert.progress, alert.doubts, alert.earlier, alert.answers, alert.is_mine, mayDecline, mayAnswer], () => [
      text("p.progress", alert.progress),
      mayAnswer && alert.is_mine && this.journeys(),
      ...alert.doubts.map((doubt) => text("p.error", doubt)),
      answerList(alert),
      mayAnswer && text("div.buttons.record", mayDecline && button(tr("I cannot go"), () => this.send("decline")), recordButtons(alert, alert.acknowledged)),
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
