"""Between the server's lists, which have each state's own actions in its own order, and matrices."""

from itertools import chain
from typing import Any

import numpy as np

from .labels import Array, label_array
from .model import order_actions


class Layout:
    def __init__(self, own_actions: list[list[Any]]) -> None:
        actions = order_actions([*chain.from_iterable(own_actions)])
        column_of = {action: column for column, action in enumerate(actions)}
        self.actions, self.shape = label_array(actions), (len(own_actions), len(actions))
        self._columns = [[column_of[action] for action in own] for own in own_actions]
        rows = np.repeat(np.arange(len(own_actions)), [len(own) for own in own_actions])
        self.pairs = rows, np.fromiter(chain.from_iterable(self._columns), np.int64)
        self.available = np.zeros(self.shape, bool)
        self.available[self.pairs] = True
        self._lacking = ~self.available & self.available.any(axis=1, keepdims=True)
        self._has_lacks = bool(self._lacking.any())

    def spread(self, ragged: list[list[float | None]], absent: float = 0) -> Array:
        matrix = np.full(self.shape, absent, float)
        matrix[self.pairs] = np.array([*chain.from_iterable(ragged)], float)
        return matrix

    def check(self, matrix: Array) -> None:
        """The rows of terminal states are ignored."""
        if matrix.shape != self.shape:
            raise ValueError(f"policy: must have the shape {self.shape}, by state and action, not {matrix.shape}")
        if self._has_lacks:
            for row, column in np.argwhere(self._lacking & (matrix != 0)):
                raise ValueError(f"policy: the state in row {row} has no action {self.actions[column]}")

    def share_out(self, matrix: Array) -> Array:
        """What a state gives to actions that it lacks goes to its own in equal parts, as in `Mdp.gymnasium`."""
        if not self._has_lacks or matrix.shape != self.shape:
            return matrix
        shares = (matrix * self._lacking).sum(axis=1) / np.maximum(1, self.available.sum(axis=1))
        return np.where(self.available, matrix + shares[:, None], 0)

    def gather(self, matrix: Array) -> list[list[float]]:
        self.check(matrix)
        return [[row[column] for column in own] for row, own in zip(matrix.tolist(), self._columns, strict=True)]
