"""The state whose observation is nearest to a given one."""

from bisect import bisect

import numpy as np

from .labels import Array


class Neighbours:
    """Distances are in units of each number's standard deviation, as a network sees them."""

    def __init__(self, observations: Array, rows: Array) -> None:
        """Only the states in `rows` are found."""
        self._rows, self._points = rows, observations[rows]
        deviations = observations.std(axis=0)
        self._weights = 1 / np.where(deviations > 0, deviations, 1) ** 2
        coordinates, places = zip(*(np.unique(column, return_inverse=True) for column in self._points.T), strict=True)
        self._borders = [((each[1:] + each[:-1]) / 2).tolist() for each in coordinates]
        cells = map(tuple, np.stack(places, axis=1).tolist())
        self._row_in_cell: dict[tuple[int, ...], int] = dict(zip(cells, rows.tolist(), strict=True))

    def find(self, observations: Array) -> Array:
        return np.array([self._nearest(point) for point in observations.tolist()], np.int64)

    def _nearest(self, point: list[float]) -> int:
        # A state that is nearest in every dimension is the nearest. A grid always has one, and needs no search.
        row = self._row_in_cell.get(tuple(map(bisect, self._borders, point)))
        return int(self._rows[((self._points - point) ** 2 @ self._weights).argmin()]) if row is None else row
