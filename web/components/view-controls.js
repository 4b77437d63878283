// The axes and the zoom of a page's charts, which the URL holds.
/** @import {Children} from '../lib/types.js' */
import { changeView } from '../lib/router.js';
import { counts } from '../lib/spec.js';
import { html } from '../lib/ui.js';
import { ViewChoice } from './basics.js';

const AXES = ['steps', 'interactions', 'epochs', 'seconds'];
const SCALES = ['linear', 'log'];
const UNZOOMED = { from: null, to: null };

/** @param {URLSearchParams} query */
export function chartView(query) {
    const [from, to] = ['from', 'to'].map((name) => Number(query.get(name)));
    return {
        logX: query.get('x') === 'log',
        logY: query.get('y') !== 'linear',
        xRange: from < to ? /** @type {[number, number]} */ ([from, to]) : undefined,
        /** @param {number} [start] @param {number} [end] */
        onZoom: (start, end) => changeView({ from: start, to: end }),
    };
}

/** @param {{query: URLSearchParams, axis: string, specs?: any[], children?: Children}} props */
export const ViewControls = ({ query, axis, specs, children }) => html`
    <div class="row">
        ${children}
        <${ViewChoice} label="Over" name="axis" value=${axis} resets=${UNZOOMED}
            options=${AXES.filter((name) => name === axis || !specs || specs.some((spec) => counts(spec, name)))} />
        <${ViewChoice} label="x scale" name="x" value=${query.get('x') ?? 'linear'} options=${SCALES} />
        <${ViewChoice} label="Gap scale" name="y" value=${query.get('y') ?? 'log'} options=${SCALES} />
        ${query.has('to')
            ? html`<button onClick=${() => changeView(UNZOOMED)}>Reset zoom</button>`
            : html`<span class="muted small wide-only">Drag across a chart to zoom.</span>`}
    </div>`;
