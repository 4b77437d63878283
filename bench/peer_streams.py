"""The algorithms that play several episodes side by side, in Numba. All states have all actions, and no episode ends.

Every function returns the final policies, [seeds, S, A].
"""

import numpy as np
from numba import prange, uint64

from models import Model
from peer_numba import SEED_STRIDE, inline, parallel, pick, serial, uniform

PLAIN, CLIP, TRUST_REGION = range(3)
MOST_TRIES = 200
OLD_VALUE_WEIGHT = 4  # among a state's targets, as in dynpg's critic


@inline
def move(successor, probability, pair, rng):
    return successor[pair, pick(probability, pair, probability.shape[1], uniform(rng))]


@parallel
def _q_learning(successor, probability, reward, gamma, step_size, exploration, streams, rollout, budget, seeds):
    S, A = reward.shape
    result = np.zeros((seeds, S, A))
    for seed in prange(seeds):
        rng = np.full(1, uint64(seed) * uint64(SEED_STRIDE))
        q, v, greedy, states = np.zeros((S, A)), np.zeros(S), np.zeros(S, np.uint32), np.zeros(streams, np.uint32)
        for s in range(S):
            greedy[s] = int(uniform(rng) * A)
        for time in range(budget // streams):
            if time % rollout == 0:
                for i in range(streams):
                    states[i] = int(uniform(rng) * S)
            for i in range(streams):
                s, u = states[i], uniform(rng)
                a = np.uint32(u * (A / exploration)) if u < exploration else greedy[s]
                states[i] = following = move(successor, probability, np.uint32(s * A + a), rng)
                q[s, a] += step_size * (reward[s, a] + gamma * v[following] - q[s, a])
                best, top = 0, q[s, 0]
                for b in range(1, A):
                    best, top = b if q[s, b] > top else best, max(top, q[s, b])
                v[s], greedy[s] = top, best
        for s in range(S):
            result[seed, s, greedy[s]] = 1
    return result


@inline
def exp(x):
    """To 12 digits. Unlike a call to libm's, it lets a loop be vectorised."""
    x *= 1 / 1024
    x = 1 + x * (1 + x * (1 / 2 + x * (1 / 6 + x * (1 / 24 + x * (1 / 120)))))
    for _ in range(10):
        x *= x
    return x


@serial
def softmaxes(theta, policy):
    """Of logits that stay moderate."""
    logits, weights = theta.reshape(-1), policy.reshape(-1)
    for i in range(len(logits)):
        weights[i] = exp(logits[i])
    for s in range(len(policy)):
        total = 0.0
        for a in range(policy.shape[1]):
            total += policy[s, a]
        scale = 1 / total
        for a in range(policy.shape[1]):
            policy[s, a] *= scale


@serial
def play(successor, probability, policy, states, time, rollout, rng, visited, pairs, following):
    """Fills a batch, by time and stream."""
    (S, A), streams = policy.shape, len(states)
    for t in range(len(pairs) // streams):
        if (time + t) % rollout == 0:
            for i in range(streams):
                states[i] = int(uniform(rng) * S)
        for i in range(streams):
            k, s = uint64(t * streams + i), states[i]
            visited[k], pairs[k] = s, s * A + pick(policy, s, A, uniform(rng))
            states[i] = following[k] = move(successor, probability, pairs[k], rng)


@serial
def estimate(reward, gamma, decay, v, streams, time, rollout, visited, pairs, following, advantage):
    """GAE, and the critic's step."""
    later, errors, counts = np.zeros(streams), np.zeros(len(v)), np.zeros(len(v))
    for t in range(len(pairs) // streams - 1, -1, -1):
        kept = decay if (time + t + 1) % rollout else 0.0
        for i in range(streams):
            k = uint64(t * streams + i)
            s = visited[k]
            advantage[k] = later[i] = reward[pairs[k]] + gamma * v[following[k]] - v[s] + kept * later[i]
            errors[s] += later[i]
            counts[s] += 1
    v += errors / (counts + OLD_VALUE_WEIGHT)


@serial
def to_gradient(terms, policy):
    """From each pair's sum of advantages."""
    for s in range(len(policy)):
        total = 0.0
        for a in range(policy.shape[1]):
            total += terms[s, a]
        for a in range(policy.shape[1]):
            terms[s, a] -= total * policy[s, a]


@serial
def plain_step(theta, policy, pairs, advantage, step_size):
    terms = np.zeros(theta.size)
    for k in range(len(pairs)):
        terms[pairs[k]] += advantage[k]
    gradient = terms.reshape(theta.shape)
    to_gradient(gradient, policy)
    theta += step_size / len(pairs) * gradient
    softmaxes(theta, policy)


@serial
def clipped_steps(theta, policy, pairs, advantage, step_size, limit, passes, minibatch, moments, steps, rng):
    """Adam's steps on shuffled minibatches. Returns the run's count of them."""
    logits, now, first, second = theta.reshape(-1), policy.reshape(-1), moments[0], moments[1]
    inverse, gains, losses, terms = 1 / now, np.zeros(len(now)), np.zeros(len(now)), np.zeros(len(now))
    for _ in range(passes):
        for begin in range(0, len(pairs), minibatch):
            for k in range(begin, begin + minibatch):
                i, j = uint64(k), uint64(k + int(uniform(rng) * (len(pairs) - k)))
                pair, drawn = pairs[j], advantage[j]
                pairs[j], advantage[j], pairs[i], advantage[i] = pairs[i], advantage[i], pair, drawn
                gains[pair] += max(drawn, 0.0)
                losses[pair] += min(drawn, 0.0)
            for i in range(len(now)):
                ratio = now[i] * inverse[i]
                terms[i] = ratio / minibatch * (gains[i] * (ratio < 1 + limit) + losses[i] * (ratio > 1 - limit))
                gains[i] = losses[i] = 0
            to_gradient(terms.reshape(theta.shape), policy)
            steps += 1
            root = np.sqrt(1 - 0.999**steps)
            size = step_size * root / (1 - 0.9**steps)
            for i in range(len(now)):
                first[i] = 0.9 * first[i] + 0.1 * terms[i]
                second[i] = 0.999 * second[i] + 0.001 * terms[i] * terms[i]
                logits[i] += size * first[i] / (np.sqrt(second[i]) + 1e-5 * root)
            softmaxes(theta, policy)
    return steps


@serial
def trusted_step(theta, policy, pairs, advantage, kl):
    """Along each action's mean advantage, less its state's."""
    (S, A), sums, counts = theta.shape, np.zeros(theta.size), np.zeros(theta.size)
    for k in range(len(pairs)):
        sums[pairs[k]] += advantage[k]
        counts[pairs[k]] += 1
    direction, slopes, shares, curvature = np.zeros(S * A), np.zeros(S * A), np.zeros(S), 0.0
    for s in range(S):
        total = draws = mean = 0.0
        for i in range(s * A, s * A + A):
            total, draws = total + sums[i], draws + counts[i]
        for a in range(A):
            i = s * A + a
            direction[i] = sums[i] / counts[i] - total / draws if 0 < counts[i] < draws else 0.0
            slopes[i] = counts[i] * direction[i]
            mean += policy[s, a] * direction[i]
        shares[s] = draws / len(pairs)
        for a in range(A):
            direction[s * A + a] -= mean
            curvature += shares[s] * policy[s, a] * direction[s * A + a] ** 2
    size, factors = np.sqrt(2 * kl / curvature), np.empty(S * A)
    for _ in range(MOST_TRIES):
        for i in range(S * A):
            factors[i] = exp(size * direction[i])
        gain = divergence = 0.0
        for s in range(S):
            total = gained = 0.0
            for a in range(A):
                total += policy[s, a] * factors[s * A + a]
                gained += slopes[s * A + a] * factors[s * A + a]
            gain, divergence = gain + gained / total, divergence + shares[s] * np.log(total)
        if gain >= 0 and divergence <= kl:
            theta += size * direction.reshape(S, A)
            softmaxes(theta, policy)
            return
        size *= 0.8


@parallel
def _actor_critic(successor, probability, reward, gamma, update, size, lam, streams, rollout, batch, clipping, budget, seeds):
    S, A = reward.shape
    result, rewards, (limit, passes, minibatch) = np.full((seeds, S, A), 1 / A), reward.reshape(-1), clipping
    for seed in prange(seeds):
        rng, steps = np.full(1, uint64(seed) * uint64(SEED_STRIDE)), 0
        theta, policy, v, moments = np.zeros((S, A)), result[seed], np.zeros(S), np.zeros((2, S * A))
        states, advantage = np.zeros(streams, np.uint32), np.zeros(batch)
        visited, pairs, following = np.zeros(batch, np.uint32), np.zeros(batch, np.uint32), np.zeros(batch, np.uint32)
        for time in range(0, budget // streams, batch // streams):
            play(successor, probability, policy, states, time, rollout, rng, visited, pairs, following)
            estimate(rewards, gamma, gamma * lam, v, streams, time, rollout, visited, pairs, following, advantage)
            if update == PLAIN:
                plain_step(theta, policy, pairs, advantage, size)
            elif update == CLIP:
                steps = clipped_steps(theta, policy, pairs, advantage, size, limit, passes, minibatch, moments, steps, rng)
            else:
                trusted_step(theta, policy, pairs, advantage, size)
    return result


def _tables(m: Model) -> tuple:
    return m.successor.reshape(m.reward.size, -1).astype(np.uint32), m.probability.reshape(m.reward.size, -1), m.reward, m.gamma


def q_learning(m: Model, spec: dict, seeds: int) -> np.ndarray:
    settings = spec["schedule"]["step_size"], spec["exploration"], spec["streams"], spec["rollout"]
    return _q_learning(*_tables(m), *settings, spec["stop"]["interactions"], seeds)


def actor_critic(m: Model, spec: dict, seeds: int) -> np.ndarray:
    update = {"actor_critic": PLAIN, "ppo": CLIP, "trpo": TRUST_REGION}[spec["algorithm"]]
    size = spec["kl"] if update == TRUST_REGION else spec["schedule"]["step_size"]
    clipping = spec.get("clip", 0.0), spec.get("passes", 0), spec.get("minibatch", 0)
    settings = update, float(size), spec["lambda"], spec["streams"], spec["rollout"], spec["batch"], clipping
    return _actor_critic(*_tables(m), *settings, spec["stop"]["interactions"], seeds)
