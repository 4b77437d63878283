"""The comparisons of docs/study.md as Markdown, from the results of run.py."""

import math
from collections.abc import Callable, Iterable
from typing import Any

Json = dict[str, Any]
NAMES = {
    "dynpg": "DynPG",
    "dynac": "DynAC",
    "psdp": "PSDP",
    "pg": "PG",
    "npg": "NPG",
    "actor_critic": "Actor-critic",
    "ppo": "PPO",
    "trpo": "TRPO",
    "q_learning": "Q-learning",
}
SMALLEST_SHARE = 1e-6


def markdown(head: Iterable[str], rows: Iterable[Iterable[str]]) -> str:
    names = list(head)
    lines = [f"| {' | '.join(row)} |" for row in (names, *rows)]
    return "\n".join([lines[0], "|---" * len(names) + "|", *lines[1:]])


def percent(share: float) -> str:
    return "0" if share <= SMALLEST_SHARE else f"{float(f'{100 * share:.2g}'):g}"


def best_setting(tuned: Json) -> str:
    """A star says that it is at an end of the sweep, and better than the rest."""
    settings, shares = tuned["settings"], [max(share, SMALLEST_SHARE) for share in tuned["shares"]]
    best = shares.index(min(shares))
    is_at_edge = min(shares) < min(shares[1:-1])
    return f"{percent(shares[best])} ({settings[best]:g}{'*' * is_at_edge})"


def standard_models(results: Json) -> str:
    def table(cell: Callable[[Json], str]) -> str:
        rows = (
            [name, *(cell(methods[algorithm]) for methods in results.values())] for algorithm, name in NAMES.items()
        )
        return markdown(["Method", *results], rows)

    return (
        "The percentage of the gap that is left with the best of five settings, which is in brackets:\n\n"
        f"{table(best_setting)}\n\nWith the defaults:\n\n{table(lambda tuned: percent(tuned['default']))}"
    )


def defaults(results: Json) -> str:
    def count(number: float) -> str:
        exponent = math.floor(math.log10(number))
        power = "10" + str(exponent).translate(str.maketrans("0123456789", "⁰¹²³⁴⁵⁶⁷⁸⁹"))
        return f"{number / 10**exponent:.2g}·{power}".removeprefix("1·")

    def cells(row: Json) -> Iterable[str]:
        return (", ".join(f"{round(100 * share, 1) + 0:g}" for share in row[algorithm]) for algorithm in NAMES)

    rows = ([model, count(row["interactions"]), *cells(row)] for model, row in results.items())
    table = markdown(["Model, γ", "Interactions", *NAMES.values()], rows)
    return f"The percentage of the gap that is closed, the median and the worst:\n\n{table}"


def finite_horizons(results: Json) -> str:
    def table(gradient: str, default: Callable[[Json], str]) -> str:
        def cells(both: list[Json]) -> list[str]:
            return [*map(best_setting, both), *map(default, both)]

        head = [f"{name}, {how}" for how in ("tuned", "`auto`") for name in ("DynPG", "PG")]
        rows = ([model, *cells([row[gradient]["dynpg"], row[gradient]["pg"]])] for model, row in results.items())
        return markdown(["Model, horizon", *head], rows)

    def effort(tuned: Json) -> str:
        return f"{percent(tuned['default'])} in {tuned['default_updates']:,.0f}"

    return (
        "The percentage of the gap that is left. Exact, with the updates of single policies that `auto` took:\n\n"
        f"{table('exact', effort)}\n\nSampled:\n\n{table('sampled', lambda tuned: percent(tuned['default']))}"
    )


TABLES = {table.__name__: table for table in (standard_models, defaults, finite_horizons)}
