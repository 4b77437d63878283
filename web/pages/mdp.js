/** @import {Definition, Generator, Job, Label, Mdp, PageProps, Solution} from '../lib/types.js' */
import { Action, Downloads, Empty, Facts, HeatKey, Pager, Pending, Table, ViewSearch } from '../components/basics.js';
import { Graph } from '../components/graph.js';
import { colouredRange, evenChoices, GridMap, hasDrawnCells } from '../components/grid-map.js';
import { Notes } from '../components/notes.js';
import { hasMaps, StateMaps } from '../components/state-maps.js';
import { Warnings } from '../components/warnings.js';
import { call } from '../lib/api.js';
import { extent } from '../lib/colours.js';
import { jobName, mdpName, number, plural, setting, tieText } from '../lib/format.js';
import { useApi, useLive, useMayChange, useSession } from '../lib/hooks.js';
import { labelOf } from '../lib/labels.js';
import { hasKnownQ, optimalActions, optimalQ } from '../lib/ties.js';
import { go, href, offsetIn, shareToken, withQuery } from '../lib/router.js';
import { html, useMemo, useState } from '../lib/ui.js';

const [PAGE, MOST_NODES, MOST_EDGES, MOST_STATES, MOST_NAMED_JOBS] = [12, 40, 20_000, 250_000, 10];

/** @typedef {{mdp: Mdp, solution: Solution, query: URLSearchParams}} Solved */

