"""Exact DynPG with each optimiser and update, and PG with a horizon, in JAX, laid out as in peer_jax."""

from functools import partial

import jax
import jax.numpy as jnp
import numpy as np

from models import Model

jax.config.update("jax_enable_x64", True)
softmax = partial(jax.nn.softmax, axis=0)


def advantages(policy, q):
    return q - (policy * q).sum(0)


def gradient(policy, q):
    return policy * advantages(policy, q) / q.shape[1]


# Each rule trains one epoch: it takes Q and the epoch's step sizes, and returns the policy.


def sgd(q, sizes):
    def ascend(n, theta):
        return theta + sizes[n] * gradient(softmax(theta), q)

    return softmax(jax.lax.fori_loop(0, len(sizes), ascend, jnp.zeros_like(q)))


def momentum(q, sizes):
    def ascend(n, carry):
        theta, velocity = carry
        velocity = 0.9 * velocity + gradient(softmax(theta), q)
        return theta + sizes[n] * velocity, velocity

    return softmax(jax.lax.fori_loop(0, len(sizes), ascend, (jnp.zeros_like(q),) * 2)[0])


def adam(q, sizes):
    counts = jnp.arange(1, len(sizes) + 1)
    roots = jnp.sqrt(1 - 0.999**counts)
    corrected = sizes * roots / (1 - 0.9**counts)

    def ascend(n, carry):
        theta, first, second = carry
        g = gradient(softmax(theta), q)
        first, second = 0.9 * first + 0.1 * g, 0.999 * second + 0.001 * g * g
        return theta + corrected[n] * first / (jnp.sqrt(second) + 1e-8 * roots[n]), first, second

    return softmax(jax.lax.fori_loop(0, len(sizes), ascend, (jnp.zeros_like(q),) * 3)[0])


def clip(q, sizes, limit, passes):
    def improve(theta, sizes):
        old = softmax(theta)
        advantage = advantages(old, q)

        def ascend(n, theta):
            policy = softmax(theta)
            is_free = jnp.where(advantage > 0, policy < (1 + limit) * old, policy > (1 - limit) * old)
            return theta + sizes[n] * gradient(policy, advantage * is_free)

        return jax.lax.fori_loop(0, passes, ascend, theta), None

    return softmax(jax.lax.scan(improve, jnp.zeros_like(q), sizes.reshape(-1, passes))[0])


def trust_region(q, sizes, kl):
    """It takes only the number of the step sizes. On a table, the surrogate always gains."""

    def ascend(_, policy):
        advantage = advantages(policy, q)

        def attempt(size):
            moved = policy * jnp.exp(size * advantage)
            return size, moved, moved.sum(0)

        first = attempt(jnp.sqrt(2 * kl / (policy * advantage**2).sum(0).mean()))
        _, moved, total = jax.lax.while_loop(lambda tried: jnp.log(tried[2]).mean() > kl, lambda tried: attempt(0.8 * tried[0]), first)
        return moved / total

    return jax.lax.fori_loop(0, len(sizes), ascend, jnp.full_like(q, 1 / len(q)))


@partial(jax.jit, static_argnames=("rule", "options"))
def _exact_dynpg(successor, probability, reward, gamma, sizes, epochs, rule, options):
    def epoch(_, carry):
        q = reward + gamma * (probability * carry[0][successor]).sum(0)
        policy = rule(q, sizes, *options)
        return (policy * q).sum(0), policy

    return jax.lax.fori_loop(0, epochs, epoch, (jnp.zeros(reward.shape[1]), jnp.zeros_like(reward)))[1]


@partial(jax.jit, static_argnames="horizon")
def _simultaneous_pg(successor, probability, reward, gamma, step_size, steps, horizon):
    states = reward.shape[1]

    def back_up(v, policy):
        q = reward + gamma * (probability * v[successor]).sum(0)
        v = (policy * q).sum(0)
        return v, q - v

    def move_on(weights, policy):
        return jnp.zeros(states).at[successor].add(gamma * weights * policy * probability), weights

    def ascend(_, theta):
        policies = jax.nn.softmax(theta, axis=1)
        advantage = jax.lax.scan(back_up, jnp.zeros(states), policies, reverse=True)[1]
        weights = jax.lax.scan(move_on, jnp.full(states, 1 / states), policies)[1]
        return theta + step_size * weights[:, None] * policies * advantage

    return jax.nn.softmax(jax.lax.fori_loop(0, steps, ascend, jnp.zeros((horizon, *reward.shape))), axis=1)


def exact_dynpg(m: Model, sizes: np.ndarray, epochs: int, rule, *options) -> np.ndarray:
    return np.asarray(_exact_dynpg(m.successor.T, m.probability.T, m.reward.T, m.gamma, sizes, epochs, rule, options)).T


def simultaneous_pg(m: Model, step_size: float, steps: int, horizon: int) -> np.ndarray:
    """Returns [time, S, A]."""
    tables = m.successor.T, m.probability.T, m.reward.T
    return np.asarray(_simultaneous_pg(*tables, m.gamma, step_size, steps, horizon)).transpose(0, 2, 1)
