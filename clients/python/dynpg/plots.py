"""Figures that are fit to print. Only this module needs Matplotlib, and only `plot()` imports it."""

import math
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any, Literal, NamedTuple

import numpy as np

from .labels import Array
from .tables import Table

try:
    import matplotlib.pyplot as plt
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure
    from matplotlib.lines import Line2D
    from matplotlib.ticker import MaxNLocator
except ModuleNotFoundError as error:
    raise ModuleNotFoundError("plot() needs Matplotlib: pip install matplotlib", name=error.name) from error

Band = Literal["quartiles", "interval", "std"] | None
BANDS = {"quartiles": "median and quartiles", "interval": "mean and 95% interval", "std": "mean ± SD", None: "median"}
AXIS_LABELS = {"gap": "Gap", "gap_max": "Gap in the worst state", "regularised_gap": "Regularised gap"}
# In inches: one column of a paper, and both.
COLUMN_WIDTH, PAGE_WIDTH, PANEL_HEIGHT, ROW_HEIGHT = 3.25, 6.75, 2.1, 0.17
MOST_PANELS, MOST_CURVES = 24, 28
# A logarithmic axis spans no more, so that rounding errors do not flatten the rest.
LEAST_SHARE = 1e-6
# Okabe and Ito's, which the colour-blind can tell apart. Dashes do the same in grey.
COLOURS = ("#0072b2", "#e69f00", "#009e73", "#d55e00", "#cc79a7", "#56b4e9", "#000000")
DASHES = ("-", (0, (4, 1.6)), (0, (1, 1.3)), (0, (4, 1.2, 1, 1.2)))
STYLE: dict[Any, Any] = {
    "font.size": 8,
    "axes.titlesize": 8,
    "figure.labelsize": 8,
    "axes.linewidth": 0.6,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.formatter.use_mathtext": True,
    "axes.formatter.limits": (-4, 5),
    "axes.formatter.useoffset": False,
    "axes.axisbelow": True,
    "grid.color": "#e5e5e5",
    "grid.linewidth": 0.5,
    "lines.linewidth": 1.2,
    "legend.frameon": False,
    "legend.handlelength": 2.6,
    "figure.constrained_layout.use": True,
}


class PrintFigure(Figure):
    def savefig(self, *arguments: Any, **options: Any) -> None:
        """Publishers refuse Matplotlib's usual Type 3 fonts, and a screen's resolution."""
        with plt.rc_context({"pdf.fonttype": 42, "ps.fonttype": 42, "savefig.dpi": 300}):
            super().savefig(*arguments, **options)


class Curve(NamedTuple):
    label: str
    x: Any
    statistics: Mapping[str, Any]


def _plain(text: str) -> str:
    """Matplotlib reads dollars as mathematics, and keeps a label with a leading underscore out of a legend."""
    return (" " if text.startswith("_") else "") + text.replace("$", r"\$")


def _line_style(label: str, labels: Iterable[str]) -> dict[str, Any]:
    """By the alphabet and not by rank, so that the same methods look the same in every figure."""
    index = sorted(labels).index(label)
    return {"color": COLOURS[index % len(COLOURS)], "linestyle": DASHES[index % len(DASHES)]}


@contextmanager
def _panels(count: int, ax: Axes | None, extra_height: float = 0) -> Iterator[tuple[Figure, list[Axes]]]:
    """The caller's own axes keep the caller's style."""
    if ax is not None:
        if count > 1:
            raise ValueError(f"ax: this figure has {count} panels, which one Axes cannot hold")
        yield ax.figure.figure, [ax]
        return
    columns = 2 if count == 4 else min(count, 3)
    rows = math.ceil(count / columns)
    with plt.rc_context(STYLE):
        size = (COLUMN_WIDTH if count == 1 else PAGE_WIDTH, rows * PANEL_HEIGHT + extra_height)
        figure = plt.figure(figsize=size, FigureClass=PrintFigure)
        yield figure, [figure.add_subplot(rows, columns, i + 1) for i in range(count)]


def _line_and_band(statistics: Mapping[str, Any], band: Band) -> Array:
    """Three rows: the line, and the band's two edges."""
    names = {"quartiles": ("median", "q25", "q75"), "interval": ("mean", "ci_low", "ci_high"), None: ("median",) * 3}
    if band != "std":
        return np.array([statistics[name] for name in names[band]], float)
    mean, std = np.array([statistics["mean"], statistics["std"]], float)
    return np.array([mean, mean - std, mean + std])


def _scale_logarithmically(ax: Axes, drawn: list[Array]) -> None:
    """Where a line reaches 0, the axis ends in a short linear piece. A band may run off its foot."""
    lines, numbers = np.concatenate([each[0] for each in drawn]), np.concatenate(drawn, axis=None)
    top = np.max(numbers, initial=0, where=np.isfinite(numbers))
    if top <= 0:
        return
    least = np.min(lines, initial=top, where=lines > LEAST_SHARE * top)
    if (lines <= LEAST_SHARE * top).any():
        ax.set_yscale("symlog", linthresh=10 ** math.floor(math.log10(least)), linscale=0.5)
        ax.set_ylim(-0.15 * 10 ** math.floor(math.log10(least)), 1.5 * top)
    else:
        ax.set_yscale("log")
        bottom, top = ax.set_ylim(np.min(numbers, initial=least, where=numbers > least / 10) / 1.2, 1.2 * top)
        # Within one power of ten, 3 reads better than 3·10⁰.
        if top < 10 * bottom:
            ax.yaxis.set_major_locator(MaxNLocator(5, steps=[1, 2, 5, 10]))
            ax.yaxis.set_major_formatter("{x:g}")
            ax.minorticks_off()


