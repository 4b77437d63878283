/** @import {FieldEvent, Mdp, PageProps, Solution} from '../lib/types.js' */
import { Action, Downloads, Empty, Facts, HeatKey, Pager, Pending, Table } from '../components/basics.js';
import { Graph } from '../components/graph.js';
import { colouredRange, greedyChoices, GridMap, hasDrawnCells } from '../components/grid-map.js';
import { Notes } from '../components/notes.js';
import { hasMaps, StateMaps } from '../components/state-maps.js';
import { Warnings } from '../components/warnings.js';
import { call } from '../lib/api.js';
import { extent } from '../lib/colours.js';
import { mdpName, number, plural } from '../lib/format.js';
import { useApi, useLive, useMayChange } from '../lib/hooks.js';
import { changeView, go, href, shareToken, withQuery } from '../lib/router.js';
import { html, useMemo } from '../lib/ui.js';

const [PAGE, MOST_NODES, MOST_EDGES, MOST_STATES] = [12, 40, 20_000, 250_000];

/** @param {{solution: Solution, query: URLSearchParams}} props */
function StateTable({ solution: { states, values, greedy, total }, query }) {
    const [text, offset] = [query.get('state') ?? '', Number(query.get('offset'))];
    const found = useMemo(
        () => [...states.keys()].filter((i) => String(states[i]).toLowerCase().includes(text.toLowerCase())),
        [states, text],
    );
    const rows = found.slice(offset, offset + PAGE).map((i) => [states[i], number(values[i]), greedy[i] ?? 'terminal']);
    const search = (/** @type {FieldEvent} */ event) =>
        changeView({ state: event.currentTarget.value, offset: null }, { replace: true });
    return html`
        <section class="card">
            <div class="row spread">
                <h2>States</h2>
                <input type="search" aria-label="Find a state" placeholder="Find a state" value=${text} onInput=${search} />
            </div>
            ${rows.length
                ? html`<${Table} label="States" head=${['State', 'V*', 'Optimal action']} rows=${rows} />`
                : html`<${Empty}>No state matches.<//>`}
            <${Pager} name="offset" offset=${offset} size=${PAGE} total=${found.length} />
            ${total > states.length && html`
                <p class="muted small">These are the first ${number(states.length)} states.</p>`}
        </section>`;
}

/** @param {{mdp: Mdp, solution: Solution}} props */
function Drawing({ mdp, solution }) {
    const { id, grid, state_count, transition_count } = mdp;
    const isGrid = grid && (hasDrawnCells(grid) || (!hasMaps(mdp) && state_count <= MOST_STATES));
    const isGraph = !grid && state_count <= MOST_NODES && transition_count <= MOST_EDGES;
    const definition = useApi(isGraph ? `/mdps/${id}/definition` : null).data;
    const range = useMemo(() => (grid ? colouredRange(grid, solution) : extent(solution.values)), [solution]);
    return (isGraph || isGrid) && html`
        <section class="card">
            <h2>V* and the optimal policy</h2>
            ${grid && html`
                <${GridMap} label="The model as a grid" ...${{ grid, range }} values=${solution.values}
                    choices=${greedyChoices(solution)} />`}
            ${definition && html`
                <${Graph} definition=${definition} solution=${solution} />
                <p class="muted small">Thick arrows are the optimal actions' transitions.</p>`}
            <${HeatKey} label="V*" ends=${range.map(number)} />
        </section>`;
}

/** @param {PageProps} props */
export function MdpPage({ id, query }) {
    const path = `/mdps/${id}`;
    const { data: mdp, problem } = useLive(path);
    const { data: solution, problem: unsolved } = useApi(withQuery(`${path}/solution`, { limit: MOST_STATES }));
    const [mayRun, mayChange] = [useMayChange(), useMayChange(mdp)];
    if (!mdp) return html`<${Pending} problem=${problem} />`;
    const facts = [
        ['States', number(mdp.state_count)],
        ['Terminal', number(mdp.terminal_count)],
        ['Actions', number(mdp.action_count)],
        ['Transitions', number(mdp.transition_count)],
        mdp.observation_size && ['Observations', mdp.observation_names?.join(', ') ?? plural(mdp.observation_size, 'number')],
        ['γ', mdp.gamma],
        ['Starts in', mdp.initial.state_count === 1
            ? `state ${mdp.initial.states[0]}` : plural(mdp.initial.state_count, 'state')],
        ['V* at the start', number(solution?.value)],
        ['Format', mdp.format],
    ];
    // CSV has no place for observations, but a grid's coordinates need none.
    const fitsCsv = !mdp.observation_size || (mdp.grid && mdp.observation_names?.join() === 'row,column');
    const formats = { 'model.json': 'native', ...(fitsCsv && { 'model.csv': 'csv' }), 'model.npz': 'npz' };
    const paths = Object.fromEntries(
        Object.entries(formats).map(([name, format]) => [name, `${path}/definition?format=${format}`]));
    const remove = () => call('DELETE', path).then(() => go('/mdps'));
    return html`
        <div class="row spread">
            <h1>MDP ${id} · ${mdpName(mdp)}</h1>
            <div class="row">
                ${mayRun && html`<a class="button primary" href=${href('/new', { mdp: id })}>Train on it</a>`}
                ${!shareToken && html`<a class="button" href=${href('/jobs', { mdp: id })}>Its jobs</a>`}
                ${mayChange && html`<${Action} question="Delete this MDP?" run=${remove}>Delete<//>`}
            </div>
        </div>
        <${Notes} path=${path} record=${mdp} />
        <${Warnings} label="Remarks on this model" sentences=${mdp.remarks} />
        <section class="card"><${Facts} facts=${facts.filter(Boolean)} /></section>
        ${hasMaps(mdp) && !unsolved && html`
            <section class="card">
                <h2>V* and the optimal action, by observation</h2>
                <${StateMaps} path="${path}/map" ...${{ mdp, query }} />
            </section>`}
        ${solution
            ? html`
                <div class="columns"><${Drawing} ...${{ mdp, solution }} /><${StateTable} ...${{ solution, query }} /></div>`
            : html`<${Pending} problem=${unsolved} />`}
        <${Downloads} prefix="mdp-${id}" paths=${paths} />`;
}
