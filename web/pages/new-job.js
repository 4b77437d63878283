// The form for a job or a sweep. The URL holds its texts: FIELD=VALUE, and sweep.FIELD=VALUES.
/** @import {Field, FieldEvent, Mdp, PageProps} from '../lib/types.js' */
import { Copyable, Empty, Facts, Pending, ProblemNote } from '../components/basics.js';
import { FieldInput, Tick } from '../components/field.js';
import { OwnMethod } from '../components/own-method.js';
import { JobWarnings } from '../components/warnings.js';
import { algorithmName } from '../lib/algorithms.js';
import { call } from '../lib/api.js';
import { sourceJobs, withLargeValues } from '../lib/clone.js';
import { bytes, duration, mdpName, number, plural } from '../lib/format.js';
import { useApi, useMayChange, useSession, useSubmit } from '../lib/hooks.js';
import { changeView, go, href } from '../lib/router.js';
import { blamedField, curlCommand, isList, objectFrom, parseValues, valueAt } from '../lib/spec.js';
import { html, useEffect, useMemo, useState } from '../lib/ui.js';

/** @typedef {{path: string, body: object}} Request */

const TYPING_MS = 250;
const NAME = { name: 'name', type: 'text', help: 'A name to know it by.' };
const FIRST = /^(name|mdp|algorithm|gradient|gamma|epsilon|seeds|network|executor)$/;
/** A field goes into the first group that it matches. @type {[string, RegExp][]} */
const GROUPS = [
    ['Sizes and activation of the network', /^network\./],
    ['When to stop', /^stop\./],
    ['Step sizes and optimiser', /^(schedule|optimizer)\./],
    ['What to record', /^(trace\.|keep_policies)/],
    ['More options', /./],
];

/** @param {Field[]} fields @param {Record<string, string>} texts */
function sweepFrom(fields, texts) {
    const swept = fields.filter(({ name }) => texts[`sweep.${name}`]?.trim());
    return {
        base: objectFrom(fields.filter((field) => !swept.includes(field)), texts),
        sweep: Object.fromEntries(swept.map(({ name }) => [name, parseValues(texts[`sweep.${name}`])])),
    };
}

/** @param {Field[]} fields @param {Record<string, string>} texts @returns {Request} */
function requestFrom(fields, texts) {
    const { base: job, sweep } = sweepFrom(fields, texts);
    const { name, ...base } = job;
    return Object.keys(sweep).length ? { path: '/experiments', body: { name, base, sweep } } : { path: '/jobs', body: job };
}

/**
 * Posts a question, and again once it has changed and rested. The last answer stays meanwhile.
 * @param {string | null} path @param {object} body @param {number} rest in ms
 * @returns {{data?: any, problem?: Error, isStale: boolean}}
 */
function useAnswer(path, body, rest) {
    const question = JSON.stringify([path, body]);
    const [result, setResult] = useState(/** @type {{question?: string, data?: any, problem?: Error}} */ ({}));
    useEffect(() => {
        const controller = new AbortController();
        const timer = setTimeout(async () => {
            if (!path) return;
            const next = await call('POST', path, { body, signal: controller.signal }).then(
                (data) => ({ data }),
                (problem) => ({ problem }),
            );
            if (!controller.signal.aborted) setResult({ ...next, question });
        }, rest);
        return () => {
            clearTimeout(timer);
            controller.abort();
        };
    }, [question]);
    return { ...result, isStale: result.question !== question };
}

/**
 * The fields that apply to some job of the form, as the server says; all if it does not say.
 * @param {Field[]} fields @param {Record<string, string>} texts @param {Mdp} [mdp]
 */
function useApplying(fields, texts, mdp) {
    const { base, sweep } = sweepFrom(fields, texts);
    const { data, problem, isStale } = useAnswer('/jobs/fields', { base: { gamma: mdp?.gamma, ...base }, sweep }, 0);
    const applying = data ? fields.filter(({ name }) => data.fields.includes(name)) : problem && fields;
    return { applying, isStale };
}

