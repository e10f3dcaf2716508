// Talks to the node, and holds its latest state.

import { sleep, toast } from "./dom.js";
import { sentence } from "./words.js";

const TOKEN = new URLSearchParams(location.search).get("token");
const PATIENCE_S = { GET: 8, POST: 25 };

/** `state` is null until the node has answered. `trouble` is "lost" or "refused", if any. */
export const node = { about: null, state: null, trouble: null };

const listeners = [];
let asked = 0;
let shown = 0;

export const onState = (listener) => listeners.push(listener);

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

/** Says what came of it, and returns whether it was done. */
export async function send(path, fields, whenDone) {
  let answer;
  try {
    answer = await (await request("POST", path, fields)).json();
  } catch {
    toast("The node did not answer. This may not have been done.", { bad: true });
    return false;
  }
  await refresh();
  if (!answer.ok) toast(`Not done. ${sentence(answer.error)}`, { bad: true });
  else if (answer.note) toast(`${whenDone ?? ""} ${sentence(answer.note)}`.trim());
  else if (whenDone) toast(whenDone);
  return answer.ok;
}

export const command = (name, fields, whenDone) =>
  send("command", { command: name, ...fields }, whenDone);

export async function refresh() {
  const turn = ++asked;
  let news;
  try {
    node.about ??= await get("about");
    news = { state: await get("state"), trouble: null };
  } catch (error) {
    news = { trouble: error.status === 401 ? "refused" : "lost" };
  }
  if (turn < shown) return; // overtaken by a later answer
  shown = turn;
  Object.assign(node, news);
  for (const listener of listeners) listener(node.state);
}

/** Does `work` again and again while the page is in view. */
export async function repeat(everySeconds, work) {
  for (;;) await Promise.all([document.hidden || work(), sleep(everySeconds)]);
}
