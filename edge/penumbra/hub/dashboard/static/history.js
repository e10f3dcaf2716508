// The History tab.

import { bars, dayName, timeline } from "./charts.js";
import { request } from "./hub.js";
import { answerList, byName, duration, recordButtons, thumbnail } from "./parts.js";
import { addMissed, removeMissed, reportButton } from "./report.js";
import { button, byId, offer, text } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { settleAfter } from "./shared/taps.js";

const form = byId("period");
let latest = 0;
let isCarer = false;

const OF_ONE_HOME = [
  [tr("Up and about"), "hours", [["up_h", "up"]]],
  [tr("In bed"), "hours", [["bed_h", "bed"]]],
  [tr("Trips at night"), "count", [["trips", "trips"]]],
];
const OF_ANY = [
  [tr("Falls with getting up again"), "count", [["got_up", "got_up"]]],
  [tr("Alerts"), "count", [["alerts", "alerts"]]],
  [tr("False alarms and missed falls"), "count", [["false_alarms", "up", tr("False alarms")], ["missed", "floor", tr("Missed falls")]]],
  [tr("Hours watched"), "hours", [["watched_h", "watched", tr("Watched")], ["blind_h", "blind", tr("Blind or offline")], ["paused_h", "paused", tr("Paused")]]],
];

function totals({ alerts, unanswered, false_alarms, false_alarms_per_day: rate, missed, median_response_s, slowest_response_s }) {
  return [
    [tr("Alerts"), alerts, unanswered && tr("Not answered: {count}", { count: unanswered })],
    [tr("False alarms"), false_alarms, rate !== null && tr("{rate} a day in each room", { rate: +rate.toFixed(2) })],
    [tr("Missed falls"), missed, tr("As carers entered them")],
    [tr("Median time to answer"), duration(median_response_s), slowest_response_s && tr("Slowest: {duration}", { duration: duration(slowest_response_s) })],
  ].map(([name, value, more]) => text("div.card", text("dd", `${value}`), text("dt", text("strong", name), more && text("small", more))));
}

function entry(incident) {
  const { title, text: sentence, response_s, unanswered, late_s } = incident;
  const buttons = [
    reportButton(incident),
    isCarer && recordButtons(incident, incident.can_take_back, loadHistory),
    isCarer && incident.is_missed && button(tr("Remove…"), async () => (await removeMissed(incident)) && loadHistory(), "danger"),
  ];
  const words = text(
    "div",
    text("h3", title),
    text("p", sentence),
    answerList(incident),
    unanswered && text("p.error", tr("Not answered.")),
    response_s !== null && text("p.soft", tr("First answered {duration} after it began.", { duration: duration(response_s) })),
    late_s && text("p.error", tr("The hub heard of it {duration} late.", { duration: duration(late_s) })),
    text("div.buttons.record", ...buttons),
  );
  return text("article.card.past-incident", words, incident.thumbnail && thumbnail(incident));
}

const weeklyNote = ({ from, note }) => [text("h3", tr("The week from {day}", { day: dayName(from) })), text("p", note.join(" "))];

export async function loadHistory() {
  const turn = ++latest;
  const query = new URLSearchParams([...new FormData(form)].filter(([, value]) => value));
  byId("export").href = `/api/incidents.csv?${query}`;
  let past, error = "";
  try {
    past = await request(`/api/history?${query}`, null, 30000);
  } catch (refusal) {
    error = refusal.message;
  }
  if (turn !== latest) return;
  byId("history-error").textContent = error;
  byId("past").hidden = !past;
  if (!past) return;
  byId("timeline").hidden = !past.timeline;
  if (past.timeline) byId("timeline").replaceChildren(...timeline(past.timeline, past.days.at(-1).date));
  byId("week").hidden = !past.week;
  if (past.week) byId("week").replaceChildren(...weeklyNote(past.week));
  byId("totals").replaceChildren(...totals(past.totals));
  const plots = past.timeline ? [...OF_ONE_HOME, ...OF_ANY] : OF_ANY;
  byId("plots").replaceChildren(...plots.map(([title, unit, series]) => bars(title, unit, past.days, series)));
  const remark = past.unlisted ? tr("Earlier incidents are in the export.") : !past.incidents.length && tr("None in this time.");
  settleAfter(() => byId("incidents").replaceChildren(...past.incidents.map(entry), text("p.soft", remark)));
}

let today = "";

export function offerHomes(state) {
  isCarer = state.user.role !== "onlooker";
  byId("missed").hidden = !isCarer || !state.rooms.length;
  byId("missed").onclick = () => addMissed(state, form.elements.home.value);
  const present = new Set(state.rooms.map((room) => room.home));
  const homes = [...state.homes]
    .sort((a, b) => present.has(b) - present.has(a) || byName(a, b))
    .map((home) => [home, present.has(home) ? home : tr("{name} (formerly)", { name: home })]);
  offer(form.elements.home, homes.length === 1 ? homes : [...homes, ["", tr("All homes")]]);
  // A page that was left on today follows it past midnight.
  if (state.today !== today && form.elements.day.value === today) form.elements.day.value = state.today;
  form.elements.day.max = today = state.today;
}

form.onchange = loadHistory;
form.onsubmit = (event) => event.preventDefault();
