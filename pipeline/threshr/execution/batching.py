"""Cut the reading of many pages into tasks of like cost."""

from collections.abc import Sequence
from typing import TypeVar

Item = TypeVar("Item")
_CPU_SECONDS_PER_PAGE = 0.004
_CPU_SECONDS_PER_BYTE = 2.4e-7
_MAX_TASK_SECONDS = 10.0
_TASKS_PER_WORKER = 4


def reading_cost(size: int) -> float:
    """Roughly the CPU seconds that a page of this many bytes takes."""
    return _CPU_SECONDS_PER_PAGE + size * _CPU_SECONDS_PER_BYTE


def in_batches(items: Sequence[Item], costs: Sequence[float], workers: int) -> list[list[Item]]:
    """Cut `items` into runs that are small enough to bound memory, and many enough to keep the workers even."""
    limit = min(_MAX_TASK_SECONDS, sum(costs) / (workers * _TASKS_PER_WORKER)) if workers else _MAX_TASK_SECONDS
    batches: list[list[Item]] = []
    spent = float("inf")
    for item, cost in zip(items, costs, strict=True):
        if spent >= limit:
            batches.append([])
            spent = 0
        batches[-1].append(item)
        spent += cost
    return batches
