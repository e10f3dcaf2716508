// Questions and details, one at a time. Unlike `confirm`, they leave the alerts above them live.

import { button, byId, clearToast, element, text } from "./dom.js";
import { tr } from "./language.js";
import { settleAfter, settleAll, tappedHigh } from "./taps.js";

let finish = null;

export const closeDialog = (answer = false) => finish?.(answer);

/** Resolves to what `closeDialog` is given. The first of the `buttons` must be the harmless one. */
export function showDialog(title, content, buttons = [button(tr("Close"), () => closeDialog())]) {
  closeDialog();
  clearToast();
  const [backdrop, main, opener] = [byId("backdrop"), document.querySelector("main"), document.activeElement];
  const dialog = element("dialog.card", { open: true }, text("h2", title), content, text("div.buttons", buttons));
  dialog.setAttribute("aria-label", title);
  settleAfter(() => {
    // Away from the finger, so that even a slow second tap answers nothing.
    backdrop.className = tappedHigh() ? "low" : "high";
    backdrop.replaceChildren(dialog);
  });
  main.inert = true;
  buttons[0].focus({ preventScroll: true });
  return new Promise((resolve) => {
    finish = (answer) => {
      finish = null;
      backdrop.replaceChildren();
      main.inert = false;
      settleAll(main);
      opener?.focus({ preventScroll: true });
      resolve(answer);
    };
  });
}

/** Resolves to whether the button named `yes` was pressed. A consequence is text, or an element. */
export function ask(question, consequences, yes) {
  const paragraphs = [consequences].flat().filter(Boolean).map((each) => (each instanceof Node ? each : text("p", each)));
  return showDialog(question, paragraphs, [
    button(tr("No, go back"), () => closeDialog()),
    button(yes, () => closeDialog(true), "primary"),
  ]);
}

addEventListener("keydown", ({ key }) => key === "Escape" && closeDialog());
addEventListener("hashchange", () => closeDialog());
