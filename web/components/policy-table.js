// A policy state by state, sorted and filtered.
/** @import {Label, Policy} from '../lib/types.js' */
import { heat } from '../lib/colours.js';
import { measured, number, tieText } from '../lib/format.js';
import { offsetIn } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { Empty, Pager, Table, ViewChoice, ViewSearch } from './basics.js';

export const PAGE = 20;
const MOST_ACTIONS = 8;
const FIRST_PAGE = { states: null };

/** Whether the table has been paged, sorted or filtered. @param {URLSearchParams} query */
export const isInUse = (query) => ['states', 'order', 'only', 'state'].some((name) => query.get(name));

/** What to ask the server for the page on show. @param {URLSearchParams} query */
export const pageQuestion = (query) => ({
    sort: query.get('order') === 'loss' ? 'loss' : 'state',
    wrong: query.get('only') === 'wrong' || null,
    text: query.get('state'),
    offset: offsetIn(query, 'states'),
    limit: PAGE,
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

/** @param {{query: URLSearchParams}} props */
export const PolicyFilters = ({ query }) => html`
    <div class="row">
        <${ViewSearch} label="Find a state" name="state" query=${query} resets=${FIRST_PAGE} />
        <${ViewChoice} label="States" name="only" value=${query.get('only') ?? ''} resets=${FIRST_PAGE}
            options=${[['', 'all'], ['wrong', 'marked ✕']]} />
        <${ViewChoice} label="Sort by" name="order" value=${query.get('order') ?? ''} resets=${FIRST_PAGE}
            options=${[['', 'state'], ['loss', 'largest loss']]} />
    </div>`;

/**
 * @param {{policy: Policy, ties?: Map<Label, Label[]>, query: URLSearchParams, isStale?: boolean}} props
 *     the policy is one page of states
 */
export function PolicyTable({ policy, ties, query, isStale }) {
    const rows = policy.states.map((state, i) => [
        state,
        policy.actions[i].length ? heatRow(policy, i) : html`<span class="muted">terminal</span>`,
        tieText(ties?.get(state) ?? []) || (policy.optimal[i] ?? '–'),
        policy.is_wrong[i] ? html`<b class="bad">${number(policy.choice_loss[i])} ✕</b>` : number(policy.choice_loss[i]),
        number(policy.loss[i]),
        measured(policy.values?.[i]),
        number(policy.optimal_values[i]),
    ]);
    const head = ['State', 'Probability of each action', 'Optimal', 'One choice loses', 'The policy loses', 'Value', 'V*'];
    return html`
        <div class="stack">
            ${rows.length ? html`<${Table} label="Policy" head=${head} rows=${rows} />` : html`<${Empty}>No state matches.<//>`}
            <${Pager} name="states" offset=${offsetIn(query, 'states')} size=${PAGE} total=${policy.total} isStale=${isStale} />
        </div>`;
}
