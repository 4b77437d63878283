/** @import {Band} from '../lib/bands.js' */
/** @import {Curve, Row} from '../lib/types.js' */
import { isExternal } from '../lib/algorithms.js';
import { banded, bandNote, BANDS } from '../lib/bands.js';
import { labelsOf, tableQuestion, tellingFields } from '../lib/comparison.js';
import { gapNote } from '../lib/curves.js';
import { plural } from '../lib/format.js';
import { useApi } from '../lib/hooks.js';
import { withQuery } from '../lib/router.js';
import { counts, valueAt } from '../lib/spec.js';
import { html } from '../lib/ui.js';
import { Downloads, Empty, Pending, ProblemNote, ViewChoice } from './basics.js';
import { Chart } from './chart.js';
import { ComparisonTable } from './comparison-table.js';
import { SweepMap } from './sweep-map.js';
import { chartView, ViewControls } from './view-controls.js';
import { JobWarnings } from './warnings.js';

/** A place for each pixel of a wide chart, or fewer where the answer would be large. */
const [FINE_PLACES, PLACES, MOST_FINE_JOBS, MOST_BANDS] = [1001, 401, 50, 7];
export const MOST_COMPARED = 400;
const MEASURES = [
    ['median', 'median gap'],
    ['mean', 'mean gap'],
    ['within', 'is within ε'],
    ['reached', 'has reached ε'],
];
/** @type {Record<string, string>} */
const BAND_OF = { median: 'quartiles', mean: 'std' };
const METRICS = [['gap', 'from the start'], ['gap_max', 'in the worst state']];
const REACHED = `A seed counts from the first time its policy is within ε, as in the paper. It need not stay there: “is
    within ε” shows the share at each moment.`;
const EXTERNAL_NOTE = 'An external method ran elsewhere: its policies were scored here, but its counts are its own word.';
const IN_TRAINING = `Where trace.policy is “current”, a curve follows the policy in training, which DynPG may start
    afresh in each epoch. The table judges the policy that is returned.`;

/**
 * @typedef {object} Props
 * @property {string} path
 * @property {Record<string, unknown>} [choice] names the jobs, where the path does not
 * @property {string} prefix of the downloads' names
 * @property {number[]} ids
 * @property {URLSearchParams} query
 * @property {unknown} version
 */

/** The comparison, with the fields of each row's spec that its curve depends on. @param {Props} props */
function useComparison({ path, choice, ids, query, version }) {
    const { xRange, logX } = chartView(query);
    const { data, problem, isStale } = useApi(ids.length > MOST_COMPARED ? null : withQuery(path, {
        ...tableQuestion(query, ids),
        ...choice,
        axis: query.get('axis'),
        points: ids.length <= MOST_FINE_JOBS ? FINE_PLACES : PLACES,
        from: xRange?.[0],
        to: xRange?.[1],
        scale: logX ? 'log' : null,
    }), version);
    // A row has only the fields that differ, so any one job tells the rest.
    const first = useApi(data?.jobs[0] ? `/jobs/${data.jobs[0].job}` : null);
    if (!data || !first.data) return { problem: problem ?? first.problem };
    /** @type {Row[]} */
    const rows = data.jobs.map((/** @type {Row} */ row) => {
        const field = (/** @type {string} */ name) =>
            (name in row.differs ? row.differs[name] : valueAt(first.data.spec, name));
        const hidden = field('network.hidden');
        const network = hidden && { hidden, activation: field('network.activation') };
        const [algorithm, method, gradient, seeds] = ['algorithm', 'method', 'gradient', 'seeds'].map(field);
        const spec = { algorithm, method, gradient, seeds, network };
        return { ...row, spec, tracesTraining: field('trace.policy') === 'current' };
    });
    return { data, rows, problem, isStale };
}

/** @param {Row} row @param {string} label @param {number[]} x @param {string} measure @param {Band} [band] */
const curveOf = ({ state, spec, curves }, label, x, measure, band) => ({
    label: ['cancelled', 'failed'].includes(state) ? `${label} (${state})` : label,
    x,
    y: curves[measure],
    endless: x.map((_, i) => curves[measure][i] === null && curves.without_value[i] > 0),
    ...(band && spec.seeds > 1 && banded(band, curves)),
});

