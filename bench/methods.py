"""The race of compare.py for the other optimisers, updates and algorithms.

Schedules are explicit, so both sides take the same steps. All but PSDP stop short of the optimum, where any method would agree.
"""

from collections.abc import Callable
from functools import partial

import numpy as np

import compare
import peer_planning
import peer_streams
import peer_updates
from compare import Daemon, Race
from models import garnet

EPOCHS, STEPS = 40, 400


def constant(step_size: float) -> dict:
    return {"kind": "constant", "step_size": step_size}


def exact_dynpg(rule: Callable, schedule: dict, *settings: float, **options: object) -> Callable[[Daemon, int], Race]:
    def race(d: Daemon, seed: int) -> Race:
        m = garnet(2000, 8, 5, 0.95, seed)
        sizes = schedule.get("step_size", 0) * np.arange(1.0, STEPS + 1) ** -schedule.get("power", 0)
        spec = {"algorithm": "dynpg", "schedule": schedule | {"steps": STEPS}, "stop": {"epochs": EPOCHS}} | options
        return compare.exact(d, m, spec, {"JAX": partial(peer_updates.exact_dynpg, m, sizes, EPOCHS, rule, *settings)})

    return race


def projected_dynpg(d: Daemon, seed: int, step_size: float = 0.0005, steps: int = 4000) -> Race:
    m, (spec, *_) = garnet(2000, 8, 5, 0.95, seed), compare.constant(step_size, steps, EPOCHS)
    peer = partial(peer_planning.projected_dynpg, m, step_size, steps, EPOCHS)
    return compare.exact(d, m, spec | {"algorithm": "dynpg", "update": "projected"}, {"Numba": peer})


def psdp(d: Daemon, seed: int, epochs: int = 3000) -> Race:
    m = garnet(5000, 8, 5, 0.999, seed)
    return compare.exact(d, m, {"algorithm": "psdp", "stop": {"epochs": epochs}}, {"Numba": partial(peer_planning.psdp, m, epochs)})


def npg(d: Daemon, seed: int, steps: int = 1000) -> Race:
    m, schedule = garnet(2000, 8, 5, 0.95, seed), {"kind": "geometric", "step_size": 0.001, "ratio": 1.004}
    peer = partial(peer_planning.npg, m, schedule["step_size"] * schedule["ratio"] ** np.arange(steps))
    return compare.exact(d, m, {"algorithm": "npg", "schedule": schedule, "stop": {"steps": steps}}, {"Numba": peer})


def simultaneous_pg(d: Daemon, seed: int, steps: int = 1000, horizon: int = 20) -> Race:
    m, modules = garnet(500, 8, 5, 0.95, seed), {"Numba": peer_planning, "JAX": peer_updates}
    spec = {"algorithm": "pg", "horizon": horizon, "schedule": constant(50), "stop": {"steps": steps}}
    peers = {name: partial(module.simultaneous_pg, m, 50.0, steps, horizon) for name, module in modules.items()}
    return compare.exact(d, m, spec, peers, "sequence")


def with_streams(peer: Callable, batches: int, **options: object) -> Callable[[Daemon, int], Race]:
    def race(d: Daemon, seed: int) -> Race:
        m, spec = compare.SMALL_GARNET(seed), {"streams": 16, "rollout": 20, "stop": {"interactions": 2048 * batches}} | options
        return compare.sampled(d, m, spec, partial(peer, m, spec), 64, seed)

    return race


actor_critic = partial(with_streams, peer_streams.actor_critic, batch=2048, **{"lambda": 0.95})
CASES: compare.Cases = {
    "dynpg-power": (exact_dynpg(peer_updates.sgd, {"kind": "power", "step_size": 10_000, "power": 0.5}), 3),
    "dynpg-momentum": (exact_dynpg(peer_updates.momentum, constant(100), optimizer={"kind": "momentum"}), 3),
    "dynpg-adam": (exact_dynpg(peer_updates.adam, constant(0.01), optimizer={"kind": "adam"}), 3),
    "dynpg-projected": (projected_dynpg, 3),
    "dynpg-clip": (exact_dynpg(peer_updates.clip, constant(1000), 0.1, 10, update="clip", clip=0.1, passes=10), 3),
    "dynpg-trust-region": (exact_dynpg(peer_updates.trust_region, {"kind": "constant"}, 1e-5, update="trust_region", kl=1e-5), 3),
    "psdp": (psdp, 3),
    "npg": (npg, 3),
    "pg-horizon": (simultaneous_pg, 3),
    "q-learning": (with_streams(peer_streams.q_learning, 1000, algorithm="q_learning", schedule=constant(0.05), exploration=0.1), 3),
    "actor-critic": (actor_critic(500, algorithm="actor_critic", schedule=constant(10)), 3),
    "ppo": (actor_critic(100, algorithm="ppo", schedule=constant(0.003), clip=0.2, passes=4, minibatch=256), 3),
    "trpo": (actor_critic(500, algorithm="trpo", schedule={"kind": "constant"}, kl=1e-5), 3),
}

if __name__ == "__main__":
    compare.main(CASES)
