// The dimensions that maps are drawn over, and what becomes of the others. The URL holds them.
/** @import {FieldEvent, Mdp} from '../lib/types.js' */
import { extent } from '../lib/colours.js';
import { number } from '../lib/format.js';
import { useApi } from '../lib/hooks.js';
import { changeView, withQuery } from '../lib/router.js';
import { html, useMemo, useState } from '../lib/ui.js';
import { ProblemNote, ViewChoice } from './basics.js';

/** @typedef {{x: number, y: number, at: string | null}} View */

/** Moving a slice takes every state's observation. */
const MOST_NUMBERS = 1_000_000;

/** @param {Mdp} mdp @returns {string[]} */
const namesOf = ({ observation_names: names, observation_size: length }) =>
    names ?? Array.from({ length }, (_, i) => `observation ${i}`);

/** A grid lies as it does in its own picture. @param {Mdp} mdp @param {URLSearchParams} query @returns {View} */
export function mapView(mdp, query) {
    const names = namesOf(mdp);
    const onGrid = ['column', 'row'].map((name) => names.indexOf(name));
    const usual = onGrid.includes(-1) ? [names.length - 2, names.length - 1] : onGrid;
    const chosen = ['across', 'up'].map((name) => Number(query.get(name) ?? NaN));
    const [x, y] = chosen.every((i) => i in names) && chosen[0] !== chosen[1] ? chosen : usual;
    return { x, y, at: query.get('at') };
}

/**
 * Of the states that have a given coordinate, the one nearest to a point.
 * @param {number[][]} observations @param {number[][]} levels each dimension's coordinates
 * @param {number[]} point @param {number} dimension @param {number} coordinate
 */
function nearestState(observations, levels, point, dimension, coordinate) {
    const spans = levels.map(extent).map(([low, high]) => high - low || 1);
    const distances = observations.map((observation) =>
        (observation[dimension] === coordinate
            ? observation.reduce((sum, value, i) => sum + ((value - point[i]) / spans[i]) ** 2, 0)
            : Infinity));
    return distances.indexOf(extent(distances)[0]);
}

/** Where a slice lies, and on request a slider for each dimension. @param {{mdp: Mdp, view: View, through: number[]}} props */
function Slice({ mdp, view, through }) {
    const [isMoving, setMoving] = useState(false);
    const { data, problem } = useApi(isMoving ? withQuery(`/mdps/${mdp.id}/observations`, { limit: mdp.state_count }) : null);
    /** @type {number[][] | undefined} */
    const observations = data?.observations;
    const names = namesOf(mdp);
    const levels = useMemo(
        () => observations && names.map((_, i) => [...new Set(observations.map((each) => each[i]))].sort((a, b) => a - b)),
        [observations],
    );
    const others = [...names.keys()].filter((i) => i !== view.x && i !== view.y);
    if (!observations || !levels) {
        return html`
            <span class="small">The slice is at ${others.map((i) => `${names[i]} = ${number(through[i])}`).join(', ')}</span>
            ${mdp.state_count * names.length <= MOST_NUMBERS && html`
                <span class="small"><button disabled=${isMoving} onClick=${() => setMoving(true)}>Move the slice</button></span>`}
            <${ProblemNote} problem=${problem} />`;
    }
    const point = observations[Number(view.at ?? NaN)] ?? through;
    /** @param {number} i @param {FieldEvent} event */
    const slide = (i, { currentTarget: { valueAsNumber } }) =>
        changeView({ at: nearestState(observations, levels, point, i, levels[i][valueAsNumber]) }, { replace: true });
    return others.map((i) => html`
        <label class="inline" key=${i}>
            <span>${names[i]}</span>
            <input type="range" min="0" max=${levels[i].length - 1} value=${levels[i].indexOf(point[i])}
                onInput=${(/** @type {FieldEvent} */ event) => slide(i, event)} />
            <output>${number(point[i])}</output>
        </label>`);
}

/** @param {{mdp: Mdp, view: View, through?: number[] | null}} props */
export function MapControls({ mdp, view, through }) {
    const { x, y, at } = view;
    const names = namesOf(mdp);
    /** Choosing the other axis's dimension swaps the two. @param {string} label @param {number} own @param {number} other */
    const axis = (label, own, other) => {
        /** @param {FieldEvent} event */
        const choose = ({ currentTarget: { value } }) => {
            const pair = [value, Number(value) === other ? own : other];
            changeView(own === x ? { across: pair[0], up: pair[1] } : { across: pair[1], up: pair[0] });
        };
        return html`
            <label class="inline">
                <span>${label}</span>
                <select aria-label=${label} value=${own} onChange=${choose}>
                    ${names.map((name, i) => html`<option value=${i}>${name}</option>`)}
                </select>
            </label>`;
    };
    // Unless it is told a state, the server slices only where the states form a full grid.
    const isMean = at === 'mean' || (at === null && through === null);
    const slice = at === 'mean' ? '' : at ?? (isMean ? '0' : '');
    return html`
        <div class="row">
            ${axis('x axis', x, y)}${axis('y axis', y, x)}
            ${names.length > 2 && html`
                <${ViewChoice} label="Other dimensions" name="at" value=${isMean ? 'mean' : slice}
                    options=${[[slice, 'a slice'], ['mean', 'their mean']]} />`}
        </div>
        ${names.length > 2 && through && !isMean && html`<div class="row"><${Slice} ...${{ mdp, view, through }} /></div>`}`;
}
