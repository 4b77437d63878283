"""The cart-pole as a table: states are a grid's points, and a step lands on the corners of the simplex around its end."""

import io
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy.sparse

Step = Callable[[np.ndarray, np.ndarray | int], tuple[np.ndarray, float, np.ndarray]]


@dataclass(frozen=True)
class Observed:
    """Every state has every action. The successor S, one past the last state, ends the episode."""

    gamma: float
    successor: np.ndarray  # [S, A, B]
    probability: np.ndarray  # [S, A, B]
    reward: np.ndarray  # [S, A]
    observations: np.ndarray  # [S, D]
    initial: np.ndarray  # [S]

    def npz(self) -> bytes:
        s, a, b = np.nonzero(self.probability > 0)
        following, file = self.successor[s, a, b], io.BytesIO()
        ends = following == len(self.initial)
        columns = {"state": s, "action": a, "next": np.where(ends, s, following), "terminated": ends}
        columns |= {"probability": self.probability[s, a, b], "reward": self.reward[s, a]}
        np.savez(file, **columns, initial=self.initial, observations=self.observations, gamma=self.gamma)
        return file.getvalue()

    def standardised(self) -> np.ndarray:
        return ((self.observations - self.observations.mean(0)) / self.observations.std(0)).astype(np.float32)

    def value(self, policy: np.ndarray) -> float:
        states, width = len(self.initial), self.successor[0].size
        entries = (policy[:, :, None] * self.probability).ravel(), self.successor.ravel(), np.arange(states + 1) * width
        chain, reward, v = scipy.sparse.csr_array(entries, (states, states + 1)), (policy * self.reward).sum(1), np.zeros(states + 1)
        for _ in range(int(25 / (1 - self.gamma))):
            v[:-1] = reward + self.gamma * (chain @ v)
        return float(v[:-1] @ self.initial)


def corners(points: np.ndarray, low: np.ndarray, high: np.ndarray, bins: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Kuhn's triangulation: D + 1 states for each point, and weights whose mean is the point."""
    place = (points.clip(low, high) - low) / (high - low) * (bins - 1)
    cell = np.minimum(place.astype(int), bins - 2)
    order = np.argsort(cell - place, 1)
    weights = -np.diff(np.take_along_axis(place - cell, order, 1), axis=1, prepend=1, append=0)
    strides = np.cumprod([1, *bins[:0:-1]])[::-1]
    return (cell @ strides)[:, None] + np.pad(strides[order].cumsum(1), ((0, 0), (1, 0))), weights


def tabulate(step: Step, actions: int, low: list, high: list, bins: list, starts: np.ndarray, gamma: float) -> Observed:
    box = np.array(low), np.array(high), np.array(bins)
    points = np.stack(np.meshgrid(*map(np.linspace, *box), indexing="ij"), -1).reshape(-1, len(bins))
    successors, probabilities, rewards = [], [], []
    for action in range(actions):
        reached, reward, ends = step(points, action)
        states, weights = corners(reached, *box)
        successors.append(np.where(ends[:, None], len(points), states))
        probabilities.append(weights)
        rewards.append(np.full(len(points), reward))
    states, weights = corners(starts, *box)
    initial = np.bincount(states.ravel(), weights.ravel(), len(points)) / len(starts)
    return Observed(gamma, np.stack(successors, 1), np.stack(probabilities, 1), np.stack(rewards, 1), points, initial)


def pole_step(state: np.ndarray, action: np.ndarray | int) -> tuple[np.ndarray, float, np.ndarray]:
    """Barto, Sutton and Anderson (1983), with the constants of Gymnasium's CartPole-v1."""
    _, speed, angle, spin = state.T
    push = (20 * action - 10 + 0.05 * spin**2 * np.sin(angle)) / 1.1
    turning = (9.8 * np.sin(angle) - np.cos(angle) * push) / (0.5 * (4 / 3 - 0.1 * np.cos(angle) ** 2 / 1.1))
    reached = state + 0.02 * np.stack([speed, push - 0.05 * turning * np.cos(angle) / 1.1, spin, turning], 1)
    return reached, 1.0, (abs(reached[:, 0]) > 2.4) | (abs(reached[:, 2]) > np.radians(12))


def pole_starts(count: int, seed: int) -> np.ndarray:
    return np.random.default_rng(seed).uniform(-0.05, 0.05, (count, 4))


def cart_pole(seed: int) -> Observed:
    edge = [2.4, 2.5, 0.2094, 2.5]
    return tabulate(pole_step, 2, [-x for x in edge], edge, [9, 15, 21, 21], pole_starts(2000, seed), 0.99)
