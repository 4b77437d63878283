"""Policies and optimal values as arrays by state. Labels are int64 if all are integers, and else objects."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from . import playback
from .encoding import Json
from .labels import Array, array_of, label_array, label_of, numbers_of
from .layout import Layout
from .neighbours import Neighbours
from .networks import Draw, Network, choose, read_observations, softmax
from .playback import Playback


class Origin:
    """What a policy knows of its MDP and its job. A pickle leaves out `evaluate`, which holds the user's token."""

    def __init__(
        self,
        gamma: float = 1,
        horizon: int | None = None,
        observations: Array | None = None,
        evaluate: "Callable[..., Evaluation] | None" = None,
    ) -> None:
        self.gamma, self.horizon, self.observations, self.evaluate = gamma, horizon, observations, evaluate

    def __reduce__(self) -> tuple[Any, ...]:
        return Origin, (self.gamma, self.horizon, self.observations)


class _NoActionError(ValueError):
    """A state is unknown or terminal."""


@dataclass(frozen=True, eq=False)
class Policy:
    """`probabilities[i, j]` is that of `actions[j]` in `states[i]`, and 0 where the state lacks the action.

    With a horizon, `sequence` has such a matrix for each step. A kept epoch's policy has no `values`.
    At a gamma of 1, a value is NaN where the policy does not end for sure.
    """

    states: Array
    actions: Array
    probabilities: Array
    greedy: Array
    values: Array | None
    sequence: Array | None
    network: Network | None = None
    _available: Array | None = field(default=None, repr=False)
    _origin: Origin = field(default_factory=Origin, repr=False)

    def act(self, observation: Any, *, draw: Draw = False, time: int = 0) -> Any:
        """The likeliest action's label, or with `draw`, which may be a generator, a drawn one. Needs no server.

        It takes a state's label or an observation, and gives an array for a matrix of observations. A table answers
        for the state with the nearest observation. Without observations, a list or an array holds several labels.
        `time` is the step of a `sequence`.
        """
        if self.sequence is not None and not 0 <= time < len(self.sequence):
            raise ValueError(f"time: must be from 0 to {len(self.sequence) - 1}, not {time}")
        found = self._read(observation)
        are_rows = found.dtype.kind == "i"
        if self.network and not are_rows:
            actions = self.actions[choose(self._network_probabilities(self.network, np.atleast_2d(found)), draw)]
        else:
            rows = np.atleast_1d(found) if are_rows else self._neighbours.find(np.atleast_2d(found))
            if self.sequence is None and not draw:
                # Where actions tie, only the server knows which of them end.
                actions = self.greedy[rows].astype(self.actions.dtype)
            else:
                table = self.probabilities if self.sequence is None else self.sequence[time]
                actions = self.actions[choose(table[rows], draw)]
        return actions if found.ndim == (1 if are_rows else 2) else actions.item(0)

    def play(
        self, env: Any, episodes: int = 100, *, draw: bool = False, max_steps: int | None = None, seed: int = 0
    ) -> Playback:
        """Plays in a Gymnasium environment, and warns if the returns are not those that the model expects.

        Episodes are cut at the least of `max_steps`, the job's horizon and the time limit; without any, at 1000 steps.
        """
        origin = self._origin
        # Gymnasium's generator for this seed would draw the same numbers as default_rng(seed).
        generator: Draw = draw and np.random.default_rng([seed, 1])

        def act(observation: Any, time: int) -> Any:
            try:
                return self.act(observation, draw=generator, time=time)
            except _NoActionError:
                return None

        def value(gamma: float, horizon: int) -> tuple[float, Array]:
            assert origin.evaluate
            score = origin.evaluate(self._as_played(draw, horizon), gamma=gamma, horizon=horizon)
            return score.value, score.values

        valuer = value if origin.evaluate else None
        return playback.play(env, act, episodes, [max_steps, origin.horizon], origin.gamma, valuer, seed)

    def _as_played(self, draw: bool, horizon: int) -> Any:
        if self.sequence is None:
            return self if draw else self.greedy
        steps = self.sequence[:horizon]
        return steps if draw else np.arange(len(self.actions)) == steps.argmax(axis=2, keepdims=True)

    def _read(self, given: Any) -> Array:
        """The rows of labels, as integers; or else observations."""
        observations = self._origin.observations
        is_array = isinstance(given, list) or (hasattr(given, "ndim") and given.ndim > 0)
        if observations is None:
            return np.array([self._row(label) for label in given] if is_array else self._row(given), np.int64)
        if isinstance(given, int | np.integer | str):
            if observations.shape[1] > 1 or label_of(given) in self._rows:
                return np.array(self._row(given))
        elif isinstance(given, tuple) and label_of(given) in self._rows:
            return np.array(self._row(given))
        return read_observations(given if is_array else numbers_of(given), observations.shape[1])

    def _row(self, state: Any) -> int:
        label = label_of(state)
        if (row := self._rows.get(label)) is not None and self.greedy[row] is not None:
            return row
        if row is not None:
            raise _NoActionError(f"the state {label} is terminal, and has no action")
        if any(isinstance(number, float) for number in numbers_of(state)):
            raise ValueError(f"the MDP has no observations, so its policy takes a state's label, not {label}")
        raise _NoActionError(f"the MDP has no state {label}")

    def _network_probabilities(self, network: Network, observations: Array) -> Array:
        logits = network.logits(observations)[:, self._outputs]
        if self._available is not None and self._has_lacks:
            logits = np.where(self._available[self._neighbours.find(observations)], logits, -np.inf)
        return softmax(logits)

    @cached_property
    def _rows(self) -> dict[Any, int]:
        return {label: row for row, label in enumerate(self.states.tolist())}

    @cached_property
    def _live_rows(self) -> Array:
        return np.flatnonzero([action is not None for action in self.greedy])

    @cached_property
    def _neighbours(self) -> Neighbours:
        assert self._origin.observations is not None
        return Neighbours(self._origin.observations, self._live_rows)

    @cached_property
    def _has_lacks(self) -> bool:
        return self._available is not None and not self._available[self._live_rows].all()

    @cached_property
    def _outputs(self) -> list[int]:
        """The network's output for each column."""
        assert self.network
        output_of = {label: output for output, label in enumerate(self.network.actions.tolist())}
        return [output_of[label] for label in self.actions.tolist()]


