// Shows one moment, chosen with the slider, on a chart or from a line.

const byId = (id) => document.getElementById(id);
const { pictures, moments, start, end } = JSON.parse(byId("data").textContent);
const [scrub, play] = [byId("scrub"), byId("play")];
const lines = [...document.querySelectorAll("li > button")];
const STEP_MS = 100;
const MARKED_FOR_S = 1;

let timer = null;

function clock(t) {
  const tenths = Math.round(10 * t);
  const minutes = Math.floor(tenths / 600);
  const lead = minutes < 60 ? minutes : `${Math.floor(minutes / 60)}:${String(minutes % 60).padStart(2, "0")}`;
  return `${lead}:${((tenths % 600) / 10).toFixed(1).padStart(4, "0")}`;
}

function box({ edges: [left, top, right, bottom], kind, label }) {
  const made = Object.assign(document.createElement("div"), { className: `box ${kind}` });
  for (const [side, share] of Object.entries({ left, top, width: right - left, height: bottom - top })) {
    made.style[side] = `${100 * share}%`;
  }
  if (label) made.append(Object.assign(document.createElement("span"), { textContent: label }));
  return made;
}

/** Marks the `chosen` line, or else one that has just been reached. */
function show(index, chosen) {
  const [t, picture, boxes] = moments[index];
  const isRecent = ({ dataset }) => dataset.t <= t + 0.05 && t - dataset.t < MARKED_FOR_S;
  const marked = chosen ?? lines.findLast(isRecent);
  const place = marked?.dataset.edges ? [{ edges: JSON.parse(marked.dataset.edges), kind: "place" }] : [];
  scrub.value = index;
  scrub.setAttribute("aria-valuetext", (byId("time").textContent = clock(t)));
  byId("picture").src = `data:image/png;base64,${pictures[picture]}`;
  byId("boxes").replaceChildren(...[...place, ...boxes].map(box));
  document.querySelector(".charts").style.setProperty("--now", `${(100 * t) / end}%`);
  document.querySelector("[aria-current]")?.removeAttribute("aria-current");
  marked?.setAttribute("aria-current", "true");
}

function goTo(t, line) {
  const away = (index) => Math.abs(moments[index][0] - t);
  pause();
  show(moments.reduce((best, _, index) => (away(index) < away(best) ? index : best), 0), line);
}

function pause() {
  clearInterval(timer);
  timer = null;
  play.textContent = "Play";
}

const isAtEnd = () => scrub.valueAsNumber === moments.length - 1;

play.onclick = () => {
  if (timer) return pause();
  if (isAtEnd()) show(0);
  play.textContent = "Pause";
  timer = setInterval(() => (isAtEnd() ? pause() : show(scrub.valueAsNumber + 1)), STEP_MS);
};
scrub.oninput = () => {
  pause();
  show(scrub.valueAsNumber);
};
for (const line of lines) line.onclick = () => goTo(Number(line.dataset.t), line);
for (const chart of document.querySelectorAll(".chart")) {
  const follow = ({ clientX }) => {
    const { left, width } = chart.getBoundingClientRect();
    goTo((end * (clientX - left)) / width);
  };
  chart.onclick = follow;
  chart.onpointermove = (event) => event.buttons && follow(event);
}
goTo(start);
