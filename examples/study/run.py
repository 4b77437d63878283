#!/usr/bin/env python3
"""Posts the study of docs/study.md to a running server, and writes its results as JSON for figures.py.

Needs Gymnasium and the client in clients/python, which finds the server and the token as docs/python.md says.
"""

import argparse
import json
import statistics
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import gymnasium

import dynpg

Json = dict[str, Any]
STANDARD_MODELS: dict[str, tuple[str, Json]] = {
    "committal": ("committal", {}),
    "FrozenLake": ("frozen_lake", {}),
    "CliffWalking": ("cliff_walking", {}),
    "RiverSwim": ("river_swim", {"small_reward": 0.005, "large_reward": 10}),
    "lock": ("combination_lock", {}),
    "Garnet": ("garnet", {"states": 20}),
}
client = cache(dynpg.Client)


def generate(generator: str, gamma: float, **params: Any) -> dynpg.Mdp:
    return client().generate(generator, params, gamma=gamma)


def run(specs: list[Json]) -> list[dynpg.Job]:
    """Posts all jobs before it waits for any."""
    jobs = [client().submit(**spec) for spec in specs]
    return [job.wait() for job in jobs]


def constant(step_size: float, **rest: float) -> Json:
    return {"kind": "constant", "step_size": step_size, **rest}


def paper_figures(small: bool) -> Json:
    """Figures 2 and 4, with each method's own step size and with others."""
    results = {}
    for gamma in (0.99, 0.9):
        base = {
            "mdp": generate("committal", gamma),
            "gradient": "sampled",
            "epsilon": 0.01,
            "seeds": 20 if small else 2000,
            "stop": {"interactions": 1200},
        }
        paper_pg = 2 * (1 - gamma) / (1 - gamma**6)
        methods: dict[str, Json] = {
            f"pg {size:.3g}": {"algorithm": "pg", "rollout": 3, "schedule": constant(size)}
            for size in (paper_pg, 0.05, 0.1, 0.2, 1)
        }
        methods |= {
            f"dynpg {size}": {"algorithm": "dynpg", "schedule": {"kind": "horizon", "step_size": size, "steps": 45}}
            for size in (2, 0.25, 0.5, 1, 4)
        }
        for policy in ("current", "returned"):
            specs = [base | method | {"trace": {"every": 10, "policy": policy}} for method in methods.values()]
            for name, job in zip(methods, run(specs), strict=True):
                summary = job.summary(strict=True)
                results[f"{gamma} {policy} {name}"] = {
                    key: summary[key][:121].tolist() for key in ("x", "reached", "within")
                }
    return results


def theory_steps(mdp: dynpg.Mdp, gamma: float, epsilon: float) -> Json:
    """With Theorem D.8's step sizes, and each epoch ended once its error is small enough for the theorem's proof."""
    schedule = {"kind": "theory", "tolerance": epsilon * (1 - gamma) ** 2 / 6}
    spec: Json = {
        "mdp": mdp,
        "algorithm": "dynpg",
        "epsilon": epsilon,
        "schedule": schedule,
        "stop": {"converged": True, "seconds": 600},
    }
    runs = run([spec])[0].runs()
    needed = {"needed": runs["steps"].item(), "stop_reason": runs["stop_reason"].item()}
    planned = client().plan(**spec)["total_steps"]
    return {"gamma": gamma, "epsilon": epsilon, "planned": planned, **needed}


def scaling(small: bool) -> Json:
    garnet, by_length = generate("garnet", 0.5, states=4, actions=2, branches=2), []
    for length in (2, 3) if small else (2, 3, 4, 6, 8, 11):
        gamma = 1 - 1 / length
        by_length.append(theory_steps(generate("combination_lock", gamma, states=length), gamma, 0.1))
    return {
        "epsilon": [theory_steps(garnet, 0.5, 10 ** (-k / 2)) for k in range(2, 4 if small else 9)],
        "horizon": by_length,
    }


def first_success(trace: dynpg.Table, watched: int) -> Json | None:
    """Where the watched probability is first at least a half."""
    places = (i for i, chance in enumerate(trace[f"watch_{watched}"]) if chance >= 0.5)
    return next(({key: trace[key][i].item() for key in ("steps", "seconds")} for i in places), None)


