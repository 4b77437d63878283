/** @import {Curve, FieldEvent, Job} from '../lib/types.js' */
import { banded, bandNote, BANDS } from '../lib/bands.js';
import { gapNote } from '../lib/curves.js';
import { useApi } from '../lib/hooks.js';
import { changeView, withQuery } from '../lib/router.js';
import { counts } from '../lib/spec.js';
import { html } from '../lib/ui.js';
import { Empty, Pending, ProblemNote, ViewChoice } from './basics.js';
import { Chart } from './chart.js';
import { chartView, ViewControls } from './view-controls.js';

const [POINTS, MOST_MARKS] = [1000, 150];

/**
 * The first points after ends of epochs, unless they are too many to tell apart.
 * @param {any} trace @param {string} axis
 */
function epochMarks(trace, axis) {
    /** @type {number[]} */
    const epochs = trace?.epochs ?? [];
    if (!epochs.length || epochs[epochs.length - 1] - epochs[0] > MOST_MARKS) return [];
    return epochs.flatMap((epoch, i) => (epoch > epochs[i - 1] ? trace[axis][i] : []));
}

/** A job's axis and zoom, on screen and in its downloads. @param {any} spec @param {URLSearchParams} query */
export function windowOf(spec, query) {
    const [chosen, { xRange }] = [query.get('axis'), chartView(query)];
    const usual = spec.gradient === 'sampled' ? 'interactions' : 'steps';
    const axis = chosen && counts(spec, chosen) ? chosen : usual;
    return { axis, from: xRange?.[0], to: xRange?.[1], neighbours: xRange && true };
}

/**
 * @param {any} data a summary or a trace @param {string} axis @param {any} spec
 * @param {import('../lib/bands.js').Band} band
 */
function figuresOf(data, axis, spec, band) {
    const x = data.x ?? data[axis];
    /** @param {string} label @param {any} column @returns {Curve} */
    const curve = (label, column) => ({ label, x, ...(column.median ? banded(band, column) : { y: column }) });
    /** A run that counts has these, unless its policy does not end. @param {string} label @param {string} name */
    const scored = (label, name) => {
        const made = curve(label, data[name]);
        return { ...made, endless: made.y.map((value, i) => value === null && data.count?.[i] !== 0) };
    };
    const traced = (/** @type {string} */ label, /** @type {string} */ name) => (data[name] ? [scored(label, name)] : []);
    /** @param {string} label @param {string} name */
    const share = (label, name) => ({ label, x, y: data[name], low: data[`${name}_low`], high: data[`${name}_high`] });
    /** @type {unknown[][]} */
    const watched = spec.trace.watch ?? [];
    const probabilities = watched.map(([state, action], i) => curve(`π(${action} | ${state})`, data.watch[i]));
    if (data.optimal_probability) probabilities.push(curve('least on optimal actions', data.optimal_probability));
    const gaps = [scored('from the start', 'gap'), scored('in the worst state', 'gap_max')];
    const shares = data.reached ? [share('is within ε', 'within'), share('has reached ε', 'reached')] : [];
    const statistic = data.x ? `${band.middle} ` : '';
    return [
        { title: 'Gap to optimal', yLabel: `${statistic}gap`, curves: gaps, epsilon: spec.epsilon, tendsToZero: true },
        { title: 'Value', yLabel: `${statistic}value`, curves: [scored('from the start', 'value')] },
        {
            title: 'Gap to the regularised optimum',
            yLabel: `${statistic}regularised gap`,
            curves: traced(`with entropy ${spec.entropy}`, 'regularised_gap'),
            tendsToZero: true,
        },
        {
            title: 'Gradient',
            yLabel: `${statistic}gradient norm`,
            curves: traced('length of the exact gradient', 'gradient_norm'),
            tendsToZero: true,
        },
        { title: 'Success', yLabel: 'share of seeds', curves: shares, yRange: [0, 1], band: bandNote(BANDS.interval) },
        { title: 'Watched probabilities', yLabel: `${statistic}probability`, curves: probabilities, yRange: [0, 1] },
        { title: 'Entropy', yLabel: 'nats', curves: data.entropy ? [curve('entropy', data.entropy)] : [] },
    ].filter(({ curves }) => curves.length);
}

/**
 * @param {{job: Job, query: URLSearchParams, version: unknown, tracedSeed: unknown, typedSeed: string,
 *     seedProblem?: Error}} props
 */
export function JobCurves({ job: { id, spec, ended }, query, version, tracedSeed, typedSeed, seedProblem }) {
    const seed = query.get('seed');
    const hasResults = tracedSeed !== undefined;
    const isBand = spec.seeds > 1 && !seed;
    const bandName = Object.keys(BANDS).find((name) => name === query.get('band')) ?? 'quartiles';
    const band = BANDS[bandName];
    const view = chartView(query);
    const zoom = { ...windowOf(spec, query), points: POINTS };
    const { axis } = zoom;
    const trace = useApi(hasResults ? withQuery(`/jobs/${id}/trace`, { ...zoom, seed: tracedSeed }) : null, version);
    const summary = useApi(hasResults && isBand ? withQuery(`/jobs/${id}/summary`, zoom) : null, version);
    const { data, problem, isStale } = isBand ? summary : trace;
    if (!hasResults) {
        return html`<${Empty}>${ended ? 'Nothing was measured.' : 'Curves appear with the first measurement.'}<//>`;
    }
    const marks = epochMarks(trace.data, axis);
    const figures = data ? figuresOf(data, axis, spec, band) : [];
    const key = [
        gapNote(figures.flatMap(({ curves }) => curves)),
        isBand && `Lines are ${band.middle}s. ${bandNote(band)} Success has a confidence interval.`,
        spec.trace.policy === 'current' && 'Curves follow the policy in training, not the one that is returned.',
        marks.length > 0 && `Ticks on the x axis mark the first point after an epoch${isBand ? ' of the first seed' : ''}.`,
    ].filter(Boolean);
    return html`
        <div class="stack sections">
            <${ViewControls} query=${query} axis=${axis} specs=${[spec]}>
                ${spec.seeds > 1 && html`
                    <label class="inline">
                        <span>Seed</span>
                        <input inputmode="numeric" class="short" placeholder="all" value=${typedSeed}
                            aria-invalid=${seedProblem ? 'true' : undefined} onInput=${(/** @type {FieldEvent} */ event) =>
                                changeView({ seed: event.currentTarget.value.trim(), epoch: null }, { replace: true })} />
                    </label>`}
                ${isBand && html`
                    <${ViewChoice} label="Band" name="band" value=${bandName}
                        options=${Object.entries(BANDS).map(([name, { title }]) => [name, title])} />`}
            <//>
            <${ProblemNote} problem=${seedProblem} />
            ${data
                ? html`
                    <div class="charts">
                        ${figures.map((figure) => html`
                            <${Chart} key=${figure.title} band=${bandNote(band)} ...${view} ...${figure} marks=${marks}
                                xLabel=${data.axis ?? axis} logY=${view.logY && figure.tendsToZero} isStale=${isStale} />`)}
                    </div>`
                : html`<${Pending} problem=${problem} />`}
            ${key.length > 0 && html`<p class="muted small">${key.join(' ')}</p>`}
        </div>`;
}
