/** @import {FieldEvent, Grid, Job, Label, Mdp, Policy} from '../lib/types.js' */
import { hasTrait, isExternal } from '../lib/algorithms.js';
import { extent, LOSS, lossRange } from '../lib/colours.js';
import { measured, number, plural } from '../lib/format.js';
import { useApi } from '../lib/hooks.js';
import { hasKnownQ, optimalActions, optimalQ } from '../lib/ties.js';
import { changeView, withQuery } from '../lib/router.js';
import { html, useMemo, useState } from '../lib/ui.js';
import { HeatKey, Pending } from './basics.js';
import { colouredRange, evenChoices, GridMap, MOST_DRAWN_CELLS } from './grid-map.js';
import { isInUse, PAGE, pageQuestion, PolicyFilters, PolicyTable } from './policy-table.js';
import { hasMaps, StateMaps } from './state-maps.js';

/** @param {{grid: Grid, policy: Policy, ties?: Map<Label, Label[]>, epsilon: number}} props the policy has all states */
function Grids({ grid, policy, ties, epsilon }) {
    const wrong = policy.is_wrong;
    const solution = { values: policy.optimal_values, greedy: policy.optimal };
    const optimal = policy.states.map((state, i) => ties?.get(state) ?? [policy.optimal[i] ?? []].flat());
    const range = colouredRange(grid, solution, policy.values);
    const choices = (/** @type {number} */ state) =>
        policy.actions[state].map((a, i) => [a, policy.probabilities[state][i]]);
    const lost = policy.values && policy.loss;
    const lostRange = lossRange(lost ?? [], epsilon);
    const style = { flex: `1 1 ${Math.min(Math.max(36 * grid.columns, 280), 420)}px`, maxWidth: '560px' };
    const valueKey = html`<${HeatKey} label="Value" ends=${range.map(number)} />`;
    return html`
        <div class="grids">
            <figure style=${style}>
                <figcaption>Learnt</figcaption>
                <${GridMap} label="The learnt policy" ...${{ grid, range, choices, wrong }} values=${policy.values} />
                ${policy.values && valueKey}
            </figure>
            <figure style=${style}>
                <figcaption>Optimal</figcaption>
                <${GridMap} label="The optimal policy" ...${{ grid, range }} values=${solution.values}
                    choices=${evenChoices(optimal)} />
                ${valueKey}
            </figure>
            ${lost && html`
                <figure style=${style}>
                    <figcaption>Loss</figcaption>
                    <${GridMap} label="The loss against the optimum" ...${{ grid, choices }} range=${lostRange}
                        values=${lost} isLoss />
                    <${HeatKey} label="V* − value" ends=${lostRange.map(number)} ramp=${LOSS} />
                </figure>`}
        </div>`;
}

/**
 * It is green only if the whole policy is within ε.
 * @param {{policy: Policy, epsilon: number}} props the policy has its worst states, or all of them
 */
