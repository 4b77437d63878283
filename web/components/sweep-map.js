/** @import {Row} from './comparison.js' */
import { extent, heat, shareOf } from '../lib/colours.js';
import { number, setting, shortField } from '../lib/format.js';
import { href } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { HeatKey, Table, ViewChoice } from './basics.js';

/** @type {Map<string, (row: Row) => number | null>} */
const SCORES = new Map([
    ['mean final gap', (/** @type {Row} */ row) => row.gap.mean],
    ['share that reached ε', (row) => (row.reached + row.unreached ? row.reached / (row.reached + row.unreached) : null)],
    ['median steps to ε', (row) => row.steps_to_epsilon.median],
    ['median interactions to ε', (row) => row.interactions_to_epsilon.median],
]);

/** A heat map of jobs that differ in two fields. @param {{rows: Row[], fields: string[], query: URLSearchParams}} props */
export function SweepMap({ rows, fields, query }) {
    const [name, score] = [...SCORES].find(([key]) => key === query.get('score')) ?? [...SCORES][0];
    const keyOf = (/** @type {Row} */ row, /** @type {number} */ i) => JSON.stringify(row.differs[fields[i]]);
    const [downs, acrosses] = [0, 1].map((i) => [...new Set(rows.map((row) => keyOf(row, i)))].sort((a, b) => +a - +b));
    const range = extent(rows.map(score));
    const scale = range[0] > 0 && range[1] > 100 * range[0] ? Math.log : Number;
    /** @param {Row} [row] */
    const cell = (row) => {
        const value = row ? score(row) : null;
        if (!row || value === null) return html`<span class="heat-cell muted">–</span>`;
        const { fill, ink } = heat(shareOf([scale(range[0]), scale(range[1])], scale(value)));
        return html`
            <a class="heat-cell" href=${href(`/jobs/${row.job}`)}
                style=${{ background: fill, color: ink }}>${number(value)}</a>`;
    };
    const corner = html`${shortField(fields[1])} →<br />${shortField(fields[0])} ↓`;
    const cells = downs.map((down) => [
        setting(JSON.parse(down)),
        ...acrosses.map((across) => cell(rows.find((row) => keyOf(row, 0) === down && keyOf(row, 1) === across))),
    ]);
    return html`
        <section class="card sweep">
            <div class="row spread">
                <h2>Sweep</h2>
                <${ViewChoice} label="Colour by" name="score" value=${name} options=${[...SCORES.keys()]} />
            </div>
            <${Table} label="Heat map" rows=${cells}
                head=${[corner, ...acrosses.map((key) => setting(JSON.parse(key)))]} />
            ${range[0] <= range[1] && html`
                <${HeatKey} label=${scale === Number ? name : `${name}, log scale`} range=${range} />`}
        </section>`;
}
