"""From Python's keywords to the fields of a job's spec."""

from collections.abc import Iterable, Mapping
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
    """What is not a list goes as it is: a range such as {"log": [0.01, 1, 3]}, or a mistake for the server to name."""
    return {
        _name(keyword): [_value(keyword, value) for value in values]
        if isinstance(values, list | tuple) or (isinstance(values, np.ndarray) and values.ndim)
        else values
        for keyword, values in over.items()
    }


def method(algorithm: str, over: Mapping[str, Any] | None = None, **spec: Any) -> Json:
    """One of a sweep's `methods`: an algorithm with values of its own to try, and with fields of its own."""
    return {"base": {"algorithm": algorithm, **spec_of(spec)}, "sweep": sweep_of(over or {})}


def generated(
    generator: str, params: Mapping[str, Any] | None = None, over: Mapping[str, Any] | None = None, **options: Any
) -> Json:
    """As a sweep's `mdp`: a model for each combination of the parameters in `over`.

    The options are `gamma`, `name` and `initial`.
    """
    return {"generator": generator, "params": params or {}, **options} | ({"sweep": over} if over else {})


def experiment_of(
    over: Mapping[str, Any] | None, methods: Iterable[Json | str] | None, base: Mapping[str, Any]
) -> Json:
    if isinstance(methods, str):
        raise TypeError(f"methods: must be a list, such as [{methods!r}]")
    body: Json = {"base": spec_of(base), "sweep": sweep_of(over or {})}
    if methods is not None:
        body["methods"] = [method(each) if isinstance(each, str) else each for each in methods]
    return body


def with_untuned(methods: Iterable[Json | str]) -> list[Json | str]:
    """Adds each method that leaves the schedule auto under auto too, which often beats every other schedule."""

    def untuned(base: Json, sweep: Json) -> list[Json]:
        schedules = [base.get("schedule"), *sweep.get("schedule", [])]
        kinds = [each.get("kind", "auto") for each in schedules if isinstance(each, Mapping)]
        if all(kind == "auto" for kind in [*kinds, *sweep.get("schedule.kind", [])]):
            return []
        rest = {field: values for field, values in sweep.items() if field.partition(".")[0] != "schedule"}
        return [{"base": base | {"schedule": {"kind": "auto"}}, "sweep": rest}]

    given = list(methods)
    own = [each for each in given if isinstance(each, dict)]
    return given + [added for each in own for added in untuned(each.get("base") or {}, each.get("sweep") or {})]
