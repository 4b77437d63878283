"""The paper's figures, its theorems' rates and its lower bound."""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.figure import Figure

from common import NAMES, Json, client, constant, generate
from dynpg import Mdp, method

COLOURS = {"dynpg": "#0072b2", "pg": "#e69f00"}


def paper_figures(small: bool) -> Figure:
    """Figures 2 and 4, with each method's own step size and with four others."""
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.2), sharey=True)
    base: Json = {
        "gradient": "sampled",
        "epsilon": 0.01,
        "seeds": 20 if small else 2000,
        "stop": {"interactions": 1200},
    }
    for axis, gamma, title in zip(axes, (0.99, 0.9), ("Figure 2", "Figure 4"), strict=True):
        sizes = {"dynpg": [2, 0.25, 0.5, 1, 4], "pg": [2 * (1 - gamma) / (1 - gamma**6), 0.05, 0.1, 0.2, 1]}
        methods = [
            method("dynpg", {"schedule.step_size": sizes["dynpg"]}, schedule={"kind": "horizon", "steps": 45}),
            method("pg", {"schedule.step_size": sizes["pg"]}, schedule="constant", rollout=3),
        ]
        base |= {"mdp": generate("committal", gamma), "trace": {"every": 10}}
        sweep = client().sweep(title, {"trace.policy": ["current", "returned"]}, methods=methods, **base).wait()
        for algorithm in sizes:
            for policy, measure, style in (("current", "reached", "-"), ("returned", "within", ":")):
                table = sweep.comparison(where={"algorithm": algorithm, "trace.policy": policy}, points=121, to=1200)
                shares, label = table[f"curves.{measure}"], f"{NAMES[algorithm]}: {policy} policy, {measure}"
                axis.plot(table["curves.x"][0], shares[0], style, color=COLOURS[algorithm], label=label)
                print(gamma, label, dict(zip(sizes[algorithm], shares[:, -1].tolist(), strict=True)))
        axis.set(title=f"{title}: γ = {gamma}", xlabel="interactions", ylim=(0, 1))
    axes[0].set_ylabel("share of seeds")
    axes[1].legend(fontsize=8, loc="lower right")
    return figure


def theory_steps(mdp: Mdp, epsilon: float) -> tuple[int, int]:
    """Those that Theorem D.8 plans, and those needed if an epoch ends once its error is small enough for the proof."""
    schedule = {"kind": "theory", "tolerance": epsilon * (1 - mdp.gamma) ** 2 / 6}
    spec = {"epsilon": epsilon, "schedule": schedule, "stop": {"converged": True, "seconds": 600}}
    runs = client().submit(mdp, "dynpg", **spec).wait().runs()
    if runs["stop_reason"].item() != "converged":
        print(f"At γ = {mdp.gamma:g} and ε = {epsilon:g}, the run was ended by {runs['stop_reason'].item()}")
    return client().plan(mdp, "dynpg", **spec)["total_steps"], runs["steps"].item()


def scaling(small: bool) -> Figure:
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.2))
    garnet, lengths = generate("garnet", 0.5, states=4, actions=2, branches=2), (2, 3) if small else (2, 3, 4, 6, 8, 11)
    steps: Json = {
        "1/ε": {10 ** (k / 2): theory_steps(garnet, 10 ** (-k / 2)) for k in range(2, 4 if small else 9)},
        "1/(1−γ)": {n: theory_steps(generate("combination_lock", 1 - 1 / n, states=n), 0.1) for n in lengths},
    }
    for axis, (label, counts) in zip(axes, steps.items(), strict=True):
        for column, (kind, colour) in enumerate((("planned", "#666666"), ("needed", COLOURS["dynpg"]))):
            x, y = list(counts), [both[column] for both in counts.values()]
            legend = f"{kind}: exponent {np.polyfit(np.log(x), np.log(y), 1)[0]:.2f}"
            axis.loglog(x, y, "o-", color=colour, label=legend)
            print(label, legend, y)
        axis.set(xlabel=label, ylabel="steps")
        axis.legend(fontsize=8)
    return figure


def lower_bound(small: bool) -> Figure:
    """The steps after which each level's optimal action first has a probability of a half."""
    figure, axes = plt.subplots(1, 2, figsize=(9, 3.2))
    levels = range(3, 10)
    methods = [
        method("pg", schedule=constant(step_size=40), stop={"steps": 1e4 if small else 4e7}),
        method("dynpg", schedule=constant(step_size=40, steps=500 if small else 2e7), stop={"epochs": 20}),
        method("pg", stop={"converged": True, "steps": 1e4 if small else 1e6}),
        method("dynpg"),
    ]
    mdp, watch = generate("lower_bound", 0.98), [[f"level {level}", "a1"] for level in levels]
    for job in client().sweep("Lower bound", methods=methods, mdp=mdp, trace={"watch": watch}, epsilon=0.01).jobs():
        trace, algorithm, schedule = job.wait().trace(), job.spec["algorithm"], job.spec["schedule"]["kind"]
        learnt = {level: trace["steps"][trace[f"watch_{i}"] >= 0.5] for i, level in enumerate(levels)}
        first = {level: steps[0].item() for level, steps in learnt.items() if len(steps)}
        axis = axes[int(schedule == "auto")]
        axis.semilogy(list(first), list(first.values()), "o-", color=COLOURS[algorithm], label=NAMES[algorithm])
        axis.set(title=f"{schedule} steps", xlabel="level", ylabel="steps until π(a1) ≥ ½")
        axis.legend(fontsize=8)
        print(algorithm, schedule, first)
    return figure
