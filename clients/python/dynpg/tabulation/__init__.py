"""A model of an environment that has no table, from its steps. Gymnasium itself is not imported."""

from typing import Any

import numpy as np

from ..environments import name_of
from ..errors import ModelError
from . import drawn, gridded
from .common import Estimate

__all__ = ["tabulate"]


def _parts(space: Any) -> list[Any]:
    inner = getattr(space, "spaces", None)
    if inner is None:
        return [space]
    return [part for each in (inner.values() if hasattr(inner, "values") else inner) for part in _parts(each)]


def _is_discrete(space: Any) -> bool:
    return all(
        getattr(part, "dtype", None) is not None and np.dtype(part.dtype).kind in "biu" for part in _parts(space)
    )


def _actions(space: Any) -> list[int]:
    if np.ndim(getattr(space, "n", [])) or space.shape:
        raise ModelError(
            f"the actions must be Discrete, not {space}; "
            "wrap the environment, as in gymnasium.wrappers.DiscretizeAction(env, bins=5)"
        )
    return list(range(int(space.start), int(space.start + space.n)))


def tabulate(env: Any, seed: int, steps: int | None, grid: dict[str, Any]) -> Estimate:
    """`grid` holds the keywords of `gridded.tabulate` that were given."""
    if hasattr(env, "num_envs"):
        raise ModelError("a vector of environments cannot be tabulated; pass one, as gymnasium.make gives it")
    space, actions = env.observation_space, _actions(env.action_space)
    if _is_discrete(space) and not grid:
        estimate = drawn.tabulate(env, actions, seed, drawn.USUAL_STEPS if steps is None else steps)
    elif not hasattr(space, "low"):
        raise ModelError(
            f"{next(iter(grid))}: only a Box of observations has a grid, not {space}"
            if _is_discrete(space)
            else f"the observations must be discrete or a Box, not {space}; "
            "gymnasium.wrappers.FlattenObservation makes a Box"
        )
    elif steps is not None:
        raise ModelError("steps: applies to discrete observations; for a Box, give bins and draws")
    else:
        estimate = gridded.tabulate(env, actions, seed, **grid)
    if name := name_of(env):
        estimate.members["name"] = name
    return estimate
