"""The race of compare.py on other shapes, discounts and options."""

from dataclasses import replace
from functools import partial

import numpy as np

import compare
import peer_options
from compare import Daemon, Race
from models import Model, garnet, slippery_grid


def uneven_garnet(states: int, most_actions: int, branches: int, gamma: float, seed: int) -> Model:
    actions = np.random.default_rng(seed).integers(1, most_actions + 1, states)
    return replace(garnet(states, most_actions, branches, gamma, seed), actions=actions)


def with_options(d: Daemon, seed: int, step_size: float, natural: bool = False, entropy: float = 0, width: int = 0) -> Race:
    m, (spec, *plan) = garnet(1000, 6, 5, 0.95, seed), compare.constant(step_size, 300, 20)
    features = np.random.default_rng(seed).normal(size=(*m.reward.shape, width)).round(2) if width else None
    spec |= {"algorithm": "dynpg", "update": "natural" if natural else "plain", "entropy": entropy}
    if features is not None:
        spec["features"] = {"matrix": features.tolist()}
    return compare.exact(d, m, spec, {"JAX": partial(peer_options.exact_dynpg, m, *plan, natural, entropy, features)})


SHAPES = {
    "2-actions": (5000, 2, 3, 0.9),
    "3-actions": (700, 3, 6, 0.999),
    "17-actions": (300, 17, 4, 0.95),
    "300-actions": (40, 300, 2, 0.9),
    "dense": (150, 5, 150, 0.99),
}
GARNETS = {name: partial(garnet, *shape) for name, shape in SHAPES.items()}
SAMPLED = {"sampled-dynpg": compare.sampled_dynpg, "sampled-pg": compare.sampled_pg, "sampled-dynac": compare.sampled_dynac}
SOLVED = {
    "2-actions": partial(garnet, 100_000, 2, 5, 0.999),
    "17-actions": partial(garnet, 20_000, 17, 4, 0.95),
    "dense": partial(garnet, 1000, 4, 1000, 0.99),
    "grid-0.999": partial(slippery_grid, 150, 0.999),
    "grid-0.95": partial(slippery_grid, 300, 0.95),
}

CASES: compare.Cases = {
    **{f"exact-dynpg/{name}": (partial(compare.exact_dynpg, model=model), 3) for name, model in GARNETS.items()},
    "exact-dynpg/natural": (partial(with_options, step_size=0.05, natural=True), 3),
    "exact-dynpg/entropy": (partial(with_options, step_size=1000, entropy=0.1), 3),
    "exact-dynpg/log-linear": (partial(with_options, step_size=1, width=16), 3),
    **{f"exact-pg/{name}": (partial(compare.exact_pg, model=model, steps=200), 3) for name, model in GARNETS.items()},
    **{
        f"{case}/{name}": (partial(race, model=model, seeds=16), 3)
        for case, race in SAMPLED.items()
        for name, model in (GARNETS | {"uneven": partial(uneven_garnet, 400, 12, 4, 0.9)}).items()
    },
    **{f"solve/{name}": (partial(compare.solve, model=model), 3) for name, model in SOLVED.items()},
}

if __name__ == "__main__":
    compare.main(CASES)
