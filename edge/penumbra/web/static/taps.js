// Makes a tap count only for the control that it was aimed at. Keys are not affected.

const CONTROLS = "button:not(.corner), a, label, select, polygon.saved, #toast";
const REPEAT_MS = 1000; // a tap at the same place within this time is a tremor, or impatience
const SETTLE_MS = 700; // about as long as it takes to notice a change, and to stop a finger
const MOVED_PX = 8;

const shield = document.getElementById("shield");
const timers = new WeakMap();
let pressed; // the control under the finger as it came down, or null; undefined without a finger

function markFor(milliseconds, target, name) {
  target.classList.add(name);
  clearTimeout(timers.get(target));
  timers.set(target, setTimeout(() => target.classList.remove(name), milliseconds));
}

const placeOf = (control) => control.getBoundingClientRect();

/** Runs `change`. Controls that it adds or moves take no taps for a moment. */
export function settleAfter(change) {
  const before = new Map([...document.querySelectorAll(CONTROLS)].map((control) => [control, placeOf(control)]));
  change();
  for (const control of document.querySelectorAll(CONTROLS)) {
    const [was, now] = [before.get(control), placeOf(control)];
    if (!was || Math.hypot(now.left - was.left, now.top - was.top) >= MOVED_PX) markFor(SETTLE_MS, control, "settling");
  }
}

/** For what a dialog has just uncovered. */
export function settleAll(parent) {
  for (const control of parent.querySelectorAll(CONTROLS)) markFor(SETTLE_MS, control, "settling");
}

function onPress({ target }) {
  pressed = target.closest(CONTROLS);
  if (target === shield) markFor(REPEAT_MS, shield, "raised");
}

function onClick(event) {
  const [control, aimedAt] = [event.target.closest(CONTROLS), pressed];
  pressed = undefined;
  if (!control || !event.detail) return;
  // It came under a finger that was already down.
  if (aimedAt !== undefined && aimedAt !== control) {
    event.preventDefault();
    event.stopPropagation();
    return;
  }
  Object.assign(shield.style, { left: `${event.clientX}px`, top: `${event.clientY}px` });
  markFor(REPEAT_MS, shield, "raised");
}

/** Whether the last tap was in the upper half of the screen. */
export const tappedHigh = () => parseFloat(shield.style.top) < innerHeight / 2;

addEventListener("pointerdown", onPress, true);
addEventListener("pointercancel", () => (pressed = undefined), true);
addEventListener("click", onClick, true);
