// Follows the hub's state, and switches between the login and the tabs.

import { bringIntoView, showAlerts } from "./alerts.js";
import { loadHistory, offerHomes } from "./history.js";
import { request } from "./hub.js";
import { loadLog } from "./log.js";
import { ROLES } from "./logins.js";
import "./manage.js";
import { loadManaged } from "./managed.js";
import { showModes, showQuestions } from "./modes.js";
import { showNodes } from "./nodes.js";
import { loadReport } from "./report.js";
import { forgotten, showBanner, showRooms } from "./rooms.js";
import { closeDialog } from "./shared/dialog.js";
import { byId, redraw, toast } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { settleAfter } from "./shared/taps.js";
import { language } from "./shared/words.js";
import { sound } from "./sound.js";

const PATIENCE_MS = 6000;
const TABS = ["now", "history", "log", "nodes", "manage", "report"];
let state = null;
let heardAt = 0;
let round = 0;
let wakeLock = null;

const tab = () => TABS.find((name) => location.hash.split("?")[0] === `#${name}`) ?? "now";

function showTab() {
  for (const name of TABS) byId(name).hidden = name !== tab();
  for (const link of byId("tabs").querySelectorAll("a")) link.ariaCurrent = link.hash === `#${tab()}` ? "page" : null;
  if (state && tab() === "history") loadHistory();
  if (state && tab() === "log") loadLog();
  if (state && tab() === "manage") loadManaged();
  if (state && tab() === "report") loadReport(state);
}

const show = (lost) => settleAfter(() => draw(lost));

function draw(lost) {
  const known = lost ? { ...state, rooms: state.rooms.map(forgotten) } : state;
  lost ??= state.linked ? null : tr("Broker offline: no room is heard");
  byId("login").hidden = true;
  byId("main").hidden = byId("tabs").hidden = false;
  byId("user").textContent = `${state.user.name} (${ROLES[state.user.role]})`;
  byId("manage-tab").hidden = state.user.role !== "manager";
  byId("no-manager").hidden = state.has_manager;
  showBanner(known, lost);
  showRooms(known);
  showModes(known);
  showQuestions(state);
  showNodes(known);
  offerHomes(state);
  const news = showAlerts(state.alerts, state.user.role !== "onlooker");
  sound(state.alerts.some((alert) => alert.ringing) ? "alert" : lost ? "lost" : null);
  if (news && tab() === "now") bringIntoView(news);
}

function showLogin() {
  // A desk screen that was thrown out must not fall silent.
  sound(state ? "lost" : null);
  showBanner(null, tr("Log in to see alerts"));
  byId("banner").className = state ? "bad" : "warn";
  state = null;
  closeDialog();
  redraw(byId("managed"), null, () => []); // the next login may not be a manager's
  byId("main").hidden = byId("tabs").hidden = true;
  byId("login").hidden = false;
}

function showLost() {
  const lost = tr("No link to the hub: alerts cannot show");
  if (state) show(lost);
  else showBanner(null, lost);
}

async function follow() {
  const mine = ++round;
  let query = "";
  while (mine === round) {
    try {
      const news = await request(`/api/state${query}`, null, PATIENCE_MS);
      if (mine !== round) return;
      // Only where somebody is at the page: after a reload it cannot sound until it is tapped.
      if (news.language !== language && tab() === "manage" && !news.alerts.length) return location.reload();
      const isFirst = !state;
      [state, heardAt, query] = [news, Date.now(), `?after=${news.changes}`];
      show();
      if (isFirst) showTab();
    } catch (refusal) {
      if (mine !== round) return;
      if (refusal.status === 401) return showLogin();
      showLost();
      query = "";
      await new Promise((resolve) => setTimeout(resolve, 1000));
    }
  }
}

async function keepScreenOn() {
  if (!wakeLock || wakeLock.released) wakeLock = await navigator.wakeLock?.request("screen").catch(() => null);
  byId("may-sleep").hidden = Boolean(wakeLock);
}

byId("no-manager").textContent = tr("Nobody is a manager yet, so contacts and logins cannot be changed here. On the hub, run: {command}", {
  command: "penumbra hub user add NAME --manager",
});

byId("login").onsubmit = async (event) => {
  event.preventDefault();
  const form = event.target;
  try {
    await request("/api/login", Object.fromEntries(new FormData(form)));
    form.reset();
    byId("login-error").textContent = "";
    follow();
  } catch (refusal) {
    byId("login-error").textContent = refusal.message;
  }
};

byId("logout").onclick = async () => {
  round++;
  await request("/api/logout", {}).then(() => location.reload(), () => {
    toast(tr("The hub did not answer, so you are still logged in."), { bad: true });
    follow();
  });
};

byId("banner").onclick = (event) => {
  event.preventDefault();
  closeDialog();
  history.pushState(null, "", "#now");
  settleAfter(() => {
    showTab();
    const ringing = document.querySelector(".alert.ringing");
    if (ringing) bringIntoView(ringing);
    else scrollTo(0, 0);
  });
};

addEventListener("hashchange", () => {
  showTab();
  scrollTo(0, 0);
});
// A phone that wakes shows its old picture until the hub answers.
document.addEventListener("visibilitychange", () => {
  if (document.hidden || !state) return;
  if (Date.now() - heardAt > PATIENCE_MS) showLost();
  keepScreenOn();
  follow();
});
new ResizeObserver(([{ target }]) => {
  document.documentElement.style.setProperty("--header", `${target.offsetHeight}px`);
}).observe(document.querySelector("header"));
// Some browsers keep the screen on only after a tap.
addEventListener("click", keepScreenOn);
keepScreenOn();
follow();
