#!/usr/bin/env python3
"""Posts the study of docs/study.md to a running server, prints its comparisons, and keeps its results for figures.py.

Needs Gymnasium and the client in clients/python, which finds the server and the token as docs/python.md says.
"""

import argparse
import json
import statistics
import sys
import warnings
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any

import gymnasium

import dynpg
from tables import NAMES, TABLES

Json = dict[str, Any]
# For each algorithm, the settings of one knob, and the fields of a spec that a setting stands for.
Knobs = dict[str, tuple[list[float], Callable[[float], Json]]]
STANDARD_MODELS: dict[str, tuple[str, Json]] = {
    "committal": ("committal", {}),
    "FrozenLake": ("frozen_lake", {}),
    "CliffWalking": ("cliff_walking", {}),
    "RiverSwim": ("river_swim", {"small_reward": 0.005, "large_reward": 10}),
    "lock": ("combination_lock", {}),
    "Garnet": ("garnet", {"states": 20}),
}
SEEDS = 10  # of each job in the comparisons
client = cache(dynpg.Client)


def generate(generator: str, gamma: float, **params: Any) -> dynpg.Mdp:
    return client().generate(generator, params, gamma=gamma)


def from_gymnasium(name: str, gamma: float, **options: Any) -> dynpg.Mdp:
    return client().upload_gymnasium(gymnasium.make(name, **options).unwrapped, gamma=gamma)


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


def share_left(job: dynpg.Job) -> float:
    """Of the uniform policy's gap, in the median run."""
    return 1 - float(statistics.median(job.runs()["closed"]))


def decades(first: int) -> list[float]:
    return [10.0**exponent for exponent in range(first, first + 5)]


def tune(base: Json, knobs: Knobs, default: Json | None = None) -> Json:
    """Runs each algorithm with each setting of its knob, and with its defaults."""
    jobs = {
        algorithm: [
            client().submit(**base | spec, algorithm=algorithm) for spec in (default or {}, *map(fields, settings))
        ]
        for algorithm, (settings, fields) in knobs.items()
    }
    results = {}
    for algorithm, (by_default, *swept) in jobs.items():
        results[algorithm] = {
            "default": share_left(by_default.wait()),
            "default_steps": statistics.median(by_default.runs()["steps"].tolist()),
            "settings": knobs[algorithm][0],
            "shares": [share_left(job.wait()) for job in swept],
        }
    return results


def episodes_per_epoch(budget: float, epochs: float) -> int:
    """An episode of epoch h has h + 1 interactions, unless it ends."""
    return max(1, int(2 * budget / epochs / (epochs + 1)))


def step_size(size: float) -> Json:
    return {"schedule": constant(size)}


def main_knobs(budget: float, pairs: int, epochs: int = 30) -> Knobs:
    """Five settings for each method: its step size, but PSDP's number of epochs and TRPO's divergence."""
    steps, samples = episodes_per_epoch(budget, epochs), max(1, int(budget / epochs / pairs))
    unscheduled = {"schedule": {"kind": "constant"}}
    return {
        "dynpg": (decades(-2), lambda size: {"schedule": constant(size, steps=steps)}),
        "dynac": (decades(-2), lambda size: {"schedule": constant(size, steps=steps), "critic_samples": samples}),
        "psdp": ([4, 8, 16, 32, 64], lambda count: unscheduled | {"batch": episodes_per_epoch(budget, count)}),
        "pg": (decades(-3), step_size),
        "npg": (decades(-4), step_size),
        "actor_critic": (decades(0), step_size),
        "ppo": (decades(-4), step_size),
        "trpo": (decades(-4), lambda kl: unscheduled | {"kl": kl}),
        "q_learning": (decades(-4), step_size),
    }


def standard_models(small: bool) -> Json:
    """Sampled, on equal budgets and seeds."""
    budget, results = 1e4 if small else 3e6, {}
    for name, (generator, params) in list(STANDARD_MODELS.items())[: 2 if small else None]:
        mdp = generate(generator, 0.9, **params)
        base = {"mdp": mdp, "gradient": "sampled", "seeds": 2 if small else SEEDS, "stop": {"interactions": budget}}
        results[name] = tune(base, main_knobs(budget, mdp.info["pair_count"]))
    return results


