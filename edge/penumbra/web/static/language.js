// Puts the pages' English into the language of the home.

import { translations } from "./words.js";

/** Users' text belongs in `values`, which fill in the `{names}` and stay as they are. */
export function tr(english, values = {}) {
  const text = Object.hasOwn(translations, english) ? translations[english] : english;
  return text.replace(/\{(\w+)\}/g, (name, key) => values[key] ?? name);
}
