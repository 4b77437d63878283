"""Discrete observations: each is a state, and probabilities are the frequencies in drawn steps."""

import math
import random
from collections import Counter, defaultdict
from typing import Any

import numpy as np

from ..errors import ModelError
from ..labels import label_of, numbers_of
from .common import LONGEST_EPISODE, START_DRAWS, Estimate, count_of, whole_number

USUAL_STEPS, FEW_DRAWS = 200_000, 10
MOST_REWARDS = 16  # Beyond these, an outcome's rewards become a mean and a deviation.
CURIOSITY_DISCOUNT, CURIOSITY_STEP = 0.9, 0.5

State = tuple[int, ...]
Outcomes = dict[State | None, Counter[float]]  # by next state, which is None at an end


class _Explorer:
    """Heads for the pairs with the fewest draws, by Q-learning on a reward of 1/draws. Random walks miss far ones."""

    def __init__(self, env: Any, actions: list[int], seed: int) -> None:
        self._env, self._actions, self._seed, self._random = env, actions, seed, random.Random(seed)
        self._curiosity: dict[State, list[float]] = {}
        self._draws: Counter[tuple[State, int]] = Counter()
        self.labels: dict[State, Any] = {}
        self.starts: Counter[State] = Counter()
        self.outcomes: dict[tuple[State, int], Outcomes] = defaultdict(lambda: defaultdict(Counter))

    def start(self) -> State:
        state = self._see(self._env.reset(seed=None if self.starts else self._seed)[0])
        self.starts[state] += 1
        return state

    def walk(self, most_steps: int) -> int:
        """One episode, whose length it returns. A step that a time limit cuts off counts like any other."""
        state, length = self.start(), 0
        while length < most_steps:
            worths, length = self._curiosity[state], length + 1
            best = max(worths)
            choice = self._random.choice([i for i, worth in enumerate(worths) if worth == best])
            pair = state, self._actions[choice]
            observation, reward, terminated, truncated, _ = self._env.step(pair[1])
            following = None if terminated else self._see(observation)
            self.outcomes[pair][following][float(reward)] += 1
            self._draws[pair] += 1
            later = 0 if following is None else CURIOSITY_DISCOUNT * max(self._curiosity[following])
            worths[choice] += CURIOSITY_STEP * (1 / self._draws[pair] + later - worths[choice])
            if following is None or truncated:
                break
            state = following
        return length

    def _see(self, observation: Any) -> State:
        state = numbers_of(observation)
        if state not in self.labels:
            self.labels[state] = label_of(state if isinstance(observation, dict) else observation)
            self._curiosity[state] = [1 / (1 - CURIOSITY_DISCOUNT)] * len(self._actions)
        return state


def _drop_dead_ends(outcomes: dict[tuple[State, int], Outcomes], seen: set[State]) -> set[State]:
    """A state that no step left would pass for terminal, so the steps into it go. Returns the states that stay."""
    action_counts, entries = Counter(state for state, _ in outcomes), defaultdict(list)
    for pair, own in outcomes.items():
        for following in own:
            entries[following].append(pair)
    dead = list(seen - action_counts.keys())
    for state in dead:
        for pair in entries[state]:
            del outcomes[pair][state]
            if not outcomes[pair]:
                del outcomes[pair]
                action_counts[pair[0]] -= 1
                if not action_counts[pair[0]]:
                    dead.append(pair[0])
    return seen.difference(dead)


def _summarise(rewards: Counter[float]) -> list[tuple[int, float, float]]:
    """A count, a mean and a deviation for each transition."""
    if len(rewards) <= MOST_REWARDS:
        return [(count, reward, 0) for reward, count in sorted(rewards.items())]
    values, counts = np.array(list(rewards)), list(rewards.values())
    mean = float(np.average(values, weights=counts))
    return [(rewards.total(), mean, math.sqrt(np.average((values - mean) ** 2, weights=counts)))]


def tabulate(env: Any, actions: list[int], seed: int, steps: int) -> Estimate:
    explorer = _Explorer(env, actions, seed)
    left = steps = whole_number("steps", steps)
    while left:
        left -= explorer.walk(min(left, LONGEST_EPISODE))
    while explorer.starts.total() < START_DRAWS:
        explorer.start()
    outcomes, labels = explorer.outcomes, explorer.labels
    states = sorted(_drop_dead_ends(outcomes, set(labels)))
    starts = np.array([explorer.starts[state] for state in states])
    if not starts.any():
        raise ModelError(f"after {count_of(steps, 'step')}, no episode can be followed from its start; give more steps")

    rows = [
        (labels[state], action, labels[state if following is None else following], following is None, *transition)
        for state, action in sorted(outcomes)
        for following, rewards in outcomes[state, action].items()
        for transition in _summarise(rewards)
    ]
    names = ("state", "action", "next", "terminated", "count", "reward", "reward_std")
    members: dict[str, Any] = dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))
    if not members["reward_std"].any():
        del members["reward_std"]
    members |= {"states": np.array([labels[state] for state in states]), "initial": starts / starts.sum()}
    # A lone number only names its state, and a network does better with one input for each.
    if not isinstance(labels[states[0]], int):
        members["observations"] = np.array(states, float)

    fewest = min(sum(rewards.total() for rewards in own.values()) for own in outcomes.values())
    estimate = Estimate(members, f"Tabulated from {steps} steps. The rarest pair had {count_of(fewest, 'draw')}.")
    is_random = any(len(own) > 1 or any(len(rewards) > 1 for rewards in own.values()) for own in outcomes.values())
    if is_random and fewest < FEW_DRAWS:
        estimate.doubts.append(
            f"Outcomes are random, and the rarest pair had only {count_of(fewest, 'draw')}. "
            "The model's optimum then promises more than it pays; check it with play, or give more steps."
        )
    if missing := len(labels) * len(actions) - len(outcomes):
        estimate.doubts.append(
            f"The model leaves out {missing} of the {len(labels) * len(actions)} pairs of the states that were seen, "
            "for lack of draws. Give more steps."
        )
    return estimate
