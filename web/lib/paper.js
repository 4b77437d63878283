// The paper's experiments, as requests.
import { call } from './api.js';

/**
 * @typedef {object} Recipe
 * @property {string} name
 * @property {string} summary
 * @property {object} mdp
 * @property {object[]} jobs
 * @property {Record<string, string>} view what to show of the results
 */

/** The settings of Appendix B. @param {number} gamma */
function committal(gamma) {
    const trace = { every: 10, policy: 'current' };
    const base = { gradient: 'sampled', epsilon: 0.01, seeds: 2000, stop: { interactions: 1200 }, trace };
    const constant = { kind: 'constant', step_size: (2 * (1 - gamma)) / (1 - gamma ** 6) };
    return {
        mdp: { generator: 'committal', gamma },
        jobs: [
            { ...base, name: 'DynPG', algorithm: 'dynpg', schedule: { kind: 'horizon', step_size: 2, steps: 45 } },
            { ...base, name: 'Vanilla PG', algorithm: 'pg', schedule: constant, rollout: 3 },
        ],
        view: { measure: 'reached' },
    };
}

/** @type {Recipe[]} */
export const RECIPES = [
    {
        name: 'Figure 2',
        summary: '300 noisy gambles lure a learner off the path that pays. How many seeds find the optimum?',
        ...committal(0.99),
    },
    { name: 'Figure 4', summary: 'The same trap with γ = 0.9, again for 2000 seeds of each method.', ...committal(0.9) },
    {
        name: 'Section 5.1',
        summary: 'A reconstruction of the MDP on which exact vanilla PG slows down from level to level.',
        mdp: { generator: 'lower_bound' },
        jobs: [
            { name: 'DynPG', algorithm: 'dynpg' },
            {
                name: 'Vanilla PG',
                algorithm: 'pg',
                schedule: { kind: 'constant', step_size: 40 },
                stop: { steps: 4e7 },
                trace: { watch: [['level 9', 'a1']], optimal_probability: true },
            },
        ],
        view: { metric: 'gap_max', x: 'log' },
    },
    {
        name: 'Proposition 4.1',
        summary: 'DynPG on a slippery grid: the policy of every epoch, and each error beside its bound.',
        mdp: { generator: 'gridworld', params: { map: ['S...#...', '.##...H.', '...H.#..', '.H...#.G'] } },
        jobs: [{ name: 'DynPG on a grid', algorithm: 'dynpg', keep_policies: true }],
        view: {},
    },
];

/** @param {Recipe} recipe @returns the path of its results' page */
export async function runRecipe({ name, summary, mdp, jobs, view }) {
    const { id } = await call('POST', '/mdps', { body: mdp });
    const body = { name, notes: summary, view, jobs: jobs.map((job) => ({ mdp: id, ...job })) };
    const experiment = await call('POST', '/experiments', { body });
    return jobs.length > 1 ? `/experiments/${experiment.id}` : `/jobs/${experiment.jobs[0]}`;
}