/** @param {{jobs: {plan: any}[]}} props */
function Estimate({ jobs }) {
    /** @param {string} name @param {(amounts: number[]) => string} describe */
    const known = (name, describe) => {
        const amounts = jobs.map(({ plan }) => plan.estimate[name]);
        return amounts.includes(null) ? 'not known' : describe(amounts);
    };
    const sum = (/** @type {number[]} */ amounts) => amounts.reduce((total, amount) => total + amount, 0);
    const facts = [
        ['Time', known('seconds', (amounts) => duration(sum(amounts)))],
        ['Memory', known('memory_bytes', (amounts) => bytes(Math.max(...amounts)))],
        ['Storage', known('storage_bytes', (amounts) => bytes(sum(amounts)))],
        ...(jobs.length === 1 && jobs[0].plan.total_steps ? [['Steps', number(jobs[0].plan.total_steps)]] : []),
    ];
    return html`
        <${Facts} facts=${facts} />
        <p class="muted small">For runs that use up their budgets. One that converges ends sooner.</p>`;
}

/** @param {{fields: Field[], texts: Record<string, string>, input: (field: Field, key: string) => unknown}} props */
function Sweep({ fields, texts, input }) {
    const [added, setAdded] = useState(() => Object.keys(texts).flatMap((key) => /^sweep\.(.+)/.exec(key)?.[1] ?? []));
    /** @param {Field} field */
    const valuesInput = ({ name, choices }) => {
        const kind = isList(name) ? ', each a list such as [4, 2, 1]' : '';
        const help = `Values separated by commas${choices ? `, of ${choices.join(', ')}` : kind}.`;
        return input({ name, type: 'text', help }, `sweep.${name}`);
    };
    return html`
        <section class="card">
            <div class="row spread">
                <h2>Sweep</h2>
                <select aria-label="Add a field to sweep" value=""
                    onChange=${(/** @type {FieldEvent} */ event) => setAdded([...added, event.currentTarget.value])}>
                    <option value="">Add a field…</option>
                    ${fields.filter(({ name }) => !added.includes(name)).map(({ name }) => html`
                        <option key=${name} value=${name}>${name}</option>`)}
                </select>
            </div>
            <p class="muted">Give fields several values, and each combination becomes a job of one experiment.</p>
            ${added.length > 0 && html`
                <div class="fields">${fields.filter(({ name }) => added.includes(name)).map(valuesInput)}</div>`}
        </section>`;
}

