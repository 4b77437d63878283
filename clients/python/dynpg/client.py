"""Where everything starts: uploads, and the submission of jobs."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from . import arrays, environments, notices, tabulation, target
from .comparisons import Comparison
from .connection import Body, Connection
from .encoding import Json
from .errors import ApiError, JobError
from .external import Logger
from .jobs import Experiment, Job
from .mdps import Mdp
from .rankings import Ranking
from .specs import experiment_of, spec_of, with_untuned
from .tables import Question
from .uploads import FileOptions, MemberOptions, ModelOptions, rewound, split_options, try_starts

USUAL_SEEDS = 10


class Client:
    """Without arguments, finds the server and the token as the `dynpg` command does.

    `ca_file` holds a private CA. `data` chooses among your daemons on this machine by its data folder.
    `timeout` is how many seconds the server may be silent in one request.
    """

    def __init__(
        self,
        server: str | None = None,
        token: str | None = None,
        *,
        ca_file: target.FilePath | None = None,
        data: target.FilePath | None = None,
        timeout: float | None = 600,
    ) -> None:
        self._connection = Connection(target.choose(server, token, ca_file, data), timeout)
        self.info = self.call("GET", "/server")

    def __repr__(self) -> str:
        return f"<dynpg.Client: {self.info['user']} at {self._connection.server}>"

    def call(self, method: str, route: str, body: Any = None, /, **query: Any) -> Json:
        """Any route under /api/v1 that answers with JSON. A list in the query is joined by commas."""
        return self._connection.call(method, route, body, **query)

    def upload_gymnasium(self, env: Any, **options: Unpack[MemberOptions]) -> Mdp:
        """An environment with a table P, with its start and its grid. Its time limit is left out."""
        body = environments.definition(env, has_own_start=options.get("initial") is not None)
        members, query = split_options(options)
        query = {"grid": environments.grid(env), **query, "format": "gymnasium"}
        return self._upload(lambda: body | members, query)

    def upload_mdptoolbox(self, P: Any, R: Any, **options: Unpack[MemberOptions]) -> Mdp:
        """P[action][state][next], and R by [state], [state][action] or like P. Each matrix may be sparse."""
        return self._upload_arrays(arrays.mdptoolbox(P, R), options)

    def upload_quantecon(
        self, R: Any, Q: Any, s_indices: Any = None, a_indices: Any = None, **options: Unpack[MemberOptions]
    ) -> Mdp:
        """R[state][action] and Q[state][action][next]; or R[pair], Q[pair][next], which may be sparse, and indices."""
        return self._upload_arrays(arrays.quantecon(R, Q, s_indices, a_indices), options)

    def upload_file(self, path: target.FilePath, **options: Unpack[FileOptions]) -> Mdp:
        """A file in any format that the server reads."""
        with Path(path).expanduser().open("rb") as file:
            return self._upload(lambda: rewound(file), options)

    def generate(self, generator: str, params: Mapping[str, Any] | None = None, **options: Unpack[ModelOptions]) -> Mdp:
        """One of the server's built-in models."""
        return self._upload(lambda: {"generator": generator, "params": params or {}}, options)

    def tabulate(
        self,
        env: Any,
        *,
        gamma: float,
        steps: int | None = None,
        bins: Any = None,
        low: Any = None,
        high: Any = None,
        draws: int | None = None,
        set_state: Callable[[Any, Any], object] | None = None,
        seed: int = 0,
        name: str | None = None,
    ) -> Mdp:
        """Builds a model of a Gymnasium environment that has no table. A time limit does not count as an end.

        Discrete observations become states, with the frequencies of so many drawn `steps`.

        A Box becomes a grid with `bins` points a side, from `low` to `high`. Each action is drawn `draws` times from
        each point, after `set_state(env, observation)`, which by default sets `env.unwrapped.state`.
        """
        if not 0 <= gamma <= 1:
            raise ValueError(f"gamma: must be from 0 to 1, not {gamma}")
        grid = {"bins": bins, "low": low, "high": high, "draws": draws, "set_state": set_state}
        estimate = tabulation.tabulate(env, seed, steps, {key: each for key, each in grid.items() if each is not None})
        # The server's remarks on counts are for a log of unknown origin. The doubts take their place.
        mdp = self._upload_arrays(estimate.members, {"gamma": gamma, "name": name}, estimate.doubts)
        notes = " ".join([estimate.notes, *estimate.doubts])
        mdp.info = self.call("PATCH", f"{Mdp.collection}/{mdp.id}", {"notes": notes})
        return mdp

    def submit(self, mdp: Mdp | int, algorithm: str, **spec: Any) -> Job:
        """Queues a job. The keywords are the other fields of its spec, with `lambda_` for `lambda`.

        A word as `optimizer` or `schedule` is its kind, and a vector as `init` is the features' weights.
        """
        body = {"mdp": mdp, "algorithm": algorithm, **spec_of(spec)}
        return Job(self._connection, self.call("POST", "/jobs", body))

    def external(
        self, mdp: Mdp | int, method: str, *, experiment: Experiment | int | None = None, **spec: Any
    ) -> Logger:
        """Starts a job for a method of your own, perhaps in an experiment. Use it in a `with` statement.

        The keywords are the other fields of its spec, such as `params`, `gradient` and `seeds`.
        """
        if experiment is None:
            return self.submit(mdp, "external", method=method, **spec).logger()
        found = experiment if isinstance(experiment, Experiment) else self.experiment(experiment)
        return found.add(mdp, "external", method=method, **spec).logger()

    def plan(self, mdp: Mdp | int, algorithm: str, **spec: Any) -> Json:
        """What `submit` would run, and an estimate of its cost. It gives the warnings that the spec would get."""
        answer = self.call("POST", "/jobs", {"mdp": mdp, "algorithm": algorithm, **spec_of(spec)}, dry_run=True)
        for sentence in answer["warnings"]:
            notices.warn(sentence)
        return dict(answer["plan"])

    def sweep(
        self,
        name: str,
        over: Mapping[str, Any] | None = None,
        *,
        methods: Iterable[Json | str] | None = None,
        **base: Any,
    ) -> Experiment:
        """Queues a job for each combination of the values in `over`. The keywords are the fields that they share.

        Each of the `methods`, an algorithm's name or a `dynpg.method`, gets all of those combinations.
        """
        body = {"name": name, **experiment_of(over, methods, base)}
        return Experiment(self._connection, self.call("POST", "/experiments", body))

    def tune(
        self,
        name: str,
        mdps: Iterable[Mdp | int | Json] | Mdp | int | Json,
        methods: Iterable[Json | str],
        over: Mapping[str, Any] | None = None,
        *,
        by: str | list[str] | None = None,
        fresh_seeds: int | None = None,
        **base: Any,
    ) -> Ranking:
        """Sweeps the methods on the models, runs the winners again on fresh seeds, and returns the ranking of those.

        Gradients are sampled, with 10 seeds, unless `base` says otherwise. A setting that fails is left out.
        A method with a schedule of its own is tried under auto too.
        """
        methods = methods if isinstance(methods, str) else with_untuned(methods)
        usual = {"gradient": "sampled"} | ({} if base.get("gradient") == "exact" else {"seeds": USUAL_SEEDS})
        models = [mdps] if isinstance(mdps, Mdp | int | Mapping) else list(mdps)
        sweep = self.sweep(name, {"mdp": models, **(over or {})}, methods=methods, **usual | base)
        try:
            sweep.wait()
        except JobError as error:
            if not sweep.jobs(state="succeeded") or sweep.jobs(state="cancelled"):
                raise
            notices.warn(f"{error}. The ranking leaves out the jobs that failed.")
        tuning = sweep.ranking(by)
        ranking = sweep.confirm(by, seeds=fresh_seeds).wait().ranking()
        ranking.tuning = tuning
        return ranking

    def comparison(self, jobs: Iterable[Job | int] | None = None, **query: Any) -> Comparison:
        """As `Experiment.comparison`, for any jobs, or for those with a `tag`."""
        question = Question(self._connection, "/comparison", {"jobs": None if jobs is None else list(jobs), **query})
        return Comparison(question, question.ask())

    def jobs(self, **filters: Any) -> list[Job]:
        """The oldest first. `where` is a dict of their specs' values, or a text such as "schedule.step_size>=0.1"."""
        said = notices.Notices()
        found = self._connection.whole_list(Job.collection, **{"sort": "created"} | filters)
        return [Job(self._connection, info, said) for info in found]

    def cancel(self, jobs: Iterable[Job | int]) -> None:
        """If some are refused, the others are still cancelled, and an ApiError names the former."""
        self._change("cancel", jobs)

    def delete(self, jobs: Iterable[Job | int]) -> None:
        """Refusals are as in `cancel`."""
        self._change("delete", jobs)

    def move(self, jobs: Iterable[Job | int], to: Experiment | int | str | None) -> Experiment | None:
        """Into an experiment, a new one of this name, or none. Refusals are as in `cancel`."""
        made = self._change("move", jobs, experiment={"name": to} if isinstance(to, str) else to).get("experiment")
        return self.experiment(made) if made else None

    def mdp(self, id: int) -> Mdp:
        return Mdp(self._connection, self.call("GET", f"{Mdp.collection}/{int(id)}"))

    def job(self, id: int) -> Job:
        return Job(self._connection, self.call("GET", f"{Job.collection}/{int(id)}"))

    def experiment(self, id: int) -> Experiment:
        return Experiment(self._connection, self.call("GET", f"{Experiment.collection}/{int(id)}"))

    def _change(self, action: str, jobs: Iterable[Job | int], **body: Any) -> Json:
        chosen = list(jobs)
        answer = self.call("POST", f"{Job.collection}/{action}", {"jobs": chosen, **body}) if chosen else {}
        if refused := answer.get("refused"):
            reasons = "; ".join(each["detail"] for each in refused[: notices.MOST_NAMED])
            detail = f"{len(refused)} of {len(chosen)} jobs were refused: {reasons}"
            raise ApiError(refused[0]["status"], detail, "jobs", answer)
        return answer

    def _upload_arrays(self, model: arrays.Members, options: Mapping[str, Any], doubts: list[str] | None = None) -> Mdp:
        members, query = split_options(options)
        with tempfile.TemporaryFile() as file:
            np.savez(file, **model | members)
            return self._upload(lambda: rewound(file), query, doubts)

    def _upload(self, make_body: Callable[[], Body], query: Mapping[str, Any], doubts: list[str] | None = None) -> Mdp:
        def post(initial: Any) -> Json:
            return self._connection.call("POST", "/mdps", make_body(), **{**query, "initial": initial})

        mdp = Mdp(self._connection, try_starts(query.get("initial"), post))
        for remark in mdp.info["remarks"] if doubts is None else doubts:
            notices.warn(remark, UserWarning)
        return mdp
