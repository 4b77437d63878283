"""What the server stores: MDPs, jobs and experiments."""

import math
import time
from abc import ABC, abstractmethod
from contextlib import closing
from typing import Any, ClassVar, Self

import numpy as np

from . import tables
from .connection import Connection
from .encoding import Json
from .errors import JobError
from .notices import Notices, warn
from .policies import Evaluation, Layout, Policy, Solution, read_evaluation, read_policy, read_solution, write_policy
from .progress import ProgressBar
from .quantities import describe_gap, describe_share, describe_value
from .tables import Array, Table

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
    _known_layout: Layout | None = None

    def __repr__(self) -> str:
        facts = "{name!r}, {state_count} states, {action_count} actions, gamma {gamma}".format_map(self.info)
        return " ".join([f"<{self}: {facts}>", *self.info["remarks"]])

    def solution(self, *, gamma: float | None = None, horizon: int | None = None) -> Solution:
        return read_solution(self._get("/solution", gamma=gamma, horizon=horizon))

    def evaluate(self, policy: Any, *, gamma: float | None = None, horizon: int | None = None) -> Evaluation:
        """Scores a `Policy`, a `Solution`, an action by state, or probabilities laid out as a `Policy` has them.

        A matrix for each step is a sequence, whose length is the horizon. Any other policy is played at every step.
        """
        body = write_policy(policy, self._layout)
        if horizon is None and "sequence" in body:
            horizon = len(body["sequence"])
        return read_evaluation(self._evaluate(body, gamma=gamma, horizon=horizon))

    def _evaluate(self, body: Json, **query: Any) -> Json:
        return self._connection.call("POST", f"{self._route}/evaluate", body, **query)

    def _layout(self) -> Layout:
        """An evaluation lists each state's actions, and that of one step costs less than fetching the model."""
        if self._known_layout is None:
            self._known_layout = Layout(
                self._evaluate({"greedy": self.solution(horizon=1).greedy}, horizon=1)["actions"]
            )
        return self._known_layout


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
                    warn(f"{self._describe()}; waiting until it is resumed or cancelled")
                was_paused, elapsed = self.state == "paused", time.monotonic() - began
                if (left := math.inf if timeout is None else timeout - elapsed) <= 0:
                    late = f"{self} is still {self.state} after {timeout} s"
                    raise TimeoutError(". ".join(filter(None, [late, self._waiting_for()])))
                # The server answers early only at the end, so a pause shows no sooner than this.
                patience = REDRAW_SECONDS if bar.is_shown else min(1 + elapsed, POLL_SECONDS)
                self.info = self._get("", wait=min(left, patience))
                bar.draw(self.info, self._waiting_for() if bar.is_shown else "")
                # An experiment's document has no warnings, so those of its jobs come at its end.
                if self._notices.has_news(self.info):
                    bar.close()
                    self._warn()
        self._warn()
        if self.state != "succeeded":
            raise JobError(self._describe())
        return self

    def _describe(self) -> str:
        verb = {"paused": "is paused", "cancelled": "was cancelled"}.get(self.state, self.state)
        return ": ".join(filter(None, [f"{self} {verb}", self._reason()]))

    @abstractmethod
    def _reason(self) -> str: ...

    @abstractmethod
    def _waiting_for(self) -> str: ...

    @abstractmethod
    def _warn(self) -> None: ...


class Job(Work):
    """`query` holds a route's parameters, such as `points`, `axis`, `from_` and `to`."""

    collection = "/jobs"

    def __repr__(self) -> str:
        facts = [self.state]
        if self.info["gap"] is not None:
            facts.append(f"mean gap {describe_gap(self.info['gap'])}")
        if count := self.info.get("without_value"):
            facts.append(f"no value in {count} of {self.info['progress']['seeds']} runs")
        if self.info["closed"] is not None:
            facts.append(f"closed {describe_share(self.info['closed'])}")
        if self.info["optimal_value"] is not None:
            facts.append(f"V* {describe_value(self.info['optimal_value'])}")
        return " ".join(filter(None, [f"<{self}: {', '.join(facts)}>", self._waiting_for()]))

    @property
    def spec(self) -> Json:
        """With the defaults filled in. A default `epsilon` is None if V* was not known when the job was last read."""
        return dict(self.info["spec"])

    def runs(self) -> Table:
        """A row for each seed."""
        return tables.from_rows(self._connection.whole_list(f"{self._route}/runs"), self._scale())

    def trace(self, seed: int | None = None, **query: Any) -> Table:
        """One seed's curve; by default the first's."""
        return tables.from_columns(self._get("/trace", seed=seed, **query), self._scale())

    def traces(self) -> Table:
        """All seeds' curves, one after another, with a column `seed`."""
        return tables.from_npz(self._connection.fetch("GET", f"{self._route}/traces"), self._scale())

    def summary(self, **query: Any) -> Table:
        """Statistics over the seeds along `x`, such as `gap.median` and `within`.

        A point counts from the nearest `x`. To hold jobs against each other, give `strict=True`: it never counts early.
        """
        return tables.from_columns(self._get("/summary", **query), self._scale())

    def policy(self, seed: int | None = None, *, epoch: int | None = None) -> Policy:
        return read_policy(self._get("/policy", seed=seed, epoch=epoch))

    def weights(self, seed: int | None = None) -> Array:
        """Those of the returned policy, one for each of the job's `features`. Another job takes them as `init`."""
        return np.array(self._get("/weights", seed=seed)["weights"], float)

    def _scale(self) -> Json:
        """What its gaps are held against."""
        if not self.info["ended"]:
            self.refresh()
        self._warn()
        return {name: self.info[name] for name in ("optimal_value", "uniform_gap")}

    def _reason(self) -> str:
        return str(self.info["error"] or "")

    def _waiting_for(self) -> str:
        return str(self.info["waiting_for"] or "")

    def _warn(self) -> None:
        self._notices.warn_of([self.info])


class Experiment(Work):
    collection = "/experiments"
    _warned_at_end: str | None = ""  # its `ended` when its jobs' warnings were last read

    def jobs(self, **filters: Any) -> list[Job]:
        """In the order of the sweep."""
        found = self._connection.whole_list(f"{self._route}/jobs", **{"sort": "created"} | filters)
        return [Job(self._connection, info, self._notices) for info in found]

    def comparison(
        self, *, epsilon: float | None = None, metric: str | None = None, baseline: Job | int | None = None
    ) -> Table:
        """A row for each job. The fields in which their specs differ are the columns `differs.FIELD`.

        `info["swept"]` names those that were varied; the others follow from them.
        """
        comparison = self._get("/comparison", epsilon=epsilon, metric=metric, baseline=baseline)
        self._notices.warn_of(comparison["jobs"])
        return tables.from_comparison(comparison)

    def agreement(self) -> Table:
        """For a reproduction, a row for each job with its `original`, its `outcome` and the `reason`."""
        answer = self._get("/agreement")
        return tables.from_rows(answer.pop("jobs"), answer)

    def _waiting_for(self) -> str:
        queued = self._get("/jobs", state="queued", sort="created", limit=1)["jobs"] if self.state == "queued" else []
        return str(queued[0]["waiting_for"] or "") if queued else ""

    def _warn(self) -> None:
        if self._warned_at_end != self.info["ended"]:
            self._warned_at_end = self.info["ended"]
            self._notices.warn_of([job.info for job in self.jobs()], is_early=not self.info["ended"])

    def _reason(self) -> str:
        return "; ".join([f"{job}: {job._reason()}" for job in self.jobs(state=self.state) if job._reason()][:3])
