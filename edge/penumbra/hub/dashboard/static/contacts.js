// The contacts in the Manage tab.

import { checkbox, field, input, showForm, ticked, toastRefusal } from "./forms.js";
import { hoursField, hoursInWords } from "./hours.js";
import { request } from "./hub.js";
import { changer, managed, roomsField, roomsInWords } from "./managed.js";
import { closeDialog, showDialog } from "./shared/dialog.js";
import { button, card, element, text, toast } from "./shared/dom.js";
import { tr } from "./shared/language.js";

const SERVICES = { ntfy: "ntfy", pushover: "Pushover", apprise: "Apprise" };
const NEW = { name: "", rooms: [], hours: null, pictures: false, notices: true };
const PUSHOVER_KEY = { pattern: "\\s*[A-Za-z0-9]{30}\\s*", autocapitalize: "none", spellcheck: false };

async function edit(contact) {
  const [save, isNew] = [changer("contact"), contact === NEW];
  const name = input(contact.name, { required: true, maxLength: 64 });
  const [rooms, hours] = [roomsField(contact.rooms), hoursField(contact.hours)];
  const [notices, pictures, newTopic] = [contact.notices, contact.pictures, false].map(checkbox);
  const morning = input(contact.morning_at?.slice(0, 5), { type: "time" });
  const [user, token] = [input(contact.pushover_user, PUSHOVER_KEY), input("", PUSHOVER_KEY)];
  const server = input("", { type: "url", placeholder: "https://ntfy.sh" });
  user.oninput = () => (token.required = Boolean(user.value));
  const content = [
    field(tr("Name"), name),
    !managed.has_ntfy && field(tr("ntfy server"), server, tr("Its owner can read every alert.")),
    rooms.element,
    hours.element,
    text(
      "details",
      text("summary", tr("More options")),
      text(
        "div.fields",
        ticked(notices, tr("Tell them of troubles, pauses and changes")),
        ticked(pictures, tr("Send the alert’s picture")),
        field(tr("Morning summary at"), morning),
        field(tr("Pushover user key"), user, tr("Use Pushover to wake someone who has an iPhone.")),
        !managed.has_pushover && field(tr("Pushover application token"), token),
        !isNew && ticked(newTopic, tr("Make a new secret address, and stop using the old one")),
      ),
    ),
  ];
  const send = () =>
    save({
      was: isNew ? null : contact.name,
      name: name.value,
      rooms: rooms.value(),
      hours: hours.value(),
      notices: notices.checked,
      pictures: pictures.checked,
      morning_at: morning.value || null,
      pushover_user: user.value,
      pushover_token: token.value,
      ntfy_server: server.value || null,
      new_topic: newTopic.checked,
    });
  const isSaved = await showForm(isNew ? tr("Add a contact") : contact.name, content, send);
  const saved = managed.contacts.find((each) => each.name === name.value.trim());
  if (isSaved && saved && (isNew || newTopic.checked)) connect(saved);
}

function editHours({ name, hours: week }) {
  const [save, hours] = [changer("hours"), hoursField(week)];
  return showForm(name, hours.element, () => save({ name, hours: hours.value() }));
}

const sendTest = ({ name }) =>
  request("/api/manage/test", { name }).then(() => toast(tr("A test is on its way to {name}.", { name })), toastRefusal);

function connect(contact) {
  const src = `/api/manage/code?${new URLSearchParams({ name: contact.name, version: managed.version })}`;
  const content = [
    text("p", tr("Install the ntfy app on their phone. On Android, scan this code. Otherwise, subscribe in the app to the address below it.")),
    element("img.code", { src, alt: tr("QR code") }),
    text("p.topic", contact.topic),
    text("p.note", tr("Whoever has this address can read and close alerts, and pause the cameras.")),
    text("p", tr("Then send a test while the phone is locked and on silent.")),
  ];
  const buttons = [button(tr("Close"), () => closeDialog()), button(tr("Send a test"), () => sendTest(contact), "primary")];
  return showDialog(contact.name, content, buttons);
}

function remove({ name }) {
  const save = changer("remove-contact");
  const warning = text("p", tr("{name} will no longer be rung, and their buttons will stop working.", { name }));
  return showForm(name, warning, () => save({ name }), tr("Yes, remove"));
}

function row(contact, index, all) {
  const { name } = contact;
  const mover = (step, sign, label) => {
    const made = button(sign, () => changer("move-contact")({ name, step }).catch(toastRefusal));
    return Object.assign(made, { ariaLabel: label, title: label, disabled: !all[index + step] });
  };
  const movers = [mover(-1, "↑", tr("Ring {name} earlier", { name })), mover(1, "↓", tr("Ring {name} later", { name }))];
  const services = contact.services.map((service) => SERVICES[service]).join(", ");
  const about = text(
    "div",
    text("h3", managed.is_all ? `${index + 1}. ${name}` : name),
    text("small", [roomsInWords(contact.rooms), hoursInWords(contact.hours), services].join(" · ")),
    contact.is_unreachable && text("p.error", tr("Cannot be reached just now.")),
  );
  return text(
    "div.item",
    text("div.row", about, managed.is_all && all.length > 1 && text("div.movers", movers)),
    text(
      "div.buttons.record",
      button(tr("Edit…"), () => (managed.is_all ? edit : editHours)(contact)),
      contact.topic && button(tr("Connect a phone…"), () => connect(contact)),
      button(tr("Send a test"), () => sendTest(contact)),
      managed.is_all && all.length > 1 && button(tr("Remove…"), () => remove(contact), "danger"),
    ),
  );
}

export const contactsCard = () =>
  card(
    tr("Contacts"),
    text("p.soft", tr("Those on duty are rung in this order, until somebody answers.")),
    managed.contacts.map(row),
    managed.is_all && button(tr("Add a contact"), () => edit(NEW), "primary"),
  );
