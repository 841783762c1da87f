"""Handlers and reporters to subclass. A handler may change the State, and returns True to stop the run."""
from __future__ import annotations

from abc import ABC, abstractmethod
from typing import Literal

from ._core import Stage, State, System


class EventHandler(ABC):
    @abstractmethod
    def handleEvent(self, state: State) -> bool | None: ...

    @abstractmethod
    def _addAsHandler(self, system: System) -> None: ...


class EventReporter(ABC):
    @abstractmethod
    def handleEvent(self, state: State) -> None: ...

    @abstractmethod
    def _addAsReporter(self, system: System) -> None: ...


class _Triggered(ABC):
    direction: Literal["falling", "rising", "crossing"] = "crossing"
    stage = Stage.Velocity

    @abstractmethod
    def getValue(self, state: State) -> float:
        """The witness, whose change of sign is the event. The State is realized through `stage`."""


class _Scheduled(ABC):
    @abstractmethod
    def getNextEventTime(self, state: State, includeCurrentTime: bool) -> float:
        """The next time after that of the State, or math.inf."""


class _Periodic:
    def __init__(self, interval: float) -> None:
        self.interval = interval


class TriggeredEventHandler(_Triggered, EventHandler):
    def _addAsHandler(self, system: System) -> None:
        system.handleWhen(self.getValue, self.handleEvent, self.direction, self.stage)


class TriggeredEventReporter(_Triggered, EventReporter):
    def _addAsReporter(self, system: System) -> None:
        system.reportWhen(self.getValue, self.handleEvent, self.direction, self.stage)


class ScheduledEventHandler(_Scheduled, EventHandler):
    def _addAsHandler(self, system: System) -> None:
        system.handleOnSchedule(self.getNextEventTime, self.handleEvent)


class ScheduledEventReporter(_Scheduled, EventReporter):
    def _addAsReporter(self, system: System) -> None:
        system.reportOnSchedule(self.getNextEventTime, self.handleEvent)


class PeriodicEventHandler(_Periodic, EventHandler):
    def _addAsHandler(self, system: System) -> None:
        system.handleEvery(self.interval, self.handleEvent)


class PeriodicEventReporter(_Periodic, EventReporter):
    def _addAsReporter(self, system: System) -> None:
        system.reportEvery(self.interval, self.handleEvent)
