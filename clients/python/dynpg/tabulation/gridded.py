"""A box of observations: the states are the points of a grid, and a step lands on the corners around its end."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ..environments import core_of
from ..errors import ModelError
from ..labels import Array, numbers_of
from .common import LONGEST_EPISODE, START_DRAWS, Estimate, count_of, whole_number

USUAL_POINTS, USUAL_MOST_BINS, USUAL_RANDOM_DRAWS = 30_000, 101, 10
WALK_STEPS, TRIAL_POINTS, REPEATED_POINTS = 5000, 2000, 100
MARGIN = 0.01
MOST_TRANSITIONS = 10**8

SetState = Callable[[Any, Array], object]


def _set_attribute(env: Any, observation: Array) -> None:
    core_of(env).state = observation


class _Simulator:
    def __init__(self, env: Any, seed: int, set_state: SetState | None) -> None:
        self._env, self._set_state = env, set_state or _set_attribute
        self._shape = env.observation_space.shape
        shown = numbers_of(env.reset(seed=seed)[0])
        if set_state is None:
            held = numbers_of(getattr(core_of(env), "state", ()))
            are_numbers = all(isinstance(number, int | float) for number in held)
            if not (are_numbers and len(held) == len(shown) and np.allclose(held, shown)):
                raise ModelError(
                    "env.unwrapped.state is not the observation, so the environment cannot be put on the grid; "
                    "give set_state, a function of the environment and an observation"
                )

    def starts(self) -> Array:
        return np.array([numbers_of(self._env.reset()[0]) for _ in range(START_DRAWS)])

    def walk(self, actions: Array) -> Array:
        """The observations of episodes with these actions."""
        seen, is_over = [], True
        for time, action in enumerate(actions.tolist()):
            if is_over or time % LONGEST_EPISODE == 0:
                self._env.reset()
            observation, _, terminated, truncated, _ = self._env.step(action)
            seen.append(numbers_of(observation))
            is_over = terminated or truncated
        return np.array(seen)

    def step(self, points: Array, actions: Any) -> tuple[Array, Array, Array]:
        """From each point: where it leads, the reward, and whether that is an end, which a time limit is not."""
        reached, rewards, ends = np.empty(points.shape), np.empty(len(points)), np.empty(len(points), bool)
        for i, action in enumerate(np.broadcast_to(actions, len(points)).tolist()):
            # The environment may remember that it has ended, or count its steps.
            self._env.reset()
            self._set_state(self._env, points[i].reshape(self._shape).copy())
            observation, rewards[i], ends[i], _, _ = self._env.step(action)
            reached[i] = np.ravel(observation)
        for i in np.flatnonzero(~ends & ~np.isfinite(reached).all(axis=1))[:1]:
            raise ModelError(f"a step from {points[i]} gave the observation {reached[i]}; give a smaller low and high")
        return np.where(ends[:, None], points, reached), rewards, ends


def _by_dimension(name: str, given: Any, size: int) -> Array:
    try:
        return np.broadcast_to(np.ravel(np.asarray(given, float)), size)
    except (TypeError, ValueError):
        raise ModelError(f"{name}: must be a number, or one for each of the {size} dimensions, not {given}") from None


def _read_bins(given: Any, size: int) -> list[int]:
    if given is None:
        # An odd number puts a point in the middle, where many tasks balance.
        most = min(USUAL_MOST_BINS, int(USUAL_POINTS ** (1 / size)))
        given = max(2, most - (most + 1) % 2)
    return [whole_number("bins", count, least=2) for count in _by_dimension("bins", given, size).tolist()]


def _check_size(bins: list[int], actions: int, draws: int) -> None:
    if math.prod(bins) * actions * draws * (len(bins) + 1) > MOST_TRANSITIONS:
        raise ModelError(
            f"a grid of {len(bins)} dimensions with up to {max(bins)} bins and {count_of(draws, 'draw')} may have more "
            f"than {MOST_TRANSITIONS} transitions; give fewer bins or draws"
        )


def _usual_box(space: Any, simulator: _Simulator, actions: list[int], starts: Array, rng: Any) -> tuple[Array, Array]:
    """The part of the space in which episodes go on. Where the space has no bound, random play gives one."""
    bounds = np.ravel(space.low).astype(float), np.ravel(space.high).astype(float)
    seen = np.vstack([starts, simulator.walk(rng.choice(actions, WALK_STEPS))])
    # Some spaces write the largest float32 for infinity.
    low = np.where(bounds[0] > -1e30, bounds[0], seen.min(axis=0))
    high = np.where(bounds[1] < 1e30, bounds[1], seen.max(axis=0))
    points = rng.uniform(low, high, (TRIAL_POINTS, len(low)))
    reached, _, ends = simulator.step(points, rng.choice(actions, TRIAL_POINTS))
    living, margin = np.vstack([seen, reached[~ends]]), MARGIN * (high - low)
    return np.maximum(low, living.min(axis=0) - margin), np.minimum(high, living.max(axis=0) + margin)


def _is_random(simulator: _Simulator, points: Array, actions: Array) -> bool:
    return not all(map(np.array_equal, simulator.step(points, actions), simulator.step(points, actions)))


def corners(points: Array, low: Array, high: Array, bins: list[int]) -> tuple[Array, Array]:
    """For each point the states at the D + 1 corners of its simplex in Kuhn's triangulation, and their weights.

    The weighted mean of the corners is the point. Rounding to the nearest state would lose every step that is shorter
    than half a cell.
    """
    last = np.array(bins) - 1
    places = np.clip((points - low) / (high - low), 0, 1) * last
    cells = np.minimum(np.floor(places), last - 1)
    fractions = places - cells
    # The corners lie on a path through the cell, which moves along the largest fraction first.
    ranks = (-fractions).argsort(axis=1).argsort(axis=1)
    path = [
        np.ravel_multi_index(tuple((cells + (ranks < moves)).astype(int).T), bins) for moves in range(len(bins) + 1)
    ]
    weights = np.diff(np.sort(fractions, axis=1), axis=1, prepend=0, append=1)[:, ::-1]
    return np.stack(path, axis=1), weights


def _transitions(simulator: _Simulator, points: Array, action: int, draws: int, *grid: Any) -> dict[str, Array]:
    """One action's columns. Draws that reach the same state are merged, with their mean reward."""
    end, states = len(points), np.repeat(np.arange(len(points)), draws)
    reached, rewards, ends = simulator.step(points[states], action)
    following, weights = corners(reached, *grid)
    keys = states[:, None] * (end + 1) + np.where(ends[:, None], end, following)
    distinct, merged = np.unique(keys[weights > 0], return_inverse=True)
    mass = np.bincount(merged, weights[weights > 0])
    state, next = np.divmod(distinct, end + 1)
    return {
        "state": state,
        "action": np.full(len(state), action),
        "next": np.where(next == end, state, next),
        "terminated": next == end,
        "probability": mass / draws,
        "reward": np.bincount(merged, (weights * rewards[:, None])[weights > 0]) / mass,
    }


