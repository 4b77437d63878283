"""Where everything starts: uploads, and the submission of jobs."""

import tempfile
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TypedDict, Unpack

import numpy as np

from . import arrays, environments, notices, target
from .connection import Body, Connection
from .encoding import Json
from .records import Experiment, Job, Mdp
from .specs import spec_of, sweep_of


class ModelOptions(TypedDict, total=False):
    """Each overrides what the model says. `initial` is a state, probabilities by position, or a dict by state."""

    gamma: float
    initial: Any
    name: str
    grid: tuple[int, int]


def _move_initial(options: ModelOptions) -> Json:
    """Takes probabilities by position out of the options, for a body: they may be too many for a URL."""
    initial = options.get("initial")
    is_by_position = isinstance(initial, list | tuple | np.ndarray) and np.ndim(initial) > 0
    return {"initial": np.asarray(options.pop("initial"))} if is_by_position else {}


@contextmanager
def _npz_file(members: arrays.Members) -> Iterator[BinaryIO]:
    with tempfile.TemporaryFile() as file:
        np.savez(file, **members)
        file.seek(0)
        yield file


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

    def call(self, method: str, route: str, body: Mapping[str, Any] | None = None, /, **query: Any) -> Json:
        """Any route under /api/v1 that answers with JSON."""
        return self._connection.call(method, route, body, **query)

    def upload_gymnasium(self, env: Any, **options: Unpack[ModelOptions]) -> Mdp:
        """An environment with a table P, with its start and its grid. Its time limit is left out."""
        body = environments.definition(env, has_own_start=options.get("initial") is not None) | _move_initial(options)
        return self._upload(body, {"grid": environments.grid(env), **options, "format": "gymnasium"})

    def upload_mdptoolbox(self, P: Any, R: Any, **options: Unpack[ModelOptions]) -> Mdp:
        """P[action][state][next], and R by [state], [state][action] or like P. Each matrix may be sparse."""
        with _npz_file(arrays.mdptoolbox(P, R) | _move_initial(options)) as file:
            return self._upload(file, options)

    def upload_quantecon(
        self, R: Any, Q: Any, s_indices: Any = None, a_indices: Any = None, **options: Unpack[ModelOptions]
    ) -> Mdp:
        """R[state][action] and Q[state][action][next]; or R[pair], Q[pair][next], which may be sparse, and indices."""
        with _npz_file(arrays.quantecon(R, Q, s_indices, a_indices) | _move_initial(options)) as file:
            return self._upload(file, options)

    def upload_file(self, path: target.FilePath, *, format: str | None = None, **options: Unpack[ModelOptions]) -> Mdp:
        """A file in any format that the server reads."""
        with Path(path).expanduser().open("rb") as file:
            return self._upload(file, {"format": format, **options})

    def generate(self, generator: str, params: Mapping[str, Any] | None = None, **options: Unpack[ModelOptions]) -> Mdp:
        """One of the server's built-in models."""
        return self._upload({"generator": generator, "params": params or {}}, options)

    def submit(self, mdp: Mdp | int, algorithm: str, **spec: Any) -> Job:
        """Queues a job. The keywords are the other fields of its spec, with `lambda_` for `lambda`.

        A word as `optimizer` or `schedule` is its kind, and a vector as `init` is the features' weights.
        """
        body = {"mdp": mdp, "algorithm": algorithm, **spec_of(spec)}
        return Job(self._connection, self.call("POST", "/jobs", body))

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

    def mdp(self, id: int) -> Mdp:
        return Mdp(self._connection, self.call("GET", f"{Mdp.collection}/{int(id)}"))

    def job(self, id: int) -> Job:
        return Job(self._connection, self.call("GET", f"{Job.collection}/{int(id)}"))

    def experiment(self, id: int) -> Experiment:
        return Experiment(self._connection, self.call("GET", f"{Experiment.collection}/{int(id)}"))

    def _upload(self, body: Body, options: Mapping[str, Any]) -> Mdp:
        query = dict(options)
        if np.ndim(query.get("grid", 0)):
            query["grid"] = "x".join(map(str, query["grid"]))
        mdp = Mdp(self._connection, self._connection.call("POST", "/mdps", body, **query))
        for remark in mdp.info["remarks"]:
            warnings.warn(remark, stacklevel=3)
        return mdp
