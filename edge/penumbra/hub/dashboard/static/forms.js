// Dialogs with fields, which stay open until the hub has taken what they hold.

import { closeDialog, showDialog } from "./shared/dialog.js";
import { button, element, text, toast } from "./shared/dom.js";
import { tr } from "./shared/language.js";

export const input = (value, properties = {}) => element("input", { type: "text", autocomplete: "off", ...properties, value: value ?? "" });
export const checkbox = (checked) => element("input", { type: "checkbox", checked });
export const ticked = (box, label) => text("label.tick", box, label);

/** Choices are [value, label]. */
export const select = (choices, chosen) => text("select", choices.map(([value, label]) => new Option(label, value, false, value === chosen)));

export const field = (label, control, hint) => text("div", text("label.field", label, control), hint && text("small", hint));
export const fieldset = (legend, ...children) => text("fieldset", text("legend", legend), ...children);

/** Several of `choices`, or none. A chosen value that is not among them stays on offer. */
export function someOf(legend, hint, choices, chosen) {
  const others = chosen.filter((value) => !choices.some(([known]) => known === value)).map((value) => [value, value]);
  const boxes = [...choices, ...others].map(([value, label]) => ({ value, label, box: checkbox(chosen.includes(value)) }));
  return {
    element: fieldset(legend, text("small", hint), text("div.ticks", boxes.map(({ box, label }) => ticked(box, label)))),
    value: () => boxes.filter(({ box }) => box.checked).map(({ value }) => value),
  };
}

export const toastRefusal = (refusal) => toast(refusal.message, { bad: true });

/** Resolves to whether `save` has worked. What it throws is shown in the dialog. */
export function showForm(title, content, save, yes = tr("Save")) {
  const error = element("p.error", { role: "alert" });
  const form = text("form.fields", content, error);
  const submit = async () => {
    if (!form.reportValidity()) return;
    try {
      await save();
      if (form.isConnected) closeDialog(true);
    } catch (refusal) {
      error.textContent = refusal.message;
      error.scrollIntoView({ block: "nearest" });
    }
  };
  const confirm = button(yes, submit, "primary");
  // The browser would take any button among the fields for the one that saves.
  form.noValidate = true;
  form.onsubmit = (event) => event.preventDefault();
  form.onkeydown = (event) => {
    if (event.key !== "Enter" || !event.target.matches("input")) return;
    event.preventDefault();
    confirm.click();
  };
  return showDialog(title, form, [button(tr("Cancel"), () => closeDialog()), confirm]);
}
