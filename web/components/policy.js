/** @import {Definition, FieldEvent, Job, Mdp, Policy, Solution} from '../lib/types.js' */
import { extent, heat } from '../lib/colours.js';
import { number, plural } from '../lib/format.js';
import { useApi } from '../lib/hooks.js';
import { changeView, withQuery } from '../lib/router.js';
import { html, useMemo } from '../lib/ui.js';
import { HeatKey, Pager, Pending, Table } from './basics.js';
import { greedyChoices, GridMap, MOST_DRAWN_CELLS } from './grid-map.js';

const [PAGE, MOST_ACTIONS, MOST_TRANSITIONS] = [20, 8, 100_000];

/**
 * Q*(s, a) = Σ p·(r + γV*(s′)), by state and action. With it, an action that ties with the optimal one is not wrong.
 * @param {Definition} definition @param {Solution} solution @param {number} gamma
 */
function optimalQ({ transitions }, { states, values }, gamma) {
    const valueOf = new Map(states.map((state, i) => [state, values[i]]));
    /** @type {Map<string, number>} */
    const q = new Map();
    for (const [state, action, next, probability, reward] of transitions) {
        const key = JSON.stringify([state, action]);
        q.set(key, (q.get(key) ?? 0) + probability * (reward + gamma * (next === null ? 0 : Number(valueOf.get(next)))));
    }
    return q;
}

/** @param {Policy} policy @param {Solution} solution @param {Map<string, number> | undefined} q @param {number} epsilon */
const wrongStates = (policy, { greedy, values }, q, epsilon) =>
    policy.greedy.map((action, i) => {
        if (action === greedy[i]) return false;
        if (!q) return !policy.values || values[i] - policy.values[i] > epsilon;
        const [taken, best] = [action, greedy[i]].map((each) => Number(q.get(JSON.stringify([policy.states[i], each]))));
        return best - taken > 1e-9 * Math.abs(best);
    });

/** A state's likeliest actions, in their own order. @param {Policy} policy @param {number} state */
function heatRow({ actions, probabilities }, state) {
    const chances = probabilities[state];
    const likeliest = [...chances.keys()].sort((a, b) => chances[b] - chances[a]).slice(0, MOST_ACTIONS);
    return html`
        <span class="heat-row">
            ${likeliest.sort((a, b) => a - b).map((i) => html`
                <span style=${{ background: heat(chances[i]).fill, color: heat(chances[i]).ink }}>
                    ${actions[state][i]}: <b>${chances[i].toFixed(2)}</b>
                </span>`)}
            ${chances.length > MOST_ACTIONS && html`<span class="muted">+${number(chances.length - MOST_ACTIONS)}</span>`}
        </span>`;
}

/** @typedef {{policy: Policy, solution: Solution, wrong: boolean[]}} Judged */

/** @param {Judged & {first: number}} props */
const HeatTable = ({ policy, solution, wrong, first }) => html`
    <${Table} label="Policy" head=${['State', 'Probability of each action', 'Likeliest', 'Optimal', 'Value', 'V*']}
        rows=${[...policy.states.keys()].slice(first, first + PAGE).map((i) => [
            policy.states[i],
            policy.actions[i].length ? heatRow(policy, i) : html`<span class="muted">terminal</span>`,
            wrong[i] ? html`<b class="bad">${policy.greedy[i]} ✕ wrong</b>` : (policy.greedy[i] ?? '–'),
            solution.greedy[i] ?? '–',
            number(policy.values?.[i]),
            number(solution.values[i]),
        ])} />`;

/** @param {Judged & {grid: import('../lib/types.js').Grid}} props */
function Grids({ grid, policy, solution, wrong }) {
    const range = extent(solution.values.filter((_, i) => solution.greedy[i] !== null));
    const choices = (/** @type {number} */ state) =>
        policy.actions[state].map((a, i) => [a, policy.probabilities[state][i]]);
    return html`
        <div class="columns">
            <figure>
                <figcaption>Learnt</figcaption>
                <${GridMap} label="The learnt policy" ...${{ grid, range, choices, wrong }} values=${policy.values} />
            </figure>
            <figure>
                <figcaption>Optimal</figcaption>
                <${GridMap} label="The optimal policy" ...${{ grid, range }} values=${solution.values}
                    choices=${greedyChoices(solution)} />
            </figure>
        </div>
        <${HeatKey} label="Value" range=${range} />`;
}

