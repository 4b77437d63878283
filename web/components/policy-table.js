// A policy state by state, sorted and filtered.
/** @import {Judged} from './policy.js' */
/** @import {Policy} from '../lib/types.js' */
import { heat } from '../lib/colours.js';
import { measured, number, tieText } from '../lib/format.js';
import { offsetIn } from '../lib/router.js';
import { html, useMemo } from '../lib/ui.js';
import { Empty, Pager, Table, ViewChoice, ViewSearch } from './basics.js';

export const PAGE = 20;
const MOST_ACTIONS = 8;
const FIRST_PAGE = { states: null };

/** Whether the table is sorted or filtered, which takes more than one page of states. @param {URLSearchParams} query */
export const isSifted = (query) => ['order', 'only', 'state'].some((name) => query.get(name));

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

/** The indices of the states to show, in order. @param {Judged} judged @param {URLSearchParams} query */
function sifted({ policy, losses }, query) {
    const [text, only] = [query.get('state')?.toLowerCase() ?? '', query.get('only')];
    const found = [...policy.states.keys()].filter((i) =>
        String(policy.states[i]).toLowerCase().includes(text) && (only !== 'wrong' || losses[i].isWrong));
    const loss = (/** @type {number} */ i) => (losses[i].isEndless ? Number.MAX_VALUE : losses[i].own ?? losses[i].whole ?? 0);
    return query.get('order') === 'loss' ? found.sort((a, b) => loss(b) - loss(a)) : found;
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

/** @param {Judged & {query: URLSearchParams, isPage: boolean}} props a page is one that the server has cut out */
export function PolicyTable({ query, isPage, ...judged }) {
    const { policy, solution, optimal, losses, knowsQ } = judged;
    const offset = offsetIn(query, 'states');
    const found = useMemo(() => sifted(judged, query), [losses, String(query)]);
    const lossTitle = knowsQ ? 'One choice loses' : 'The policy loses';
    /** @param {Judged['losses'][0]} loss */
    const lossCell = ({ own, whole, isWrong }) =>
        (isWrong ? html`<b class="bad">${number(own ?? whole)} ✕</b>` : number(own ?? whole));
    const rows = (isPage ? found : found.slice(offset, offset + PAGE)).map((i) => [
        policy.states[i],
        policy.actions[i].length ? heatRow(policy, i) : html`<span class="muted">terminal</span>`,
        tieText(optimal[i]) || '–',
        lossCell(losses[i]),
        measured(policy.values?.[i]),
        number(solution.values[i]),
    ]);
    const head = ['State', 'Probability of each action', 'Optimal', lossTitle, 'Value', 'V*'];
    return html`
        <div class="stack">
            ${rows.length ? html`<${Table} label="Policy" head=${head} rows=${rows} />` : html`<${Empty}>No state matches.<//>`}
            <${Pager} name="states" offset=${offset} size=${PAGE} total=${isPage ? policy.total : found.length} />
        </div>`;
}
