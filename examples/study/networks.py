"""Networks on the two control tables, and in the simulators from which those are made."""

import warnings
from collections.abc import Iterator, Sequence

import gymnasium
import numpy as np

import dynpg
from common import NAMES, Json, client, generate, print_table

SIMULATORS = {"mountain_car": "MountainCar-v0", "cart_pole": "CartPole-v1"}
HEAD = ["Model", "Method", "Closed, %", "Table's return", "Real return"]


def median_and_worst(numbers: list[float], digits: int) -> str:
    return f"{np.median(numbers):.{digits}f}, {min(numbers):.{digits}f}".replace("-", "−")


def returns(policies: Sequence[dynpg.Policy | dynpg.Solution], simulator: str, small: bool) -> Iterator[str]:
    """Of the likeliest actions, in the table and in Gymnasium, under the same time limit."""
    with warnings.catch_warnings(action="ignore"):  # that the two disagree
        totals = [policy.play(gymnasium.make(simulator), episodes=2 if small else 20).total for policy in policies]
    yield median_and_worst([total.model_value for total in totals], 0)
    yield median_and_worst([total.mean for total in totals], 0)


def row(generator: str, job: dynpg.Job, small: bool, setting: str) -> list[str]:
    runs = job.runs()
    return [
        generator,
        f"{NAMES[job.spec['algorithm']]} ({setting})",
        median_and_worst(list(100 * runs["closed"]), 1),
        *returns([job.policy(seed) for seed in runs["seed"]], SIMULATORS[generator], small),
    ]


def networks(small: bool) -> None:
    mdps = {name: generate(name, 0.99, **({"bins": 5} if small else {})) for name in SIMULATORS}
    base: Json = {"gradient": "sampled", "network": {"hidden": [4]} if small else {}, "trace": {"every": 10**15}}
    seeds = 2 if small else 10
    steps = {"schedule.step_size": [0.003] if small else [0.001, 0.003, 0.01, 0.03, 0.1]}
    methods = [dynpg.method(algorithm, steps) for algorithm in ("dynpg", "dynac", "ppo")]
    methods.append(dynpg.method("trpo", {"kl": [0.01] if small else [0.001, 0.003, 0.01, 0.03, 0.1]}))
    budget = {"interactions": 3000 if small else 2e6}
    ranking = client().tune(
        "networks", list(mdps.values()), methods, seeds=min(seeds, 3), fresh_seeds=seeds, stop=budget, **base
    )
    print(ranking, end="\n\n")
    jobs = [client().job(job) for job in ranking.best["job"]]
    edges = {
        (best, mdp): edge
        for best, mdp, edge in zip(*(ranking.tuning.best[name] for name in ("group", "mdp", "at_edge")), strict=True)
    }
    rows = []
    for name, mdp in mdps.items():
        for job in (job for job in jobs if job.spec["mdp"] == mdp.id):
            setting = job.spec.get("kl") or job.spec["schedule"]["step_size"]
            rows.append(row(name, job, small, f"{setting:g}{'*' * int(edges[job.spec['algorithm'], mdp.id])}"))
        rows.append([name, "The optimum", "100", *returns([mdp.solution()], SIMULATORS[name], small)])
    print_table("Tuned, in equal budgets; the median and the worst seed", HEAD, rows)

    rows = []
    for name, mdp in mdps.items():
        for algorithm in ("dynpg", "dynac"):
            job = (
                client()
                .submit(mdp, algorithm, seeds=seeds, first_seed=100, stop=budget if small else None, **base)
                .wait()
            )
            rows.append(row(name, job, small, f"{job.runs()['interactions'].mean():.0e}"))
    print_table("With all defaults, in so many interactions", HEAD, rows)
