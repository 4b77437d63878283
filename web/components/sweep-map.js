/** @import {Row} from '../lib/types.js' */
import { logAxis } from '../lib/axes.js';
import { extent, heat, shareOf } from '../lib/colours.js';
import { distinct, settingOf } from '../lib/comparison.js';
import { NO_VALUE, number, percent } from '../lib/format.js';
import { fieldLabel } from '../lib/labels.js';
import { href } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { HeatKey, Table, ViewChoice } from './basics.js';

/**
 * @typedef {object} Score
 * @property {string} name
 * @property {(row: Row) => number | null} of
 * @property {boolean} [isShare] a larger share is better, and of anything else, less
 * @property {boolean} [isOfGap] so a job with a policy that does not end has none
 * @property {(row: Row) => string} [remark]
 */

/** Rounding is no reason to call one job better. @param {Row} row */
const resolvedGap = ({ gap: { mean }, resolution }) => (mean !== null && mean <= (resolution ?? 0) ? 0 : mean);
const closedText = (/** @type {Row} */ row) => `closed ${percent(row.closed.mean)}`;
const gapText = (/** @type {Row} */ row) => `gap ${number(row.gap.mean)}`;
const reachedText = (/** @type {Row} */ row) =>
    `${number(row.reached)} of ${number(row.reached + row.unreached)} reached`;

/** @type {Score[]} */
const SCORES = [
    { name: 'mean final gap', of: resolvedGap, isOfGap: true, remark: closedText },
    { name: 'share of the gap closed', of: (row) => row.closed.mean, isShare: true, isOfGap: true, remark: gapText },
    { name: 'share that ends within ε', of: (row) => (row.seeds ? row.within / row.seeds : null), isShare: true },
    {
        name: 'share that reached ε',
        of: ({ reached, unreached }) => (reached + unreached ? reached / (reached + unreached) : null),
        isShare: true,
    },
    { name: 'median steps to ε', of: (row) => row.steps_to_epsilon.median, remark: reachedText },
    {
        name: 'median interactions to ε',
        of: (row) => row.interactions_to_epsilon.median,
        remark: (row) => (row.interactions_used === null ? 'not sampled' : reachedText(row)),
    },
];

/** Bright is better for every score. @param {Score} score @param {number[]} values */
function scaleOf({ isShare }, values) {
    const [least, most] = extent(values);
    const isLog = !isShare && most > 100 * extent(values.filter((value) => value > 0))[0];
    const place = isLog ? logAxis(values).place : (/** @type {number} */ value) => value;
    const range = extent([least, most].map(place));
    /** @param {number} value */
    const colour = (value) => {
        // Equal values have no order, but a share still says how good they are.
        if (isShare) return heat(least < most ? shareOf(range, value) : value);
        return heat(1 - shareOf(range, place(value)));
    };
    return { colour, isLog, worst: isShare ? least : most, best: isShare ? most : least };
}

/** A field's values, numbers in order, with their titles. @param {Row[]} rows @param {string} field */
function headings(rows, field) {
    const values = [...new Map(rows.map((row) => [JSON.stringify(row.differs[field]), row]))];
    const rank = (/** @type {Row} */ { differs: { [field]: value } }) => (typeof value === 'number' ? value : Number.MAX_VALUE);
    values.sort(([, a], [, b]) => rank(a) - rank(b));
    const titles = distinct(values.map(([, row]) => settingOf(field, row, rows)), (i) => String(i + 1));
    return values.map(([key], i) => ({
        title: titles[i],
        has: (/** @type {Row} */ row) => JSON.stringify(row.differs[field]) === key,
    }));
}

/** A heat map of jobs that differ in two fields. @param {{rows: Row[], fields: string[], query: URLSearchParams}} props */
export function SweepMap({ rows, fields, query }) {
    // The gaps of different problems are on different scales.
    const usual = SCORES[new Set(rows.map((row) => row.uniform_gap).filter((gap) => gap !== null)).size > 1 ? 1 : 0];
    const score = SCORES.find(({ name }) => name === query.get('score')) ?? usual;
    const text = score.isShare ? percent : number;
    const finalScore = (/** @type {Row} */ row) => (row.state === 'succeeded' ? score.of(row) : null);
    const values = rows.flatMap((row) => finalScore(row) ?? []);
    const { colour, isLog, worst, best } = scaleOf(score, values);
    /** @param {Row} row */
    const cell = (row) => {
        const value = finalScore(row);
        const isEndless = score.isOfGap && row.without_value > 0 && score.of(row) === null;
        const paint = value === null ? undefined : { background: colour(value).fill, color: colour(value).ink };
        return html`
            <a class="heat-cell ${paint ? '' : 'unscored'}" href=${href(`/jobs/${row.job}`)} style=${paint}>
                ${isEndless ? NO_VALUE : text(score.of(row))}
                ${' '}<small>${row.state !== 'succeeded' ? row.state : isEndless ? 'it does not end' : score.remark?.(row)}</small>
            </a>`;
    };
    const [downs, acrosses] = fields.map((field) => headings(rows, field));
    const corner = html`${fieldLabel(fields[1])} →<br />${fieldLabel(fields[0])} ↓`;
    const cells = downs.map((down) => [
        down.title,
        ...acrosses.map((across) => rows.filter(down.has).filter(across.has).map(cell)),
    ]);
    return html`
        <section class="card sweep">
            <div class="row spread">
                <h2>Sweep</h2>
                <${ViewChoice} label="Colour by" name="score" value=${score.name}
                    options=${SCORES.map(({ name }) => name)} />
            </div>
            <${Table} label="Heat map" isMatrix rows=${cells} head=${[corner, ...acrosses.map(({ title }) => title)]} />
            ${values.some((value) => value !== best) && html`
                <${HeatKey} label="${score.name}${isLog ? ', log scale' : ''}"
                    ends=${[`worse ${text(worst)}`, `${text(best)} better`]} />`}
        </section>`;
}
