#!/usr/bin/env python3
"""Posts the study of docs/study.md to a running server, and writes its results as JSON for figures.py.

Standard library only. The server and token come from $DYNPG_SERVER and $DYNPG_TOKEN, or are a local daemon's defaults.
"""

import argparse
import json
import os
import sys
import urllib.error
import urllib.request
from collections.abc import Callable
from pathlib import Path
from typing import Any

Json = dict[str, Any]
STATE = Path(os.environ.get("XDG_STATE_HOME", Path.home() / ".local/state"))
STANDARD_MODELS: dict[str, tuple[str, Json]] = {
    "committal": ("committal", {}),
    "FrozenLake": ("frozen_lake", {}),
    "CliffWalking": ("cliff_walking", {}),
    "RiverSwim": ("river_swim", {"small_reward": 0.005, "large_reward": 10}),
    "lock": ("combination_lock", {}),
    "Garnet": ("garnet", {"states": 20}),
}


def call(route: str, body: Json | None = None) -> Any:
    token = os.environ.get("DYNPG_TOKEN") or (STATE / "dynpg/admin.token").read_text().strip()
    url = os.environ.get("DYNPG_SERVER", "http://127.0.0.1:8642") + "/api/v1" + route
    request = urllib.request.Request(url, json.dumps(body).encode() if body else None, {"Authorization": f"Bearer {token}"})
    try:
        with urllib.request.urlopen(request) as answer:
            return json.load(answer)
    except urllib.error.HTTPError as error:
        sys.exit(f"{route}: {json.load(error)['detail']}")


def generate(generator: str, gamma: float, **params: Any) -> int:
    return int(call("/mdps", {"generator": generator, "gamma": gamma, "params": params})["id"])


def run(part: str, specs: list[Json]) -> list[Json]:
    """Posts all jobs, and then reads one part of each one's results."""
    jobs = [call("/jobs", spec) for spec in specs]
    for job in jobs:
        while not job["ended"]:
            job.update(call(f"/jobs/{job['id']}?wait=60"))
        if job["state"] != "succeeded":
            sys.exit(f"job {job['id']} {job['state']}: {job['error']}")
    return [call(f"/jobs/{job['id']}/{part}") for job in jobs]


def constant(step_size: float, **rest: float) -> Json:
    return {"kind": "constant", "step_size": step_size, **rest}


def paper_figures(small: bool) -> Json:
    """Figures 2 and 4, with each method's own step size and with others."""
    results = {}
    for gamma in (0.99, 0.9):
        base = {"mdp": generate("committal", gamma), "gradient": "sampled", "seeds": 20 if small else 2000, "stop": {"interactions": 1200}}
        paper_pg = 2 * (1 - gamma) / (1 - gamma**6)
        methods = {f"pg {size:.3g}": {"algorithm": "pg", "rollout": 3, "schedule": constant(size)} for size in (paper_pg, 0.05, 0.1, 0.2, 1)}
        methods |= {f"dynpg {size}": {"algorithm": "dynpg", "schedule": {"kind": "horizon", "step_size": size, "steps": 45}} for size in (2, 0.25, 0.5, 1, 4)}
        for policy in ("current", "returned"):
            specs = [base | method | {"trace": {"every": 10, "policy": policy}} for method in methods.values()]
            for name, summary in zip(methods, run("summary", specs)):
                results[f"{gamma} {policy} {name}"] = {key: summary[key][:121] for key in ("x", "reached", "within")}
    return results


def theory_steps(mdp: int, gamma: float, epsilon: float) -> Json:
    """With Theorem D.8's step sizes, and each epoch ended once its error is small enough for the theorem's proof."""
    schedule = {"kind": "theory", "tolerance": epsilon * (1 - gamma) ** 2 / 6}
    spec = {"mdp": mdp, "algorithm": "dynpg", "epsilon": epsilon, "schedule": schedule, "stop": {"converged": True, "seconds": 600}}
    (needed,) = run("runs", [spec])[0]["runs"]
    planned = call("/jobs?dry_run=true", spec)["plan"]["total_steps"]
    return {"gamma": gamma, "epsilon": epsilon, "planned": planned, "needed": needed["steps"], "stop_reason": needed["stop_reason"]}


