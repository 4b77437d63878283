"""Real episodes, beside what the model expects of them. Gymnasium itself is not imported."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from .environments import core_of, time_limit
from .labels import Array, numbers_of
from .notices import warn

USUAL_STEP_LIMIT = 1000
# Stricter than the interval that is shown, which a true model misses once in twenty times.
FALSE_ALARMS = 0.01
ROUNDING = 1e-6  # Rewards may be float32.

# From an observation and the time to an action's label, or to None where the policy has none.
Actor = Callable[[Any, int], Any]
# From a discount and a horizon to the model's value at the start, and its values by state.
Valuer = Callable[[float, int], tuple[float, Array]]


@dataclass(frozen=True, eq=False)
class Returns:
    """`returns` by episode at the discount `gamma`, with Student's 95% interval for their `mean`.

    `model_value` is the exact mean in the model, for the same actions, discount and time limit; NaN without a server.
    `agrees` is True if it lies in the interval, False if chance cannot explain the difference, and otherwise None.
    """

    gamma: float
    returns: Array
    mean: float
    ci_low: float
    ci_high: float
    model_value: float
    agrees: bool | None

    def __repr__(self) -> str:
        title = "return" if self.gamma == 1 else f"discounted by {self.gamma:g}"
        model = "" if math.isnan(self.model_value) else f", model {self.model_value:.4g}"
        return f"{title} {self.mean:.4g} ({self.ci_low:.4g} to {self.ci_high:.4g}){model}"


@dataclass(frozen=True, eq=False)
class Playback:
    """`total` is the return that Gymnasium counts, and `discounted` the one that the policy was trained for."""

    total: Returns
    discounted: Returns
    lengths: Array
    max_steps: int

    def __repr__(self) -> str:
        parts = [self.total] if self.discounted is self.total else [self.total, self.discounted]
        unsure = "" if math.isnan(self.total.model_value) else "; too few episodes to tell whether they agree"
        verdict = {True: "; they agree", False: "; they disagree", None: unsure}[self.agrees]
        return (
            f"<{len(self.lengths)} episodes of at most {self.max_steps} steps: {'; '.join(map(repr, parts))}{verdict}>"
        )

    @property
    def agrees(self) -> bool | None:
        return False if self.discounted.agrees is False else self.total.agrees and self.discounted.agrees


def student_bound(share: float, freedom: int) -> float:
    """The t with this share of Student's distribution in [−t, t]. Of atan(t/√n), the density is cos^(n−1)."""
    angles = np.linspace(0, min(math.pi / 2, 12 / math.sqrt(freedom)), 4001)
    masses = np.append(0, (np.cos((angles[1:] + angles[:-1]) / 2) ** (freedom - 1)).cumsum())
    return math.sqrt(freedom) * math.tan(np.interp(share * masses[-1], masses, angles))


def _judge(returns: Array, gamma: float, horizon: int, valuer: Valuer | None) -> Returns:
    count, mean = len(returns), float(returns.mean())
    error = float(returns.std(ddof=1)) / math.sqrt(count)
    half_width, value, agrees = student_bound(0.95, count - 1) * error, math.nan, None
    if valuer:
        value, values = valuer(gamma, horizon)
        # An outcome too rare to have been seen shows in no spread, but moves the mean.
        unseen = -math.log(FALSE_ALARMS) / count * max(np.ptp(returns), np.abs(values).max())
        if abs(mean - value) <= half_width + ROUNDING * abs(value):
            agrees = True
        elif abs(mean - value) > student_bound(1 - FALSE_ALARMS, count - 1) * error + unseen:
            agrees = False
    return Returns(gamma, returns, mean, mean - half_width, mean + half_width, value, agrees)


class _Player:
    def __init__(self, env: Any, actor: Actor, limit: int) -> None:
        self._env, self._core, self._actor, self._limit = env, core_of(env), actor, limit
        # An MDP's own environment numbers its states and actions, and tells their labels.
        labels = getattr(self._core, "action_labels", np.array([])) if hasattr(self._core, "state_label") else None
        self._numbers = None if labels is None else {label: i for i, label in enumerate(labels.tolist())}
        self.unknown_steps = 0
        self.cut_lengths: set[int] = set()

    def play(self, seed: int | None) -> Array:
        """One episode's rewards."""
        observation, rewards = self._env.reset(seed=seed)[0], list[float]()
        if seed is not None:
            self._env.action_space.seed(seed)
        while True:
            observation, reward, terminated, truncated, _ = self._env.step(self._act(observation, len(rewards)))
            rewards.append(float(reward))
            if not terminated and (truncated or len(rewards) == self._limit):
                self.cut_lengths.add(len(rewards))
            if terminated or truncated or len(rewards) == self._limit:
                return np.array(rewards)

    def _act(self, observation: Any, time: int) -> Any:
        if self._numbers is not None and np.ndim(observation) == 0:
            observation = self._core.state_label
        elif isinstance(observation, np.ndarray) and observation.ndim:
            observation = numbers_of(observation)  # Or it could be taken for a batch.
        if (action := self._actor(observation, time)) is None:
            self.unknown_steps += 1
            return self._env.action_space.sample()
        number = action if self._numbers is None else self._numbers.get(action)
        if not isinstance(number, int) or not self._env.action_space.contains(number):
            raise ValueError(f"the policy's action {action!r} is not in the environment's {self._env.action_space}")
        return number


def play(
    env: Any, actor: Actor, episodes: int, limits: list[int | None], gamma: float, valuer: Valuer | None, seed: int
) -> Playback:
    if episodes < 2:
        raise ValueError(f"episodes: an interval needs at least 2, not {episodes}")
    limit = int(min((each for each in [*limits, time_limit(env)] if each is not None), default=USUAL_STEP_LIMIT))
    if limit < 1:
        raise ValueError(f"max_steps: must be at least 1, not {limit}")
    player = _Player(env, actor, limit)
    played = (player.play(None if episode else seed) for episode in range(int(episodes)))
    lengths, totals, discounted = map(
        np.array, zip(*((len(r), r.sum(), r @ gamma ** np.arange(len(r))) for r in played), strict=True)
    )
    # An environment may keep a time limit of its own.
    horizon = int(lengths.max()) if player.cut_lengths else limit
    if player.cut_lengths - {horizon}:
        warn("The environment truncates episodes at various times, which the model's value leaves out.", UserWarning)
    if player.unknown_steps:
        warn(f"In {player.unknown_steps} steps the model had no action for the state, so one was drawn.", UserWarning)
    total = _judge(totals, 1, horizon, valuer)
    playback = Playback(total, total if gamma == 1 else _judge(discounted, gamma, horizon, valuer), lengths, horizon)
    if playback.agrees is False:
        odd = total if total.agrees is False else playback.discounted
        warn(f"The environment and the model disagree: {odd!r}. Gaps in the model may not hold there.", UserWarning)
    return playback
