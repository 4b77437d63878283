// Where a policy loses against the optimal one.
/** @import {Definition, Label, Mdp, Policy, Solution} from './types.js' */
import { extent } from './colours.js';

const [MOST_STATES, MOST_TRANSITIONS] = [2500, 100_000];
/** Relative to the values, what rounding can make of a tie. */
const ROUNDING = 1e-12;

/** Whether a model is small enough to fetch, for its Q*. @param {Mdp} mdp */
export const hasKnownQ = (mdp) => mdp.state_count <= MOST_STATES && mdp.transition_count <= MOST_TRANSITIONS;

/**
 * Q*(s, a) = Σ p·(r + γV*(s′)), by state and action.
 * @param {Definition} definition @param {Solution} solution @param {number} gamma
 */
export function optimalQ({ transitions }, { states, values }, gamma) {
    const valueOf = new Map(states.map((state, i) => [state, values[i]]));
    /** @type {Map<string, number>} */
    const q = new Map();
    for (const [state, action, next, probability, reward] of transitions) {
        const key = JSON.stringify([state, action]);
        const following = next === null ? 0 : Number(valueOf.get(next));
        q.set(key, (q.get(key) ?? 0) + probability * (reward + gamma * following));
    }
    return q;
}

/**
 * Each state's optimal action and, where Q* is known, those that tie with it.
 * @param {Solution} solution @param {Map<string, number>} [q] @returns {Label[][]}
 */
export function optimalActions({ states, values, greedy, error_bound: error }, q) {
    if (!q) return greedy.map((action) => (action === null ? [] : [action]));
    const places = new Map(states.map((state, i) => [state, i]));
    const tied = states.map(() => /** @type {Label[]} */ ([]));
    for (const [key, worth] of q) {
        const [state, action] = JSON.parse(key);
        const i = Number(places.get(state));
        const best = Number(q.get(JSON.stringify([state, greedy[i]])));
        if (best - worth <= 2 * (error ?? 0) + ROUNDING * Math.abs(values[i])) tied[i].push(action);
    }
    return tied;
}

/**
 * What one choice loses in a state: max Q* − Σ π·Q*.
 * @param {Policy} policy @param {Map<string, number>} q @param {number} state
 */
function choiceLoss({ states, actions, probabilities }, q, state) {
    const chances = probabilities[state];
    const worths = actions[state].map((action) => Number(q.get(JSON.stringify([states[state], action]))));
    const best = worths.reduce((most, worth) => Math.max(most, worth), -Infinity);
    return worths.reduce((sum, worth, i) => sum + chances[i] * (best - worth), 0);
}

/**
 * A state is wrong if the policy loses more than ε from it, and its own choice more than its part of that. The losses
 * of the choices add up to V* − V^π, so a stationary policy has a wrong state just if its gap_max exceeds ε.
 * Where only one of the two losses is known, it decides. A state from which the policy does not end is wrong.
 * @param {Policy} policy @param {Solution} solution @param {Map<string, number> | undefined} q
 * @param {{epsilon: number, gamma: number, horizon?: number, episode_length?: number}} spec
 */
export function judgeStates(policy, solution, q, { epsilon, gamma, horizon, episode_length: length }) {
    const losses = policy.states.map((_, state) => {
        const value = policy.values?.[state];
        const whole = typeof value === 'number' ? Math.max(solution.values[state] - value, 0) : null;
        return { own: q ? choiceLoss(policy, q, state) : null, whole, isEndless: value === null };
    });
    let part = epsilon * Math.max(1 - gamma, 1 / (horizon ?? length ?? Infinity));
    // At γ = 1 a policy's episodes can be longer than the optimal one's, so that smaller losses add up to ε.
    const [, worst] = extent(losses.filter(({ whole }) => whole !== null && whole > epsilon).map(({ own }) => own));
    if (length && worst > 0 && worst <= part) part = worst / 2;
    const error = 2 * (solution.error_bound ?? 0);
    return losses.map(({ own, whole, isEndless }) => {
        const choosesBadly = own !== null && own > Math.max(part, error);
        const isWithin = !isEndless && (whole === null ? !choosesBadly : whole <= epsilon);
        return { own, whole, isEndless, isWithin, isWrong: isEndless || (!isWithin && (choosesBadly || own === null)) };
    });
}
