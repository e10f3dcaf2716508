// Building the page. Text only ever goes in as text.

export const byId = (id) => document.getElementById(id);

export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  element.append(...children.filter((child) => child || child === 0));
  return element;
}

const shown = new WeakMap();

// Rebuild an element only when its data has changed.
export function fill(element, data, build) {
  const key = JSON.stringify(data);
  if (shown.get(element) === key) return;
  shown.set(element, key);
  element.replaceChildren(...build(data));
}

// Choices are [value, label]. What is chosen stays chosen.
export function offer(select, choices) {
  const chosen = select.options.length ? select.value : null;
  fill(select, choices, () => choices.map(([value, label]) => new Option(label, value, false, value === chosen)));
}

export const counted = (count, noun) => `${count} ${noun}${count === 1 ? "" : "s"}`;
export const byName = new Intl.Collator(undefined, { numeric: true }).compare;

export function thumbnail({ node, id }) {
  const image = make("img", "thumbnail");
  image.alt = "What the node saw";
  image.loading = "lazy";
  image.src = `/api/thumbnail?${new URLSearchParams({ node, incident: id })}`;
  return image;
}

export function answerList(answers) {
  return make("ul", "answers", ...answers.map(({ text, note }) => make("li", "", text, note && ` – “${note}”`)));
}
