"""Results, in the form that docs/internals/performance.md holds them."""

from collections.abc import Iterable, Sequence


def print_table(title: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    if title:
        print(f"\n## {title}")
    print(f"\n| {' | '.join(header)} |\n{'|---' * len(header)}|")
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)


def ms(seconds: float) -> str:
    return f"{seconds * 1000:.2f}"
