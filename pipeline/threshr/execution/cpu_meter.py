"""Count the CPU seconds of a stage or a task: those of its process, and of the tasks that it sent elsewhere."""

import os
import time
from contextvars import ContextVar
from typing import Self


class CpuMeter:
    def __init__(self) -> None:
        self._began, self._elsewhere = _process_seconds(), 0.0

    def __enter__(self) -> Self:
        self._token = _current.set(self)
        return self

    def __exit__(self, *_: object) -> None:
        _current.reset(self._token)

    @property
    def seconds(self) -> float:
        """Since the meter was made."""
        return round(_process_seconds() - self._began + self._elsewhere, 3)

    @classmethod
    def current(cls) -> "CpuMeter":
        """The meter that this thread is in, or else one that nobody reads."""
        return _current.get(None) or cls()

    def add(self, seconds: float) -> None:
        """Count work that another process did."""
        self._elsewhere += seconds


def _process_seconds() -> float:
    ended = os.times()
    return time.process_time() + ended.children_user + ended.children_system


_current: ContextVar[CpuMeter] = ContextVar("cpu_meter")