def tabulate(
    env: Any,
    actions: list[int],
    seed: int,
    *,
    bins: Any = None,
    low: Any = None,
    high: Any = None,
    draws: int | None = None,
    set_state: SetState | None = None,
) -> Estimate:
    size, rng = math.prod(env.observation_space.shape), np.random.default_rng([seed, 1])
    bins, draws = _read_bins(bins, size), None if draws is None else whole_number("draws", draws)
    _check_size(bins, len(actions), draws or 1)
    simulator = _Simulator(env, seed, set_state)
    starts = simulator.starts()
    if low is None or high is None:
        usual = _usual_box(env.observation_space, simulator, actions, starts, rng)
        low, high = usual[0] if low is None else low, usual[1] if high is None else high
    low, high = _by_dimension("low", low, size), _by_dimension("high", high, size)
    for i in np.flatnonzero(~(np.isfinite(low) & np.isfinite(high) & (low < high)))[:1]:
        raise ModelError(f"dimension {i} goes from {low[i]:g} to {high[i]:g}; give a finite low below a finite high")
    if draws is None:
        trial = rng.uniform(low, high, (REPEATED_POINTS, size)), rng.choice(actions, REPEATED_POINTS)
        draws = USUAL_RANDOM_DRAWS if _is_random(simulator, *trial) else 1
        _check_size(bins, len(actions), draws)

    points = low + np.indices(bins).reshape(size, -1).T / (np.array(bins) - 1) * (high - low)
    parts = [_transitions(simulator, points, action, draws, low, high, bins) for action in actions]
    members: dict[str, Any] = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    states, weights = corners(starts, low, high, bins)
    initial = np.bincount(states.ravel(), weights.ravel(), len(points)) / len(starts)
    sides = ", ".join(f"{count} from {a:.4g} to {b:.4g}" for count, a, b in zip(bins, low, high, strict=True))
    estimate = Estimate(
        members | {"states": len(points), "initial": initial, "observations": points},
        f"Tabulated on a grid whose sides have these points: {sides}. Each pair had {count_of(draws, 'draw')}. "
        "Steps are spread over the points around their ends, so values are not quite the environment's.",
    )
    if outside := ((starts < low) | (starts > high)).any(axis=1).mean():
        estimate.doubts.append(f"{outside:.1%} of the starts lie beyond low and high, and were moved to the edge.")
    return estimate
