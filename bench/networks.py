"""The race of compare.py for PPO with networks, against PPO that is compiled whole in JAX."""

from functools import partial
from typing import Any

import numpy as np

import compare
import control
import peer_ppo
from compare import Daemon, Race


def ppo(d: Daemon, seed: int, seeds: int = 8, **settings: Any) -> Race:
    """V* is solved before the clock starts, as the peer needs none. Each run's two exact evaluations are timed."""
    model, chosen = control.cart_pole(seed), peer_ppo.Settings(**settings)
    mdp = d.create("/mdps", model.npz())
    d.get(f"/mdps/{mdp}/solution?limit=1")

    def agree(job: int, policies: np.ndarray) -> bool:
        ours, theirs = np.array([run["value"] for run in d.runs(job)]), np.array([model.value(p) for p in policies])
        spread = max(np.sqrt((ours.var() + theirs.var()) / seeds), 0.02 * abs(theirs.mean()))
        return len(ours) == seeds and abs(ours.mean() - theirs.mean()) <= 5 * spread

    spec = chosen.spec() | {"mdp": mdp, "seeds": seeds, "first_seed": seed * seeds, "trace": {"every": 10**9}}
    return Race(partial(d.run, spec), {"JAX": partial(peer_ppo.ppo, model, chosen, seeds, seed * seeds)}, agree)


CASES: compare.Cases = {
    "ppo": (partial(ppo, iterations=250), 3),
    "ppo-one-seed": (partial(ppo, seeds=1, iterations=1000), 3),
    "ppo-wide": (partial(ppo, seeds=4, hidden=(256, 256), iterations=50), 1.5),
}

if __name__ == "__main__":
    compare.main(CASES)
