"""What can be said about a model that is uploaded."""

import math
from collections.abc import Callable, Mapping, Sequence
from numbers import Real
from typing import IO, Any, BinaryIO, Literal, TypedDict, cast

import numpy as np

from .arrays import Members, observed
from .encoding import Json
from .errors import ApiError
from .labels import MOST_LABEL_BYTES, label_of


class ModelOptions(TypedDict, total=False):
    """Each overrides what the model says. `initial` is a state, probabilities by position, or a dict by state."""

    gamma: float
    initial: Any
    name: str
    grid: tuple[int, int]


class ReadingOptions(ModelOptions, total=False):
    """`axes` is the order of a dense P's, and `zero_rows` what an action without any probability means."""

    axes: str | Sequence[str]
    zero_rows: Literal["forbidden", "end"]


class MemberOptions(ReadingOptions, total=False):
    """`observations` has a row for each state, and `observation_names` a name for each of its columns."""

    observations: Any
    observation_names: Sequence[str]


class FileOptions(ReadingOptions, total=False):
    """`rename` goes from the file's names to the server's, or to None. With `estimate`, rows are observed steps."""

    format: str | None
    rename: str | Mapping[str | int, str | None]
    estimate: bool


def _readings(initial: Any) -> list[Any]:
    """A tuple such as (0, 1) may be a state or probabilities by position. The state comes first."""
    if not isinstance(initial, tuple):
        return [initial]
    label = label_of(initial)
    if len(label) > MOST_LABEL_BYTES:
        return [list(initial)]
    are_weights = all(isinstance(each, Real) for each in initial) and math.isclose(sum(initial), 1, abs_tol=0.01)
    return [label, list(initial)] if are_weights else [label]


def try_starts(initial: Any, post: Callable[[Any], Json]) -> Json:
    *earlier, last = _readings(initial)
    for reading in earlier:
        try:
            return post(reading)
        except ApiError as error:
            if error.field != "initial":
                raise
    return post(last)


def split_options(options: Mapping[str, Any]) -> tuple[Members, Json]:
    """Into members for the body, which may be too long for a URL, and the query."""
    query = dict(options)
    members = observed(query.pop("observations", None), query.pop("observation_names", None))
    initial = _readings(query.get("initial"))[0]
    if isinstance(initial, list | np.ndarray) and np.ndim(initial) > 0:
        members["initial"] = np.asarray(query.pop("initial"))
    return members, query


def rewound(file: IO[bytes]) -> BinaryIO:
    if file.seekable():
        file.seek(0)
    return cast(BinaryIO, file)
