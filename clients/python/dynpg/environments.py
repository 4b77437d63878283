"""A Gymnasium environment in the server's terms. Gymnasium itself is not imported."""

import math
from typing import Any

from .encoding import Json
from .errors import ModelError

# These leave states, actions and rewards as they are. The discount takes the time limit's place.
HARMLESS_WRAPPERS = {
    "HumanRendering",
    "OrderEnforcing",
    "PassiveEnvChecker",
    "RecordEpisodeStatistics",
    "RecordVideo",
    "RenderCollection",
    "TimeLimit",
}


def unwrap(env: Any) -> Any:
    """The environment with the table P, provided that the table is what `env.step` does."""
    core = getattr(env, "unwrapped", env)
    if not hasattr(core, "P"):
        raise ModelError(f"{type(core).__name__} has no transition table P, as FrozenLake and Taxi have")
    while env is not core:
        if (wrapper := type(env).__name__) not in HARMLESS_WRAPPERS:
            raise ModelError(f"the table P lacks what the wrapper {wrapper} does; pass env.unwrapped to do without it")
        env = env.env
    if getattr(core, "fickle_passenger", False):
        raise ModelError("the table P lacks what fickle_passenger does; make the environment without it")
    return core


def definition(core: Any) -> Json:
    start = getattr(core, "initial_state_distrib", getattr(core, "isd", None))
    return {"P": core.P} if start is None else {"P": core.P, "initial": start}


def options(core: Any) -> Json:
    """Its name, and its grid if its states are the cells of one."""
    sides = (core.nrow, core.ncol) if hasattr(core, "nrow") and hasattr(core, "ncol") else getattr(core, "shape", ())
    is_grid = len(sides) == 2 and math.prod(sides) == len(core.P)
    return {"name": getattr(getattr(core, "spec", None), "id", None), "grid": sides if is_grid else None}
