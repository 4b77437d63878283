"""Policies and optimal values as arrays by state. Labels are int64 if all are integers, and else objects."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from .encoding import Json
from .tables import Array, objects


@dataclass(frozen=True, eq=False)
class Solution:
    """V* within `error_bound`, its mean `value` at the start, and an optimal action, or None in a terminal state."""

    states: Array
    values: Array
    greedy: Array
    value: float
    error_bound: float | None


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


def _are_integers(labels: list[Any]) -> bool:
    return all(isinstance(label, int) for label in labels)


def _labels(labels: list[Any]) -> Array:
    return np.array(labels, np.int64) if _are_integers(labels) else objects(labels)


def read_solution(answer: Json) -> Solution:
    states, values, greedy = _labels(answer["states"]), np.array(answer["values"], float), _labels(answer["greedy"])
    return Solution(states, values, greedy, float(answer["value"]), answer["error_bound"])


class Layout:
    """Between the server's lists, which have each state's own actions in its own order, and matrices."""

    def __init__(self, own_actions: list[list[Any]]) -> None:
        actions = list(dict.fromkeys(chain.from_iterable(own_actions)))
        if _are_integers(actions):
            actions.sort()
        column_of = {action: column for column, action in enumerate(actions)}
        self.actions, self.shape = _labels(actions), (len(own_actions), len(actions))
        self._columns = [[column_of[action] for action in own] for own in own_actions]
        self._places = [row for row, own in enumerate(own_actions) for _ in own], [*chain.from_iterable(self._columns)]

    def spread(self, ragged: list[list[float | None]], absent: float = 0) -> Array:
        matrix = np.full(self.shape, absent, float)
        matrix[self._places] = np.array([*chain.from_iterable(ragged)], float)
        return matrix

    def gather(self, matrix: Array) -> list[list[float]]:
        """The rows of terminal states are ignored."""
        if matrix.shape != self.shape:
            raise ValueError(f"policy: must have the shape {self.shape}, by state and action, not {matrix.shape}")
        stray = matrix != 0
        stray[self._places] = False
        for row, column in np.argwhere(stray):
            if self._columns[row]:
                raise ValueError(f"policy: the state in row {row} has no action {self.actions[column]}")
        return [[row[column] for column in own] for row, own in zip(matrix.tolist(), self._columns, strict=True)]


def read_policy(answer: Json) -> Policy:
    layout = Layout(answer["actions"])
    return Policy(
        _labels(answer["states"]),
        layout.actions,
        layout.spread(answer["probabilities"]),
        _labels(answer["greedy"]),
        None if answer["values"] is None else np.array(answer["values"], float),
        np.array([layout.spread(step) for step in answer["sequence"]]) if "sequence" in answer else None,
    )


def read_evaluation(answer: Json) -> Evaluation:
    layout = Layout(answer["actions"])
    names = ("value", "gap", "gap_max", "closed", "optimal_value")
    return Evaluation(
        _labels(answer["states"]),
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
        return {"probabilities" if any(isinstance(row, Mapping) for row in policy.values()) else "greedy": policy}
    if np.ndim(policy) == 1:
        return {"greedy": policy}
    table, layout = np.asarray(policy, float), find_layout()
    if table.ndim == 3:
        return {"sequence": [layout.gather(step) for step in table]}
    return {"probabilities": layout.gather(table)}
