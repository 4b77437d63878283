"""A stored MDP's transitions, with states and actions by position."""

import io
from typing import Any

import numpy as np

from .errors import ModelError
from .labels import Array, are_integers, label_array, label_of

MOST_DENSE_BYTES = 2**31


def _positions(column: Array, labels: list[Any]) -> Array:
    distinct, places = np.unique(column, return_inverse=True)
    position = {label: i for i, label in enumerate(labels)}
    return np.array([position[label_of(label)] for label in distinct.tolist()], np.int64)[places]


def order_actions(named: list[Any]) -> list[Any]:
    """The columns of all matrices by action: integers rise, and other labels are as the states first name them."""
    actions = list(dict.fromkeys(named))
    return sorted(actions) if are_integers(actions) else actions


class Model:
    """Read from the MDP's .npz. Its transitions are by state and then by action, and `next` is −1 at an end."""

    def __init__(self, content: bytes) -> None:
        with np.load(io.BytesIO(content)) as file:
            members = dict(file)
        states = [label_of(label) for label in members["states"].tolist()]
        first_rows = np.sort(np.unique(members["action"], return_index=True)[1])
        actions = order_actions([label_of(label) for label in members["action"][first_rows].tolist()])
        self.states, self.actions = label_array(states), label_array(actions)
        self.shape = len(states), len(actions)
        self.initial: Array = members["initial"]
        self.state, self.action = _positions(members["state"], states), _positions(members["action"], actions)
        goes_on = ~members["terminated"]
        self.next = np.full(len(goes_on), -1)
        self.next[goes_on] = _positions(members["next"][goes_on], states)
        self.probability, self.reward = members["probability"], members["reward"]
        self.reward_std = members.get("reward_std")
        starts_pair = (np.diff(self.state, prepend=-1) != 0) | (np.diff(self.action, prepend=-1) != 0)
        self.first_transition = np.append(np.flatnonzero(starts_pair), len(starts_pair))  # by pair
        self.pairs = self.state[starts_pair], self.action[starts_pair]

    def available(self) -> Array:
        matrix = np.zeros(self.shape, bool)
        matrix[self.pairs] = True
        return matrix

    def rewards(self) -> Array:
        matrix = np.zeros(self.shape)
        matrix[self.state] = -np.inf
        matrix[self.pairs] = np.add.reduceat(self.probability * self.reward, self.first_transition[:-1])
        return matrix

    def dense_transitions(self) -> Array:
        states, actions = self.shape
        if (size := 8 * actions * states**2) > MOST_DENSE_BYTES:
            raise ModelError(f"a dense P of {states} states would take {size / 2**30:.1f} GiB; give sparse=True")
        P, kept = np.zeros((actions, states, states)), self.next >= 0
        np.add.at(P, (self.action[kept], self.state[kept], self.next[kept]), self.probability[kept])
        return P

    def sparse_transitions(self) -> list[Any]:
        from scipy.sparse import csr_array

        (states, actions), kept = self.shape, self.next >= 0
        rows = self.action[kept] * states + self.state[kept]
        stacked = csr_array((self.probability[kept], (rows, self.next[kept])), shape=(actions * states, states))
        return [stacked[action * states : (action + 1) * states] for action in range(actions)]

    def state_numbers(self) -> Array:
        """What stands for each state without an observation: its label if all are from 0 on, or else its position."""
        are_labels = self.states.dtype != object and self.states.min() >= 0
        return self.states if are_labels else np.arange(len(self.states))