def lower_bound(small: bool) -> Json:
    levels = range(3, 10)
    trace = {"watch": [[f"level {level}", "a1"] for level in levels]}
    base = {"mdp": generate("lower_bound", 0.98), "trace": trace, "epsilon": 0.01}
    budget = {"steps": 1e4 if small else 4e7}
    methods: dict[str, Json] = {
        "pg constant": {"algorithm": "pg", "schedule": constant(40), "stop": budget},
        "dynpg constant": {
            "algorithm": "dynpg",
            "schedule": constant(40, steps=500 if small else 2e7),
            "stop": {"epochs": 20},
        },
        "pg auto": {"algorithm": "pg", "stop": {"converged": True, "steps": 1e4 if small else 1e6}},
        "dynpg auto": {"algorithm": "dynpg"},
    }
    traces = [job.trace() for job in run([base | method for method in methods.values()])]
    return {
        name: {level: first_success(found, i) for i, level in enumerate(levels)}
        for name, found in zip(methods, traces, strict=True)
    }


def standard_models(small: bool) -> Json:
    """Sampled, on equal budgets: each method with auto, and with a sweep of constant step sizes."""
    budget, epochs, results = 1e4 if small else 3e6, 30, {}
    for name, (generator, params) in STANDARD_MODELS.items():
        mdp = generate(generator, 0.9, **params)
        base = {"mdp": mdp, "gradient": "sampled", "seeds": 2 if small else 20, "stop": {"interactions": budget}}
        steps, samples = int(2 * budget / epochs / (epochs + 1)), max(1, int(budget / epochs / mdp.info["pair_count"]))
        methods: dict[str, Json] = {
            f"{algorithm} auto": {"algorithm": algorithm} for algorithm in ("dynpg", "pg", "dynac")
        }
        for size in (0.001, 0.01, 0.1, 1, 10):
            methods[f"pg {size}"] = {"algorithm": "pg", "schedule": constant(size)}
            methods[f"dynpg {size}"] = {"algorithm": "dynpg", "schedule": constant(size, steps=steps)}
            methods[f"dynac {size}"] = {
                "algorithm": "dynac",
                "schedule": constant(size, steps=steps),
                "critic_samples": samples,
            }
        gaps = [job.summary()["gap.median"] for job in run([base | method for method in methods.values()])]
        results[name] = {method: gap[-1] / gap[0] for method, gap in zip(methods, gaps, strict=True)}
    return results


def defaults(small: bool) -> Json:
    """Each sampled method with auto, in the interactions that DynPG takes by default."""
    models = {
        "RiverSwim, 20 states, 0.99": generate("river_swim", 0.99, states=20),
        "RiverSwim, 6 states, 0.999": generate("river_swim", 0.999),
        "FrozenLake 8x8, 0.99": generate("frozen_lake", 0.99, map="8x8"),
        "Garnet, 100 states, 0.99": generate("garnet", 0.99),
        "CliffWalking, 0.99": generate("cliff_walking", 0.99),
        "Taxi, 0.99": client().upload_gymnasium(gymnasium.make("Taxi-v3").unwrapped, gamma=0.99),
        "inventory, 0.95": generate("inventory", 0.95),
        "committal, 0.99": generate("committal", 0.99),
    }
    results = {}
    for name, mdp in models.items():
        naive = run([{"mdp": mdp, "algorithm": "dynpg", "stop": {"epochs": 1}}])[0].trace()["gap"].min()
        base = {"mdp": mdp, "gradient": "sampled", "seeds": 2 if small else 20}
        algorithms = ("dynpg", "dynac", "pg")
        jobs = run([base | {"algorithm": "dynpg", "stop": {"interactions": 1e4} if small else None}])
        budget = jobs[0].info["spec"]["stop"]["interactions"]
        jobs += run([base | {"algorithm": other, "stop": {"interactions": budget}} for other in algorithms[1:]])
        closed = [1 - job.runs()["gap"] / naive for job in jobs]
        results[name] = {"interactions": budget} | {
            algorithm: [statistics.median(shares), min(shares)]
            for algorithm, shares in zip(algorithms, closed, strict=True)
        }
    return results


def memory(small: bool) -> Json:
    """The server's own account of a run's memory, against its epochs."""
    mdp = generate("garnet", 0.99, states=100 if small else 10000)
    plans = {
        (algorithm, epochs): client().plan(mdp, algorithm, gradient="sampled", stop={"epochs": epochs})
        for algorithm in ("dynpg", "dynac")
        for epochs in (10, 100, 1000)
    }
    return {f"{algorithm} {epochs}": plan["estimate"]["memory_bytes"] for (algorithm, epochs), plan in plans.items()}


PARTS: list[Callable[[bool], Json]] = [paper_figures, scaling, lower_bound, standard_models, defaults, memory]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the JSON file to write")
    parser.add_argument("--small", action="store_true", help="a rehearsal of a few seconds")
    options, results = parser.parse_args(), {}
    for part in PARTS:
        print(part.__name__.replace("_", " "), flush=True)
        try:
            results[part.__name__] = part(options.small)
        except dynpg.Error as error:
            sys.exit(str(error))
        options.output.write_text(json.dumps(results))
