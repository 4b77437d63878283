"""What all stored things share, and what jobs and experiments do."""

import math
import time
from abc import ABC, abstractmethod
from contextlib import closing
from functools import partial
from typing import Any, ClassVar, Self

from .connection import Body, Connection, persist
from .encoding import Json
from .errors import JobError
from .notices import Notices, warn
from .progress import ProgressBar

REDRAW_SECONDS, POLL_SECONDS = 0.5, 20


class Record:
    """`info` is the server's document as it was last read. In a spec, a record stands for its id."""

    collection: ClassVar[str]

    def __init__(self, connection: Connection, info: Json) -> None:
        self._connection, self.info = connection, info
        self.id: int = info["id"]
        self._route = f"{self.collection}/{self.id}"

    def __index__(self) -> int:
        return self.id

    def __str__(self) -> str:
        return f"{type(self).__name__.lower()} {self.id}"

    @property
    def url(self) -> str:
        """Its page in the dashboard."""
        return f"{self._connection.server}/#{self._route}"

    def delete(self) -> None:
        self._connection.call("DELETE", self._route)

    def _get(self, part: str, /, **query: Any) -> Json:
        return self._connection.call("GET", self._route + part, **query)

    def _post(self, part: str, body: Body = None, /, **query: Any) -> Json:
        return self._connection.call("POST", self._route + part, body, **query)


class Work(Record, ABC):
    """A record that runs and ends. Its warnings are given as `JobWarning`, each once, when they are first read."""

    def __init__(self, connection: Connection, info: Json, notices: Notices | None = None) -> None:
        super().__init__(connection, info)
        self._notices = notices or Notices()
        # A job of an experiment shares its notices, and leaves the first word to it.
        if notices is None:
            self._warn()

    def __repr__(self) -> str:
        return f"<{self}: {self.state}>"

    @property
    def state(self) -> str:
        """As of the last `refresh`, `wait` or `cancel`."""
        return str(self.info["state"])

    def refresh(self) -> Self:
        self.info = self._get("")
        self._warn()
        return self

    def cancel(self) -> Self:
        """Its results so far stay."""
        self.info = self._post("/cancel")
        return self

    def wait(self, timeout: float | None = None, *, progress: bool | None = None) -> Self:
        """Returns once it has succeeded, and raises JobError if it ends otherwise.

        After a TimeoutError or an interrupt it goes on running. By default only a terminal or a notebook gets a bar.
        A server that is away is tried again for ten minutes, or until the timeout.
        """
        began, was_paused = time.monotonic(), False
        deadline = math.inf if timeout is None else began + timeout
        with closing(ProgressBar(str(self), progress)) as bar:
            bar.draw(persist(self.refresh, deadline).info)
            while not self.info["ended"]:
                if self.state == "paused" and not was_paused:
                    bar.close()
                    warn(f"{persist(self._describe, deadline)}; waiting until it is resumed or cancelled")
                was_paused = self.state == "paused"
                if time.monotonic() >= deadline:
                    late = f"{self} is still {self.state} after {timeout} s"
                    raise TimeoutError(". ".join(filter(None, [late, self._waiting_for()])))
                persist(partial(self._look, bar, began, deadline), deadline)
        persist(self._warn, deadline)
        if self.state != "succeeded":
            raise JobError(persist(self._describe, deadline))
        return self

    def _look(self, bar: ProgressBar, began: float, deadline: float) -> None:
        now = time.monotonic()
        # The server answers early only at the end, so a pause shows no sooner than this.
        patience = REDRAW_SECONDS if bar.is_shown else min(1 + now - began, POLL_SECONDS)
        self.info = self._get("", wait=max(0, min(deadline - now, patience)))
        bar.draw(self.info, self._waiting_for() if bar.is_shown else "")
        # An experiment's document has no warnings, so those of its jobs come at its end.
        if self._notices.has_news(self.info):
            bar.close()
            self._warn()

    def _describe(self) -> str:
        verb = {"paused": "is paused", "cancelled": "was cancelled"}.get(self.state, self.state)
        return ": ".join(filter(None, [f"{self} {verb}", self._reason()]))

    @abstractmethod
    def _reason(self) -> str: ...

    @abstractmethod
    def _waiting_for(self) -> str: ...

    @abstractmethod
    def _warn(self) -> None: ...
