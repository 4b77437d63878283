"""Jobs and experiments, and their results."""

import uuid
from functools import cached_property
from typing import Any

import numpy as np

from . import tables
from .encoding import Json
from .external import Logger
from .mdps import Mdp
from .networks import Network
from .policies import Policy, read_policy
from .quantities import describe_gap, describe_share, describe_value
from .records import Work
from .specs import spec_of
from .tables import Table


def _is_abridged(member: Any) -> bool:
    """A list of jobs has stand-ins for their specs' long members, such as a matrix of features."""
    return isinstance(member, dict) and (list(member) == ["omitted"] or any(map(_is_abridged, member.values())))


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
        if _is_abridged(self.info["spec"]):
            self.refresh()
        return dict(self.info["spec"])

    @cached_property
    def mdp(self) -> Mdp:
        return Mdp(self._connection, self._connection.call("GET", f"{Mdp.collection}/{self.info['spec']['mdp']}"))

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
        answer, spec = self._get("/policy", seed=seed, epoch=epoch), self.info["spec"]
        # Only the returned policy's weights are kept, and they cannot play a sequence.
        has_weights = spec.get("network") is not None and epoch is None and "sequence" not in answer
        origin = self.mdp._origin(spec["gamma"], spec.get("horizon"))
        return read_policy(answer, origin, self.weights(seed) if has_weights else None)

    def weights(self, seed: int | None = None) -> Any:
        """Those of the returned policy: a `Network`, or a vector for `features`. Another job takes them as `init`."""
        answer = self._get("/weights", seed=seed)
        return Network.from_dict(answer) if "layers" in answer else np.array(answer["weights"], float)

    def logger(self, *seeds: int) -> Logger:
        """For an external job: takes the policies of these seeds, by default of all. Use it in a `with` statement."""
        return Logger(self, seeds)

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

    def add(self, mdp: Mdp | int, algorithm: str, **spec: Any) -> Job:
        """As `Client.submit`, for one more job in this experiment."""
        # The answer does not say which job is ours, and other processes may be adding theirs.
        mark, tags = uuid.uuid4().hex, spec.pop("tags", None) or []
        marked = tags if isinstance(tags, str) else [*tags, mark]  # The server refuses a lone string.
        job = {"mdp": mdp, "algorithm": algorithm, "tags": marked, **spec_of(spec)}
        self.info = self._post("/jobs", {"jobs": [job]})
        (added,) = self._get("/jobs", tag=mark)["jobs"]
        info = self._connection.call("PATCH", f"{Job.collection}/{added['id']}", {"tags": tags})
        self._notices.warn_of([info])
        return Job(self._connection, info, self._notices)

    def comparison(self, **query: Any) -> Table:
        """A row for each job. The fields in which their specs differ are the columns `differs.FIELD`.

        `info["swept"]` names those that were varied; the others follow from them. `query` may hold `epsilon`, `metric`
        and `baseline`. With `points`, the columns `curves.x`, `curves.median`, … have a curve in each row.
        """
        comparison = self._get("/comparison", **query)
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
            jobs = [job.info for job in self.jobs()]
            self._warned_at_end = self.info["ended"]
            self._notices.warn_of(jobs, is_early=not self.info["ended"])

    def _reason(self) -> str:
        return "; ".join([f"{job}: {job._reason()}" for job in self.jobs(state=self.state) if job._reason()][:3])
