"""Writes the files that the client would upload, for curl, the dashboard or `dynpg run`. No server is needed."""

from pathlib import Path
from typing import Any

import numpy as np

from . import arrays, environments
from .encoding import to_json
from .target import FilePath


def gymnasium(path: FilePath, env: Any, *, gamma: float | None = None, initial: Any = None) -> None:
    """JSON, of an environment that its table P describes. `initial` holds probabilities by position."""
    members = environments.definition(env, has_own_start=initial is not None) | _given(gamma, initial)
    Path(path).expanduser().write_bytes(to_json(members))


def mdptoolbox(path: FilePath, P: Any, R: Any, *, gamma: float | None = None, initial: Any = None) -> None:
    """An .npz, of the arrays that `Client.upload_mdptoolbox` takes."""
    _write_npz(path, arrays.mdptoolbox(P, R) | _given(gamma, initial))


def quantecon(path: FilePath, ddp: Any, *, initial: Any = None) -> None:
    """An .npz, of a DiscreteDP in any of its forms."""
    _write_npz(path, arrays.quantecon(ddp.R, ddp.Q, ddp.s_indices, ddp.a_indices) | _given(ddp.beta, initial))


def _given(gamma: float | None, initial: Any) -> arrays.Members:
    return {name: np.asarray(value) for name, value in (("gamma", gamma), ("initial", initial)) if value is not None}


def _write_npz(path: FilePath, members: arrays.Members) -> None:
    with Path(path).expanduser().open("wb") as file:
        np.savez(file, **members)
