// The resident may read another language than their carers do.

import { languageName } from "./language.js";
import { languages } from "./words.js";

const link = (code) => Object.assign(document.createElement("a"), { href: `?language=${code}`, lang: code, textContent: languageName(code) });

document.querySelector("nav").append(...languages.map(link));
document.querySelector("button").onclick = () => print();
