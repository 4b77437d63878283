"""Policies and optimal values as arrays by state. Labels are int64 if all are integers, and else objects."""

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
    """

    states: Array
    actions: Array
    probabilities: Array
    greedy: Array
    values: Array | None
    sequence: Array | None


def _are_integers(labels: list[Any]) -> bool:
    return all(isinstance(label, int) for label in labels)


def _labels(labels: list[Any]) -> Array:
    return np.array(labels, np.int64) if _are_integers(labels) else objects(labels)


def read_solution(answer: Json) -> Solution:
    states, values, greedy = _labels(answer["states"]), np.array(answer["values"], float), _labels(answer["greedy"])
    return Solution(states, values, greedy, float(answer["value"]), answer["error_bound"])


def read_policy(answer: Json) -> Policy:
    # The server lists each state's own actions, in that state's order.
    actions = list(dict.fromkeys(chain.from_iterable(answer["actions"])))
    if _are_integers(actions):
        actions.sort()
    column_of = {action: column for column, action in enumerate(actions)}
    rows = [row for row, own in enumerate(answer["actions"]) for _ in own]
    columns = [column_of[action] for own in answer["actions"] for action in own]

    def spread(ragged: list[list[float]]) -> Array:
        matrix = np.zeros((len(ragged), len(actions)))
        matrix[rows, columns] = list(chain.from_iterable(ragged))
        return matrix

    return Policy(
        _labels(answer["states"]),
        _labels(actions),
        spread(answer["probabilities"]),
        _labels(answer["greedy"]),
        None if answer["values"] is None else np.array(answer["values"], float),
        np.array([spread(step) for step in answer["sequence"]]) if "sequence" in answer else None,
    )
