"""Exact DynPG with other inner optimisers and policy classes, in JAX, as peer_jax has the plain one."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from models import Model

jax.config.update("jax_enable_x64", True)


@partial(jax.jit, static_argnames=("natural", "entropy"))
def _exact_dynpg(successor, probability, reward, features, gamma, step_sizes, steps, natural, entropy):
    def soften(q, w):
        logits = w if features is None else features @ w
        return jax.nn.softmax(logits, axis=0), q - entropy * jax.nn.log_softmax(logits, axis=0) if entropy else q

    def epoch(h, carry):
        q = reward + gamma * (probability * carry[0][successor]).sum(0)

        def ascend(_, w):
            policy, soft = soften(q, w)
            move = step_sizes[h] * (1 if natural else policy / q.shape[1]) * (soft - (policy * soft).sum(0))
            return w + (move if features is None else jnp.tensordot(move, features, 2))

        start = jnp.zeros(q.shape if features is None else features.shape[2])
        policy, soft = soften(q, jax.lax.fori_loop(0, steps[h], ascend, start))
        return (policy * soft).sum(0), policy

    return jax.lax.fori_loop(0, len(steps), epoch, (jnp.zeros(reward.shape[1]), jnp.zeros_like(reward)))[1]


def exact_dynpg(
    m: Model, step_sizes: np.ndarray, steps: np.ndarray, natural: bool, entropy: float, features: np.ndarray | None
) -> np.ndarray:
    """The features are [S, A, F]."""
    by_action = None if features is None else features.transpose(1, 0, 2)
    tables = m.successor.T, m.probability.T, m.reward.T
    return np.asarray(_exact_dynpg(*tables, by_action, m.gamma, step_sizes, steps, natural, entropy)).T
