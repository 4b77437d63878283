"""A method of your own, whose policies the server scores as they are learnt."""

import time
import traceback
from collections.abc import Sequence
from dataclasses import replace
from types import TracebackType
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from .connection import persist
from .encoding import Json
from .errors import ApiError, Error
from .labels import Array, array_of
from .outbox import Outbox, Point, pack
from .policies import Policy, Solution

if TYPE_CHECKING:
    from .jobs import Job

SUM_TOLERANCE = 1e-3  # the server's
# How long an exception waits for a server that is away.
FAREWELL_SECONDS = 30
MOST_ERROR_LETTERS = 200
CONFLICT = 409


def _count(name: str, value: Any) -> int:
    if not (0 <= value < 2**53 and value == int(value)):
        raise ValueError(f"{name}: must be a whole number from 0 on, not {value}")
    return int(value)


class Logger:
    """Takes the policies of an external `job`'s `seeds`.

    Leaving its `with` block ends their runs. If the block raises, the job fails with that error, and keeps its points.
    """

    def __init__(self, job: "Job", seeds: Sequence[int]) -> None:
        if job.spec["algorithm"] != "external":
            raise ValueError(f"{job} runs on the server; client.external starts a job that takes policies")
        first = job.spec.get("first_seed", 0)
        own = range(first, first + job.spec.get("seeds", 1))
        for seed in seeds:
            if int(seed) not in own:
                raise ValueError(f"seed: {job} has the seeds {own[0]} to {own[-1]}, not {seed}")
        self.job, self.seeds = job, [int(seed) for seed in seeds] or own
        self._is_sampled = job.spec.get("gradient") == "sampled"
        self._latest: dict[int, Point] = {}
        self._began: dict[int, float] = {}
        self._outbox: Outbox | None = None

    def __repr__(self) -> str:
        return f"<Logger of {self.job}>"

    def __enter__(self) -> Self:
        try:
            self._layout = persist(lambda: self.job.mdp._layout)
        except BaseException as error:
            self._fail(error)
            raise
        self._is_live = self._layout.available.any(axis=1)
        self._first_pairs = np.flatnonzero(np.diff(self._layout.pairs[0], prepend=-1))
        self._pairs = np.ravel_multi_index(self._layout.pairs, self._layout.shape)
        self._outbox = Outbox(self._send)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        try:
            if error is None:
                self._finish()
            else:
                self._fail(error)
        except BaseException as late_error:
            self._fail(late_error)
            raise
        finally:
            self._open_outbox().close()
            self._outbox = None

    def log(
        self,
        policy: Any,
        *,
        steps: float | None = None,
        interactions: float | None = None,
        epochs: int | None = None,
        seed: int | None = None,
        last: bool = False,
    ) -> None:
        """Queues a copy of `probabilities[state, action]`, or of what a function gives for all observations.

        By default `steps` counts the calls from 0. A sampled job needs `interactions`, and one of several seeds needs
        `seed`. `last` ends that seed's run before the block does.
        """
        outbox, seed = self._open_outbox(), self._read_seed(seed)
        before = self._latest.get(seed)
        if steps is None:
            steps = before.counts["steps"] + 1 if before else 0
        given = {"steps": steps, "interactions": interactions, "epochs": epochs}
        counts: Json = {name: _count(name, value) for name, value in given.items() if value is not None}
        now = time.monotonic()
        counts["seconds"] = now - self._began.setdefault(seed, now)
        self._check_counts(counts, before)
        self._latest[seed] = point = Point(seed, counts, self._read_policy(policy), last)
        outbox.put(point)

    def flush(self) -> None:
        """Returns once the server has stored all points so far. Otherwise they follow within a tenth of a second."""
        self._open_outbox().flush()

    def _open_outbox(self) -> Outbox:
        if not self._outbox:
            raise Error("a logger takes policies only inside its with statement")
        return self._outbox

    def _read_seed(self, seed: int | None) -> int:
        if seed is None and len(self.seeds) == 1:
            return self.seeds[0]
        if seed is None or int(seed) not in self.seeds:
            raise ValueError(f"seed: must be one of the logger's seeds, {self.seeds}, not {seed}")
        return int(seed)

    def _check_counts(self, counts: Json, before: Point | None) -> None:
        """The server would refuse the whole batch, with the good points in it."""
        if self._is_sampled and "interactions" not in counts:
            raise ValueError("interactions: a sampled job needs them at each point")
        if counts.get("epochs", 0) > counts["steps"]:
            raise ValueError(f"epochs: cannot be more than the {counts['steps']} steps, and are {counts['epochs']}")
        if not before:
            return
        if before.is_last:
            raise ValueError(f"the run of seed {before.seed} has ended")
        for name in counts.keys() ^ before.counts.keys():
            raise ValueError(f"{name}: must be given at all points of a run, or at none")
        for name, earlier in before.counts.items():
            if counts[name] < earlier:
                raise ValueError(f"{name}: must not fall, and is {counts[name]} after {earlier}")
        if all(counts[name] == earlier for name, earlier in before.counts.items() if name != "seconds"):
            raise ValueError(f"steps: there is a point at {counts['steps']} already, with the same counts")

    def _read_policy(self, policy: Any) -> Array:
        """A copy, by pair."""
        if isinstance(policy, Policy):
            policy = policy.probabilities
        elif isinstance(policy, Solution):
            policy = [[action == own for action in self._layout.actions.tolist()] for own in policy.greedy.tolist()]
        elif callable(policy):
            mdp = self.job.mdp
            persist(lambda: mdp._inputs)
            policy = mdp._apply(policy)
        matrix = array_of(policy)
        self._layout.check(matrix)
        by_pair = matrix.take(self._pairs)
        misses = np.abs(np.add.reduceat(by_pair, self._first_pairs) - 1)
        if not (misses.max() <= SUM_TOLERANCE and by_pair.min() >= 0):
            is_right = (np.abs(matrix.sum(axis=1) - 1) <= SUM_TOLERANCE) & (matrix >= 0).all(axis=1)
            row = int((self._is_live & ~is_right).argmax())
            raise ValueError(f"policy: row {row} must hold probabilities that sum to 1, not {matrix[row]}")
        return by_pair

    def _send(self, points: list[Point]) -> None:
        body, last = pack(points), points[-1]
        persist(lambda: self.job._post("/points", body, seed=last.seed, last=last.is_last or None))

    def _finish(self) -> None:
        outbox = self._open_outbox()
        outbox.flush()
        # A point that is stored already changes nothing, but can end its run.
        for point in self._latest.values():
            if not point.is_last:
                outbox.put(replace(point, is_last=True))
        outbox.flush()
        for seed in self.seeds:
            if seed not in self._latest:
                raise Error(f"no policy was logged for seed {seed}")
        persist(self.job.refresh)

    def _fail(self, error: BaseException) -> None:
        """Never hides the error behind one of its own."""
        deadline = time.monotonic() + FAREWELL_SECONDS
        try:
            if self._outbox:
                self._outbox.flush(FAREWELL_SECONDS)
        except (Error, TimeoutError) as failure:
            if failure is not error:
                error.add_note(f"Some points of {self.job} were not stored: {failure}")
        body = {"error": traceback.format_exception_only(error)[0].strip()[:MOST_ERROR_LETTERS]}
        try:
            persist(lambda: self.job._post("/fail", body), deadline)
            self.job.refresh()
        except Error as failure:
            if not (isinstance(failure, ApiError) and failure.status == CONFLICT):
                error.add_note(f"{self.job} could not be marked as failed: {failure}")
