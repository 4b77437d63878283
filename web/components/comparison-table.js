/** @import {Children, Row} from '../lib/types.js' */
import { number, percent, setting, withoutValue } from '../lib/format.js';
import { fieldLabel } from '../lib/labels.js';
import { href } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { Facts, State, Table, ViewChoice } from './basics.js';

/** @typedef {[string, (row: Row, i: number) => Children]} Column */

/** These change the method, so a table shows them wherever they differ, whoever chose them. */
const METHOD_FIELDS = ['update', 'optimizer.kind', 'carry_over', 'paired'];
/** What a gap is measured against. */
const YARDSTICKS = [['V*', 'optimal_value'], ['ε', 'epsilon']];
const KEY = `“Ends within ε” and the final gap are those of the policies that ended runs returned. “Ever reached ε” also
    counts runs that left it again. “Gap closed” is 0% for the uniform policy and 100% for an optimal one. Under a mean
    is its confidence interval, and under a median its quartiles, or only the lower one where too few runs reached ε.
    “Beats baseline” is the chance that a seed ends with a smaller gap than one of the baseline's, or of its
    counterpart's on the same MDP, discount and horizon.`;

/** @param {Children} main @param {Children} detail */
const stacked = (main, detail) => html`${main}${detail && html`<br /><small class="muted">${detail}</small>`}`;

/** @param {number | null} middle @param {number | null} low @param {number | null} high */
const spread = (middle, low, high) =>
    stacked(number(middle), number(low) !== number(high) && `${number(low)} to ${number(high)}`);

/** @param {Row} row */
const gapCell = ({ gap, seeds, without_value: count }) =>
    (count ? html`<span class="wraps">${withoutValue(count, seeds)}</span>` : spread(gap.mean, gap.ci_low, gap.ci_high));

/** @param {Row} row */
const stateCell = ({ state, spec, stop_reasons: reasons }) => html`
    <${State} state=${state} spec=${spec} />
    ${Object.entries(reasons).map(([reason, count]) => html`
        <br /><small class=${['stalled', 'precision'].includes(reason) ? 'bad' : 'muted'}>
            ${reason}${(count > 1 || Object.keys(reasons).length > 1) && ` ×${number(count)}`}
        </small>`)}`;

/** @param {Row} row @param {string} cost */
function costCell(row, cost) {
    const { median, q25, q75 } = row[`${cost}_to_epsilon`];
    if (row[`${cost}_used`] === null) return '–';
    if (median === null) return html`<span class="muted">not reached</span>`;
    return q75 === null ? stacked(number(median), `from ${number(q25)}`) : spread(median, q25, q75);
}

/** @param {Row} row @param {number} chosen */
function baselineCell({ job, baseline, beats_baseline: chance }, chosen) {
    if (baseline === null) return html`<span class="muted">none</span>`;
    return job === baseline ? 'baseline' : stacked(percent(chance), baseline !== chosen && `job ${baseline}`);
}

/**
 * @param {object} props
 * @param {{fields: string[], baseline: number, metric: string}} props.comparison
 * @param {Row[]} props.rows
 * @param {string[]} props.labels
 * @param {string[]} props.labelled the fields that the labels name
 */
export function ComparisonTable({ comparison: { fields, baseline, metric }, rows, labels, labelled }) {
    const varies = (/** @type {string} */ name) => rows.some((row) => row[name] !== rows[0][name]);
    const costs = ['interactions', 'steps'].filter((cost) => rows.some((row) => row[`${cost}_used`] !== null));
    const columns = /** @type {Column[]} */ ([
        ['Job', (row, i) => html`<a class="whole" href=${href(`/jobs/${row.job}`)}>${row.job} · ${labels[i]}</a>`],
        ...METHOD_FIELDS.filter((field) => fields.includes(field) && !labelled.includes(field)).map((field) =>
            [fieldLabel(field), (/** @type {Row} */ row) => setting(row.differs[field])]),
        ['State, and why runs ended', stateCell],
        ['Ends within ε', (row) => (row.seeds ? html`<b>${number(row.within)} of ${number(row.seeds)}</b>` : '–')],
        ['Gap closed', (row) => percent(row.closed.mean)],
        [`Mean final gap${metric === 'gap_max' ? ' in the worst state' : ''}`, gapCell],
        ...YARDSTICKS.filter(([, name]) => varies(name)).map(([title, name]) =>
            [title, (/** @type {Row} */ row) => number(row[name])]),
        ['Beats baseline', (row) => baselineCell(row, baseline)],
        ['Ever reached ε', (row) => `${number(row.reached)} of ${number(row.reached + row.unreached)}`],
        ...costs.flatMap((cost) => [
            [`Median ${cost} used`, (/** @type {Row} */ row) => number(row[`${cost}_used`])],
            [`Median ${cost} to ε`, (/** @type {Row} */ row) => costCell(row, cost)],
        ]),
    ]);
    const shared = [...YARDSTICKS, ["Uniform policy's gap", 'uniform_gap']].filter(([, name]) => !varies(name));
    return html`
        <section class="card results">
            <div class="row spread">
                <h2>Results</h2>
                <${ViewChoice} label="Baseline" name="baseline" value=${String(baseline)}
                    options=${rows.map(({ job }) => [String(job), `job ${job}`])} />
            </div>
            ${shared.length > 0 && html`
                <${Facts} facts=${shared.map(([title, name]) => [title, number(rows[0][name])])} />`}
            <${Table} label="Comparison" head=${columns.map(([title]) => title)}
                rows=${rows.map((row, i) => columns.map(([, cell]) => cell(row, i)))} />
            <p class="muted small">${KEY}</p>
            ${fields.length > 0 && html`
                <details>
                    <summary>Every field that differs</summary>
                    <${Table} label="Fields that differ" head=${['Job', ...fields.map(fieldLabel)]}
                        rows=${rows.map((row) => [row.job, ...fields.map((name) => setting(row.differs[name]))])} />
                </details>`}
        </section>`;
}
