"""Print for people. Results go to standard output, messages to standard error."""

import shutil
import sys
from collections.abc import Iterable, Mapping, Sequence
from datetime import datetime

import click

from threshr.output.wording import printable_line
from threshr.records.printable import printable

_MIN_COLUMN_WIDTH = 24
_MAX_PADDED_WIDTH = 120


def say(message: str) -> None:
    click.echo(printable(message), err=True)


def fact_lines(facts: Mapping[str, object]) -> list[str]:
    return [f"{name + ':':<21}{value}" for name, value in facts.items() if value]


def local_time(moment: datetime | None) -> str:
    return moment.astimezone().strftime("%Y-%m-%d %H:%M:%S %Z") if moment else "never"


def print_table(columns: Sequence[str], rows: Iterable[Iterable[object]]) -> None:
    """Align the rows, and on a terminal cut the widest columns until they fit."""
    # Only its measuring: rich.table is far too slow for the many rows that `sql` may print.
    from rich.cells import cell_len, set_cell_size

    lines = [list(map(_cell, row)) for row in (columns, *rows)]
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    if sys.stdout.isatty():
        room = shutil.get_terminal_size().columns - 2 * len(widths)
        while sum(widths) > room and (widest := max(widths)) > _MIN_COLUMN_WIDTH:
            widths[widths.index(widest)] = max(_MIN_COLUMN_WIDTH, min(widest - 1, room))
    lines.insert(1, ["-" * min(width, _MAX_PADDED_WIDTH) for width in widths])
    for line in lines:
        cells = []
        for text, width in zip(line, widths, strict=True):
            size = cell_len(text)
            padding = " " * (min(width, _MAX_PADDED_WIDTH) - size)
            cells.append(text + padding if size <= width else set_cell_size(text, width - 1) + "…")
        click.echo("  ".join(cells).rstrip())


def _cell(value: object) -> str:
    if isinstance(value, float):
        return f"{value:.6g}"
    return "" if value is None else printable_line(str(value))
