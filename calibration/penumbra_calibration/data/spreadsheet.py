"""CSV as spreadsheets save it and people type it."""

import csv
import io
import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from penumbra.common.errors import InputError

LARGEST_BYTES = 20_000_000
_SEPARATORS = ",;\t|"
_TITLE_ROWS = 20
_TIME = re.compile(
    r"(?:(?:(\d+):)?(\d+):)?((?:\d+(?:\.\d*)?|\.\d+)(?:[eE][+-]?\d{1,2})?)\s*s?", re.ASCII
)


@dataclass(frozen=True)
class Row:
    place: str  #: the file and the row number that a spreadsheet shows
    cells: Mapping[str, str]

    def __getitem__(self, column: str) -> str:
        return self.cells.get(column, "")

    def refuse(self, cause: str, remedy: str) -> InputError:
        return InputError(f"{self.place}: {cause}", remedy)

    def seconds(self, column: str) -> float:
        text = self[column]
        if re.fullmatch(r"[1-9]\d{0,2},\d{3}", text):
            raise self.refuse(
                f"the comma in {column} '{text}' may mark decimals or thousands",
                f"Write {text.replace(',', '.')} or {text.replace(',', '')}",
            )
        match = _TIME.fullmatch(text.replace(",", "."))
        if match:
            hours, minutes, seconds = (float(part or 0) for part in match.groups())
            if not (match[2] and seconds >= 60) and not (match[1] and minutes >= 60):
                return hours * 3600 + minutes * 60 + seconds
        raise self.refuse(f"{column} '{text}' is not a time", "Write it like 62.5 or 1:02.5")


def as_name(text: str) -> str:
    """'Sit down ' and 'sit-down' are both sit_down."""
    return re.sub(r"[\s_-]+", "_", text.strip().casefold())


def read_rows(path: Path, columns: Mapping[str, Sequence[str]], needed: Sequence[str]) -> list[Row]:
    """The rows below the header. `columns` gives the headings that each column may have."""
    if path.stat().st_size > LARGEST_BYTES:
        raise InputError(f"{path} is over {LARGEST_BYTES // 10**6} MB", "Give a CSV manifest")
    try:
        text = path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError as error:
        raise InputError(f"{path} is not UTF-8 text", "Save it as 'CSV UTF-8'") from error

    known = {heading: column for column, headings in columns.items() for heading in headings}
    for separator in _SEPARATORS:
        try:
            table = list(csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True))
        except csv.Error as error:
            raise InputError(f"{path} is not CSV ({error})", "Save it as 'CSV UTF-8'") from error
        for index, cells in enumerate(table[:_TITLE_ROWS]):
            header = [known.get(as_name(re.sub(r"\(.*\)", "", cell))) for cell in cells]
            if set(needed) <= set(header):
                return _below_header(path, table, index, header)
    raise InputError(
        f"{path} has no header row with the columns {', '.join(needed)}", "Add or correct that row"
    )


def _below_header(
    path: Path, table: list[list[str]], header_index: int, header: list[str | None]
) -> list[Row]:
    for column in filter(None, header):
        if header.count(column) > 1:
            raise InputError(f"{path} has two columns for {column}", "Remove or rename one")
    rows = []
    for number, cells in enumerate(table[header_index + 1 :], header_index + 2):
        named = {name: cell.strip() for name, cell in zip(header, cells, strict=False) if name}
        row = Row(f"{path}, row {number}", named)
        if any(cell.strip() for cell in cells[len(header) :]):
            raise row.refuse(
                "it has more cells than the header", "Quote cells that hold a separator"
            )
        if any(named.values()) and cells != table[header_index]:
            rows.append(row)
    return rows