function Verdict({ policy: { values, loss, wrong, total }, epsilon }) {
    const endless = values?.filter((value) => value === null).length ?? 0;
    const [, most] = extent(loss);
    const rule = values
        ? 'the policy loses more than ε from it, and its own choice of actions shares the blame'
        : 'its choice of actions, made at every step, would lose more than ε';
    const isCut = endless === loss.length && endless < total;
    return html`
        <p>
            <b class=${wrong || most > epsilon ? 'bad' : 'good'}>${plural(wrong, 'wrong state')}. </b>
            ${endless > 0 && `In ${isCut ? 'at least ' : ''}${plural(endless, 'state')} the policy has ${measured(null)}. `}
            ${values && !endless && `The policy loses up to ${number(most)}. `}
            <span class="muted">A state is marked ✕ if ${endless > 0 && 'it has no value, or if '}${rule}.</span>
        </p>`;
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

/**
 * For a policy whose steps are trained all at once. The server counts them as epochs, from the last step back.
 * @param {{horizon: number, epoch: string | null}} props
 */
function TimeSlider({ horizon, epoch }) {
    const time = epoch === null ? 0 : horizon - 1 - Number(epoch);
    /** @param {FieldEvent} event */
    const slide = ({ currentTarget: { valueAsNumber } }) =>
        changeView({ epoch: valueAsNumber ? horizon - 1 - valueAsNumber : null }, { replace: true });
    return html`
        <label class="inline">
            <span>Time</span>
            <input type="range" class="grows" min="0" max=${horizon - 1} value=${time} onInput=${slide} />
            <output class="long">${time}, with ${plural(horizon - time, 'step')} to go</output>
        </label>`;
}

/**
 * Each state's optimal actions, once they have come, if the model is small.
 * @param {Mdp} mdp @param {number} gamma @param {number} [horizon]
 */
function useTies(mdp, gamma, horizon = 0) {
    const solutionOf = (/** @type {number} */ steps) => withQuery(`/mdps/${mdp.id}/solution`, { gamma, horizon: steps || null });
    const model = useApi(hasKnownQ(mdp) ? `/mdps/${mdp.id}/definition` : null).data;
    // With a horizon, what follows an action is the problem of one step less, and nothing follows the last step.
    const { data, isStale } = useApi(model ? [horizon, ...(horizon > 1 ? [horizon - 1] : [])].map(solutionOf) : null);
    return useMemo(() => {
        if (!data || isStale) return undefined;
        const optimal = optimalActions(data[0], optimalQ(model, data.at(-1), horizon === 1 ? 0 : gamma));
        return new Map(optimal.map((actions, i) => [data[0].states[i], actions]));
    }, [data, isStale]);
}

/** @param {{job: Job, mdp: Mdp, epochs: number, seed: unknown, query: URLSearchParams, version: unknown}} props */
export function PolicyCard({ job: { id, spec }, mdp, epochs, seed, query, version }) {
    const epoch = query.get('epoch');
    const isGrid = mdp.grid && mdp.state_count <= MOST_DRAWN_CELLS;
    const isFolded = isGrid || hasMaps(mdp);
    const [isOpen, setOpen] = useState(isInUse(query));
    const path = (/** @type {object} */ question) => withQuery(`/jobs/${id}/policy`, { seed, epoch, ...question });
    const overview = useApi(path(isGrid ? { sort: 'state' } : { sort: 'loss', limit: PAGE }), version);
    const page = useApi(isOpen || !isFolded ? path(pageQuestion(query)) : null, version);
    const ties = useTies(mdp, spec.gamma, spec.horizon && epoch ? Number(epoch) + 1 : spec.horizon ?? 0);
    const { data: policy, isStale } = overview;
    const hasSequence = spec.horizon && !isExternal(spec);
    const table = html`
        <div class="stack">
            ${(mdp.state_count > PAGE || isInUse(query)) && html`<${PolicyFilters} query=${query} />`}
            ${page.data && html`<${PolicyTable} policy=${page.data} ties=${ties} query=${query} isStale=${page.isStale} />`}
            ${policy && !page.data && (isOpen || !isFolded) && html`<${Pending} problem=${page.problem} />`}
        </div>`;
    const toggle = (/** @type {ToggleEvent} */ event) => setOpen(event.newState === 'open');
    return html`
        <section class="card" aria-busy=${Boolean(isStale)}>
            <h2>Policy${spec.seeds > 1 && policy && ` of seed ${policy.seed}`}</h2>
            ${(spec.keep_policies || hasSequence) && epochs > 0 && html`
                <${EpochSlider} epochs=${epochs} epoch=${epoch} />`}
            ${hasSequence && spec.horizon > 1 && !hasTrait(spec.algorithm, 'has_epochs') && html`
                <${TimeSlider} horizon=${spec.horizon} epoch=${epoch} />`}
            ${hasMaps(mdp) && html`
                <${StateMaps} path="/jobs/${id}/map" ...${{ mdp, query, version }} policy=${{ seed, epoch }}
                    epsilon=${spec.epsilon} />`}
            ${policy
                ? html`<${Verdict} policy=${policy} epsilon=${spec.epsilon} />`
                : html`<${Pending} problem=${overview.problem} />`}
            ${policy && isGrid && html`<${Grids} grid=${mdp.grid} epsilon=${spec.epsilon} policy=${policy} ties=${ties} />`}
            ${isFolded
                ? html`<details open=${isOpen} onToggle=${toggle}><summary>State by state</summary>${table}</details>`
                : table}
        </section>`;
}
