"""Undo and redo over values that never change in place."""

from collections import deque
from collections.abc import Hashable
from typing import Generic, TypeVar

Value = TypeVar("Value")
DEPTH = 200


class History(Generic[Value]):
    def __init__(self, first: Value) -> None:
        self.now = first
        self.past: deque[Value] = deque(maxlen=DEPTH)
        self.future: list[Value] = []
        self._gesture: Hashable = None

    def record(self, value: Value, gesture: Hashable = None) -> None:
        """Until `release`, values of the same gesture, such as the drag of one slider, are one step."""
        if gesture is None or gesture != self._gesture:
            self.past.append(self.now)
        self.now, self._gesture = value, gesture
        self.future.clear()

    def release(self) -> None:
        self._gesture = None

    def undo(self) -> None:
        self.release()
        if self.past:
            self.future.append(self.now)
            self.now = self.past.pop()

    def redo(self) -> None:
        if self.future:
            self.past.append(self.now)
            self.now = self.future.pop()