def both_ways(mdp: dynpg.Mdp, horizon: int, small: bool) -> Json:
    """A step of PG updates the policies of all times, and one of DynPG one time's: an epoch gets all of PG's steps."""
    base, steps, budget = {"mdp": mdp, "horizon": horizon}, 10 if small else 1000, 1e4 if small else 3e6
    exact_knobs: Knobs = {
        "dynpg": (decades(1), lambda size: {"schedule": constant(size, steps=steps)}),
        "pg": (decades(1), lambda size: step_size(size) | {"stop": {"steps": steps}}),
    }
    exact = tune(base, exact_knobs, {"stop": {"converged": True, "steps": 100 * steps}})
    for algorithm, policies in (("dynpg", 1), ("pg", horizon)):
        exact[algorithm]["default_updates"] = policies * exact[algorithm]["default_steps"]
    episodes = episodes_per_epoch(budget, horizon)
    sampled_knobs: Knobs = {
        "dynpg": (decades(-3), lambda size: {"schedule": constant(size, steps=episodes)}),
        "pg": (decades(-3), step_size),
    }
    base |= {"gradient": "sampled", "seeds": 2 if small else SEEDS, "stop": {"interactions": budget}}
    return {"exact": exact, "sampled": tune(base, sampled_knobs)}


def finite_horizons(small: bool) -> Json:
    """Dynamic against simultaneous PG, without a discount."""
    cases = [("Garnet", 5), ("Garnet", 20), ("lock", 10), ("RiverSwim", 20), ("FrozenLake", 20), ("CliffWalking", 20)]
    results = {}
    for name, horizon in cases[: 1 if small else None]:
        generator, params = STANDARD_MODELS[name]
        results[f"{name}, {horizon}"] = both_ways(generate(generator, 1, **params), horizon, small)
    return results


def defaults(small: bool) -> Json:
    """Each sampled method with auto, in the interactions that DynPG takes by default."""
    models = {
        "RiverSwim, 20 states, 0.99": generate("river_swim", 0.99, states=20),
        "RiverSwim, 6 states, 0.999": generate("river_swim", 0.999),
        "FrozenLake 8x8, 0.99": generate("frozen_lake", 0.99, map="8x8"),
        "Garnet, 100 states, 0.99": generate("garnet", 0.99),
        "CliffWalking, 0.99": generate("cliff_walking", 0.99),
        "Slippery CliffWalking, 0.99": from_gymnasium("CliffWalking-v1", 0.99, is_slippery=True),
        "Taxi, 0.99": from_gymnasium("Taxi-v3", 0.99),
        "inventory, 0.95": generate("inventory", 0.95),
        "committal, 0.99": generate("committal", 0.99),
    }
    results, algorithms = {}, list(NAMES)
    for name, mdp in models.items():
        naive = run([{"mdp": mdp, "algorithm": "dynpg", "stop": {"epochs": 1}}])[0].trace()["gap"].min()
        base = {"mdp": mdp, "gradient": "sampled", "seeds": 2 if small else SEEDS}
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


PARTS = {
    part.__name__: part
    for part in (paper_figures, scaling, lower_bound, standard_models, defaults, finite_horizons, memory)
}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the JSON file to write; it keeps the parts that are not run")
    parser.add_argument("parts", nargs="*", help=f"any of: {', '.join(PARTS)}. Default: all")
    parser.add_argument("--small", action="store_true", help="a rehearsal of a few seconds")
    options = parser.parse_args()
    if unknown := set(options.parts) - set(PARTS):
        parser.error(f"no such part: {', '.join(unknown)}")
    # The sweeps include bad settings on purpose.
    warnings.simplefilter("ignore", dynpg.JobWarning)
    results = json.loads(options.output.read_text()) if options.parts and options.output.exists() else {}
    for name in options.parts or PARTS:
        print(name.replace("_", " "), flush=True)
        try:
            results[name] = PARTS[name](options.small)
        except dynpg.Error as error:
            sys.exit(str(error))
        options.output.write_text(json.dumps(results))
        if name in TABLES:
            print(f"\n{TABLES[name](results[name])}\n", flush=True)
