// Every room, and the banner that sums them up.

import { byName, nameOf } from "./parts.js";
import { byId, redraw, text } from "./shared/dom.js";
import { tr } from "./shared/language.js";

const TONES = { watched: "good", paused: "warn", away: "warn" };

// What was known when the link was lost is no longer shown as true.
export const forgotten = (room) => ({ ...room, sight: "unknown", label: tr("Not known"), mode: null, where: null, troubles: [], settings: {}, fps: null });

export function showRooms({ rooms, alerts, troubles, rings }) {
  const alerted = new Map([...alerts].sort((a, b) => a.rank - b.rank).map((alert) => [alert.node, alert.kind]));
  const rank = (room) => (alerted.has(room.node) ? 0 : room.sight !== "watched" || room.troubles.length ? 1 : 2);
  const sorted = [...rooms].sort((a, b) => rank(a) - rank(b) || byName(nameOf(a), nameOf(b)));
  byId("no-rooms").hidden = rooms.length > 0;
  redraw(
    byId("rooms"),
    sorted.map((room) => [nameOf(room), room.mode === "away" && room.sight === "watched" ? "away" : room.sight, room.label, room.where, room.troubles, alerted.get(room.node)]),
    (rows) =>
      rows.map(([name, sight, label, where, troubles, alert]) =>
        text(
          "div.card.room",
          text("h3", name),
          text(`span.pill.${alert ? "bad" : TONES[sight] ?? "bad"}`, alert ?? label),
          alert && sight !== "watched" && text("p.error", label),
          where && text("p.soft", where),
          ...troubles.map((trouble) => text("p.error", trouble)),
        ),
      ),
  );
  const notices = rings ? troubles : [...troubles, tr("The hub has no contacts, so no phone will ring.")];
  redraw(byId("troubles"), notices, () => notices.map((notice) => text("p.note", notice)));
}

// `lost` says why nothing is known. An open alert stays in the banner beside it.
export function showBanner(state, lost) {
  const { alerts = [], rooms = [], troubles = [] } = state ?? {};
  const [worst] = [...alerts].sort((a, b) => b.ringing - a.ringing || b.rank - a.rank);
  const unwatched = rooms.filter((room) => room.sight !== "watched").length;
  const faulty = rooms.filter((room) => room.troubles.length).length;
  const gaps = unwatched > 0 && (unwatched === 1 ? tr("1 room not watched") : tr("{count} rooms not watched", { count: unwatched }));
  let [tone, lines] = ["good", [rooms.length === 1 ? tr("The room is watched") : tr("All {count} rooms are watched", { count: rooms.length })]];
  if (worst || lost) {
    const more = alerts.length > 1 ? `${tr("{count} alerts.", { count: alerts.length })} ` : "";
    const progress = worst && !worst.ringing && worst.progress;
    [tone, lines] = [lost || worst.ringing ? "bad" : "warn", [worst && more + worst.title, lost ?? [gaps, progress].filter(Boolean).join(". ")]];
  } else if (unwatched) [tone, lines] = ["warn", [gaps]];
  else if (faulty) [tone, lines] = ["warn", [faulty === 1 ? tr("1 room with a fault") : tr("{count} rooms with a fault", { count: faulty })]];
  else if (!rooms.length) [tone, lines] = ["warn", [tr("No room is watched")]];
  else if (troubles.length) [tone, lines] = ["warn", [tr("The hub needs attention")]];
  else if (state.questions.length) [tone, lines] = ["warn", [tr("A camera has a question")]];
  lines = lines.filter(Boolean);
  byId("banner").className = tone;
  redraw(byId("banner"), lines, () => lines.map((line) => text("span", line)));
  document.title = tone === "good" ? "Penumbra" : `${lines[0]} – Penumbra`;
}