def scaling(small: bool) -> Json:
    garnet, by_length = generate("garnet", 0.5, states=4, actions=2, branches=2), []
    for length in (2, 3) if small else (2, 3, 4, 6, 8, 11):
        gamma = 1 - 1 / length
        by_length.append(theory_steps(generate("combination_lock", gamma, states=length), gamma, 0.1))
    return {"epsilon": [theory_steps(garnet, 0.5, 10 ** (-k / 2)) for k in range(2, 4 if small else 9)], "horizon": by_length}


def first_success(trace: Json, watched: int) -> Json | None:
    """Where the watched probability is first at least a half."""
    places = (i for i, chance in enumerate(trace["watch"][watched]) if chance >= 0.5)
    return next(({key: trace[key][i] for key in ("steps", "seconds")} for i in places), None)


def lower_bound(small: bool) -> Json:
    levels = range(3, 10)
    trace = {"watch": [[f"level {level}", "a1"] for level in levels]}
    base = {"mdp": generate("lower_bound", 0.98), "trace": trace, "epsilon": 0.01}
    budget = {"steps": 1e4 if small else 4e7}
    methods = {
        "pg constant": {"algorithm": "pg", "schedule": constant(40), "stop": budget},
        "dynpg constant": {"algorithm": "dynpg", "schedule": constant(40, steps=500 if small else 2e7), "stop": {"epochs": 20}},
        "pg auto": {"algorithm": "pg", "stop": {"converged": True, "steps": 1e4 if small else 1e6}},
        "dynpg auto": {"algorithm": "dynpg"},
    }
    traces = run("trace", [base | method for method in methods.values()])
    return {name: {level: first_success(found, i) for i, level in enumerate(levels)} for name, found in zip(methods, traces)}


def standard_models(small: bool) -> Json:
    """Sampled, on equal budgets: each method with auto, and with a sweep of constant step sizes."""
    budget, epochs, results = 1e4 if small else 3e6, 30, {}
    for name, (generator, params) in STANDARD_MODELS.items():
        mdp = call(f"/mdps/{generate(generator, 0.9, **params)}")
        base = {"mdp": mdp["id"], "gradient": "sampled", "seeds": 2 if small else 20, "stop": {"interactions": budget}}
        steps, samples = int(2 * budget / epochs / (epochs + 1)), max(1, int(budget / epochs / mdp["pair_count"]))
        methods = {f"{algorithm} auto": {"algorithm": algorithm} for algorithm in ("dynpg", "pg", "dynac")}
        for size in (0.001, 0.01, 0.1, 1, 10):
            methods[f"pg {size}"] = {"algorithm": "pg", "schedule": constant(size)}
            methods[f"dynpg {size}"] = {"algorithm": "dynpg", "schedule": constant(size, steps=steps)}
            methods[f"dynac {size}"] = {"algorithm": "dynac", "schedule": constant(size, steps=steps), "critic_samples": samples}
        summaries = run("summary", [base | method for method in methods.values()])
        results[name] = {method: summary["gap"]["median"][-1] / summary["gap"]["median"][0] for method, summary in zip(methods, summaries)}
    return results


def memory(small: bool) -> Json:
    """The server's own account of a run's memory, against its epochs."""
    base = {"mdp": generate("garnet", 0.99, states=100 if small else 10000), "gradient": "sampled"}
    plans = {(algorithm, epochs): call("/jobs?dry_run=true", base | {"algorithm": algorithm, "stop": {"epochs": epochs}})["plan"]
             for algorithm in ("dynpg", "dynac") for epochs in (10, 100, 1000)}
    return {f"{algorithm} {epochs}": plan["estimate"]["memory_bytes"] for (algorithm, epochs), plan in plans.items()}


PARTS: list[Callable[[bool], Json]] = [paper_figures, scaling, lower_bound, standard_models, memory]

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("output", type=Path, help="the JSON file to write")
    parser.add_argument("--small", action="store_true", help="a rehearsal of a few seconds")
    options, results = parser.parse_args(), {}
    for part in PARTS:
        print(part.__name__.replace("_", " "), flush=True)
        results[part.__name__] = part(options.small)
        options.output.write_text(json.dumps(results))
