// The History tab.

import { bars, timeline } from "./charts.js";
import { request } from "./hub.js";
import { answerList, byName, counted, recordButtons, thumbnail } from "./parts.js";
import { byId, offer, text } from "./shared/dom.js";
import { settleAfter } from "./shared/taps.js";

const form = byId("period");
let latest = 0;
let isCarer = false;

const OF_ONE_HOME = [
  ["Up and about", " h", [["up_h", "up"]]],
  ["In bed", " h", [["bed_h", "bed"]]],
  ["Trips at night", "", [["trips", "trips"]]],
];
const OF_ANY = [
  ["Falls with getting up again", "", [["got_up", "got_up"]]],
  ["Alerts", "", [["alerts", "alerts"]]],
  ["Hours watched", " h", [["watched_h", "watched", "Watched"], ["blind_h", "blind", "Blind or offline"], ["paused_h", "paused", "Paused"]]],
];

function duration(seconds) {
  if (seconds === null) return "–";
  return seconds < 120 ? `${Math.round(seconds)} s` : `${Math.round(seconds / 60)} min`;
}

function totals({ alerts, unanswered, false_alarms, false_alarms_per_day, watched_days, median_response_s, slowest_response_s }) {
  return [
    [unanswered ? `Alerts, ${unanswered} of them not answered` : "Alerts", alerts],
    [`False alarms a day, each room (${false_alarms} in ${counted(+watched_days.toFixed(1), "day")} watched)`, false_alarms_per_day?.toFixed(2) ?? "–"],
    ["Median time to answer", duration(median_response_s)],
    ["Slowest answer", duration(slowest_response_s)],
  ].map(([name, value]) => text("div.card", text("dd", `${value}`), text("dt", name)));
}

function entry(incident) {
  const { title, text: sentence, response_s, unanswered, late_s } = incident;
  const words = text(
    "div",
    text("h3", title),
    text("p", sentence),
    answerList(incident),
    unanswered && text("p.error", "Not answered."),
    response_s !== null && text("p.soft", `First answered ${duration(response_s)} after it began.`),
    late_s && text("p.error", `The hub heard of it ${duration(late_s)} late.`),
    isCarer && recordButtons(incident, incident.can_take_back, loadHistory),
  );
  return text("article.card.past-incident", words, incident.thumbnail && thumbnail(incident));
}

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
  byId("totals").replaceChildren(...totals(past.totals));
  const plots = past.timeline ? [...OF_ONE_HOME, ...OF_ANY] : OF_ANY;
  byId("plots").replaceChildren(...plots.map(([title, unit, series]) => bars(title, unit, past.days, series)));
  const remark = past.unlisted ? `${past.unlisted} earlier ones are in the export.` : !past.incidents.length && "None in this time.";
  settleAfter(() => byId("incidents").replaceChildren(...past.incidents.map(entry), text("p.soft", remark)));
}

let today = "";

export function offerHomes(state) {
  isCarer = state.user.role !== "onlooker";
  const present = new Set(state.rooms.map((room) => room.home));
  const homes = [...state.homes]
    .sort((a, b) => present.has(b) - present.has(a) || byName(a, b))
    .map((home) => [home, present.has(home) ? home : `${home} (formerly)`]);
  offer(form.elements.home, homes.length === 1 ? homes : [...homes, ["", "All homes"]]);
  // A page that was left on today follows it past midnight.
  if (state.today !== today && form.elements.day.value === today) form.elements.day.value = state.today;
  form.elements.day.max = today = state.today;
}

form.onchange = loadHistory;
form.onsubmit = (event) => event.preventDefault();
