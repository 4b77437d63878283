"""Jobs side by side."""

import json
from typing import TYPE_CHECKING, Any

import numpy as np

from .encoding import Json
from .labels import Array
from .tables import Answer, Question, column_of, columns_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

    from .plots import Band, Curve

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
# Gaps can be held against each other only where these are equal.
PROBLEM_FIELDS = {"mdp": "", "gamma": "γ", "horizon": "horizon", "episode_length": "episode length"}
PLOTTED_POINTS = 200


def _labelling_fields(comparison: Json) -> list[str]:
    return [field for field in comparison["fields"] if field in comparison["swept"] or field in METHOD_FIELDS]


def _columns(comparison: Json) -> dict[str, Array]:
    """They begin with what was varied and what came of it, and end with the fields that only follow from the former."""
    columns = columns_of(comparison["jobs"])
    leading = ["job", *(f"differs.{field}" for field in _labelling_fields(comparison)), "state", *LEADING_RESULTS]

    def place(name: str) -> int:
        places = (i for i, first in enumerate(leading) if name == first or name.startswith(f"{first}."))
        return next(places, len(leading) + name.startswith("differs."))

    def column(name: str) -> Array:
        if name.startswith("stop_reasons."):
            return np.array([count or 0 for count in columns[name]], np.int64)
        return np.array(columns[name], float) if name.startswith("curves.") else column_of(name, columns[name])

    if "x" in comparison:
        # In each row, since pandas cannot join frames whose attrs hold arrays.
        columns["curves.x"] = [comparison["x"]] * len(comparison["jobs"])
    return {name: column(name) for name in sorted(columns, key=place)}


def _setting(name: str, value: Any) -> str:
    if isinstance(value, float):
        return f"{name} {value:.{15 if value.is_integer() or 0.9999 < value < 1 else 4}g}"
    text = value if isinstance(value, str) else json.dumps(value)
    return f"{name} {text}"


def _problem_title(row: Json) -> str:
    differs = row["differs"]
    settings = [
        _setting(f"{word} =", differs[field]) for field, word in PROBLEM_FIELDS.items() if word and differs.get(field)
    ]
    model = [row["mdp_name"] or f"MDP {row['mdp']}"] if "mdp" in differs else []
    return ", ".join(model + settings)


def _labels(rows: list[Json], swept: list[str], titles: dict[str, str]) -> list[str]:
    """What tells the jobs on one problem apart: their names, or else their method and the settings that vary in it."""
    if len({row["name"] for row in rows}) == len(rows) and all(row["name"] for row in rows):
        return [row["name"] for row in rows]
    methods = [row["method"] or titles.get(row["differs"].get("algorithm"), "") for row in rows]

    def label(row: Json, method: str) -> str:
        siblings = [other["differs"] for other, its in zip(rows, methods, strict=True) if its == method]
        settings = [
            _setting(field.removeprefix("schedule.").removeprefix("params.").replace("_", " "), value)
            for field, value in row["differs"].items()
            if field in swept and value is not None and any(other[field] != value for other in siblings)
        ]
        return ", ".join(filter(None, [method, *settings]))

    labels = list(map(label, rows, methods))
    return [
        f"{text} (job {row['job']})".lstrip() if labels.count(text) > 1 else text
        for text, row in zip(labels, rows, strict=True)
    ]


class Comparison(Answer):
    """A row for each job. The fields in which their specs differ are the columns `differs.FIELD`.

    `info["swept"]` names those that were varied; the others follow from them.
    """

    def __init__(self, question: Question, document: Json) -> None:
        info = {name: value for name, value in document.items() if name not in ("jobs", "x")}
        super().__init__(_columns(document), info, question)

    def plot(self, *, band: "Band" = "quartiles", log: bool = True, ax: "Axes | None" = None, **query: Any) -> "Figure":
        """Learning curves, with a panel for each model, discount and horizon. The rest is as in `Job.plot`."""
        from . import plots

        question = self._question
        answer = question.ask(**{"points": question.query.get("points") or PLOTTED_POINTS} | query)
        titles = {each["name"]: each["title"] for each in question.connection.call("GET", "/server")["algorithms"]}
        problems: dict[str, list[Json]] = {}
        for row in answer["jobs"]:
            problems.setdefault(repr([row["differs"].get(field) for field in PROBLEM_FIELDS]), []).append(row)

        def curves(rows: list[Json]) -> "list[Curve]":
            labels = _labels(rows, answer["swept"], titles)
            return [plots.Curve(label, answer["x"], row["curves"]) for label, row in zip(labels, rows, strict=True)]

        panels = [(_problem_title(rows[0]), curves(rows)) for rows in problems.values()]
        has_log_x = (question.query | query).get("scale") == "log"
        return plots.learning_curves(panels, answer["axis"], answer["metric"], band, (has_log_x, log), ax)
