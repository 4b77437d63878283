// The actions that are as good as the optimal one that the server names.
/** @import {Definition, Label, Mdp, Solution} from './types.js' */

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
