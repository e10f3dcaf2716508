"""A table of results, for the terminal, the report and JSON alike."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any


class Cell(str):
    """Text for people that also holds its numbers for programs."""

    value: Any

    def __new__(cls, text: str, value: Any = None) -> Cell:
        cell = super().__new__(cls, text)
        cell.value = value
        return cell


def number(value: float) -> Cell:
    return Cell(str(value) if isinstance(value, int) else f"{value:g}", value)


def count_of(count: int, total: int) -> Cell:
    return Cell(f"{count} of {total}", {"count": count, "total": total})


@dataclass(frozen=True)
class Table:
    """Results in rows. Whatever holds a number is a `Cell`."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    note: str = ""
    facts: Mapping[str, Any] = field(default_factory=dict)  #: the note's numbers, by name

    def __str__(self) -> str:
        lines = [self.header, *self.rows]
        widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
        body = ["  ".join(map(str.ljust, line, widths)).rstrip() for line in lines]
        return "\n".join(filter(None, [self.title, "-" * len(self.title), *body, self.note]))

    def to_json(self) -> dict[str, Any]:
        return {
            "title": self.title,
            "columns": list(self.header),
            "rows": [[_value(cell) for cell in row] for row in self.rows],
            "note": self.note,
            "facts": {name: _value(fact) for name, fact in self.facts.items()},
        }


def _value(cell: Any) -> Any:
    if isinstance(cell, Cell):
        return cell.value
    return None if cell == "" else cell
