/** @import {FieldEvent, Job, Label, Mdp, Policy, Solution} from '../lib/types.js' */
import { hasTrait, isExternal } from '../lib/algorithms.js';
import { extent, LOSS, lossRange } from '../lib/colours.js';
import { measured, number, plural } from '../lib/format.js';
import { useApi } from '../lib/hooks.js';
import { hasKnownQ, judgeStates, optimalActions, optimalQ } from '../lib/policy-loss.js';
import { changeView, offsetIn, withQuery } from '../lib/router.js';
import { html, useMemo } from '../lib/ui.js';
import { HeatKey, Pending } from './basics.js';
import { colouredRange, evenChoices, GridMap, MOST_DRAWN_CELLS } from './grid-map.js';
import { isSifted, PAGE, PolicyFilters, PolicyTable } from './policy-table.js';
import { hasMaps, StateMaps } from './state-maps.js';

const MOST_SIFTED = 100_000;

/**
 * @typedef {{policy: Policy, solution: Solution, optimal: Label[][], losses: ReturnType<typeof judgeStates>,
 *     knowsQ: boolean}} Judged
 */

/** @param {Judged & {grid: import('../lib/types.js').Grid, epsilon: number}} props */
function Grids({ grid, policy, solution, optimal, losses, epsilon }) {
    const wrong = losses.map(({ isWrong }) => isWrong);
    const range = colouredRange(grid, solution, policy.values);
    const choices = (/** @type {number} */ state) =>
        policy.actions[state].map((a, i) => [a, policy.probabilities[state][i]]);
    const lost = policy.values?.map((value, state) => (value === null ? null : losses[state].whole ?? null));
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

/** It is green only if the whole policy is known to be within ε. @param {Judged} props */
function Verdict({ policy, losses, knowsQ }) {
    const count = losses.filter(({ isWrong }) => isWrong).length;
    const endless = losses.filter(({ isEndless }) => isEndless).length;
    const isPage = losses.length < policy.total;
    const [, most] = extent(losses.map(({ whole }) => whole));
    const tone = losses.some(({ isWithin }) => !isWithin) ? 'bad' : isPage ? '' : 'good';
    if (!policy.values && !knowsQ) return html`<p class="muted">So large a model's kept policies are not judged.</p>`;
    const rule = policy.values
        ? `the policy loses more than ε from it${knowsQ ? ', and its own choice of actions shares the blame' : ''}`
        : 'its choice of actions, made at every step, would lose more than ε';
    // Without Q*, a state that only leads to a wrong one cannot be told from it.
    const tally = knowsQ ? plural(count, 'wrong state') : `${plural(count, 'state')} beyond ε`;
    return html`
        <p>
            <b class=${tone}>${tally}${isPage && (losses.length > PAGE ? ` among the first ${number(losses.length)}` : ' on this page')}. </b>
            ${endless > 0 && `In ${plural(endless, 'state')} the policy has ${measured(null)}. `}
            ${policy.values && !endless && `The policy loses up to ${number(most)}${isPage ? ' here' : ''}. `}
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

/** @param {{job: Job, mdp: Mdp, epochs: number, seed: unknown, query: URLSearchParams, version: unknown}} props */
export function PolicyCard({ job: { id, spec }, mdp, epochs, seed, query, version }) {
    const [epoch, offset] = [query.get('epoch'), offsetIn(query, 'states')];
    const isWhole = mdp.state_count <= MOST_DRAWN_CELLS;
    const isPage = !isWhole && !isSifted(query);
    const span = isPage ? { offset, limit: PAGE } : { limit: isWhole ? null : MOST_SIFTED };
    const horizon = spec.horizon && epoch ? Number(epoch) + 1 : spec.horizon;
    const learnt = useApi(withQuery(`/jobs/${id}/policy`, { seed, epoch, ...span }), version);
    const solved = useApi(withQuery(`/mdps/${mdp.id}/solution`, { gamma: spec.gamma, horizon, ...span }));
    const knowsQ = hasKnownQ(mdp);
    const model = useApi(knowsQ ? `/mdps/${mdp.id}/definition` : null).data;
    const [policy, solution] = [learnt.data, solved.data];
    // With a horizon, what follows an action is the problem of one step less, and nothing follows the last step.
    const shorter = withQuery(`/mdps/${mdp.id}/solution`, { gamma: spec.gamma, horizon: horizon - 1 });
    const following = useApi(knowsQ && horizon > 1 ? shorter : null);
    const [next, gamma] = horizon > 1 ? [following.data, spec.gamma] : [solution, horizon ? 0 : spec.gamma];
    const q = useMemo(() => model && next && optimalQ(model, next, gamma), [model, next, gamma]);
    const isReady = policy && solution && policy.states[0] === solution.states[0] &&
        policy.states.length === solution.states.length && (q || !knowsQ);
    const isStale = learnt.isStale || solved.isStale || following.isStale;
    const losses = useMemo(() => isReady && judgeStates(policy, solution, q, spec), [policy, solution, q, isReady]);
    const optimal = useMemo(() => isReady && optimalActions(solution, q), [solution, q, isReady]);
    const judged = { policy, solution, optimal, losses, knowsQ };
    const hasSequence = spec.horizon && !isExternal(spec);
    const isGrid = mdp.grid && isWhole;
    // Until more states have come, those on show are still one page.
    const showsPage = isPage ? !(policy?.states.length > PAGE) : !isWhole && policy?.states.length <= PAGE;
    const table = html`
        <div class="stack">
            ${(mdp.state_count > PAGE || isSifted(query)) && html`<${PolicyFilters} query=${query} />`}
            ${isReady && html`<${PolicyTable} ...${judged} query=${query} isPage=${showsPage} />`}
        </div>`;
    /** @param {HTMLDetailsElement | null} panel */
    const reveal = (panel) => panel && (offset > 0 || isSifted(query)) && (panel.open = true);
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
            ${isReady ? html`<${Verdict} ...${judged} />` : html`<${Pending} problem=${learnt.problem ?? solved.problem} />`}
            ${isReady && isGrid && html`<${Grids} grid=${mdp.grid} epsilon=${spec.epsilon} ...${judged} />`}
            ${hasMaps(mdp) || isGrid ? html`<details ref=${reveal}><summary>State by state</summary>${table}</details>` : table}
        </section>`;
}
