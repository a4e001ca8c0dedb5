"""The overview's bar charts, one bar a round. The template draws them as SVG."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from threshr.output.wording import percent
from threshr.web.wording import number

_MIN_SLOTS = 8  # so that a young crawl's bars are not slabs
Round = Mapping[str, Any]


@dataclass(frozen=True)
class Bar:
    round: int
    label: str
    parts: Sequence[tuple[float, float]]  # each series' top and height, in hundredths of the chart's


@dataclass(frozen=True)
class Chart:
    title: str
    tone: str
    series: list[str]
    ceiling: str
    slots: int
    bars: list[Bar]


def round_charts(rounds: Sequence[Round]) -> list[Chart]:
    if not rounds:
        return []
    charts = [
        _chart("Pages", "grain", rounds, {"fetched": "fetched", "unchanged": "unchanged"}),
        _chart("Errors", "bad", rounds, {"failed": "failed", "gone": "gone"}),
        _chart("Speed", "cool", rounds, {"URLs a second": "speed"}),
    ]
    if any(one["harvest_rate"] is not None for one in rounds):
        charts.append(_chart("Harvest rate", "good", rounds, {"new pages on focus": "harvest_rate"}, percent, 1))
    return charts


def _chart(
    title: str,
    tone: str,
    rounds: Sequence[Round],
    columns: Mapping[str, str],
    formatted: Callable[[Any], str] = number,
    ceiling: float = 0,
) -> Chart:
    ceiling = ceiling or _round_up(max(sum(one[column] or 0 for column in columns.values()) for one in rounds))
    bars = []
    for one in rounds:
        values = {name: one[column] for name, column in columns.items() if one[column] is not None}
        heights = [100 * value / ceiling for value in values.values()]
        parts = [(round(100 - sum(heights[: at + 1]), 2), round(height, 2)) for at, height in enumerate(heights)]
        label = ", ".join(f"{formatted(value)} {name}" for name, value in values.items())
        bars.append(Bar(one["round"], label or "none", parts))
    return Chart(title, tone, list(columns), formatted(ceiling), max(len(bars), _MIN_SLOTS), bars)


def _round_up(largest: float) -> float:
    unit: float = 10 ** math.floor(math.log10(max(largest, 1)))
    return next(step * unit for step in (1, 2, 3, 4, 5, 6, 8, 10) if step * unit >= largest)
