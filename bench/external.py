#!/usr/bin/env python3
"""Measures how many policies a second the Python client gets scored and stored, on loopback. It needs NumPy."""

import argparse
import statistics
import sys
import time
import warnings
from pathlib import Path

import numpy as np

from server import Server

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "clients/python"))
import dynpg

TARGET = 20_000
MODELS = {
    "garnet": ("garnet", {"states": 100}),
    "gridworld": ("gridworld", {"map": ["S........."] + [".........."] * 8 + [".........G"], "slip": 0.2}),
}


def rate(client: dynpg.Client, mdp: dynpg.Mdp, count: int) -> float:
    """From making the job to its end. Successive policies are unrelated, so no solve gains from the one before."""
    policies = np.random.default_rng(0).dirichlet(np.ones(len(mdp.actions)), (1000, len(mdp.states)))
    began = time.perf_counter()
    with client.external(mdp, "random") as run:
        for step in range(count):
            run.log(policies[step % len(policies)])
    seconds = time.perf_counter() - began
    if run.job.state != "succeeded" or len(run.job.trace()["gap"]) != count:
        raise RuntimeError(f"{run.job!r} lacks some of its {count} points")
    return count / seconds


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--policies", type=int, default=40_000, help="in each of three jobs on each model")
    count, slowest = parser.parse_args().policies, float("inf")
    warnings.simplefilter("ignore", dynpg.JobWarning)
    with Server() as server:
        client = dynpg.Client(data=server.data)
        for name, (generator, params) in MODELS.items():
            mdp = client.generate(generator, params)
            median = statistics.median(rate(client, mdp, count) for _ in range(3))
            facts = "{state_count} states, {transition_count} transitions, γ = {gamma}".format_map(mdp.info)
            print(f"{name}, {facts}: {median:,.0f} policies a second; the target is {TARGET:,}")
            slowest = min(slowest, median)
    return int(slowest < TARGET)


if __name__ == "__main__":
    sys.exit(main())
