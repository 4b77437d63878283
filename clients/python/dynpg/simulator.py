"""A stored MDP as a Gymnasium environment. Only this module imports Gymnasium, and only `Mdp.gymnasium` imports it."""

from functools import partial
from typing import Any

import gymnasium
import numpy as np
from gymnasium.envs.registration import EnvSpec

from .labels import Array
from .model import Model


def _box_around(observations: Array) -> gymnasium.spaces.Box:
    low, high = observations.min(axis=0), observations.max(axis=0)
    # Gymnasium complains of a side without length.
    high = np.where(low < high, high, high + np.maximum(1, np.abs(high)))
    return gymnasium.spaces.Box(low, high, dtype=np.float32)


class MdpEnv(gymnasium.Env[Any, Any]):
    """Action i is `action_labels[i]`. One that the state lacks is replaced by one of its own, drawn uniformly."""

    def __init__(self, model: Model, observations: Array | None) -> None:
        self._model, self._available = model, model.available()
        self._pair = np.full(model.shape, -1)
        self._pair[model.pairs] = np.arange(len(model.pairs[0]))
        self._start_sums = model.initial.cumsum()
        self._state = 0
        self._observations = model.state_numbers() if observations is None else observations.astype(np.float32)
        self.action_labels = model.actions
        self.action_space = gymnasium.spaces.Discrete(len(model.actions))
        self.observation_space = (
            gymnasium.spaces.Discrete(int(self._observations.max()) + 1)
            if observations is None
            else _box_around(self._observations)
        )

    @property
    def state_label(self) -> Any:
        return self._model.states.item(self._state)

    def reset(self, *, seed: int | None = None, options: dict[str, Any] | None = None) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        self._state = self._draw(self._start_sums)
        return self._observe(), self._info()

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        if not self.action_space.contains(action):
            raise ValueError(f"action: must be an integer from 0 to {len(self.action_labels) - 1}, not {action!r}")
        model, own = self._model, self._available[self._state]
        if not own.any():
            return self._observe(), 0.0, True, False, self._info()
        pair = self._pair[self._state, action if own[action] else self.np_random.choice(np.flatnonzero(own))]
        first, end = model.first_transition[pair : pair + 2]
        drawn = first + self._draw(model.probability[first:end].cumsum())
        reward = float(model.reward[drawn])
        if model.reward_std is not None:
            reward = float(self.np_random.normal(reward, model.reward_std[drawn]))
        if model.next[drawn] >= 0:
            self._state = model.next[drawn]
        ends = bool(model.next[drawn] < 0 or not self._available[self._state].any())
        return self._observe(), reward, ends, False, self._info()

    def _draw(self, sums: Array) -> int:
        return int(sums.searchsorted(self.np_random.random() * sums[-1], side="right"))

    def _observe(self) -> Any:
        return self._observations[self._state].copy()

    def _info(self) -> dict[str, Any]:
        return {"action_mask": self._available[self._state].astype(np.int8)}


def make(name: str, model: Model, observations: Array | None, max_episode_steps: int | None) -> gymnasium.Env[Any, Any]:
    spec = EnvSpec(name, partial(MdpEnv, model, observations), order_enforce=False, disable_env_checker=True)
    return gymnasium.make(spec, max_episode_steps=max_episode_steps)
