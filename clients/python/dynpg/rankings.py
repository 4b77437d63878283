"""Methods in the order of their best settings' results."""

from typing import TYPE_CHECKING, Literal

import numpy as np

from .encoding import Json
from .labels import objects
from .quantities import describe_share
from .tables import Answer, Question, column_of, columns_of, from_rows

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

PROFILES = ("profile", "profile_low", "profile_high")
SCORES = ("iqm", "ci_low", "ci_high", "mean", "median")


class Ranking(Answer):
    """A row for each group, the best first, with `closed.iqm`, its interval, and a `profile` over `levels`.

    `best` has a row for each group and model, with the winning `job`, its `settings.FIELD` and `at_edge`.
    Only one from `Client.tune` has `tuning`, the ranking that picked its winners.
    """

    tuning: "Ranking"

    def __init__(self, question: Question, document: Json, experiment: int) -> None:
        groups = document["groups"]
        counts = columns_of([{name: group[name] for name in ("title", "runs", "without_value")} for group in groups])
        columns = {
            "group": objects([group["group"] for group in groups]),
            **{name: column_of(name, values) for name, values in counts.items()},
            **{f"closed.{name}": np.array([group["closed"][name] for group in groups], float) for name in SCORES},
            **{name: np.array([group[name] for group in groups], float) for name in PROFILES},
            "levels": np.array([document["levels"]] * len(groups), float),
        }
        info = {name: value for name, value in document.items() if name not in ("groups", "levels")}
        super().__init__(columns, info | {"experiment": experiment}, question)
        winners = [
            {
                "group": group["group"],
                "title": group["title"],
                **best,
                "model": document["models"][best["model"]]["name"],
            }
            for group in groups
            for best in group["best"]
        ]
        self.best = from_rows(winners, {})

    def __repr__(self) -> str:
        def line(row: int) -> str:
            iqm, low, high = (self[f"closed.{name}"][row] for name in SCORES[:3])
            interval = "" if np.isnan(high - low) else f" ({describe_share(low)} to {describe_share(high)})"
            return f"{row + 1}. {self['title'][row]}: {'no value' if np.isnan(iqm) else describe_share(iqm)}{interval}"

        head = f"<Ranking of experiment {self.info['experiment']} by the IQM of closed>"
        return "\n".join([head, *map(line, range(len(self["group"]))), *self.info["notes"]])

    def plot(self, kind: Literal["both", "iqm", "profiles"] = "both", *, ax: "Axes | None" = None) -> "Figure":
        """The interquartile means with their 95% intervals, the performance profiles with theirs, or both."""
        from . import plots

        return plots.ranking(self, kind, ax)