/** @param {{data: any, rows: Row[], measure: string, band?: Band, query: URLSearchParams, isStale?: boolean}} props */
function Results({ data, rows, measure, band, query, isStale }) {
    const fields = tellingFields(rows, data.swept);
    const labels = labelsOf(rows, fields, data.swept);
    /** @type {Curve[]} */
    const curves = rows.flatMap((row, i) =>
        (counts(row.spec, data.axis) ? curveOf(row, labels[i], data.x, measure, band) : []));
    const epsilons = new Set(rows.flatMap((row) => row.epsilon ?? []));
    const inWorstState = data.metric === 'gap_max' ? ' in the worst state' : '';
    const figure = ['reached', 'within'].includes(measure)
        ? {
            title: `Success${inWorstState}`,
            yLabel: `share of seeds ${measure === 'reached' ? 'that reached' : 'within'} ε`,
            yRange: [0, 1],
            logY: false,
        }
        : {
            title: 'Gap to optimal',
            yLabel: `${measure} gap${inWorstState}`,
            epsilon: epsilons.size === 1 ? [...epsilons][0] : null,
        };
    const notes = [
        curves.length < rows.length && `Left out: ${plural(rows.length - curves.length, 'job')} with no ${data.axis}.`,
        curves.some(({ low }) => low) && band && bandNote(band),
        'A run keeps each value until it is measured again, and its last one after it has ended.',
        gapNote(curves),
        epsilons.size > 1 && 'Each job has its own ε.',
        rows.some((row) => isExternal(row.spec)) && EXTERNAL_NOTE,
        measure === 'reached' && REACHED,
        rows.some((row) => row.tracesTraining) && IN_TRAINING,
    ];
    return html`
        <div class="stack sections">
            <${Chart} ...${chartView(query)} ...${figure} curves=${curves} xLabel=${data.axis} height=${360}
                band=${band && bandNote(band)} isStale=${isStale}>
                <p class="muted small">${notes.filter(Boolean).join(' ')}</p>
            <//>
            ${fields.length === 2 && rows.length > 3 && html`<${SweepMap} rows=${rows} fields=${fields} query=${query} />`}
            <${ComparisonTable} comparison=${data} rows=${rows} labels=${labels} labelled=${fields} />
        </div>`;
}

/** Its controls stay whatever goes wrong, since they may be the way out. @param {Props} props */
export function Comparison(props) {
    const { path, choice, prefix, ids, query } = props;
    const { data, rows, problem, isStale } = useComparison(props);
    const table = (/** @type {string} */ format) => withQuery(path, { ...choice, format, ...tableQuestion(query, ids) });
    const downloads = html`
        <${Downloads} prefix=${prefix} paths=${{ 'comparison.csv': table('csv'), 'comparison.tex': table('latex') }} />`;
    if (ids.length > MOST_COMPARED) {
        return html`<div class="stack"><${Empty}>These are too many jobs for one chart. Download the table.<//>${downloads}</div>`;
    }
    // The gap of a policy in training jumps at every epoch, and says little of what a method has found.
    const usual = rows?.every((row) => row.tracesTraining && row.spec.seeds > 1) ? 'reached' : 'median';
    const measure = MEASURES.find(([key]) => key === query.get('measure'))?.[0] ?? usual;
    const band = rows?.some(({ spec }) => spec.seeds > 1) ? BANDS[BAND_OF[measure]] : undefined;
    const bands = query.get('bands') ?? (ids.length > MOST_BANDS ? 'none' : 'shown');
    const missing = data?.missing ?? [];
    return html`
        <div class="stack sections">
            ${missing.length > 0 && html`
                <p class="panel small" role="status">Deleted, and left out: job ${missing.join(', job ')}.</p>`}
            <${JobWarnings} jobs=${rows ?? []} />
            <${ViewControls} query=${query} axis=${data?.axis ?? query.get('axis') ?? 'steps'}
                specs=${rows?.map(({ spec }) => spec)}>
                <${ViewChoice} label="Show" name="measure" value=${measure} options=${MEASURES} />
                ${band && html`
                    <${ViewChoice} label="Band" name="bands" value=${bands} options=${[['shown', band.title], 'none']} />`}
                <${ViewChoice} label="Gap" name="metric" value=${query.get('metric') ?? 'gap'} options=${METRICS} />
            <//>
            ${rows ? html`<${ProblemNote} problem=${problem} />` : html`<${Pending} problem=${problem} />`}
            ${rows && html`
                <${Results} ...${{ data, rows, measure, query, isStale }} band=${bands === 'none' ? undefined : band} />`}
            ${downloads}
        </div>`;
}
