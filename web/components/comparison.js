/** @import {Curve} from '../lib/types.js' */
import { algorithmName, number, setting, shortField } from '../lib/format.js';
import { useApi } from '../lib/hooks.js';
import { href, withQuery } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { Pending, Table, ViewChoice } from './basics.js';
import { Chart } from './chart.js';
import { SweepMap } from './sweep-map.js';
import { chartView, ViewControls } from './view-controls.js';

/** @typedef {{job: number, name: string | null, differs: Record<string, any>, [result: string]: any}} Row */

const [POINTS, FINE_POINTS, FEW_JOBS] = [400, 2000, 7];
const MEASURES = [['median', 'median gap'], ['mean', 'mean gap'], ['reached', 'has reached ε'], ['within', 'is within ε']];
const METRICS = [['gap', 'from the start'], ['gap_max', 'in the worst state']];

/**
 * The fields that tell the jobs apart, without those that merely follow from others.
 * @param {Row[]} rows @param {string[]} fields
 */
function tellingFields(rows, fields) {
    const kinds = (/** @type {string[]} */ names) =>
        new Set(rows.map(({ differs }) => JSON.stringify(names.map((name) => differs[name])))).size;
    /** @type {string[]} */
    const telling = [];
    for (const field of fields) if (kinds([...telling, field]) > kinds(telling)) telling.push(field);
    return telling;
}

/** @param {Row} row @param {string[]} fields */
function labelOf({ job, name, differs }, fields) {
    const describe = (/** @type {string} */ field) =>
        field === 'algorithm' ? algorithmName(differs[field]) : `${shortField(field)} = ${setting(differs[field])}`;
    const parts = fields.filter((field) => differs[field] !== null).map(describe);
    return [...new Set([name, ...parts])].filter(Boolean).join(', ') || `Job ${job}`;
}

/** @param {number | null} middle @param {number | null} low @param {number | null} high */
const spread = (middle, low, high) => html`
    ${number(middle)}${low !== high && html`<br /><small class="muted">${number(low)} to ${number(high)}</small>`}`;

/** @param {{rows: Row[], labels: string[], fields: string[], baseline: number}} props */
function Results({ rows, labels, fields, baseline }) {
    const costs = ['steps', 'interactions'].filter((cost) => rows.some((row) => row[`${cost}_to_epsilon`].q25));
    const costTitles = costs.map((cost) => `Median ${cost} to ε`);
    const head = ['Job', 'State', 'Mean final gap', 'Reached ε', ...costTitles, 'Beats baseline'];
    const cells = rows.map((row, i) => [
        html`<a href=${href(`/jobs/${row.job}`)}>${row.job} · ${labels[i]}</a>`,
        html`<span class="state ${row.state}">${row.state}</span>`,
        spread(row.gap.mean, row.gap.ci_low, row.gap.ci_high),
        `${number(row.reached)} of ${number(row.reached + row.unreached)}`,
        ...costs.map((cost) => row[`${cost}_to_epsilon`]).map(({ median, q25, q75 }) => spread(median, q25, q75)),
        row.job === baseline ? 'baseline' : number(row.beats_baseline),
    ]);
    return html`
        <section class="card">
            <div class="row spread">
                <h2>Results</h2>
                <${ViewChoice} label="Baseline" name="baseline" value=${String(baseline)}
                    options=${rows.map(({ job }) => [String(job), `job ${job}`])} />
            </div>
            <${Table} label="Comparison" head=${head} rows=${cells} />
            <p class="muted small">Under a mean is its confidence interval, and under a median its quartiles.
                ${' '}“Beats baseline” is the chance that a seed ends with a smaller gap than one of the baseline's.</p>
            ${fields.length > 0 && html`
                <details>
                    <summary>Every field that differs</summary>
                    <${Table} label="Fields that differ" head=${['Job', ...fields]}
                        rows=${rows.map(({ job, differs }) => [job, ...fields.map((field) => setting(differs[field]))])} />
                </details>`}
        </section>`;
}

/**
 * A few jobs are each drawn from their own summary, which resolves a short run beside a long one, and any zoom. Many
 * come in one answer, at places that are evenly spaced over the longest run.
 * @param {{path: string, ids: number[], query: URLSearchParams, version: unknown}} props
 */
function useComparison({ path, ids, query, version }) {
    const { xRange, logX } = chartView(query);
    const metric = query.get('metric') ?? 'gap';
    const areFew = ids.length <= FEW_JOBS;
    const points = xRange || logX ? FINE_POINTS : POINTS;
    const question = { metric, axis: query.get('axis'), baseline: query.get('baseline'), points: areFew ? 2 : points };
    const table = useApi(withQuery(path, { ...question, jobs: path === '/comparison' ? ids : null }), version);
    const zoom = { metric, axis: table.data?.axis, points, from: xRange?.[0], to: xRange?.[1] };
    const own = useApi(areFew && table.data ? ids.map((id) => withQuery(`/jobs/${id}/summary`, zoom)) : null, version);
    /** @type {Record<string, any>[] | undefined} */
    const series = areFew
        ? own.data?.map((/** @type {any} */ summary) => ({ ...summary, ...summary[summary.metric] }))
        : table.data?.jobs.map((/** @type {Row} */ row) => ({ x: table.data.x, ...row.curves }));
    const isWhole = table.data && series?.length === table.data.jobs.length;
    return { data: isWhole && table.data, series: series ?? [], problem: table.problem ?? own.problem };
}

/** @param {Parameters<typeof useComparison>[0]} props */
export function Comparison(props) {
    const { query } = props;
    const view = chartView(query);
    const [measure, metric] = [query.get('measure') ?? 'median', query.get('metric') ?? 'gap'];
    const { data, series, problem } = useComparison(props);
    if (!data) return html`<${Pending} problem=${problem} />`;
    /** @type {Row[]} */
    const rows = data.jobs;
    const fields = tellingFields(rows, data.fields);
    const labels = rows.map((row) => labelOf(row, fields));
    const hasBands = measure === 'median' && rows.length <= FEW_JOBS;
    /** @type {Curve[]} */
    const curves = series.map((measured, i) => ({
        label: labels[i],
        x: measured.x,
        y: measured[measure] ?? measured.median,
        ...(hasBands && measured.seeds > 1 && { low: measured.q25, high: measured.q75 }),
    }));
    const epsilon = rows.every((row) => row.epsilon === rows[0].epsilon) ? rows[0].epsilon : undefined;
    const figure = ['reached', 'within'].includes(measure)
        ? { title: 'Success', yLabel: 'share of seeds', yRange: [0, 1], logY: false }
        : { title: 'Gap to optimal', yLabel: `${measure} ${data.metric}`, epsilon };
    return html`
        <${ViewControls} query=${query} axis=${data.axis}>
            <${ViewChoice} label="Show" name="measure" value=${measure} options=${MEASURES} />
            <${ViewChoice} label="Gap" name="metric" value=${metric} options=${METRICS} />
        <//>
        <${Chart} ...${view} ...${figure} curves=${curves} xLabel=${data.axis} height=${360}>
            ${measure === 'reached' && html`
                <p class="muted small">A seed counts from the first time its policy is within ε, as in the paper. It need
                    ${' '}not stay there: “is within ε” shows the share at each moment.</p>`}
        <//>
        ${fields.length === 2 && rows.length > 3 && html`<${SweepMap} rows=${rows} fields=${fields} query=${query} />`}
        <${Results} rows=${rows} labels=${labels} fields=${data.fields} baseline=${data.baseline} />`;
}