/** Its last stop is the returned policy, which alone has values. @param {{epochs: number, epoch: string | null}} props */
function EpochSlider({ epochs, epoch }) {
    /** @param {FieldEvent} event */
    const slide = ({ currentTarget: { valueAsNumber } }) =>
        changeView({ epoch: valueAsNumber < epochs ? valueAsNumber : null }, { replace: true });
    return html`
        <label class="inline">
            <span>Epoch</span>
            <input type="range" class="grows" min="0" max=${epochs} value=${epoch ?? epochs} onInput=${slide} />
            <output>${epoch ?? 'returned'}</output>
        </label>`;
}

/** @param {{job: Job, mdp: Mdp, epochs: number, seed: unknown, query: URLSearchParams, version: unknown}} props */
export function PolicyCard({ job: { id, spec }, mdp, epochs, seed, query, version }) {
    const [epoch, offset] = [query.get('epoch'), Number(query.get('states'))];
    const isWhole = mdp.state_count <= MOST_DRAWN_CELLS;
    const span = isWhole ? {} : { offset, limit: PAGE };
    const horizon = spec.horizon && epoch ? Number(epoch) + 1 : spec.horizon;
    const learnt = useApi(withQuery(`/jobs/${id}/policy`, { seed, epoch, ...span }), version);
    const optimal = useApi(withQuery(`/mdps/${mdp.id}/solution`, { gamma: spec.gamma, horizon, ...span }));
    const knowsQ = isWhole && mdp.transition_count <= MOST_TRANSITIONS;
    const model = useApi(knowsQ ? `/mdps/${mdp.id}/definition` : null).data;
    const [policy, solution] = [learnt.data, optimal.data];
    // With a horizon, what follows an action is the problem of one step less, and nothing follows the last step.
    const shorter = withQuery(`/mdps/${mdp.id}/solution`, { gamma: spec.gamma, horizon: horizon - 1 });
    const following = useApi(knowsQ && horizon > 1 ? shorter : null).data;
    const [next, gamma] = horizon > 1 ? [following, spec.gamma] : [solution, horizon ? 0 : spec.gamma];
    const q = useMemo(() => model && next && optimalQ(model, next, gamma), [model, next, gamma]);
    const isReady = policy && solution && policy.states[0] === solution.states[0] && (q || !knowsQ);
    const wrong = isReady ? wrongStates(policy, solution, q, spec.epsilon) : [];
    const count = wrong.filter(Boolean).length;
    const rule = knowsQ ? 'is worse than the best' : `differs from the optimal one${epoch ? '' : ', and more than ε is lost'}`;
    return html`
        <section class="card">
            <h2>Policy${spec.seeds > 1 && policy && ` of seed ${policy.seed}`}</h2>
            ${(spec.keep_policies || spec.horizon) && epochs > 0 && html`
                <${EpochSlider} epochs=${epochs} epoch=${epoch} />`}
            ${!isReady && html`<${Pending} problem=${learnt.problem ?? optimal.problem} />`}
            ${isReady && html`
                <p>
                    <b class=${count ? 'bad' : 'good'}>${plural(count, 'wrong state')}${!isWhole && ' on this page'}. </b>
                    <span class="muted">A state is marked ✕ if its likeliest action ${rule}.</span>
                </p>
                ${mdp.grid && isWhole
                    ? html`<${Grids} grid=${mdp.grid} ...${{ policy, solution, wrong }} />`
                    : html`
                        <${HeatTable} ...${{ policy, solution, wrong }} first=${isWhole ? offset : 0} />
                        <${Pager} name="states" offset=${offset} size=${PAGE} total=${policy.total} />`}`}
        </section>`;
}