@dataclass(frozen=True, eq=False)
class Solution:
    """V* within `error_bound`, its mean `value` at the start, and an optimal action, or None in a terminal state."""

    states: Array
    values: Array
    greedy: Array
    value: float
    error_bound: float | None
    _origin: Origin = field(default_factory=Origin, repr=False)

    def act(self, observation: Any) -> Any:
        """As `Policy.act`. With a horizon it is the first step's action."""
        return self._policy.act(observation)

    def play(self, env: Any, episodes: int = 100, *, max_steps: int | None = None, seed: int = 0) -> Playback:
        """As `Policy.play`."""
        return self._policy.play(env, episodes, max_steps=max_steps, seed=seed)

    @cached_property
    def _policy(self) -> Policy:
        own_actions = [[] if action is None else [action] for action in self.greedy.tolist()]
        layout = Layout(own_actions)
        probabilities = layout.available.astype(float)
        return Policy(self.states, layout.actions, probabilities, self.greedy, self.values, None, _origin=self._origin)


@dataclass(frozen=True, eq=False)
class Evaluation:
    """A policy's exact scores; with a horizon, from the first step. Where it does not end for sure, they are NaN.

    `q[i, j]` is the value of `actions[j]` in `states[i]`, and NaN where the state lacks the action.
    """

    states: Array
    actions: Array
    values: Array
    q: Array
    value: float
    gap: float
    gap_max: float
    closed: float
    optimal_value: float


def read_solution(answer: Json, origin: Origin) -> Solution:
    states, greedy = label_array(answer["states"]), label_array(answer["greedy"])
    values = np.array(answer["values"], float)
    return Solution(states, values, greedy, float(answer["value"]), answer["error_bound"], origin)


def read_policy(answer: Json, origin: Origin, network: Network | None) -> Policy:
    layout = Layout(answer["actions"])
    return Policy(
        label_array(answer["states"]),
        layout.actions,
        layout.spread(answer["probabilities"]),
        label_array(answer["greedy"]),
        None if answer["values"] is None else np.array(answer["values"], float),
        np.array([layout.spread(step) for step in answer["sequence"]]) if "sequence" in answer else None,
        network,
        layout.available,
        origin,
    )


def read_evaluation(answer: Json) -> Evaluation:
    layout = Layout(answer["actions"])
    names = ("value", "gap", "gap_max", "closed", "optimal_value")
    return Evaluation(
        label_array(answer["states"]),
        layout.actions,
        np.array(answer["values"], float),
        layout.spread(answer["q"], absent=np.nan),
        **{name: np.nan if answer[name] is None else float(answer[name]) for name in names},
    )


def write_policy(policy: Any, find_layout: Callable[[], Layout]) -> Json:
    """The body for /evaluate."""
    if isinstance(policy, Solution):
        return {"greedy": policy.greedy}
    if isinstance(policy, Policy):
        policy = policy.probabilities if policy.sequence is None else policy.sequence
    if isinstance(policy, Mapping):
        if any(isinstance(row, Mapping) for row in policy.values()):
            return {"probabilities": policy}
        return {"greedy": {state: label_of(action) for state, action in policy.items()}}
    if np.ndim(policy) == 1:
        return {"greedy": policy}
    table, layout = array_of(policy), find_layout()
    if table.ndim == 3:
        return {"sequence": [layout.gather(step) for step in table]}
    return {"probabilities": layout.gather(table)}
