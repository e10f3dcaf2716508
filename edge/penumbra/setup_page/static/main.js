import { showCalibration } from "./calibration.js";
import { byId } from "./shared/dom.js";
import { tr } from "./shared/language.js";
import { showHealth } from "./health.js";
import { showIncidents } from "./incidents.js";
import { showLessons } from "./lessons.js";
import { startLive } from "./live.js";
import { node, onState, refresh, repeat } from "./node.js";
import { showNotices } from "./notices.js";
import { showSettings } from "./settings.js";
import { settleAfter } from "./shared/taps.js";
import { language } from "./shared/words.js";
import { showTestAlert } from "./test-alert.js";
import { showUnwatched } from "./unwatched.js";
import { showZonesPanel } from "./zones.js";

const PANELS = [showHealth, showZonesPanel, showCalibration, showIncidents, showUnwatched, showTestAlert, showLessons, showSettings];
const CROWDED_SHARE = 0.2; // of the screen's height, taken by the header

function show(state) {
  if (state || node.trouble) showNotices(state);
  if (!state) return;
  if (state.language !== language || language !== document.documentElement.lang) return location.reload();
  byId("node").textContent = node.about.node;
  document.title = `${node.about.node}: ${tr("Penumbra set-up")}`;
  for (const panel of PANELS) panel(state);
}

function openTab() {
  const links = [...document.querySelectorAll("nav a")];
  const current = links.find((link) => link.hash === location.hash) ?? links[0];
  const tab = (document.body.dataset.tab = current.hash.slice(1));
  for (const link of links) link.removeAttribute("aria-current");
  current.setAttribute("aria-current", "page");
  for (const section of document.querySelectorAll("section")) {
    section.hidden = section.dataset.tab !== tab;
  }
  scrollTo(0, 0);
  show(node.state);
}

function makeRoomFor([{ target: header }]) {
  settleAfter(() => {
    document.documentElement.style.setProperty("--header", `${header.offsetHeight}px`);
    document.body.classList.toggle("crowded", header.offsetHeight > CROWDED_SHARE * innerHeight);
  });
}

new ResizeObserver(makeRoomFor).observe(document.querySelector("header"));
addEventListener("hashchange", openTab);
openTab();
onState((state) => settleAfter(() => show(state)));
repeat(0.5, refresh);
startLive();
