"""A Gymnasium environment in the server's terms. Gymnasium itself is not imported."""

import copy
import math
import random
import sys
import warnings
from collections.abc import Mapping
from numbers import Real
from typing import Any

from .encoding import Json
from .errors import ModelError
from .labels import label_of

# These leave states, actions and rewards as they are. The server remarks on a time limit.
HARMLESS_WRAPPERS = {
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeLimit",
}
TRIAL_STEPS, TRIAL_EPISODE_STEPS = 5000, 1000


def core_of(env: Any) -> Any:
    return getattr(env, "unwrapped", env)


def _wrappers(env: Any) -> list[Any]:
    return [] if env is core_of(env) else [env, *_wrappers(env.env)]


def time_limit(env: Any) -> int | None:
    return min((each._max_episode_steps for each in _wrappers(env) if type(each).__name__ == "TimeLimit"), default=None)


def name_of(env: Any) -> str | None:
    return getattr(getattr(core_of(env), "spec", None), "id", None)


def _labelled(table: Any) -> Any:
    """With each next state that is a tuple as its label, which JSON would make a list."""
    if isinstance(table, Mapping):
        return {key: _labelled(part) for key, part in table.items()}
    if not isinstance(table, list | tuple):
        return table
    if len(table) > 1 and isinstance(table[0], Real) and isinstance(table[1], tuple):
        return [table[0], label_of(table[1]), *table[2:]]
    return [_labelled(part) for part in table]


def _check_known_gaps(env: Any) -> None:
    core = core_of(env)
    if not hasattr(core, "P"):
        raise ModelError(
            f"{type(core).__name__} has no transition table P, as FrozenLake and Taxi have; "
            "client.tabulate(env, gamma=...) builds a model from its steps"
        )
    for wrapper in _wrappers(env):
        if (name := type(wrapper).__name__) not in HARMLESS_WRAPPERS:
            raise ModelError(
                f"the table P lacks what the wrapper {name} does; "
                "pass env.unwrapped to do without it, or use client.tabulate"
            )
    if getattr(core, "fickle_passenger", False):
        raise ModelError("the table P lacks what fickle_passenger does; make the environment without it")


def _can_be_played(core: Any) -> bool:
    """Whether it has Gymnasium's `step`, and observes the states of its table."""
    gymnasium = sys.modules.get("gymnasium")
    if gymnasium is None or not isinstance(core, gymnasium.Env) or type(core).step is gymnasium.Env.step:
        return False
    space = getattr(core, "observation_space", None)
    is_table = isinstance(core.P, Mapping)
    return is_table and isinstance(space, gymnasium.spaces.Discrete) and set(core.P) == set(range(space.n))


def _check_step(table: Any, state: int, action: Any, following: int, reward: float, terminated: bool) -> None:
    if not any(
        p > 0 and ends == terminated and (ends or n == following) and math.isclose(r, reward, rel_tol=1e-6)
        for p, n, r, ends in table[state][action]
    ):
        raise ModelError(
            f"the table P lacks what step does: in state {state}, action {action} gave the state {following}, "
            f"the reward {reward} and terminated={terminated}"
        )


def _play(core: Any, start: Any) -> bool:
    """Acts at random in a copy, and refuses what the table or the start rules out. Tells whether it truncated."""
    trial, chooser = copy.copy(core), random.Random(0)
    trial.render_mode = None
    steps, has_truncated = 0, False
    while steps < TRIAL_STEPS:
        state = int(trial.reset(seed=steps)[0])
        if start is not None and not (start.get(state) if isinstance(start, Mapping) else start[state]):
            raise ModelError(f"reset gave the state {state}, which initial_state_distrib rules out; give initial")
        for _ in range(TRIAL_EPISODE_STEPS):
            steps += 1
            if not core.P[state]:
                break
            action = chooser.choice(list(core.P[state]))
            following, reward, terminated, truncated, _info = trial.step(action)
            _check_step(core.P, state, action, int(following), reward, bool(terminated))
            state, has_truncated = int(following), has_truncated or bool(truncated)
            if terminated or truncated:
                break
    return has_truncated


def definition(env: Any, *, has_own_start: bool) -> Json:
    """The members of its file, provided that its table P is what `env.step` does. Warns its caller's caller."""
    _check_known_gaps(env)
    core = core_of(env)
    start = None if has_own_start else getattr(core, "initial_state_distrib", getattr(core, "isd", None))
    if _can_be_played(core) and _play(core, start):
        warnings.warn("The environment's own step truncates episodes, which is not part of the MDP.", stacklevel=3)
    if start is None and not has_own_start:
        warnings.warn(
            "The environment has no initial_state_distrib, so the start is uniform. Give initial for another.",
            stacklevel=3,
        )
    return {"P": _labelled(core.P), "initial": start, "name": name_of(env), "max_episode_steps": time_limit(env)}


def grid(env: Any) -> Any:
    """Its rows and columns if its states are the cells of a grid, and else None."""
    core = core_of(env)
    sides = (core.nrow, core.ncol) if hasattr(core, "nrow") and hasattr(core, "ncol") else getattr(core, "shape", ())
    return sides if len(sides) == 2 and math.prod(sides) == len(core.P) else None
