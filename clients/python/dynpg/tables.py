"""Results as columns."""

import io
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any

import numpy as np

from .encoding import Json
from .labels import Array, objects
from .quantities import describe_value

if TYPE_CHECKING:
    import pandas

# JSON writes a gap of 0.0 as 0, so a column's type cannot be told from its values.
INTEGER_COLUMNS = {"seed", "seeds", "job", "steps", "interactions", "epochs", "without_value", "differs.mdp"}
TEXT_COLUMNS = {"name", "stop_reason", "reason"}
# Jobs that differ in these use different methods, even if nobody varied them.
METHOD_FIELDS = ("gradient", "update", "optimizer.kind", "carry_over", "paired")
LEADING_RESULTS = (
    "within",
    "seeds",
    "gap",
    "closed",
    "without_value",
    "optimal_value",
    "epsilon",
    "interactions_used",
    "steps_used",
    "stop_reasons",
)


class Table(dict[str, Array]):
    """Equally long arrays by name. Nested names are joined by dots, and a missing number is NaN.

    `info` has what holds for all rows, such as `optimal_value`, which is V*.
    """

    def __init__(self, columns: Mapping[str, Array], info: Json | None = None) -> None:
        super().__init__(columns)
        self.info = info or {}

    def __repr__(self) -> str:
        value = self.info.get("optimal_value")
        scale = "" if value is None else f"; V* {describe_value(value)}"
        return f"<Table of {max(map(len, self.values()), default=0)} rows: {', '.join(self)}{scale}>"

    def to_pandas(self) -> "pandas.DataFrame":
        """With `info` as its `attrs`. A cell of a column of curves holds a whole curve."""
        import pandas

        frame = pandas.DataFrame({name: list(each) if each.ndim > 1 else each for name, each in self.items()})
        frame.attrs.update(self.info)
        return frame


def _number_type(name: str) -> type:
    return np.int64 if name in INTEGER_COLUMNS else np.float64


def _column(name: str, values: list[Any]) -> Array:
    if name in TEXT_COLUMNS or not set(map(type, values)) <= {int, float, type(None)}:
        return objects(values)
    return np.array(values, np.float64 if None in values else _number_type(name))


def _flatten(document: Json, prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in document.items():
        if isinstance(value, dict):
            yield from _flatten(value, f"{prefix}{name}.")
        elif name == "watch" and not prefix:
            yield from _flatten({f"watch_{i}": pair for i, pair in enumerate(value)})
        else:
            yield prefix + name, value


def _columns_of(documents: list[Json]) -> dict[str, list[Any]]:
    rows = [dict(_flatten(document)) for document in documents]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def from_columns(document: Json, info: Json) -> Table:
    columns = {name: _column(name, value) for name, value in _flatten(document) if isinstance(value, list)}
    return Table(
        columns, info | {name: value for name, value in document.items() if not isinstance(value, list | dict)}
    )


def from_rows(documents: list[Json], info: Json) -> Table:
    return Table({name: _column(name, values) for name, values in _columns_of(documents).items()}, info)


def from_comparison(comparison: Json) -> Table:
    """Begins with what was varied and what came of it, and ends with the fields that only follow from the former."""
    columns = _columns_of(comparison["jobs"])
    labels = [field for field in comparison["fields"] if field in comparison["swept"] or field in METHOD_FIELDS]
    leading = ["job", *(f"differs.{field}" for field in labels), "state", *LEADING_RESULTS]

    def place(name: str) -> int:
        places = (i for i, first in enumerate(leading) if name == first or name.startswith(f"{first}."))
        return next(places, len(leading) + name.startswith("differs."))

    def column(name: str) -> Array:
        if name.startswith("stop_reasons."):
            return np.array([count or 0 for count in columns[name]], np.int64)
        return np.array(columns[name], float) if name.startswith("curves.") else _column(name, columns[name])

    info = {name: value for name, value in comparison.items() if name != "jobs"}
    if "x" in info:
        # In each row, since pandas cannot join frames whose attrs hold arrays.
        columns["curves.x"] = [info.pop("x")] * len(comparison["jobs"])
    return Table({name: column(name) for name in sorted(columns, key=place)}, info)


def from_npz(content: bytes, info: Json) -> Table:
    with np.load(io.BytesIO(content)) as arrays:
        return Table({name: arrays[name].astype(_number_type(name), copy=False) for name in arrays}, info)
