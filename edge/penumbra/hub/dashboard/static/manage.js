// The Manage tab.

import { contactsCard } from "./contacts.js";
import { loginsCard } from "./logins.js";
import { loadManaged, managed, onManaged } from "./managed.js";
import { homeCard, residentsCard } from "./residents.js";
import { byId, redraw, text } from "./shared/dom.js";
import { settleAfter } from "./shared/taps.js";

const EVERY_MS = 3000;

const columns = () => [text("div", contactsCard(), loginsCard()), text("div", managed.is_all && homeCard(), residentsCard())];

onManaged(() => settleAfter(() => redraw(byId("managed"), managed, columns)));
setInterval(() => byId("manage").offsetParent && loadManaged(), EVERY_MS);