def _legend_columns(labels: Sequence[str], width: float) -> int:
    entry_width = 0.5 + 0.062 * max(map(len, labels), default=0)
    return max(1, min(len(labels), int(width / entry_width)))


def learning_curves(
    panels: Sequence[tuple[str, list[Curve]]],
    axis: str,
    metric: str,
    band: Band,
    logarithmic: tuple[bool, bool],
    ax: Axes | None,
) -> Figure:
    """A panel is its title and its curves. Curves of one label look alike in all panels."""
    if band not in BANDS:
        raise ValueError(f"band: must be one of {', '.join(map(repr, BANDS))}, not {band!r}")
    labels = list(dict.fromkeys(curve.label for _, curves in panels for curve in curves))
    if len(panels) > MOST_PANELS or len(labels) > MOST_CURVES:
        raise ValueError(
            f"{len(labels)} kinds of curve in {len(panels)} panels cannot be read, and the limits are {MOST_CURVES} "
            f"and {MOST_PANELS}; narrow them with where=, or plot the ranking"
        )
    named = list(filter(None, labels))
    columns = _legend_columns(named, COLUMN_WIDTH if len(panels) == 1 else PAGE_WIDTH)
    with _panels(len(panels), ax, ROW_HEIGHT * math.ceil(len(named) / columns)) as (figure, axes):
        has_spread = False
        for panel, (title, curves) in zip(axes, panels, strict=True):
            drawn = [_line_and_band(curve.statistics, band) for curve in curves]
            for curve, (line, low, high) in zip(curves, drawn, strict=True):
                style = _line_style(curve.label, labels)
                panel.plot(curve.x, line, label=_plain(curve.label), **style)
                if (high > low).any():
                    panel.fill_between(curve.x, low, high, color=style["color"], alpha=0.18, linewidth=0)
                    has_spread = True
            panel.set(title=_plain(title), xlabel=axis.capitalize(), xscale="log" if logarithmic[0] else "linear")
            panel.margins(x=0)
            if logarithmic[1]:
                _scale_logarithmically(panel, drawn)
        label = AXIS_LABELS.get(metric, metric.replace("_", " ").capitalize())
        label += f" ({BANDS[band]})" if has_spread else ""
        if len(axes) == 1:
            axes[0].set_ylabel(label)
        else:
            figure.supylabel(label)
        if named and ax is None:
            handles = [Line2D([], [], label=_plain(name), **_line_style(name, labels)) for name in named]
            figure.legend(handles=handles, loc="outside upper center", ncols=columns)
        elif named:
            axes[0].legend()
    return figure


def _draw_scores(ax: Axes, groups: Table) -> None:
    ax.use_sticky_edges = False
    scores = zip(groups["closed.iqm"], groups["closed.ci_low"], groups["closed.ci_high"], strict=True)
    for row, (iqm, low, high) in enumerate(scores):
        colour = _line_style(groups["title"][row], groups["title"])["color"]
        if np.isfinite(high - low):
            ax.barh(row, high - low, left=low, height=0.5, color=colour, alpha=0.45, linewidth=0)
        ax.plot(iqm, row, "o", color=colour, markersize=4)
        if np.isnan(iqm):
            ax.text(0.02, row, "no value", transform=ax.get_yaxis_transform(), va="center")
    ax.set_yticks(range(len(groups["title"])), [_plain(title) for title in groups["title"]])
    ax.set(xlabel="Share of the gap closed (IQM)", ylim=(len(groups["title"]) - 0.5, -0.5))
    ax.tick_params(axis="y", length=0)
    ax.spines["left"].set_visible(False)
    ax.grid(axis="x")


def _draw_profiles(ax: Axes, groups: Table) -> None:
    # No run lies above 1, which says nothing of any method.
    levels, shares, lows, highs = (
        groups[name][:, :-1] for name in ("levels", "profile", "profile_low", "profile_high")
    )
    for row, title in enumerate(groups["title"]):
        style = _line_style(title, groups["title"])
        ax.plot(levels[row], shares[row], label=_plain(title), zorder=3 - row / len(levels), **style)
        ax.fill_between(levels[row], lows[row], highs[row], color=style["color"], alpha=0.15, linewidth=0)
    ax.set(xlabel="Share of the gap closed, τ", ylabel="Share of runs above τ", xlim=(0, 1), ylim=(-0.02, 1.02))


def ranking(groups: Table, kind: str, ax: Axes | None) -> Figure:
    kinds = {"both": [_draw_scores, _draw_profiles], "iqm": [_draw_scores], "profiles": [_draw_profiles]}
    if kind not in kinds:
        raise ValueError(f"kind: must be one of {', '.join(map(repr, kinds))}, not {kind!r}")
    count = len(groups["group"])
    if not count:
        raise ValueError("no job has succeeded, so there is nothing to draw")
    columns = _legend_columns(list(groups["title"]), PAGE_WIDTH if kind == "both" else COLUMN_WIDTH)
    legend_rows = 0 if kind == "iqm" else math.ceil(count / columns)
    with _panels(len(kinds[kind]), ax, ROW_HEIGHT * (legend_rows + max(0, count - 10))) as (figure, axes):
        for draw, panel in zip(kinds[kind], axes, strict=True):
            draw(panel, groups)
        if legend_rows and ax is None:
            figure.legend(loc="outside upper center", ncols=columns)
        elif legend_rows:
            axes[0].legend()
    return figure
