"""The three things that `complexity` measures. A measure adds up the stretches in which the unit runs."""

import sys
import time
import tracemalloc
from abc import ABC, abstractmethod
from typing import ClassVar

from specc.contracts.execution.instrument import Metering
from specc.contracts.execution.meter import Meter

cpu_time = time.perf_counter if sys.platform == "win32" else time.thread_time
"""Windows counts CPU time in ticks, and so does Linux for a whole process that has a CPU timer."""


class Measure(ABC):
    """Takes one measurement. `Growth` explains `floor` and `floor_per_item`."""

    metering: ClassVar[Metering] = "none"
    floor: ClassVar[float]
    floor_per_item: ClassVar[float] = 0
    ample: ClassVar[float]
    """A cost at which there is no need for larger sizes."""
    largest: ClassVar[int] = 2**16
    rounds: ClassVar[tuple[int, int]] = (1, 1)
    """How many times each size is measured before the code may pass, and before it may fail."""

    def __init__(self, meter: Meter) -> None:
        self.cost: float = 0
        self._meter = meter
        self._start: float = 0

    def start(self) -> None:
        """The unit is about to run."""
        self._start = self._read()

    def stop(self) -> None:
        """It has returned, yielded or raised."""
        self.cost += self._read() - self._start

    def close(self) -> None:  # noqa: B027
        """The measurement is complete."""

    @abstractmethod
    def _read(self) -> float: ...


class Steps(Measure):
    """Blocks of Python that were entered. No load disturbs it, but it is blind to work in C."""

    metering = "steps"
    floor = 20
    ample = 20_000
    largest = 2**14

    def _read(self) -> float:
        return self._meter.spent


class Time(Measure):
    """CPU seconds. The floors hide the steps from one of the processor's caches to the next."""

    floor = 10e-6
    floor_per_item = 20e-9
    ample = 0.02
    largest = 2**20
    rounds = (2, 4)

    def _read(self) -> float:
        return cpu_time()


class Memory(Measure):
    """The most bytes that the unit had allocated at once."""

    floor = 2048
    ample = 2**20

    def __init__(self, meter: Meter) -> None:
        super().__init__(meter)
        self._held: float = 0

    def start(self) -> None:
        tracemalloc.start()
        tracemalloc.reset_peak()
        super().start()
        self._held = min(self._held, self._start)  # its caller may have let go of what it yielded

    def stop(self) -> None:
        now, peak = tracemalloc.get_traced_memory()
        self.cost = max(self.cost, self._held + peak - self._start)
        self._held += now - self._start

    def close(self) -> None:
        tracemalloc.stop()

    def _read(self) -> float:
        return tracemalloc.get_traced_memory()[0]
