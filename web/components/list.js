/** @import {Children} from '../lib/types.js' */
import { useLive } from '../lib/hooks.js';
import { changeView, offsetIn, withQuery } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { Empty, Pager, Pending, ProblemNote, Table, ViewChoice, ViewSearch } from './basics.js';

const PAGE = 50;
const ORDERS = [['', 'newest'], ['created', 'oldest'], ['name', 'name']];
const FILTERS = ['text', 'owner', 'tag', 'state', 'algorithm', 'mdp', 'experiment', 'where'];

/** @param {URLSearchParams} query */
export const filtersIn = (query) => Object.fromEntries(FILTERS.map((name) => [name, query.get(name)]));

/**
 * Stored things, searched, filtered, sorted and paged by the server.
 * @param {object} props
 * @param {string} props.kind the last part of the path, and the member of the answer
 * @param {URLSearchParams} props.query
 * @param {Children[]} props.head
 * @param {(item: any) => Children[]} props.row
 * @param {Children} props.empty
 * @param {string[][]} [props.orders]
 * @param {(total: number) => Children} [props.tools] for all that match
 * @param {Children} [props.children] more filters
 */
export function List({ kind, query, head, row, empty, orders = [], tools, children }) {
    const offset = offsetIn(query, 'offset');
    const filters = filtersIn(query);
    const isFiltered = Object.values(filters).some(Boolean);
    const path = withQuery(`/${kind}`, { ...filters, sort: query.get('sort'), offset, limit: PAGE });
    const { data, problem, isStale } = useLive(path);
    /** @param {string} name @param {string} label */
    const search = (name, label) => html`
        <${ViewSearch} kind=${name === 'text' ? 'grows' : 'short'} ...${{ name, label, query }} resets=${{ offset: null }} />`;
    const clear = () => changeView(Object.fromEntries([...FILTERS, 'offset'].map((name) => [name, null])));
    if (data?.total === 0 && !isFiltered && !isStale) return html`<${Empty}>${empty}<//>`;
    return html`
        <section class="card">
            <div class="row">
                ${search('text', 'Search names, ids and notes')}${search('owner', 'Owner')}${search('tag', 'Tag')}
            </div>
            <div class="row">
                ${children}
                <${ViewChoice} label="Sort by" name="sort" value=${query.get('sort') ?? ''} resets=${{ offset: null }}
                    options=${[...ORDERS, ...orders]} />
                ${isFiltered && html`<button onClick=${clear}>Clear filters</button>`}
            </div>
            ${data ? html`<${ProblemNote} problem=${problem} />` : html`<${Pending} problem=${problem} />`}
            ${data?.total === 0 && html`<${Empty}>Nothing matches.<//>`}
            ${data?.total > 0 && html`
                <div class="stack">
                    ${tools?.(data.total)}
                    <${Table} label=${kind} head=${head} rows=${data[kind].map(row)} />
                    <${Pager} name="offset" offset=${offset} size=${PAGE} total=${data.total} isStale=${isStale} />
                </div>`}
        </section>`;
}
