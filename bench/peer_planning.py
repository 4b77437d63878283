"""Exact projected DynPG, PSDP, NPG and PG with a horizon, in Numba. All states have all actions."""

import numpy as np
from numba import prange

from models import Model
from peer_numba import inline, parallel, policy_values, serial, softmax


@inline
def look_ahead(successor, probability, reward, gamma, v, s, a):
    total = 0.0
    for b in range(successor.shape[2]):
        total += probability[s, a, b] * v[successor[s, a, b]]
    return reward[s, a] + gamma * total


@serial
def project_steps(q, step_size, steps):
    """Q is [A, states], sorted from the best action down. The policy keeps that order, so its shift onto the simplex is the
    largest of its running means."""
    A, S = q.shape
    policy, total, shift = np.full((A, S), 1 / A), np.empty(S), np.empty(S)
    for _ in range(steps):
        total[:], shift[:] = -1, -1e300
        for a in range(A):
            share = 1 / (a + 1)
            for s in range(S):
                total[s] += policy[a, s] + step_size * q[a, s]
                shift[s] = max(shift[s], total[s] * share)
        for a in range(A):
            for s in range(S):
                policy[a, s] = max(policy[a, s] + step_size * q[a, s] - shift[s], 0.0)
    return policy


@parallel
def _projected_dynpg(successor, probability, reward, gamma, step_size, steps, epochs):
    (S, A), tile = reward.shape, 128
    v, policy = np.zeros(S), np.zeros((S, A))
    for _ in range(epochs):
        old = v.copy()
        for k in prange((S + tile - 1) // tile):
            first, count = k * tile, min(tile, S - k * tile)
            q, order = np.zeros((A, count)), np.zeros((A, count), np.int64)
            for s in range(count):
                for a in range(A):
                    value, place = look_ahead(successor, probability, reward, gamma, old, first + s, a), a
                    while place > 0 and q[place - 1, s] < value:
                        q[place, s], order[place, s], place = q[place - 1, s], order[place - 1, s], place - 1
                    q[place, s], order[place, s] = value, a
            ranked = project_steps(q, step_size, steps)
            for s in range(count):
                v[first + s] = 0
                for a in range(A):
                    policy[first + s, order[a, s]] = ranked[a, s]
                    v[first + s] += ranked[a, s] * q[a, s]
    return policy


@parallel
def _psdp(successor, probability, reward, gamma, epochs):
    S, A = reward.shape
    values, q = np.zeros((2, S)), np.zeros((S, A))
    for h in range(epochs):
        old, new = values[h % 2], values[1 - h % 2]
        for s in prange(S):
            top = -1e300
            for a in range(A):
                q[s, a] = look_ahead(successor, probability, reward, gamma, old, s, a)
                top = max(top, q[s, a])
            new[s] = top
    return q


@serial
def _npg(successor, probability, reward, gamma, step_sizes):
    """A natural step needs no visits."""
    S, A, B = successor.shape
    target, v = successor.reshape(S, A * B), np.zeros(S)
    theta, policy, weight = np.zeros((S, A)), np.full((S, A), 1 / A), np.zeros((S, A * B))
    for step_size in step_sizes:
        for s in range(S):
            for a in range(A):
                for b in range(B):
                    weight[s, a * B + b] = gamma * policy[s, a] * probability[s, a, b]
        v = policy_values(target, weight, (policy * reward).sum(1), gamma, v)
        for s in range(S):
            for a in range(A):
                theta[s, a] += step_size * (look_ahead(successor, probability, reward, gamma, v, s, a) - v[s])
            softmax(theta, policy, s, A)
    return policy


@parallel
def _simultaneous_pg(successor, probability, reward, gamma, step_size, steps, horizon):
    S, A, B = successor.shape
    theta, policy, q = np.zeros((horizon * S, A)), np.full((horizon * S, A), 1 / A), np.zeros((horizon * S, A))
    v, weights = np.zeros((horizon + 1, S)), np.zeros((horizon, S))
    for _ in range(steps):
        for direction in prange(2):  # the two passes do not depend on each other
            if direction:
                for t in range(horizon - 1, -1, -1):
                    later = v[t + 1]
                    for s in range(S):
                        mean = 0.0
                        for a in range(A):
                            q[t * S + s, a] = look_ahead(successor, probability, reward, gamma, later, s, a)
                            mean += policy[t * S + s, a] * q[t * S + s, a]
                        v[t, s] = mean
            else:
                weights[0], weights[1:] = 1 / S, 0
                for t in range(horizon - 1):
                    for s in range(S):
                        for a in range(A):
                            flow = gamma * weights[t, s] * policy[t * S + s, a]
                            for b in range(B):
                                weights[t + 1, successor[s, a, b]] += flow * probability[s, a, b]
        for t in prange(horizon):
            for s in range(S):
                for a in range(A):
                    theta[t * S + s, a] += step_size * weights[t, s] * policy[t * S + s, a] * (q[t * S + s, a] - v[t, s])
                softmax(theta, policy, t * S + s, A)
    return policy.reshape(horizon, S, A)


def _tables(m: Model) -> tuple:
    return m.successor.astype(np.uint32), m.probability, m.reward, m.gamma


def projected_dynpg(m: Model, step_size: float, steps: int, epochs: int) -> np.ndarray:
    return _projected_dynpg(*_tables(m), step_size, steps, epochs)


def psdp(m: Model, epochs: int) -> np.ndarray:
    q = _psdp(*_tables(m), epochs)
    is_best = q == q.max(1, keepdims=True)
    return is_best / is_best.sum(1, keepdims=True)


def npg(m: Model, step_sizes: np.ndarray) -> np.ndarray:
    return _npg(*_tables(m), step_sizes)


def simultaneous_pg(m: Model, step_size: float, steps: int, horizon: int) -> np.ndarray:
    """Returns [time, S, A]."""
    return _simultaneous_pg(*_tables(m), step_size, steps, horizon)
