// Puts the pages' English into the language of the home.

import { language, translations } from "./words.js";

/** For `toLocaleString` and `Intl`. The browser's own region is kept if it speaks the language. */
export const locale = navigator.languages.find((each) => each.split("-")[0] === language) ?? language;

const numbers = new Intl.NumberFormat(locale, { useGrouping: false });
const written = (value) => (typeof value === "number" ? numbers.format(value) : value);

/** Users' text belongs in `values`, which fill in the `{names}` and stay as they are. */
export function tr(english, values = {}) {
  const text = Object.hasOwn(translations, english) ? translations[english] : english;
  return text.replace(/\{(\w+)\}/g, (place, name) => written(values[name]) ?? place);
}

/** Each language's name for itself. */
export const languageName = (code) => new Intl.DisplayNames(code, { type: "language" }).of(code);

/** "a, b and c" */
export const listed = (names) => new Intl.ListFormat(language === "en" ? "en-GB" : language).format(names);
