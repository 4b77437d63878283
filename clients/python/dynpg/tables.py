"""Results as columns."""

import io
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from .connection import Connection
from .encoding import Json
from .errors import Error
from .labels import Array, objects
from .quantities import describe_value

if TYPE_CHECKING:
    import pandas

# JSON writes a gap of 0.0 as 0, so a column's type cannot be told from its values.
INTEGER_COLUMNS = {
    "seed",
    "seeds",
    "job",
    "steps",
    "interactions",
    "epochs",
    "without_value",
    "differs.mdp",
    "mdp",
    "runs",
    "tried",
}
TEXT_COLUMNS = {"name", "stop_reason", "reason", "title", "model"}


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
        return f"<{type(self).__name__} of {max(map(len, self.values()), default=0)} rows: {', '.join(self)}{scale}>"

    def to_pandas(self) -> "pandas.DataFrame":
        """With `info` as its `attrs`. A cell of a column of curves holds a whole curve."""
        import pandas

        frame = pandas.DataFrame({name: list(each) if each.ndim > 1 else each for name, each in self.items()})
        frame.attrs.update(self.info)
        return frame


class Question(NamedTuple):
    connection: Connection
    route: str
    query: Json

    def ask(self, **more: Any) -> Json:
        return self.connection.call("GET", self.route, **self.query | more)


class Answer(Table):
    """A table that can ask the server for other forms of itself."""

    def __init__(self, columns: Mapping[str, Array], info: Json, question: Question) -> None:
        super().__init__(columns, info)
        self._asked: Question | None = question

    def __getstate__(self) -> Json:
        """A pickle must not hold the token."""
        return vars(self) | {"_asked": None}

    @property
    def _question(self) -> Question:
        if self._asked is None:
            raise Error(f"a copied or unpickled {type(self).__name__} has no server to ask; read it again")
        return self._asked

    def latex(self) -> str:
        """A booktabs table of the results as they are now."""
        connection, route, query = self._question
        return connection.fetch("GET", route, **query | {"format": "latex", "points": None}).decode()


def _number_type(name: str) -> type:
    return np.int64 if name in INTEGER_COLUMNS else np.float64


def column_of(name: str, values: list[Any]) -> Array:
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


def columns_of(documents: list[Json]) -> dict[str, list[Any]]:
    rows = [dict(_flatten(document)) for document in documents]
    names = dict.fromkeys(name for row in rows for name in row)
    return {name: [row.get(name) for row in rows] for name in names}


def from_columns(document: Json, info: Json) -> Table:
    columns = {name: column_of(name, value) for name, value in _flatten(document) if isinstance(value, list)}
    return Table(
        columns, info | {name: value for name, value in document.items() if not isinstance(value, list | dict)}
    )


def from_rows(documents: list[Json], info: Json) -> Table:
    return Table({name: column_of(name, values) for name, values in columns_of(documents).items()}, info)


def from_npz(content: bytes, info: Json) -> Table:
    with np.load(io.BytesIO(content)) as arrays:
        return Table({name: arrays[name].astype(_number_type(name), copy=False) for name in arrays}, info)
