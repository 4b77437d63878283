"""Points on their way to an external job. A thread sends them, so that training does not wait for the network."""

import io
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from .encoding import Json
from .labels import Array

GATHER_SECONDS = 0.1
BATCH_BYTES, MOST_WAITING_BYTES, POINT_BYTES = 2**21, 2**26, 400


@dataclass(frozen=True, slots=True)
class Point:
    """`counts` has `steps` and the like, under the same names in all points of a seed."""

    seed: int
    counts: Json
    probabilities: Array
    is_last: bool

    @property
    def size(self) -> int:
        return self.probabilities.nbytes + POINT_BYTES


def pack(points: list[Point]) -> bytes:
    members: Json = {name: np.array([point.counts[name] for point in points], float) for name in points[0].counts}
    body = io.BytesIO()
    np.savez(body, **members, probabilities=np.array([point.probabilities for point in points]))
    return body.getvalue()


class Outbox:
    """`send` gets points of one seed, in order. What it raises is raised again by `put` and `flush`."""

    def __init__(self, send: Callable[[list[Point]], None]) -> None:
        self._send, self._changed = send, threading.Condition()
        self._waiting: deque[Point] = deque()
        self._bytes = 0  # of the points that are not acknowledged yet
        self._is_urgent = self._is_closed = False
        self._error: Exception | None = None
        threading.Thread(target=self._run, name="dynpg outbox", daemon=True).start()

    def put(self, point: Point) -> None:
        """Waits if the server is far behind."""
        with self._changed:
            self._wait_for(lambda: self._bytes < MOST_WAITING_BYTES)
            self._waiting.append(point)
            self._bytes += point.size
            if len(self._waiting) == 1 or self._bytes - point.size < BATCH_BYTES <= self._bytes:
                self._changed.notify_all()

    def flush(self, timeout: float | None = None) -> None:
        with self._changed:
            self._is_urgent = True
            self._changed.notify_all()
            try:
                self._wait_for(lambda: not self._bytes, timeout)
            finally:
                self._is_urgent = False

    def close(self) -> None:
        """Drops what has not been sent."""
        with self._changed:
            self._is_closed = True
            self._changed.notify_all()

    def _wait_for(self, condition: Callable[[], bool], timeout: float | None = None) -> None:
        if not self._changed.wait_for(lambda: self._error or condition(), timeout):
            raise TimeoutError(f"the server has not taken all points after {timeout} s")
        if self._error:
            raise self._error

    def _take(self) -> list[list[Point]]:
        """The next batch, by seed; nothing once closed."""
        with self._changed:
            self._changed.wait_for(lambda: self._waiting or self._is_closed)
            self._changed.wait_for(lambda: self._is_urgent or self._bytes >= BATCH_BYTES, GATHER_SECONDS)
            by_seed: dict[int, list[Point]] = {}
            size = 0
            while self._waiting and size < BATCH_BYTES and not self._is_closed:
                point = self._waiting.popleft()
                by_seed.setdefault(point.seed, []).append(point)
                size += point.size
            return list(by_seed.values())

    def _run(self) -> None:
        try:
            while batch := self._take():
                for points in batch:
                    self._send(points)
                    with self._changed:
                        self._bytes -= sum(point.size for point in points)
                        self._changed.notify_all()
        except Exception as error:
            with self._changed:
                self._error = error
                self._changed.notify_all()
