// Pausing, going away and resuming, and the cameras' questions.

import { field, input, select, showForm, toastRefusal } from "./forms.js";
import { request } from "./hub.js";
import { duration, roomChoices } from "./parts.js";
import { button, byId, redraw, text, toast } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { words } from "./shared/words.js";

const PAUSES_S = [900, 1800, 3600, 7200, 4 * 3600, 8 * 3600];
const PATIENCE_MS = 15000;
let state;

/** Says what the cameras confirmed, and throws what they did not. */
async function order(path, fields) {
  const outcomes = await request(path, fields, PATIENCE_MS);
  const said = (some) => some.map((each) => each.text).join(" ");
  if (outcomes.some((each) => !each.ok)) throw new Error(said(outcomes.sort((a, b) => a.ok - b.ok)));
  toast(said(outcomes.slice(0, 4)));
}

/** With several residents nothing is chosen at first, so that a slip cannot pause them all. */
function askFor(mode, title, content, fields, yes) {
  const isOneHome = new Set(state.rooms.map((room) => room.home)).size === 1;
  const rooms = Object.assign(select(roomChoices(state.rooms), isOneHome ? "all" : ""), { required: true });
  const send = () => order("/api/mode", { rooms: rooms.value, mode, ...fields() });
  return showForm(title, [state.rooms.length > 1 && field(tr("Rooms"), rooms), ...content], send, yes);
}

function pause() {
  const length = select(PAUSES_S.map((seconds) => [seconds, duration(seconds)]), 3600);
  const content = [field(tr("For how long"), length), text("p.note", tr("While a camera is paused, it reports no falls. The contacts are told."))];
  return askFor("paused", tr("Pause"), content, () => ({ duration_s: +length.value }), tr("Yes, pause"));
}

function away() {
  const day = input("", { type: "date", min: state.today });
  const content = [
    field(tr("Back on"), day, tr("Watching starts again at 20:00 on that day. Without a day, it starts when somebody walks in.")),
    text("p.note", tr("Nobody is rung about inactivity. Falls and calls for help still ring. The contacts are told.")),
  ];
  return askFor("away", words.modes.away, content, () => ({ until: day.value || null }), tr("Yes, away"));
}

const resume = () => askFor("watching", tr("Resume"), [], () => ({}), tr("Yes, resume"));

export function showModes(news) {
  const { rooms, user } = (state = news);
  const mayChange = user.role !== "onlooker" && rooms.length > 0;
  const mayResume = rooms.some((room) => room.mode && room.mode !== "watching");
  redraw(byId("modes"), [mayChange, mayResume], () =>
    mayChange && [mayResume && button(tr("Resume…"), resume, "primary"), button(tr("Pause…"), pause), button(tr("Away…"), away)],
  );
}

export function showQuestions({ questions, user }) {
  const mayAnswer = user.role !== "onlooker";
  const reply = ({ node, id }, yes) => () => order("/api/question", { node, question: id, yes }).catch(toastRefusal);
  const card = (question) =>
    text(
      "div.card.question",
      text("p", question.text),
      mayAnswer && text("div.buttons", button(words.answers.yes, reply(question, true)), button(words.answers.no, reply(question, false))),
    );
  redraw(byId("questions"), [questions, mayAnswer], () => questions.map(card));
}
