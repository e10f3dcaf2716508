// A contact's weekly hours, as shifts: each has its times, and the days on which it starts.

import { checkbox, field, fieldset, input, ticked } from "./forms.js";
import { button, text } from "./shared/dom.js";
import { locale, tr } from "./shared/language.js";

const DAYS = ["mon", "tue", "wed", "thu", "fri", "sat", "sun"];
// 1 January 2024 was a Monday.
const nameOf = (day) => new Date(2024, 0, 1 + DAYS.indexOf(day)).toLocaleDateString(locale, { weekday: "short" });

function shiftsOf(week) {
  const shifts = new Map();
  for (const day of DAYS) {
    for (const [from, to] of (week?.[day] ?? []).map((ends) => ends.map((end) => end.slice(0, 5)))) {
      if (!shifts.has(from + to)) shifts.set(from + to, { from, to, days: [] });
      shifts.get(from + to).days.push(day);
    }
  }
  return [...shifts.values()];
}

export function hoursInWords(week) {
  const daysOf = (days) => (days.length === 7 ? tr("Every day") : days.map(nameOf).join(", "));
  return shiftsOf(week).map(({ from, to, days }) => `${daysOf(days)} ${from}–${to}`).join("; ") || tr("At all hours");
}

export function hoursField(week) {
  const [rows, list] = [new Set(), text("div")];
  const add = ({ from, to, days }) => {
    const ends = [from, to].map((time) => input(time, { type: "time", required: true }));
    const row = { ends, boxes: DAYS.map((day) => checkbox(days.includes(day))) };
    const remove = () => rows.delete(row) && shift.remove();
    const shift = text(
      "div.item.shift",
      text("div.days", row.boxes.map((box, index) => ticked(box, nameOf(DAYS[index])))),
      text("div.buttons", field(tr("From"), ends[0]), field(tr("Until"), ends[1])),
      button(tr("Remove these hours"), remove),
    );
    shift.onchange = () => row.boxes[0].setCustomValidity(row.boxes.some((box) => box.checked) ? "" : tr("Choose at least one day."));
    rows.add(row);
    list.append(shift);
  };
  shiftsOf(week).forEach(add);
  const spansOn = (index) => [...rows].filter(({ boxes }) => boxes[index].checked).map(({ ends }) => ends.map((end) => end.value).join("-"));
  return {
    element: fieldset(
      tr("Hours on duty"),
      text("small", tr("With no hours, they are always on duty. Hours may run past midnight. If nobody is on duty, everybody is.")),
      list,
      button(tr("Add hours"), () => add({ from: "08:00", to: "18:00", days: DAYS })),
    ),
    value: () => (rows.size ? Object.fromEntries(DAYS.map((day, index) => [day, spansOn(index)])) : null),
  };
}
