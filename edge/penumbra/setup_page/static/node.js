// Talks to the node, and holds its latest state.

import { sleep, toast } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { sentence, SIGNED } from "./words.js";

const TOKEN = new URLSearchParams(location.search).get("token");
const PATIENCE_S = { GET: 5, POST: 25 };
const HUNG_AFTER_S = 5;
const CLOCKS_AGREE_MS = 10_000; // more than a slow answer takes, so that a shown time does not waver

/** `state` is the last that is known, or null. `trouble` is "lost", "hung" or "refused", if any. */
export const node = { about: null, state: null, trouble: null };

const listeners = [];
let asked = 0;
let shown = 0;
let offsetMs = 0;

try {
  // For a link without one: see bare_link.py. Other programs use "token", and may use this port.
  localStorage.setItem("penumbra-token", TOKEN);
} catch {
  // The browser forbids storage, so only the whole address works.
}

export const onState = (listener) => listeners.push(listener);

/** Has the page drawn again. */
export const announce = () => listeners.forEach((listener) => listener(node.state));

function request(method, path, fields) {
  const stop = new AbortController();
  setTimeout(() => stop.abort(), 1000 * PATIENCE_S[method]);
  return fetch(`/api/${path}`, {
    method,
    headers: { Authorization: `Bearer ${TOKEN}`, "Content-Type": "application/json" },
    body: fields && JSON.stringify(fields),
    signal: stop.signal,
  });
}

export async function get(path) {
  const response = await request("GET", path);
  if (!response.ok) throw Object.assign(new Error(response.statusText), { status: response.status });
  return response.json();
}

/**
 * Says what came of it, and returns whether it was done. A note from the node qualifies the
 * outcome, so it is shown in place of `whenDone`.
 */
export async function send(path, fields, whenDone) {
  const answer = await post(path, fields);
  await refresh();
  if (!answer) toast(tr("The camera did not answer. This may not have been done."), { bad: true });
  else if (!answer.ok) toast(`${tr("Not done.")} ${sentence(answer.error)}`, { bad: true });
  else if (answer.note) toast(sentence(answer.note), { bad: true });
  else if (whenDone) toast(whenDone);
  return Boolean(answer?.ok);
}

/** Null if nobody can tell whether it was done. */
export async function post(path, fields) {
  try {
    const response = await request("POST", path, fields);
    if (response.status === 401) return { ok: false, error: tr("This address no longer works.") };
    return response.status === 504 ? null : await response.json();
  } catch {
    return null;
  }
}

export const command = (name, fields, whenDone) =>
  send("command", { command: name, ...SIGNED, ...fields }, whenDone);

/** A time by the node's clock, which may be wrong, as the viewer's clock has it. */
export const byViewersClock = (time) => new Date(time).getTime() + offsetMs;

export async function refresh() {
  const turn = ++asked;
  let news;
  try {
    node.about ??= await get("about");
    const state = await get("state");
    const measuredMs = Date.now() - 1000 * state.node_time;
    if (Math.abs(measuredMs - offsetMs) > CLOCKS_AGREE_MS) offsetMs = measuredMs;
    news = { state, trouble: state.silent_s > HUNG_AFTER_S ? "hung" : null };
  } catch (error) {
    news = { trouble: error.status === 401 ? "refused" : "lost" };
  }
  if (turn < shown) return; // overtaken by a later answer
  shown = turn;
  Object.assign(node, news);
  announce();
}

/** Does `work` again and again while the page is in view. */
export async function repeat(everySeconds, work) {
  for (;;) await Promise.all([document.hidden || work(), sleep(everySeconds)]);
}
