"""The labels of states and actions, and observations as vectors."""

import re
from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
MOST_LABEL_BYTES = 1000


def objects(values: list[Any]) -> Array:
    return np.fromiter(values, object, len(values))


def are_integers(labels: list[Any]) -> bool:
    return all(isinstance(label, int) for label in labels)


def label_array(labels: list[Any]) -> Array:
    """int64 if all are integers, and else objects."""
    return np.array(labels, np.int64) if are_integers(labels) else objects(labels)


def _builtin(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    return tuple(map(_builtin, value)) if isinstance(value, tuple | list) else value


def label_of(value: Any) -> Any:
    """As the server has it: a tuple is what Python prints, such as `(0, 1)`, and `"1"` is 1."""
    value = _builtin(value)
    if isinstance(value, str) and re.fullmatch("0|-?[1-9][0-9]{0,18}", value) and -(2**63) <= int(value) < 2**63:
        return int(value)
    return repr(value) if isinstance(value, tuple) else value


def numbers_of(observation: Any) -> tuple[Any, ...]:
    """Flattens arrays, tuples and dicts, the last in the order of their sorted keys."""
    if isinstance(observation, np.ndarray | np.generic):
        return tuple(observation.ravel().tolist())
    if isinstance(observation, Mapping):
        observation = [observation[key] for key in sorted(observation)]
    if isinstance(observation, tuple | list):
        return tuple(number for part in observation for number in numbers_of(part))
    return (observation,)


def array_of(given: Any) -> Array:
    """Also of a PyTorch tensor, wherever it lives."""
    return np.asarray(given.detach().cpu().double() if hasattr(given, "detach") else given, np.float64)
