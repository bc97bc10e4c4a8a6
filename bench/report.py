"""Markdown tables, printed a row at a time."""

from collections.abc import Iterable


def format_cell(cell: object) -> str:
    if isinstance(cell, float):
        return f"{cell:.0f}" if cell >= 100 else f"{cell:.1f}" if cell >= 10 else f"{cell:.2f}"
    return "" if cell is None else str(cell)


def print_row(cells: Iterable[object]) -> None:
    print("| " + " | ".join(map(format_cell, cells)) + " |", flush=True)


def print_heading(title: str, columns: list[str]) -> None:
    print(f"\n{title}\n")
    print_row(columns)
    print_row(["---"] + ["---:"] * (len(columns) - 1))
