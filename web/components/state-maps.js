// A policy and the optimum as maps over two dimensions of the observations. The server makes the cells.
/** @import {Cell, Children, MapAxis, Mdp, Numbers, StateMap} from '../lib/types.js' */
import { categoryColour, extent, heat, LOSS, lossRange, shareOf, VIRIDIS } from '../lib/colours.js';
import { NO_VALUE, number, percent, plural, rounded } from '../lib/format.js';
import { useApi } from '../lib/hooks.js';
import { shareToken, withQuery } from '../lib/router.js';
import { html, useMemo, useState } from '../lib/ui.js';
import { HeatKey, Pending } from './basics.js';
import { CellMap } from './cell-map.js';
import { hasDrawnCells } from './grid-map.js';
import { MapControls, mapView } from './map-controls.js';

/** @typedef {{colour: (value: number) => string, text: (value: number) => string, key: Children}} Scale */

const MOST_KEYED_ACTIONS = 12;

/** A small grid's own picture has all that maps of its rows and columns would show. @param {Mdp} mdp */
export const hasMaps = ({ observation_size: size = 0, grid }) => size > (grid && hasDrawnCells(grid) ? 2 : 1);

/** @param {[number, number]} range @param {(value: number) => string} text @returns {Scale} */
const heatScale = (range, text, ramp = VIRIDIS) => ({
    colour: (value) => heat(shareOf(range, value), ramp).fill,
    text,
    key: range[0] <= range[1] && html`<${HeatKey} ends=${range.map(text)} ramp=${ramp} />`,
});

/** @param {StateMap} map @param {Mdp} mdp @returns {Scale} */
function actionScale({ actions, action = [], optimal_action: optimal }, { grid }) {
    const shown = new Set([...action, ...optimal].flat());
    const used = [...actions.keys()].filter((i) => shown.has(i));
    const colour = (/** @type {number} */ i) => categoryColour(i, actions.length);
    const text = (/** @type {number} */ i) => grid?.moves?.[Number(actions[i])] ?? String(actions[i]);
    const key = html`
        <ul class="legend">
            ${used.slice(0, MOST_KEYED_ACTIONS).map((i) => html`
                <li><i class="swatch" style=${{ background: colour(i) }} /><span>${text(i)}</span></li>`)}
            ${used.length > MOST_KEYED_ACTIONS && html`<li>+${number(used.length - MOST_KEYED_ACTIONS)}</li>`}
        </ul>`;
    return { colour, text, key };
}

/** In pairs that share a scale or a subject. @param {StateMap} map @param {Mdp} mdp @param {number} [epsilon] */
function panelsOf(map, mdp, epsilon) {
    /** Walls and ends get no colour, as on a grid. @param {Numbers[]} [cells] */
    const open = (cells) => cells?.map((row, j) => row.map((cell, i) => (map.optimal_action[j][i] === null ? null : cell)));
    const [value, optimal] = [open(map.value), open(map.optimal_value)];
    const values = heatScale(extent([value ?? [], optimal ?? []].flat(2)), number);
    const actions = actionScale(map, mdp);
    const losses = heatScale(lossRange(map.loss?.flat() ?? [], epsilon), number, LOSS);
    return [
        { title: 'Value', cells: value, ...values },
        { title: 'V*', cells: optimal, ...values },
        { title: 'Likeliest action', cells: map.action, ...actions },
        { title: 'Optimal action', cells: map.optimal_action, ...actions },
        { title: 'Loss, V* − value', cells: open(map.loss), ...losses },
        { title: "Likeliest action's probability", cells: map.action_probability, ...heatScale([0, 1], percent) },
    ].filter(({ cells }) => cells);
}

/** @param {MapAxis} axis @param {number} cell */
function spanText({ name, edges }, cell) {
    const [low, high] = [edges[cell], edges[cell + 1]];
    const isWhole = high - low === 1 && Number.isInteger(low + 0.5);
    return `${name} ${isWhole ? low + 0.5 : `${rounded(low, 3)} to ${rounded(high, 3)}`}`;
}

/** @param {{map: StateMap, mdp: Mdp, epsilon?: number}} props */
function Panels({ map, mdp, epsilon }) {
    const { x, y, states } = map;
    const [last, setPointed] = useState(/** @type {Cell | undefined} */ (undefined));
    const panels = useMemo(() => panelsOf(map, mdp, epsilon), [map]);
    const pointed = last && last[0] < states[0].length && last[1] < states.length ? last : undefined;
    const pick = (/** @type {Numbers[] | undefined} */ cells) => (pointed && cells?.[pointed[1]][pointed[0]]) ?? null;
    /** @param {typeof panels[0]} panel */
    const reading = ({ cells, text }) => {
        const value = pick(cells);
        if (value !== null) return text(value);
        if (!pick(states)) return null;
        return pick(map.optimal_action) === null ? 'terminal' : NO_VALUE;
    };
    return html`
        <p class="small map-place ${pointed ? '' : 'muted'}" role="status">
            ${pointed
                ? `${spanText(x, pointed[0])}, ${spanText(y, pointed[1])}: ${plural(pick(states) ?? 0, 'state')}`
                : 'Point at a map to read its values.'}
        </p>
        <div class="maps ${panels.length === 6 ? 'six' : ''}">
            ${panels.map((panel) => html`
                <${CellMap} key=${panel.title} ...${{ x, y, pointed }} title=${panel.title} cells=${panel.cells}
                    colour=${panel.colour} reading=${reading(panel)} onPoint=${setPointed}>${panel.key}<//>`)}
        </div>`;
}

/**
 * @param {object} props
 * @param {Mdp} props.mdp
 * @param {string} props.path of a job's map or an MDP's
 * @param {URLSearchParams} props.query
 * @param {Record<string, unknown>} [props.policy] which of a job's
 * @param {number} [props.epsilon]
 * @param {unknown} [props.version]
 */
export function StateMaps({ mdp, path, query, policy, epsilon, version }) {
    const view = mapView(mdp, query);
    const { data, problem, isStale } = useApi(withQuery(path, { ...view, ...policy }), version);
    // A generator's description says what its actions are.
    const generator = useApi(mdp.generator && !shareToken ? '/generators' : null).data?.generators
        .find((/** @type {{name: string}} */ { name }) => name === mdp.generator);
    const isShared = data?.states.some((/** @type {number[]} */ row) => row.some((count) => count > 1));
    const notes = [
        generator?.description,
        isShared && 'A cell of several states has their mean, and the action that is likeliest among them.',
        'Where actions tie, one of them stands for the optimal ones.',
    ];
    return html`
        <${MapControls} mdp=${mdp} view=${view} through=${data?.through} />
        <div class="stack" aria-busy=${Boolean(isStale)}>
            ${data ? html`<${Panels} map=${data} ...${{ mdp, epsilon }} />` : html`<${Pending} problem=${problem} />`}
        </div>
        <p class="muted small">${notes.filter(Boolean).join(' ')}</p>`;
}
