/** @import {Experiment} from '../lib/types.js' */
import { number, plural } from '../lib/format.js';
import { useLive } from '../lib/hooks.js';
import { href } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { Pending, Table } from './basics.js';

/**
 * @typedef {{job: number | null, original: number, name: string | null, outcome: string,
 *     reason: string | null}} Repeat
 */

/** Each outcome's words and class. @type {Record<string, [string, string]>} */
const OUTCOMES = {
    agrees: ['same bits', 'good'],
    differs: ['different', 'bad'],
    waiting: ['not ended yet', 'muted'],
    not_compared: ['not compared', 'muted'],
};

/** @param {{agrees: boolean | null, jobs: Repeat[]}} props */
function Verdict({ agrees, jobs }) {
    const count = (/** @type {string} */ outcome) => jobs.filter((job) => job.outcome === outcome).length;
    if (agrees) {
        return html`
            <b class="good">The results agree bit for bit, in ${plural(count('agrees'), 'job')}.</b>
            ${count('not_compared') > 0 && ` Left out: ${plural(count('not_compared'), 'job')} that ran elsewhere.`}`;
    }
    const tally = Object.entries(OUTCOMES).flatMap(([outcome, [words]]) =>
        (count(outcome) ? `${number(count(outcome))} ${words}` : []));
    return html`
        <b class=${agrees === false ? 'bad' : ''}>
            ${agrees === false && 'The results differ. '}Of ${plural(jobs.length, 'job')}: ${tally.join(', ')}.
        </b>`;
}

/** @param {Repeat} repeat */
const row = ({ job, original, name, outcome, reason }) => [
    job === null
        ? name ?? '–'
        : html`<a href=${href(`/jobs/${job}`)}>${name ? `${job} · ${name}` : `job ${job}`}</a>`,
    `job ${original}`,
    html`<b class=${OUTCOMES[outcome][1]}>${OUTCOMES[outcome][0]}</b> <span class="wraps muted">${reason}</span>`,
];

/** How each job of a reproduction came out against its original. @param {{experiment: Experiment}} props */
export function Agreement({ experiment: { id, reproduces } }) {
    const { data, problem } = useLive(`/experiments/${id}/agreement`);
    if (!data) return html`<${Pending} problem=${problem} />`;
    const needsReading = data.jobs.some((/** @type {Repeat} */ job) => job.outcome === 'differs' || job.reason);
    return html`
        <section class="card">
            <p>
                This repeats <a href=${href(`/experiments/${reproduces}`)}>experiment ${reproduces}</a>.${' '}
                <${Verdict} ...${data} />
            </p>
            <details open=${needsReading}>
                <summary>Job by job</summary>
                <${Table} label="Agreement" head=${['Job', 'Original', 'Outcome']} rows=${data.jobs.map(row)} />
            </details>
        </section>`;
}
