"""What the server stores: MDPs, jobs and experiments."""

import math
import time
import warnings
from contextlib import closing
from typing import Any, ClassVar, Self

from . import tables
from .connection import Connection
from .encoding import Json
from .errors import JobError
from .policies import Policy, Solution, read_policy, read_solution
from .progress import ProgressBar
from .tables import Table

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


class Mdp(Record):
    collection = "/mdps"

    def __repr__(self) -> str:
        facts = "{name!r}, {state_count} states, {action_count} actions, gamma {gamma}".format_map(self.info)
        return " ".join([f"<{self}: {facts}>", *self.info["remarks"]])

    def solution(self, *, gamma: float | None = None, horizon: int | None = None) -> Solution:
        return read_solution(self._get("/solution", gamma=gamma, horizon=horizon))


class Work(Record):
    """A record that runs and ends."""

    def __repr__(self) -> str:
        return f"<{self}: {self.state}>"

    @property
    def state(self) -> str:
        """As of the last `refresh`, `wait` or `cancel`."""
        return str(self.info["state"])

    def refresh(self) -> Self:
        self.info = self._get("")
        return self

    def cancel(self) -> Self:
        """Its results so far stay."""
        self.info = self._connection.call("POST", f"{self._route}/cancel")
        return self

    def wait(self, timeout: float | None = None, *, progress: bool | None = None) -> Self:
        """Returns once it has succeeded, and raises JobError if it ends otherwise.

        After a TimeoutError or an interrupt it goes on running. By default only a terminal or a notebook gets a bar.
        """
        began, was_paused = time.monotonic(), False
        with closing(ProgressBar(str(self), progress)) as bar:
            bar.draw(self.refresh().info)
            while not self.info["ended"]:
                if self.state == "paused" and not was_paused:
                    bar.close()
                    warnings.warn(f"{self._describe()}; waiting until it is resumed or cancelled", stacklevel=2)
                was_paused, elapsed = self.state == "paused", time.monotonic() - began
                if (left := math.inf if timeout is None else timeout - elapsed) <= 0:
                    raise TimeoutError(f"{self} is still {self.state} after {timeout} s")
                # The server answers early only at the end, so a pause shows no sooner than this.
                patience = REDRAW_SECONDS if bar.is_shown else min(1 + elapsed, POLL_SECONDS)
                self.info = self._get("", wait=min(left, patience))
                bar.draw(self.info)
        if self.state != "succeeded":
            raise JobError(self._describe())
        return self

    def _describe(self) -> str:
        verb = {"paused": "is paused", "cancelled": "was cancelled"}.get(self.state, self.state)
        return ": ".join(filter(None, [f"{self} {verb}", self._reason()]))

    def _reason(self) -> str:
        return str(self.info["error"] or "")


class Job(Work):
    """`query` holds a route's parameters, such as `points`, `axis`, `from_` and `to`."""

    collection = "/jobs"

    @property
    def spec(self) -> Json:
        """With the defaults filled in."""
        return dict(self.info["spec"])

    def runs(self) -> Table:
        """A row for each seed."""
        return tables.from_rows(self._connection.whole_list(f"{self._route}/runs"))

    def trace(self, seed: int | None = None, **query: Any) -> Table:
        """One seed's curve; by default the first's."""
        return tables.from_columns(self._get("/trace", seed=seed, **query))

    def traces(self) -> Table:
        """All seeds' curves, one after another, with a column `seed`."""
        return tables.from_npz(self._connection.fetch("GET", f"{self._route}/traces"))

    def summary(self, **query: Any) -> Table:
        """Statistics over the seeds along `x`, such as `gap.median` and `within`."""
        return tables.from_columns(self._get("/summary", **query))

    def policy(self, seed: int | None = None, *, epoch: int | None = None) -> Policy:
        return read_policy(self._get("/policy", seed=seed, epoch=epoch))


class Experiment(Work):
    collection = "/experiments"

    def jobs(self, **filters: Any) -> list[Job]:
        """In the order of the sweep."""
        found = self._connection.whole_list(f"{self._route}/jobs", **{"sort": "created"} | filters)
        return [Job(self._connection, info) for info in found]

    def comparison(
        self, *, epsilon: float | None = None, metric: str | None = None, baseline: Job | int | None = None
    ) -> Table:
        """A row for each job. The fields in which their specs differ are the columns `differs.FIELD`."""
        return tables.from_rows(self._get("/comparison", epsilon=epsilon, metric=metric, baseline=baseline)["jobs"])

    def _reason(self) -> str:
        return "; ".join([f"{job}: {job._reason()}" for job in self.jobs(state=self.state) if job._reason()][:3])
