"""Where everything starts: uploads, and the submission of jobs."""

import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, Unpack

import numpy as np

from . import arrays, environments, notices, tables, tabulation, target
from .connection import Body, Connection
from .encoding import Json
from .external import Logger
from .jobs import Experiment, Job
from .mdps import Mdp
from .specs import spec_of, sweep_of
from .tables import Table
from .uploads import FileOptions, MemberOptions, ModelOptions, rewound, split_options, try_starts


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

    def sweep(self, name: str, over: Mapping[str, Any], **base: Any) -> Experiment:
        """Queues a job for each combination of the values in `over`. The keywords are the fields that they share."""
        body = {"name": name, "base": spec_of(base), "sweep": sweep_of(over)}
        return Experiment(self._connection, self.call("POST", "/experiments", body))

    def comparison(self, jobs: Iterable[Job | int], **query: Any) -> Table:
        """As `Experiment.comparison`, for any jobs."""
        return tables.from_comparison(self.call("GET", "/comparison", jobs=list(jobs), **query))

    def mdp(self, id: int) -> Mdp:
        return Mdp(self._connection, self.call("GET", f"{Mdp.collection}/{int(id)}"))

    def job(self, id: int) -> Job:
        return Job(self._connection, self.call("GET", f"{Job.collection}/{int(id)}"))

    def experiment(self, id: int) -> Experiment:
        return Experiment(self._connection, self.call("GET", f"{Experiment.collection}/{int(id)}"))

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