/** @param {{query: URLSearchParams, mdps: Mdp[]}} props */
function JobForm({ query, mdps }) {
    const { slurm, spec_fields: allFields } = useSession().server;
    // Without Slurm there is no executor to choose, so the clone of an imported job runs here.
    const specFields = allFields.filter(({ name }) => slurm || name !== 'executor');
    /** @type {Record<string, string>} */
    const texts = { mdp: String(mdps[0].id), algorithm: 'dynpg', ...Object.fromEntries(query) };
    const networkKeys = Object.keys(texts).filter((key) => /^(network|(sweep\.)?network\..+)$/.test(key));
    if (networkKeys.length) texts.network = '{}';
    const sourcePaths = sourceJobs(texts);
    const sources = useApi(sourcePaths);
    const isFetching = sourcePaths && !sources.data;
    const whole = useMemo(() => withLargeValues(texts, sources.data ?? []), [String(query), sources.data]);
    const { applying, isStale } = useApplying(specFields, whole, mdps.find(({ id }) => String(id) === texts.mdp));
    const fields = [NAME, ...(applying ?? [])];
    const request = requestFrom(fields, whole);
    const { data, problem } = useAnswer(isStale || isFetching ? null : `${request.path}?dry_run=true`, request.body, TYPING_MS);
    /** @type {{spec: any, plan: any, warnings: string[]}[] | undefined} */
    const jobs = data && (data.jobs ?? [data]);
    const submit = useSubmit(async () =>
        go(`${request.path}/${(await call('POST', request.path, { body: request.body })).id}`));
    if (!applying) return html`<${Pending} />`;
    const leftOut = specFields.filter((field) => !applying.includes(field)).map(({ name }) => name)
        .filter((name) => texts[name] || texts[`sweep.${name}`]);
    const blamed = blamedField(fields, problem);
    const blamedKey = texts[`sweep.${blamed}`] ? `sweep.${blamed}` : blamed;
    const mdpOptions = mdps.map((mdp) => [String(mdp.id), `${mdp.id} · ${mdpName(mdp)}`]);
    if (!mdpOptions.some(([id]) => id === texts.mdp)) mdpOptions.push([texts.mdp, `MDP ${texts.mdp}`]);
    /** @param {Field} field */
    const optionsOf = ({ name, choices }) =>
        name === 'mdp' ? mdpOptions : name === 'algorithm' ? choices?.map((key) => [key, algorithmName(key)]) : undefined;
    /** @param {Field} field @param {string} key in the URL */
    const input = (field, key) => html`
        <${FieldInput} key=${key} field=${{ ...field, name: key }} value=${texts[key]}
            problem=${blamedKey === key ? problem : undefined}
            options=${key === field.name ? optionsOf(field) : undefined}
            fallback=${jobs?.length === 1 && !texts[key] ? valueAt(jobs[0].spec, key) : undefined}
            onInput=${(/** @type {string} */ text) => changeView({ [key]: text }, { replace: true })} />`;
    const networkTick = html`
        <${Tick} key="network" name="network" text="Train a neural network" isOn=${Boolean(texts.network)}
            help="It gives the policy from a state's observation, in place of a table."
            problem=${blamedKey === 'network' ? problem : undefined}
            onChange=${(/** @type {boolean} */ isOn) =>
                changeView(isOn ? { network: '{}' } : Object.fromEntries(networkKeys.map((key) => [key, null])))} />`;
    const inputs = (/** @type {Field[]} */ some) => html`
        <div class="fields">${some.map((field) => (field.name === 'network' ? networkTick : input(field, field.name)))}</div>`;
    const groupOf = (/** @type {Field} */ { name }) =>
        !FIRST.test(name) && GROUPS.find(([, pattern]) => pattern.test(name));
    return html`
        <form class="sided" onSubmit=${submit.run}>
            <div class="stack">
                <section class="card">${inputs(fields.filter((field) => !groupOf(field)))}</section>
                ${GROUPS.map((group) => {
                    const members = fields.filter((field) => groupOf(field) === group);
                    const given = members.filter(({ name }) => texts[name]).length;
                    const isBlamed = members.some(({ name }) => name === blamedKey);
                    const reveal = (/** @type {HTMLDetailsElement} */ panel) => panel && isBlamed && (panel.open = true);
                    return members.length > 0 && html`
                        <details class="panel" key=${group[0]} ref=${reveal}>
                            <summary>
                                <b>${group[0]}</b> ${given > 0 && html`<span class="tag">${given} set</span>`}
                            </summary>
                            ${inputs(members)}
                        </details>`;
                })}
                <${Sweep} key="sweep" fields=${applying} texts=${texts} input=${input} />
                <${OwnMethod} />
            </div>
            <section class="card side">
                <h2>Estimate</h2>
                <${ProblemNote} problem=${sources.problem} />
                ${jobs && html`<${Estimate} jobs=${jobs} /><${JobWarnings} jobs=${jobs} />`}
                ${leftOut.length > 0 && html`
                    <p class="muted small">Left out, as they do not apply here: ${leftOut.join(', ')}.</p>`}
                ${blamed && html`<p class="bad">Correct ${blamedKey} first.</p>`}
                ${!jobs && !blamed && html`<${Pending} problem=${problem} />`}
                <button class="primary" disabled=${submit.busy || isStale || isFetching || Boolean(blamed)}>
                    Run ${plural(jobs?.length ?? 1, 'job')}
                </button>
                <${ProblemNote} problem=${submit.problem} />
                <h2>The same from a shell</h2>
                <${Copyable} key=${String(query)} text=${curlCommand(request.path, request.body)} />
            </section>
        </form>`;
}

/** @param {PageProps} props */
export function NewJobPage({ query }) {
    const { data, problem } = useApi('/mdps?limit=200');
    if (!useMayChange()) return html`<${Empty}>Your role can read, but not run jobs.<//>`;
    if (!data) return html`<${Pending} problem=${problem} />`;
    return html`
        <h1>New job or sweep</h1>
        ${data.total
            ? html`<${JobForm} query=${query} mdps=${data.mdps} />`
            : html`<${Empty}>A job needs a model. <a href=${href('/mdps')}>Upload or generate an MDP.</a><//>`}`;
}
