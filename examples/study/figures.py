#!/usr/bin/env python3
"""Draws the figures of docs/study.md from the results of run.py, and prints the numbers in them. Needs Matplotlib."""

import argparse
import json
from pathlib import Path
from typing import Any

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from tables import NAMES, SMALLEST_SHARE

Json = dict[str, Any]
COLOURS = {"dynpg": "#0072b2", "pg": "#e69f00"}


def paper_figures(results: Json) -> Figure:
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.2), sharey=True)
    for axis, gamma, title in zip(axes, ("0.99", "0.9"), ("Figure 2", "Figure 4"), strict=True):
        for algorithm in ("dynpg", "pg"):
            sizes = [key.split()[-1] for key in results if key.startswith(f"{gamma} current {algorithm} ")]
            for policy, measure, style in (("current", "reached", "-"), ("returned", "within", ":")):
                curve = results[f"{gamma} {policy} {algorithm} {sizes[0]}"]
                axis.plot(
                    curve["x"],
                    curve[measure],
                    style,
                    color=COLOURS[algorithm],
                    label=f"{NAMES[algorithm]}: {policy} policy, {measure}",
                )
                print(
                    gamma,
                    algorithm,
                    measure,
                    {size: results[f"{gamma} {policy} {algorithm} {size}"][measure][-1] for size in sizes},
                )
        axis.set(title=f"{title}: γ = {gamma}", xlabel="interactions", ylim=(0, 1))
    axes[0].set_ylabel("share of seeds")
    axes[1].legend(fontsize=8, loc="lower right")
    return figure


def scaling(results: Json) -> Figure:
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.2))
    for axis, part, label in zip(axes, ("epsilon", "horizon"), ("1/ε", "1/(1−γ)"), strict=True):
        x = [1 / row["epsilon"] if part == "epsilon" else 1 / (1 - row["gamma"]) for row in results[part]]
        for kind, colour in (("planned", "#666666"), ("needed", COLOURS["dynpg"])):
            y = [row[kind] for row in results[part]]
            exponent = np.polyfit(np.log(x), np.log(y), 1)[0]
            axis.loglog(x, y, "o-", color=colour, label=f"{kind}: exponent {exponent:.2f}")
            print(part, kind, f"{exponent:.2f}", y, {row["stop_reason"] for row in results[part]})
        axis.set(xlabel=label, ylabel="steps")
        axis.legend(fontsize=8)
    return figure


def lower_bound(results: Json) -> Figure:
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.2))
    for name, levels in results.items():
        algorithm, schedule = name.split()
        reached = {int(level): place for level, place in levels.items() if place}
        axis = axes[int(schedule == "auto")]
        axis.semilogy(
            list(reached),
            [place["steps"] for place in reached.values()],
            "o-",
            color=COLOURS[algorithm],
            label=NAMES[algorithm],
        )
        axis.set(title=f"{schedule} steps", xlabel="level", ylabel="steps until π(a1) ≥ ½")
        axis.legend(fontsize=8)
        print(name, {level: (place["steps"], round(place["seconds"], 4)) for level, place in reached.items()})
    return figure


def standard_models(results: Json) -> Figure:
    figure, axes = plt.subplots(2, 3, figsize=(9, 5.4), sharex=True, sharey=True)
    for axis, (model, methods) in zip(axes.flat, results.items(), strict=False):
        for row, algorithm in enumerate(NAMES):
            tuned = methods[algorithm]
            shares = np.maximum([tuned["default"], *tuned["shares"]], SMALLEST_SHARE)
            marks = [
                *axis.semilogx(shares[1:], [row] * len(shares[1:]), ".", color="#aaaaaa"),
                *axis.semilogx(shares[1:].min(), row, "o", color="#0072b2"),
                *axis.semilogx(shares[0], row, "x", color="#d55e00"),
            ]
        axis.set(title=model, yticks=range(len(NAMES)), yticklabels=NAMES.values(), ylim=(len(NAMES) - 0.5, -0.5))
        axis.grid(axis="y", color="#eeeeee")
    axes[0][1].legend(
        marks,
        ["a setting", "the best of five", "the default"],
        loc="lower center",
        bbox_to_anchor=(0.5, 1.12),
        ncols=3,
        frameon=False,
    )
    figure.supxlabel("share of the uniform policy's gap that is left")
    return figure


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("results", type=Path)
    parser.add_argument("folder", type=Path, help="where the figures go")
    options = parser.parse_args()
    study = json.loads(options.results.read_text())
    plt.rcParams.update(
        {"figure.constrained_layout.use": True, "axes.spines.top": False, "axes.spines.right": False, "font.size": 9}
    )
    for draw in (paper_figures, scaling, lower_bound, standard_models):
        if draw.__name__ in study:
            draw(study[draw.__name__]).savefig(options.folder / f"{draw.__name__.replace('_', '-')}.png", dpi=110)
    print(study.get("memory", ""))
