// Elements are built from text and never from markup, so that a name stays a name.

export const byId = (id) => document.getElementById(id);

/** `element("p.note", {hidden: true}, "text", child)`. Children that are not there are left out. */
export function element(selector, properties = {}, ...children) {
  const [tag, ...classes] = selector.split(".");
  const made = Object.assign(document.createElement(tag), properties);
  if (classes.length) made.classList.add(...classes);
  made.append(...children.flat().filter(Boolean));
  return made;
}

export const text = (selector, ...children) => element(selector, {}, ...children);
export const card = (title, ...children) => text("div.card", text("h2", title), ...children);
export const titled = (title, detail) => text("span", text("strong", title), text("small", detail));

/** It rests until its action is done, so that an impatient second tap does nothing. */
export function button(label, action, style) {
  const made = text(style ? `button.${style}` : "button", label);
  made.onclick = async () => {
    if (made.hasAttribute("aria-disabled")) return;
    made.setAttribute("aria-disabled", "true");
    try {
      await action();
    } finally {
      made.removeAttribute("aria-disabled");
    }
  };
  return made;
}

const drawnFrom = new WeakMap();

/** Rebuilds only when `facts` change, so that nothing is replaced under a finger. */
export function redraw(parent, facts, build) {
  const key = JSON.stringify(facts);
  if (drawnFrom.get(parent) === key) return;
  drawnFrom.set(parent, key);
  parent.replaceChildren(...[build(facts)].flat().filter(Boolean));
}

/** Choices are [value, label]. What is chosen stays chosen. */
export function offer(select, choices) {
  const chosen = select.options.length ? select.value : null;
  redraw(select, choices, () => choices.map(([value, label]) => new Option(label, value, false, value === chosen)));
}

export function place(target, fractions) {
  for (const [side, value] of Object.entries(fractions)) target.style[side] = `${100 * value}%`;
  return target;
}

let toastTimer;

export const clearToast = () => (byId("toast").textContent = "");
byId("toast").onclick = clearToast; // and the tap goes no further, to what it covers

export function toast(message, { bad = false } = {}) {
  Object.assign(byId("toast"), { textContent: message, className: bad ? "bad" : "" });
  clearTimeout(toastTimer);
  toastTimer = setTimeout(clearToast, (bad ? 6000 : 2500) + 60 * message.length);
}

export const sleep = (seconds) => new Promise((wake) => setTimeout(wake, 1000 * seconds));

/** What is kept for this tab, also over a reload. Null if there is nothing. */
export function recall(key) {
  try {
    return JSON.parse(sessionStorage.getItem(key));
  } catch {
    return null; // the browser forbids storage
  }
}

export function keep(key, value) {
  try {
    sessionStorage.setItem(key, JSON.stringify(value));
  } catch {
    // It still lasts while the page is open.
  }
}
