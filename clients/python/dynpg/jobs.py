"""Jobs and experiments, and their results."""

from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from . import tables
from .comparisons import PLOTTED_POINTS, Comparison
from .encoding import Json
from .external import Logger
from .mdps import Mdp
from .networks import Network
from .policies import Policy, read_policy
from .quantities import describe_gap, describe_share, describe_value
from .rankings import Ranking
from .records import Work
from .specs import spec_of
from .tables import Question, Table

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from .plots import Band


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

    def plot(
        self,
        metric: str = "gap",
        *,
        band: "Band" = "quartiles",
        log: bool | None = None,
        ax: "Axes | None" = None,
        **query: Any,
    ) -> "Figure":
        """The learning curve of `gap`, `gap_max`, `value` or a column that the trace adds. Gaps get a `log` axis.

        The band is the "quartiles" around the median, or around the mean its 95% "interval" or one "std"; or None.
        """
        from . import plots

        summary = self.summary(**{"strict": True, "points": 5 * PLOTTED_POINTS} | query)
        metrics = [name.removesuffix(".mean") for name in summary if name.endswith(".mean")]
        if metric not in metrics:
            raise ValueError(f"metric: must be one of {', '.join(metrics)}, not {metric!r}")
        statistics = {name.partition(".")[2]: each for name, each in summary.items() if name.startswith(f"{metric}.")}
        panel = ("", [plots.Curve("", summary["x"], statistics)])
        scales = (False, "gap" in metric if log is None else log)
        return plots.learning_curves([panel], summary.info["axis"], metric, band, scales, ax)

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
        self.info = self._post("/jobs", {"jobs": [{"mdp": mdp, "algorithm": algorithm, **spec_of(spec)}]})
        (added,) = self.info.pop("added")
        info = self._connection.call("GET", f"{Job.collection}/{added}")
        self._notices.warn_of([info])
        return Job(self._connection, info, self._notices)

    def comparison(self, **query: Any) -> Comparison:
        """`query` may hold `epsilon`, `metric`, `baseline` and `where`.

        With `points`, the columns `curves.x`, `curves.median`, … have a curve in each row.
        """
        question = Question(self._connection, f"{self._route}/comparison", query)
        document = question.ask()
        self._notices.warn_of(document["jobs"])
        return Comparison(question, document)

    def plot(self, **options: Any) -> "Figure":
        """As `Comparison.plot`."""
        return self.comparison(where=options.get("where")).plot(**options)

    def ranking(self, by: str | list[str] | None = None) -> Ranking:
        """Each algorithm's best setting on each model, and their order. `by` names other fields to group by."""
        question = Question(self._connection, f"{self._route}/ranking", {"by": by})
        return Ranking(question, question.ask(), self.id)

    def confirm(self, by: str | list[str] | None = None, *, seeds: int | None = None) -> "Experiment":
        """Queues the ranking's winners again, on fresh seeds, as a new experiment."""
        return Experiment(self._connection, self._post("/confirm", by=by, seeds=seeds))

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
