// The axes and the zoom of a page's charts, which the URL holds.
import { changeView } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { ViewChoice } from './basics.js';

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

/** @param {{query: URLSearchParams, axis: string, children?: import('../lib/types.js').Children}} props */
export const ViewControls = ({ query, axis, children }) => html`
    <div class="row">
        ${children}
        <${ViewChoice} label="Over" name="axis" value=${axis} resets=${UNZOOMED}
            options=${['steps', 'interactions', 'epochs', 'seconds']} />
        <${ViewChoice} label="x scale" name="x" value=${query.get('x') ?? 'linear'} options=${SCALES} />
        <${ViewChoice} label="Gap scale" name="y" value=${query.get('y') ?? 'log'} options=${SCALES} />
        ${query.has('to')
            ? html`<button onClick=${() => changeView(UNZOOMED)}>Reset zoom</button>`
            : html`<span class="muted small wide-only">Drag across a chart to zoom.</span>`}
    </div>`;
