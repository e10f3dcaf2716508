// The rooms, their residents and the home as a whole, in the Manage tab.

import { field, input, select, showForm } from "./forms.js";
import { request } from "./hub.js";
import { changer, labelOf, loadManaged, managed } from "./managed.js";
import { button, card, text } from "./shared/dom.js";
import { languageName, tr } from "./shared/language.js";
import { languages } from "./shared/words.js";

const DETAILS = [
  ["phone", tr("Telephone number"), 64],
  ["home_address", tr("Address"), 120],
  ["key_holder", tr("Who has a key"), 120],
];
const BED_ALERTS = { off: tr("Off"), night: tr("At night"), always: tr("At all hours") };

const keyOf = (name) => name.normalize("NFKC").trim().toLowerCase();
const detailsInWords = (values) => DETAILS.map(([key, label]) => values[key] && text("small", `${label}: ${values[key]}`));

/** What is in force without an entry of its own shows greyed. */
function detailFields(values, inForce = {}) {
  const inputs = Object.fromEntries(DETAILS.map(([key, , maxLength]) => [key, input(values[key], { maxLength, placeholder: values[key] ? "" : inForce[key] ?? "" })]));
  return {
    inputs,
    elements: [
      text("p.note", tr("Every ring carries the following, so the push server can read it. You may leave it empty.")),
      ...DETAILS.map(([key, label]) => field(label, inputs[key])),
    ],
    value: () => Object.fromEntries(DETAILS.map(([key]) => [key, inputs[key].value])),
  };
}

function editRoom(room) {
  const [save, details] = [changer("room"), detailFields(room, room.in_force)];
  const name = input(room.name, { maxLength: 64, placeholder: room.node });
  const person = input(room.person, { maxLength: 64, placeholder: room.person ? "" : room.resident ?? "" });
  const namesake = text("p.note", tr("This name has been used here before. If this is somebody else, add a surname, or the two will share their history, contacts and logins."));
  const typed = new Set();
  for (const control of Object.values(details.inputs)) control.oninput = () => typed.add(control);
  (person.oninput = () => {
    const isNamed = (name) => keyOf(name) === keyOf(person.value || person.placeholder);
    const isSame = isNamed(room.resident ?? "");
    namesake.hidden = isSame || !managed.known_names.some(isNamed);
    // A ring for a new resident must not give the former one's number.
    const kept = isSame || !room.resident ? room : { in_force: {} };
    for (const key of ["phone", "key_holder"]) if (!typed.has(details.inputs[key])) details.inputs[key].value = kept[key] ?? "";
    details.inputs.phone.placeholder = room.phone ? "" : kept.in_force.phone ?? "";
  })();
  const names = [
    field(tr("Name of the room"), name),
    field(tr("Resident"), person, tr("Another name means that somebody else has moved in. To correct a name, use “Rename”.")),
    namesake,
  ];
  const send = () => save({ node: room.node, name: name.value, person: person.value, ...details.value() });
  return showForm(labelOf(room), [...(managed.is_all ? names : []), ...details.elements], send);
}

function rename(was) {
  const [save, name] = [changer("rename"), input(was, { required: true, maxLength: 64 })];
  const hint = tr("It is the same person, who keeps their history and their contacts.");
  return showForm(was, field(tr("Name"), name, hint), () => save({ was, name: name.value }));
}

function editBedAlert(room) {
  const isOwn = !(room.bed_alert in BED_ALERTS);
  const choice = select([...Object.entries(BED_ALERTS), ["own", tr("At these hours")]], isOwn ? "own" : room.bed_alert);
  const ends = (isOwn ? room.bed_alert : "22:00-07:00").split("-").map((time) => input(time.padStart(5, "0"), { type: "time", required: true }));
  const times = text("div.buttons", field(tr("From"), ends[0]), field(tr("Until"), ends[1]));
  (choice.onchange = () => (times.hidden = choice.value !== "own"))();
  const hint = tr("Contacts get a message when the resident sits up or leaves the bed. It does not ring.");
  return showForm(labelOf(room), [field(tr("Gentle alert"), choice, hint), times], async () => {
    const hours = choice.value === "own" ? ends.map((end) => end.value).join("-") : choice.value;
    const [{ ok, error }] = await request("/api/bed-alert", { rooms: room.node, hours });
    await loadManaged();
    if (!ok) throw new Error(error ?? tr("The camera did not answer. It may still take the change."));
  });
}

const roomRow = (room) =>
  text(
    "div.item",
    text(
      "div",
      text("h3", labelOf(room)),
      detailsInWords(room.in_force),
      room.bed_alert && text("small", `${tr("Gentle alert")}: ${BED_ALERTS[room.bed_alert] ?? room.bed_alert}`),
    ),
    text(
      "div.buttons.record",
      button(tr("Edit…"), () => editRoom(room)),
      room.bed_alert && button(tr("Gentle alert…"), () => editBedAlert(room)),
      managed.is_all && room.resident && button(tr("Rename {name}…", { name: room.resident }), () => rename(room.resident)),
    ),
  );

export const residentsCard = () =>
  card(tr("Residents and rooms"), managed.rooms.length ? managed.rooms.map(roomRow) : text("p.soft", tr("No camera has been heard yet.")));

function editHome() {
  const [save, details] = [changer("home"), detailFields(managed.home)];
  const language = select(languages.map((code) => [code, languageName(code)]), managed.home.language);
  const content = [field(tr("Language"), language, tr("It applies to all messages and to this dashboard. The translations are model-made.")), ...details.elements];
  details.inputs.phone.parentElement.after(text("small", tr("With several residents, enter each number under their own room.")));
  return showForm(tr("The whole home"), content, () => save({ language: language.value, ...details.value() }));
}

export const homeCard = () =>
  card(
    tr("The whole home"),
    text("div", text("small", `${tr("Language")}: ${languageName(managed.home.language)}`), detailsInWords(managed.home)),
    text("div.buttons.record", button(tr("Edit…"), editHome)),
  );
