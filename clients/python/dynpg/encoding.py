"""Python's and NumPy's values as JSON and as query parameters."""

import json
import math
from collections.abc import Mapping, Sequence
from typing import Any
from urllib.parse import quote, urlencode

from .labels import label_of

Json = dict[str, Any]


def _plain(value: Any, place: str) -> Any:
    if hasattr(value, "to_dict"):  # The order of a pandas Series means less than its labels.
        value = value.to_dict()
    elif hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, float) and not math.isfinite(value):
        raise ValueError(f"{place}: must be a finite number, not {value}")
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, Mapping):
        return {_key(key, place): _plain(item, f"{place}.{key}".lstrip(".")) for key, item in value.items()}
    if isinstance(value, Sequence) and not isinstance(value, bytes):
        return [_plain(item, f"{place}[{i}]") for i, item in enumerate(value)]
    if hasattr(value, "__index__"):
        return value.__index__()
    raise TypeError(f"{place}: a {type(value).__name__} cannot be sent as JSON")


def _key(key: Any, place: str) -> Any:
    return label_of(key) if isinstance(key, tuple) else _plain(key, place)


def to_json(value: Any) -> bytes:
    return json.dumps(_plain(value, ""), separators=(",", ":")).encode()


def _text(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value)


def _parameter(name: str, value: Any) -> str:
    """Only `initial` is JSON. Commas separate other lists, `rename`'s FROM:TO and `where`'s FIELD=VALUE."""
    if isinstance(value, dict) and name == "where":
        return ",".join(f"{field}={json.dumps(wanted, separators=(',', ':'))}" for field, wanted in value.items())
    if isinstance(value, dict) and name == "rename":
        return ",".join(f"{old}:{new or ''}" for old, new in value.items())
    if isinstance(value, list) and name != "initial":
        return ("x" if name == "grid" else ",").join(map(_text, value))
    return _text(value)


def to_query(parameters: Mapping[str, Any]) -> str:
    """Leaves out what is None. A name may end in an underscore, since `from` is a keyword."""
    given = {name.rstrip("_"): _plain(value, name) for name, value in parameters.items() if value is not None}
    return urlencode({name: _parameter(name, value) for name, value in given.items()}, quote_via=quote)
