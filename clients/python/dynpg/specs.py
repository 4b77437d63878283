"""From Python's keywords to the fields of a job's spec."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from .encoding import Json
from .labels import label_of
from .networks import Network


def _name(keyword: str) -> str:
    """`lambda` is a reserved word, so it is written `lambda_`."""
    return keyword.removesuffix("_")


def _value(name: str, value: Any) -> Any:
    if name in ("schedule", "optimizer") and isinstance(value, str):
        return {"kind": value}
    if name == "trace" and isinstance(value, Mapping) and "watch" in value:
        return {**value, "watch": _value("trace.watch", value["watch"])}
    if name == "trace.watch" and isinstance(value, list | tuple):
        return [list(map(label_of, pair)) if isinstance(pair, list | tuple) else pair for pair in value]
    if name == "init" and isinstance(value, Network):
        return {"weights": value}
    if name == "init" and isinstance(value, np.ndarray | list | tuple) and all(map(np.isscalar, value)):
        return {"weights": value}
    return value


def spec_of(keywords: Mapping[str, Any]) -> Json:
    return {_name(keyword): _value(keyword, value) for keyword, value in keywords.items()}


def sweep_of(over: Mapping[str, Any]) -> Json:
    """What is not a list of values goes as it is, so that the server says what is wrong with it."""
    return {
        _name(keyword): [_value(keyword, value) for value in values]
        if isinstance(values, list | tuple) or (isinstance(values, np.ndarray) and values.ndim)
        else values
        for keyword, values in over.items()
    }
