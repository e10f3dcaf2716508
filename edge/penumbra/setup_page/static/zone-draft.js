// The zone that is being edited. It outlasts a change of tab, Back and a reload.

const KEY = "zone-draft";

/** `was` is the zone as the node had it when the editing began, or null for a new one. */
export const draft = { current: recall() }; // {zone, was, begun} or null

function recall() {
  try {
    return JSON.parse(sessionStorage.getItem(KEY));
  } catch {
    return null; // the browser forbids storage
  }
}

export function keepDraft(next = draft.current) {
  draft.current = next;
  try {
    sessionStorage.setItem(KEY, JSON.stringify(next));
  } catch {
    // It still lasts while the page is open.
  }
}

export const beginDraft = (zone, was) => keepDraft({ zone: { ...zone }, was, begun: zone });

export const isUnsaved = () =>
  Boolean(draft.current) && JSON.stringify(draft.current.zone) !== JSON.stringify(draft.current.begun);
