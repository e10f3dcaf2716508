// The zone that is being edited. It outlasts a change of tab, Back and a reload.

import { keep, recall } from "./shared/dom.js";

const KEY = "zone-draft";

/** `was` is the zone as the node had it when the editing began, or null for a new one. */
export const draft = { current: recall(KEY) }; // {zone, was, begun} or null

export function keepDraft(next = draft.current) {
  draft.current = next;
  keep(KEY, next);
}

export const beginDraft = (zone, was) => keepDraft({ zone: { ...zone }, was, begun: zone });

export const isUnsaved = () =>
  Boolean(draft.current) && JSON.stringify(draft.current.zone) !== JSON.stringify(draft.current.begun);
