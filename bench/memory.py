"""The daemon's peak memory as a network's run goes through more epochs, and the time of DynAC's epoch as the model grows."""

import asyncio

from compare import Daemon
from server import Server

SAMPLED = {"gradient": "sampled", "network": {}, "trace": {"every": 10**15}}
# What a step learns does not matter here, so each epoch is as short as it can be.
SHORT = {"dynpg": {}, "dynac": {"critic": {"draws": 256, "steps": 1}}}


def measure(bins: int, spec: dict) -> tuple[float, float]:
    """Megabytes, and seconds."""
    with Server(1) as server, asyncio.Runner() as loop:
        d = Daemon(server, loop)
        mdp = d.create("/mdps", {"generator": "mountain_car", "params": {"bins": bins}})
        job = d.run(SAMPLED | spec | {"mdp": mdp})
        return server.megabytes("VmHWM"), d.runs(job)[0]["seconds"]


def main() -> None:
    for algorithm, short in SHORT.items():
        for epochs in (100, 1000, 5000):
            spec = short | {"algorithm": algorithm, "batch": 4, "schedule": {"steps": 1}, "stop": {"epochs": epochs}}
            print(f"{algorithm}, {epochs:4} epochs: {measure(101, spec)[0]:.0f} MB", flush=True)
    for bins in (101, 301, 1001):
        spec = {"algorithm": "dynac", "critic": {"draws": 16384, "steps": 128}, "schedule": {"steps": 16}, "stop": {"epochs": 100}}
        print(f"dynac, {bins**2:9,} states: {10 * measure(bins, spec)[1]:.1f} ms an epoch", flush=True)


if __name__ == "__main__":
    main()
