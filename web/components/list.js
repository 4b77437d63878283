/** @import {Children, FieldEvent} from '../lib/types.js' */
import { useLive } from '../lib/hooks.js';
import { changeView, withQuery } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { Empty, Pager, Pending, Table, ViewChoice } from './basics.js';

const PAGE = 50;
const ORDERS = [['', 'newest'], ['created', 'oldest'], ['name', 'name']];
const FILTERS = ['text', 'owner', 'tag', 'state', 'algorithm', 'mdp', 'experiment'];

/**
 * Stored things, searched, filtered, sorted and paged by the server.
 * @param {object} props
 * @param {string} props.kind the last part of the path, and the member of the answer
 * @param {URLSearchParams} props.query
 * @param {Children[]} props.head
 * @param {(item: any) => Children[]} props.row
 * @param {Children} props.empty
 * @param {string[][]} [props.orders]
 * @param {Children} [props.children] more filters
 */
export function List({ kind, query, head, row, empty, orders = [], children }) {
    const offset = Number(query.get('offset'));
    const filters = Object.fromEntries(FILTERS.map((name) => [name, query.get(name)]));
    const isFiltered = Object.values(filters).some(Boolean);
    const path = withQuery(`/${kind}`, { ...filters, sort: query.get('sort'), offset, limit: PAGE });
    const { data, problem, isStale } = useLive(path);
    /** @param {string} name @param {string} label */
    const search = (name, label) => html`
        <input type="search" class=${name === 'text' ? 'grows' : 'short'} aria-label=${label} placeholder=${label}
            value=${query.get(name) ?? ''} onInput=${(/** @type {FieldEvent} */ event) =>
                changeView({ [name]: event.currentTarget.value, offset: null }, { replace: true })} />`;
    const clear = () => changeView(Object.fromEntries([...FILTERS, 'offset'].map((name) => [name, null])));
    if (data?.total === 0 && !isFiltered && !isStale) return html`<${Empty}>${empty}<//>`;
    return html`
        <section class="card">
            <div class="row">
                ${search('text', 'Search names, notes and tags')}${search('owner', 'Owner')}${search('tag', 'Tag')}
                ${children}
                <${ViewChoice} label="Sort by" name="sort" value=${query.get('sort') ?? ''} resets=${{ offset: null }}
                    options=${[...ORDERS, ...orders]} />
                ${isFiltered && html`<button onClick=${clear}>Clear filters</button>`}
            </div>
            ${!data && html`<${Pending} problem=${problem} />`}
            ${data?.total === 0 && html`<${Empty}>Nothing matches.<//>`}
            ${data?.total > 0 && html`
                <${Table} label=${kind} head=${head} rows=${data[kind].map(row)} />
                <${Pager} name="offset" offset=${offset} size=${PAGE} total=${data.total} />`}
        </section>`;
}