/** @param {Solved & {optimal: Label[][]}} props */
function StateTable({ solution: { states, values, total }, optimal, query }) {
    const [text, offset] = [query.get('state') ?? '', offsetIn(query, 'offset')];
    const found = useMemo(
        () => [...states.keys()].filter((i) => String(states[i]).toLowerCase().includes(text.toLowerCase())),
        [states, text],
    );
    const rows = found.slice(offset, offset + PAGE).map((i) => [states[i], number(values[i]), tieText(optimal[i]) || 'terminal']);
    return html`
        <section class="card">
            <div class="row spread">
                <h2>States</h2>
                <${ViewSearch} label="Find a state" name="state" query=${query} resets=${{ offset: null }} />
            </div>
            ${rows.length
                ? html`<${Table} label="States" head=${['State', 'V*', 'Optimal action']} rows=${rows} />`
                : html`<${Empty}>No state matches.<//>`}
            <${Pager} name="offset" offset=${offset} size=${PAGE} total=${found.length} />
            ${total > states.length && html`
                <p class="muted small">These are the first ${number(states.length)} states.</p>`}
        </section>`;
}

/** @param {Solved & {definition?: Definition, optimal: Label[][]}} props */
function Drawing({ mdp, solution, definition, optimal }) {
    const { grid, state_count, transition_count } = mdp;
    const isGrid = grid && (hasDrawnCells(grid) || (!hasMaps(mdp) && state_count <= MOST_STATES));
    const isGraph = !grid && state_count <= MOST_NODES && transition_count <= MOST_EDGES;
    const range = useMemo(() => (grid ? colouredRange(grid, solution) : extent(solution.values)), [solution]);
    return (isGraph || isGrid) && html`
        <section class="card">
            <h2>V* and the optimal policy</h2>
            ${grid && html`
                <${GridMap} label="The model as a grid" ...${{ grid, range }} values=${solution.values}
                    choices=${evenChoices(optimal)} />`}
            ${isGraph && html`
                <${Graph} ...${{ definition, solution, optimal }} />
                <p class="muted small">Thick arrows belong to optimal actions, ties included. Point at one for its actions.</p>`}
            <${HeatKey} label="V*" ends=${range.map(number)} />
        </section>`;
}

/** @param {Solved} props */
function Optimum({ mdp, solution, query }) {
    const { data: definition, problem } = useApi(hasKnownQ(mdp) ? `/mdps/${mdp.id}/definition` : null);
    const optimal = useMemo(
        () => optimalActions(solution, definition && optimalQ(definition, solution, mdp.gamma)),
        [solution, definition],
    );
    if (hasKnownQ(mdp) && !definition) return html`<${Pending} problem=${problem} />`;
    const shown = { mdp, solution, query, definition, optimal };
    return html`<div class="columns"><${Drawing} ...${shown} /><${StateTable} ...${shown} /></div>`;
}

/** A map is a list of rows, or a text. @param {unknown} value */
function parameterText(value) {
    const lines = [value].flat();
    const isMap = lines.length > 0 && lines.every((line) => typeof line === 'string' && /^[S.#FHG\s]+$/.test(line));
    return isMap ? html`<pre class="scrolls" tabindex="0">${lines.join('\n')}</pre>` : setting(value);
}

/** @param {{mdp: Mdp}} props */
function Origin({ mdp: { id, generator: name, params = {} } }) {
    /** @type {Generator[]} */
    const generators = useApi(shareToken ? null : '/generators').data?.generators ?? [];
    const generator = generators.find((each) => each.name === name);
    const label = (/** @type {string} */ key) => labelOf(generator?.params.find((field) => field.name === key) ?? { name: key });
    return html`
        <section class="card">
            <div class="row spread">
                <h2>Generated: ${generator?.title ?? labelOf({ name })}</h2>
                ${useMayChange() && html`<a class="button" href=${href('/mdps', { generator: name, from: id })}>Generate again</a>`}
            </div>
            <${Facts} facts=${Object.entries(params).map(([key, value]) => [label(key), parameterText(value)])} />
        </section>`;
}

/** Why an MDP was not deleted, for as long as that holds. @param {{id: number}} props */
function InUse({ id }) {
    const { user } = useSession().server;
    const { data } = useLive(withQuery('/jobs', { mdp: id, limit: MOST_NAMED_JOBS }));
    return data?.total > 0 && html`
        <div class="problem" role="alert">
            It cannot be deleted before <a href=${href('/jobs', { mdp: id })}>its ${plural(data.total, 'job')}</a>:
            <ul>
                ${data.jobs.map((/** @type {Job} */ job) => html`
                    <li>
                        <a href=${href(`/jobs/${job.id}`)}>${job.id} · ${jobName(job)}</a>
                        , ${job.owner === user ? 'yours' : `which ${job.owner} or an admin can delete`}
                    </li>`)}
                ${data.total > data.jobs.length && html`<li>and ${number(data.total - data.jobs.length)} more</li>`}
            </ul>
        </div>`;
}

/** @param {PageProps} props */
export function MdpPage({ id, query }) {
    const path = `/mdps/${id}`;
    const { data: mdp, problem } = useLive(path);
    const { data: solution, problem: unsolved } = useApi(withQuery(`${path}/solution`, { limit: MOST_STATES }));
    const [mayRun, mayChange] = [useMayChange(), useMayChange(mdp)];
    const [isRefused, setRefused] = useState(false);
    if (!mdp) return html`<${Pending} problem=${problem} />`;
    const facts = [
        ['States', number(mdp.state_count)],
        ['Terminal', number(mdp.terminal_count)],
        ['Actions', number(mdp.action_count)],
        ['Transitions', number(mdp.transition_count)],
        mdp.observation_size && ['Observations', mdp.observation_names?.join(', ') ?? plural(mdp.observation_size, 'number')],
        ['γ', setting(mdp.gamma)],
        ['Starts in', mdp.initial.state_count === 1
            ? `state ${mdp.initial.states[0]}` : plural(mdp.initial.state_count, 'state')],
        ['V* at the start', number(solution?.value)],
        !mdp.generator && ['Format', mdp.format],
    ];
    // CSV has no place for observations, but a grid's coordinates need none.
    const fitsCsv = !mdp.observation_size || (mdp.grid && mdp.observation_names?.join() === 'row,column');
    const formats = { 'model.json': 'native', ...(fitsCsv && { 'model.csv': 'csv' }), 'model.npz': 'npz' };
    const paths = Object.fromEntries(
        Object.entries(formats).map(([name, format]) => [name, `${path}/definition?format=${format}`]));
    const remove = () => call('DELETE', path).then(
        () => go('/mdps'),
        (refusal) => (refusal.status === 409 ? setRefused(true) : Promise.reject(refusal)),
    );
    return html`
        <div class="row spread">
            <h1>MDP ${id} · ${mdpName(mdp)}</h1>
            <div class="row">
                ${mayRun && html`<a class="button primary" href=${href('/new', { mdp: id })}>Train on it</a>`}
                ${!shareToken && html`<a class="button" href=${href('/jobs', { mdp: id })}>Its jobs</a>`}
                ${mayChange && html`<${Action} question="Delete this MDP?" run=${remove}>Delete<//>`}
            </div>
        </div>
        ${isRefused && html`<${InUse} id=${id} />`}
        <${Notes} path=${path} record=${mdp} />
        <${Warnings} label="Remarks on this model" sentences=${mdp.remarks} />
        <section class="card"><${Facts} facts=${facts.filter(Boolean)} /></section>
        ${mdp.generator && html`<${Origin} mdp=${mdp} />`}
        ${hasMaps(mdp) && !unsolved && html`
            <section class="card">
                <h2>V* and the optimal action, by observation</h2>
                <${StateMaps} path="${path}/map" ...${{ mdp, query }} />
            </section>`}
        ${solution ? html`<${Optimum} ...${{ mdp, solution, query }} />` : html`<${Pending} problem=${unsolved} />`}
        <${Downloads} prefix="mdp-${id}" paths=${paths} />`;
}
