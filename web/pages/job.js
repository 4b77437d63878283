/** @import {Field, Job, PageProps} from '../lib/types.js' */
import { Action, Downloads, Facts, Pager, Pending, ProblemNote, Table, WorkState } from '../components/basics.js';
import { Decomposition } from '../components/decomposition.js';
import { JobCurves, windowOf } from '../components/job-curves.js';
import { JobFacts } from '../components/job-facts.js';
import { Notes } from '../components/notes.js';
import { PolicyCard } from '../components/policy.js';
import { Warnings } from '../components/warnings.js';
import { hasTrait, isExternal } from '../lib/algorithms.js';
import { call } from '../lib/api.js';
import { cloneTexts } from '../lib/clone.js';
import { jobName, measured, NO_VALUE, number, percent, setting } from '../lib/format.js';
import { useApi, useFocusedForm, useLive, useMayChange, useSession, useSubmit } from '../lib/hooks.js';
import { go, href, offsetIn, withQuery } from '../lib/router.js';
import { counts, parseValue, valueAt } from '../lib/spec.js';
import { html, useState } from '../lib/ui.js';

const RUNS_PAGE = 10;
/** @type {Record<string, string>} */
const RUN_COLUMNS = {
    value: 'Value',
    gap: 'Gap',
    closed: 'Gap closed',
    gap_max: 'Gap in the worst state',
    steps: 'Steps',
    interactions: 'Interactions',
    epochs: 'Epochs',
    seconds: 'Seconds',
};

/** @param {{job: Job, onClose: () => void}} props */
function Extension({ job: { id, spec }, onClose }) {
    const budgets = Object.keys(spec.stop ?? {}).filter((name) => typeof spec.stop[name] === 'number');
    const extend = useSubmit(async (texts) => {
        const [seeds, ...limits] = ['seeds', ...budgets].map((name) => (texts[name] ? parseValue(texts[name]) : undefined));
        const stop = { ...spec.stop };
        budgets.forEach((name, i) => (stop[name] = limits[i] ?? stop[name]));
        const { state } = await call('POST', `/jobs/${id}/extend`, { body: { seeds, stop } });
        if (state === 'paused') await call('POST', `/jobs/${id}/resume`);
        onClose();
    });
    /** @param {string} name @param {number} now */
    const input = (name, now, title = RUN_COLUMNS[name] ?? name) =>
        html`<label class="field">${title}<input name=${name} placeholder=${now} /></label>`;
    return html`
        <form class="card" ref=${useFocusedForm()} onSubmit=${extend.run}>
            <p>Raise a budget, or add seeds. What has been computed is kept.</p>
            <div class="row ends">
                ${budgets.map((name) => input(name, spec.stop[name]))}
                ${spec.seeds && input('seeds', spec.seeds, 'Seeds')}
                <button class="primary" disabled=${extend.busy}>Go on</button>
            </div>
            <${ProblemNote} problem=${extend.problem} />
        </form>`;
}

/** @param {{job: Job, onExtend: () => void}} props */
function Controls({ job, onExtend }) {
    const fields = useSession().server.spec_fields;
    const [mayClone, mayChange] = [useMayChange(), useMayChange(job)];
    const runsHere = !isExternal(job.spec);
    const post = (/** @type {string} */ verb) => () => call('POST', `/jobs/${job.id}/${verb}`);
    const remove = () => call('DELETE', `/jobs/${job.id}`).then(() => go('/jobs'));
    return html`
        <div class="row">
            ${mayChange && html`
                ${runsHere && job.state === 'paused' && html`<${Action} kind="primary" run=${post('resume')}>Resume<//>`}
                ${runsHere && ['queued', 'running'].includes(job.state) && html`<${Action} run=${post('pause')}>Pause<//>`}
                ${!job.ended && html`<${Action} run=${post('cancel')}>Cancel<//>`}
                ${runsHere && job.state !== 'failed' && html`<button onClick=${onExtend}>Extend</button>`}
                ${job.ended && html`<${Action} question="Delete this job and its results?" run=${remove}>Delete<//>`}`}
            ${runsHere && mayClone && html`<a class="button" href=${href('/new', cloneTexts(fields, job))}>Clone</a>`}
        </div>`;
}

/** A row says only once why it has no value. @param {Record<string, any>} run @param {string} column */
function runCell(run, column) {
    if (column === 'closed') return percent(run.closed);
    if (column === 'seconds') return number(run.seconds);
    return run[column] === null && column !== 'value' && run.value === null ? NO_VALUE : measured(run[column]);
}

