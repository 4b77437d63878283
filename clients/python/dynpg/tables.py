"""Results as columns."""

import io
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from .encoding import Json

if TYPE_CHECKING:
    import pandas

Array = NDArray[Any]
# JSON writes a gap of 0.0 as 0, so a column's type cannot be told from its values.
INTEGER_COLUMNS = {"seed", "seeds", "job", "steps", "interactions", "epochs", "differs.mdp"}


class Table(dict[str, Array]):
    """Equally long arrays by name. Nested names are joined by dots, and a missing number is NaN."""

    def __repr__(self) -> str:
        return f"<Table of {max(map(len, self.values()), default=0)} rows: {', '.join(self)}>"

    def to_pandas(self) -> "pandas.DataFrame":
        import pandas

        return pandas.DataFrame(dict(self))


def objects(values: list[Any]) -> Array:
    return np.fromiter(values, object, len(values))


def _number_type(name: str) -> type:
    return np.int64 if name in INTEGER_COLUMNS else np.float64


def _column(name: str, values: list[Any]) -> Array:
    is_numeric = name not in ("name", "stop_reason") and set(map(type, values)) <= {int, float, type(None)}
    return np.array(values, _number_type(name)) if is_numeric else objects(values)


def _flatten(document: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in document.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif name == "watch" and not prefix:
            yield from _flatten({f"watch_{i}": pair for i, pair in enumerate(value)})
        else:
            yield prefix + name, value


def from_columns(document: Json) -> Table:
    return Table({name: _column(name, value) for name, value in _flatten(document) if isinstance(value, list)})


def from_rows(documents: list[Json]) -> Table:
    rows = [dict(_flatten(document)) for document in documents]
    names = dict.fromkeys(name for row in rows for name in row)
    return Table({name: _column(name, [row.get(name) for row in rows]) for name in names})


def from_npz(content: bytes) -> Table:
    with np.load(io.BytesIO(content)) as arrays:
        return Table({name: arrays[name].astype(_number_type(name), copy=False) for name in arrays})
