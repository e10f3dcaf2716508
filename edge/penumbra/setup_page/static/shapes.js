// Zones as shapes over the picture, and the gestures that draw, move and reshape one.

import { byId, element, place, redraw, text } from "./shared/dom.js";
import { tr } from "./shared/language.js";

const SMALLEST_SIDE = 0.04;
const REACH_PX = 24;
const KEY_STEP = 0.01;
const KEYS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

const picture = byId("picture");
const layers = { saved: [], proposed: [], suggested: [], draft: [] };
let editing = null; // {zone, onChange}
let gesture = null; // {pointer, start, before, reshape}
let onPick = () => {};

const clamp = (value, low, high) => Math.min(Math.max(value, low), high);
const tidy = (point) => point.map((part) => +clamp(part, 0, 1).toFixed(3));
const along = (polygon, axis) => polygon.map((corner) => corner[axis]);
const span = (values) => Math.max(...values) - Math.min(...values);
const middle = (values) => (Math.min(...values) + Math.max(...values)) / 2;

export function showZones(layer, zones) {
  layers[layer] = zones;
  draw();
}

export function whenPicked(listener) {
  onPick = listener;
}

/**
 * Gestures change `zone.polygon` in place, and then call `onChange` with the polygon from before.
 * Null ends the editing.
 */
export function editShape(zone, onChange) {
  editing = zone && { zone, onChange };
  gesture = null;
  picture.classList.toggle("editing", Boolean(zone));
  showZones("draft", zone ? [zone] : []);
}

export function draw() {
  const zones = Object.entries(layers).flatMap(([layer, members]) =>
    members.filter((zone) => zone.polygon).map((zone) => ({ ...zone, layer })),
  );
  picture.classList.toggle("drawing", Boolean(editing && !editing.zone.polygon));
  // A touch is lost with the element that it began on, so elements are kept while it moves them.
  const [shapes, corners] = [byId("shapes"), byId("corners")];
  const polygon = editing?.zone.polygon ?? [];
  redraw(shapes, zones.map(({ name, kind, layer, faint }) => [name, kind, layer, faint]), () => zones.map(shape));
  redraw(corners, polygon.length, () => polygon.map((_, index) => corner(index)));
  zones.forEach((zone, index) => shapes.children[index].setAttribute("points", zone.polygon.join(" ")));
  polygon.forEach(([left, top], index) => place(corners.children[index], { left, top }));
  redraw(byId("zone-names"), zones, () => zones.filter(({ layer }) => layer === "saved" || layer === "suggested").map(name));
}

function shape(zone) {
  const made = document.createElementNS("http://www.w3.org/2000/svg", "polygon");
  made.classList.add(zone.kind, zone.layer);
  made.classList.toggle("faint", Boolean(zone.faint));
  made.onclick = () => zone.layer === "saved" && !editing && onPick(zone.name);
  return made;
}

function name({ name, kind, polygon }) {
  const [left, top] = [0, 1].map((axis) => middle(along(polygon, axis)));
  const label = text(`span.${kind}`, name);
  label.style.setProperty("--left", left);
  return place(label, { left, top });
}

function corner(index) {
  const onkeydown = (event) => {
    if (!(event.key in KEYS)) return;
    event.preventDefault();
    const step = KEYS[event.key].map((way) => way * KEY_STEP);
    const before = editing.zone.polygon;
    change(withCornerMoved(before, index, step));
    editing.onChange(before);
  };
  const made = element("button.corner", { onkeydown });
  made.setAttribute("aria-label", tr("Corner {number}", { number: index + 1 }));
  return made;
}

function change(polygon) {
  editing.zone.polygon = polygon;
  draw();
}

function withCornerMoved(polygon, index, [across, down]) {
  return polygon.map(([x, y], each) => (each === index ? tidy([x + across, y + down]) : [x, y]));
}

/** It stops at the picture's edge, and keeps its shape. */
function moved(polygon, shift) {
  const [across, down] = shift.map((wanted, axis) => {
    const values = along(polygon, axis);
    return clamp(wanted, -Math.min(...values), 1 - Math.max(...values));
  });
  return polygon.map(([x, y]) => tidy([x + across, y + down]));
}

function rectangle([x, y], [across, down]) {
  const [[left, top], [right, bottom]] = [tidy([x, y]), tidy([x + across, y + down])];
  if (Math.min(Math.abs(right - left), Math.abs(bottom - top)) < SMALLEST_SIDE) return null;
  return [[left, top], [right, top], [right, bottom], [left, bottom]];
}

function pointOf(event) {
  const { left, top, width, height } = picture.getBoundingClientRect();
  return [(event.clientX - left) / width, (event.clientY - top) / height];
}

/**
 * The corner that a press means, or -1. On a small shape the handles overlap each other and the
 * shape, so the nearest one counts, and from inside it must be nearer still.
 */
function cornerNear([x, y], polygon) {
  const { width, height } = picture.getBoundingClientRect();
  const distances = polygon.map(([across, down]) => Math.hypot((across - x) * width, (down - y) * height));
  const sides = [width, height].map((pixels, axis) => pixels * span(along(polygon, axis)));
  const inside = byId("shapes").querySelector(".draft").isPointInFill(new DOMPoint(x, y));
  const reach = inside ? Math.min(REACH_PX, Math.min(...sides) / 3) : REACH_PX;
  const nearest = Math.min(...distances);
  return nearest <= reach ? distances.indexOf(nearest) : -1;
}

picture.onpointerdown = (event) => {
  if (!editing || !event.isPrimary) return;
  const [start, before] = [pointOf(event), editing.zone.polygon];
  const index = before ? cornerNear(start, before) : -1;
  let reshape;
  if (!before) reshape = (shift) => rectangle(start, shift);
  else if (index >= 0) reshape = (shift) => withCornerMoved(before, index, shift);
  else if (event.target.matches(".draft, .corner")) reshape = (shift) => moved(before, shift);
  else return; // a swipe beside the shape scrolls the page
  gesture = { pointer: event.pointerId, start, before, reshape };
  picture.setPointerCapture(event.pointerId);
};

picture.onpointermove = (event) => {
  if (gesture?.pointer !== event.pointerId) return;
  change(gesture.reshape(pointOf(event).map((part, axis) => part - gesture.start[axis])));
};

picture.onpointerup = picture.onpointercancel = (event) => {
  if (gesture?.pointer !== event.pointerId) return;
  const { before } = gesture;
  gesture = null;
  if (editing.zone.polygon !== before) editing.onChange(before);
};

// Chromium takes a quick drag for a fling, despite `touch-action`, and then swallows the next tap.
picture.addEventListener("touchmove", (event) => gesture && event.preventDefault(), { passive: false });