/** @param {{job: Job, seed: unknown, query: URLSearchParams, version: unknown}} props */
function Runs({ job: { id, spec }, seed, query, version }) {
    const offset = offsetIn(query, 'runs');
    const { data } = useApi(withQuery(`/jobs/${id}/runs`, { offset, limit: RUNS_PAGE }), version);
    const zoom = windowOf(spec, query);
    const columns = Object.keys(RUN_COLUMNS).filter((column) => counts(spec, column));
    const paths = {
        'runs.csv': `/jobs/${id}/runs?format=csv`,
        'summary.csv': withQuery(`/jobs/${id}/summary`, { format: 'csv', ...zoom }),
        'trace.csv': withQuery(`/jobs/${id}/trace`, { format: 'csv', seed, ...zoom }),
        'policy.csv': withQuery(`/jobs/${id}/policy`, { format: 'csv', seed, epoch: query.get('epoch') }),
        ...((spec.features || spec.network) && { 'weights.json': withQuery(`/jobs/${id}/weights`, { seed }) }),
        ...(spec.network && { 'weights.npz': withQuery(`/jobs/${id}/weights`, { format: 'npz', seed }) }),
        'traces.npz': `/jobs/${id}/traces`,
    };
    /** @param {Record<string, any>} run */
    const row = (run) => [
        html`<a href=${href(`/jobs/${id}`, { ...Object.fromEntries(query), seed: run.seed, epoch: null })}>
            seed ${run.seed}</a>`,
        ...columns.map((column) => runCell(run, column)),
        run.stop_reason ?? '–',
    ];
    return data && html`
        <section class="card">
            <h2>Runs</h2>
            <${Table} label="Runs" head=${['Seed', ...columns.map((column) => RUN_COLUMNS[column]), 'Stopped by']}
                rows=${data.runs.map(row)} />
            <${Pager} name="runs" offset=${offset} size=${RUNS_PAGE} total=${data.total} />
            <${Downloads} prefix="job-${id}" paths=${paths} />
        </section>`;
}

/** Those that are set, by their dotted names. @param {any} spec @param {Field[]} fields */
function settingsOf(spec, fields) {
    const own = ['method', ...Object.keys(spec.params ?? {}).map((name) => `params.${name}`), 'timeout'];
    const names = [...own, ...fields.map(({ name }) => name).filter((name) => name !== 'network')];
    return names.filter((name) => (valueAt(spec, name) ?? null) !== null).map((name) => [name, setting(valueAt(spec, name))]);
}

/** @param {{job: Job, query: URLSearchParams}} props */
function JobView({ job, query: address }) {
    const { id, spec, progress } = job;
    const [typedSeed, firstSeed] = [address.get('seed') ?? '', spec.first_seed ?? 0];
    const lastSeed = firstSeed + (spec.seeds ?? 1) - 1;
    const isSeed = /^\d+$/.test(typedSeed) && Number(typedSeed) >= firstSeed && Number(typedSeed) <= lastSeed;
    const query = new URLSearchParams([...address].filter(([name]) => name !== 'seed' || isSeed));
    const seedProblem = typedSeed && !isSeed &&
        new Error(`There is no seed ${typedSeed}. This job's seeds are ${firstSeed} to ${lastSeed}.`);
    const session = useSession();
    const [isExtending, setExtending] = useState(false);
    // Results are fetched again only while they can change.
    const stage = `${job.state} ${job.ended} ${JSON.stringify(spec)}`;
    const version = job.state === 'running' ? session.version : `${stage} ${progress.fraction}`;
    const mdp = useApi(`/mdps/${spec.mdp}`).data;
    const place = Math.max(Number(query.get('seed')) - firstSeed, 0);
    const { data: runs, problem } = useApi(`/jobs/${id}/runs?limit=1&offset=${place}`, version);
    const run = runs?.runs[0];
    // Shards arrive in any order, so the job's first seed may have no result yet.
    const seed = query.get('seed') ?? run?.seed;
    return html`
        <div class="row spread">
            <div class="row"><h1>Job ${id} · ${jobName(job)}</h1><${WorkState} work=${job} /></div>
            <${Controls} job=${job} onExtend=${() => setExtending(!isExtending)} />
        </div>
        <${Notes} path="/jobs/${id}" record=${job} />
        ${job.error && html`
            <p class="problem" role="alert"><b>The job ${job.ended ? 'failed' : 'was paused'}: </b>${job.error}</p>`}
        ${isExtending && html`<${Extension} job=${job} onClose=${() => setExtending(false)} />`}
        <${Warnings} sentences=${job.warnings} />
        <${JobFacts} ...${{ job, mdp, version }} />
        ${runs
            ? html`<${JobCurves} ...${{ job, query, version, typedSeed, seedProblem }} tracedSeed=${runs.total ? seed : undefined} />`
            : html`<${Pending} problem=${problem} />`}
        ${run && mdp && html`<${PolicyCard} ...${{ job, mdp, seed, query, version }} epochs=${run.epochs} />`}
        ${run?.epochs > 0 && hasTrait(spec.algorithm, 'looks_by_epochs') && !spec.horizon && html`
            <${Decomposition} key="${stage} ${seed}" job=${job} seed=${seed} query=${query} />`}
        ${runs?.total > 0 && html`<${Runs} ...${{ job, seed, query, version }} />`}
        <section class="card small">
            <h2>Spec</h2>
            <${Facts} facts=${settingsOf(spec, session.server.spec_fields)} />
        </section>`;
}

/** @param {PageProps} props */
export function JobPage({ id, query }) {
    const { data, problem } = useLive(`/jobs/${id}`);
    return data ? html`<${JobView} job=${data} query=${query} />` : html`<${Pending} problem=${problem} />`;
}
