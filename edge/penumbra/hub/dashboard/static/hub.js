// Requests to the hub.

import { tr } from "./shared/language.js";

export class Refusal extends Error {
  constructor(status, text) {
    super(text);
    this.status = status;
  }
}

// With a body it posts. Throws a Refusal, whose status is 0 if the hub did not answer.
export async function request(path, body, patienceMs = 10000) {
  const options = { signal: AbortSignal.timeout(patienceMs) };
  if (body) {
    Object.assign(options, { method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(body) });
  }
  try {
    const response = await fetch(path, options);
    if (response.ok) return await response.json();
    throw new Refusal(response.status, await response.text());
  } catch (error) {
    throw error instanceof Refusal ? error : new Refusal(0, tr("The hub did not answer."));
  }
}
