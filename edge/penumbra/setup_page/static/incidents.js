// Open and recent incidents, to answer, to review and to teach from.

import { ask, showDialog } from "./shared/dialog.js";
import { button, byId, card, redraw, sleep, text, titled, toast } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { command, get } from "./node.js";
import { GLOW, paint } from "./paint.js";
import { whyButton } from "./reasons.js";
import { words } from "./shared/words.js";
import { byUrgency, decimal, ending, incidentTitle, moment, sentence, story } from "./words.js";

const openedAt = new Map();

/** By the phone's clock, if its age is known. Worked out once, so that it does not waver. */
export function timeOf({ incident, age_s, restored = true, since, time_trusted }) {
  if (!restored && !openedAt.has(incident)) openedAt.set(incident, Date.now() - 1000 * age_s);
  if (openedAt.has(incident)) return moment(openedAt.get(incident));
  return time_trusted ? moment(since) : tr("perhaps {time}", { time: moment(since) });
}

export function showIncidents({ status, history, near_misses, lessons, teaching, unwatched }) {
  const taught = new Set(lessons?.lessons.map(({ id }) => id));
  const facts = (each) => ({
    ...each,
    age_s: null,
    time: timeOf(each),
    taught: taught.has(each.incident),
    teaching: teaching[each.incident],
  });
  const open = byUrgency(status.incidents).map((each) => {
    const known = history.find(({ incident }) => incident === each.incident);
    return facts({ ...known, ...each, ended: null });
  });
  const ended = history.filter((each) => each.ended).map(facts);
  redraw(byId("open-incidents"), open, () => open.length && card(tr("Open now"), open.map(openItem)));
  redraw(byId("ended-incidents"), [ended, unwatched.spells.length], () =>
    card(tr("Recent alerts"), ended.length ? ended.map(endedItem) : text("p", unwatched.spells.length ? tr("None was raised, but the camera was not always watching. See below.") : tr("None was raised."))),
  );
  const missed = near_misses.map((each) => ({ ...each, age_s: null, time: timeOf({ ...each, incident: each.id }) }));
  redraw(byId("near-misses"), missed, () =>
    missed.length && card(tr("Near misses"), text("small", tr("Motion that looked somewhat like a fall, and raised no alarm.")), missed.map(nearMissItem)),
  );
}

const nearMissItem = ({ id, time, words }) =>
  text("div.item", text("div.row", titled(sentence(time).slice(0, -1), words), whyButton(id, tr("Near miss, {time}", { time }))));

const reasonsButton = (facts) => facts.has_account && whyButton(facts.incident, `${incidentTitle(facts)}, ${facts.time}`);

function heading(facts, standing) {
  const { time, confidence } = facts;
  const detail = sentence(confidence ? tr("{time}, confidence\u00a0{confidence}", { time, confidence: decimal(confidence, 2) }) : time).slice(0, -1);
  return text("div.row", titled(incidentTitle(facts), detail), standing);
}

function openItem(facts) {
  const { incident, acknowledged } = facts;
  const named = { title: incidentTitle(facts), time: facts.time };
  const close = (label, question, order, whenDone) =>
    button(label, async () => {
      const consequence = tr("“{title}”, of {time}, ends, and its reminders stop. Be sure that you have seen or spoken to them.", named);
      if (await ask(question, [consequence, tr("The camera goes on watching, and may raise a new alert.")], tr("Yes, end the alert"))) await command(order, { incident }, whenDone);
    });
  // It stays when it has been pressed, so that no other button takes its place.
  const coming = button(words.buttons.acknowledge, () => command("acknowledge", { incident }, tr("Reminders rest for a while.")), "primary.wide");
  if (acknowledged) Object.assign(coming, { disabled: true, textContent: tr("Somebody is on the way") });
  return text(
    "div.item",
    heading(facts, text("span.pill.bad", acknowledged ? tr("Answered") : tr("Open"))),
    text(
      "div.buttons",
      coming,
      close(words.buttons.resolve, tr("Is all well?"), "resolve", tr("Closed.")),
      close(words.buttons.false_alarm, tr("Was it a false alarm?"), "false_alarm", tr("Closed as a false alarm.")),
    ),
    text("div.buttons", replayButton(facts), reasonsButton(facts)),
    story(facts).map((words) => text("small", words)),
  );
}

function endedItem(facts) {
  const { incident, taught, teaching } = facts;
  return text(
    "div.item",
    heading(facts, text("span.pill", taught ? tr("Taught") : ending(facts))),
    story(facts).map((words) => text("small", words)),
    teaching?.refusal && text("small", `${tr("It cannot be taught.")} ${sentence(teaching.refusal)}`),
    text("div.buttons", replayButton(facts), reasonsButton(facts), teaching?.possible && button(tr("Teach: not a fall"), () => teach(incident))),
  );
}

async function teach(incident) {
  const consequence = tr("Motion like this will be less likely to raise an alarm. You can undo it.");
  if (await ask(tr("Are you sure that nobody fell?"), consequence, tr("Yes, teach it"))) {
    await command("false_alarm", { incident, learn: true }, tr("Learnt. You can undo it under “What it was taught”."));
  }
}

const replayButton = (facts) => facts.has_replay && button(tr("Replay"), () => replay(facts));

async function replay(facts) {
  let grids;
  try {
    ({ grids } = await get(`replay/${encodeURIComponent(facts.incident)}`));
  } catch ({ status }) {
    return toast(status === 404 ? tr("That motion is no longer kept.") : tr("The camera did not answer."), { bad: true });
  }
  const screen = text("canvas.replay");
  showDialog(`${incidentTitle(facts)}, ${facts.time}`, screen);
  for (let index = 0; screen.isConnected; index = (index + 1) % grids.length) {
    paint(screen, grids[index], GLOW);
    await sleep(index === grids.length - 1 ? 1 : 0.1);
  }
}
