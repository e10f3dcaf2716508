// The logins in the Manage tab.

import { field, input, select, showForm } from "./forms.js";
import { changer, managed, roomsField, roomsInWords } from "./managed.js";
import { button, card, text, titled } from "./shared/dom.js";
import { tr } from "./shared/language.js";

export const ROLES = { manager: tr("Manager"), carer: tr("Carer"), onlooker: tr("Onlooker") };

function edit(login) {
  const save = changer("login");
  const name = input(login?.name, { required: true, maxLength: 64, autocapitalize: "none" });
  const password = input("", { type: "password", autocomplete: "new-password", required: !login, minLength: 8, maxLength: 200 });
  const [role, rooms] = [select(Object.entries(ROLES), login?.role ?? "carer"), roomsField(login?.rooms ?? managed.own_rooms)];
  const content = [
    !login && field(tr("Name"), name),
    field(tr("Password"), password, login ? tr("Leave it empty to keep it. A new password logs them out everywhere.") : tr("At least 8 characters.")),
    field(tr("Role"), role, tr("An onlooker only looks. A carer also answers and pauses. A manager also uses this tab.")),
    rooms.element,
  ];
  const send = () => save({ is_new: !login, name: name.value, password: password.value || null, role: role.value, rooms: rooms.value() });
  return showForm(login?.name ?? tr("Add a login"), content, send);
}

function remove({ name }) {
  const save = changer("remove-login");
  return showForm(name, text("p", tr("{name} will be logged out everywhere.", { name })), () => save({ name }), tr("Yes, remove"));
}

const row = (login) =>
  text(
    "div.item",
    titled(login.name, `${ROLES[login.role]} · ${roomsInWords(login.rooms)}`),
    text("div.buttons.record", button(tr("Edit…"), () => edit(login)), button(tr("Remove…"), () => remove(login), "danger")),
  );

export const loginsCard = () => card(tr("Logins"), managed.logins.map(row), button(tr("Add a login"), () => edit(null), "primary"));
