// The form for a job or a sweep. The URL holds its texts: FIELD=VALUE, and sweep.FIELD=VALUES.
/** @import {Field, FieldEvent, Mdp, PageProps} from '../lib/types.js' */
import { Copyable, Empty, Facts, Pending, ProblemNote } from '../components/basics.js';
import { FieldInput } from '../components/field.js';
import { JobWarnings } from '../components/warnings.js';
import { algorithmName } from '../lib/algorithms.js';
import { call } from '../lib/api.js';
import { bytes, duration, mdpName, number, plural } from '../lib/format.js';
import { useApi, useMayChange, useSession, useSubmit } from '../lib/hooks.js';
import { changeView, go, href } from '../lib/router.js';
import { blamedField, curlCommand, objectFrom, parseValues, valueAt } from '../lib/spec.js';
import { html, useEffect, useState } from '../lib/ui.js';

/** @typedef {{path: string, body: object}} Request */

const TYPING_MS = 250;
const NAME = { name: 'name', type: 'text', help: 'A name to know it by.' };
const FIRST = /^(name|mdp|algorithm|gradient|gamma|epsilon|seeds|executor)$/;
/** A field goes into the first group that it matches. @type {[string, RegExp][]} */
const GROUPS = [
    ['When to stop', /^stop\./],
    ['Step sizes', /^schedule\./],
    ['What to record', /^(trace\.|keep_policies)/],
    ['More options', /./],
];

/** @param {Field[]} fields @param {Record<string, string>} texts @returns {Request} */
function requestFrom(fields, texts) {
    const swept = fields.filter(({ name }) => texts[`sweep.${name}`]?.trim());
    if (!swept.length) return { path: '/jobs', body: objectFrom(fields, texts) };
    const { name: title, ...base } = objectFrom(fields.filter((field) => !swept.includes(field)), texts);
    const sweep = Object.fromEntries(swept.map(({ name }) => [name, parseValues(texts[`sweep.${name}`])]));
    return { path: '/experiments', body: { name: title, base, sweep } };
}

/** @param {Request} request @returns {{jobs?: {spec: any, plan: any, warnings: string[]}[], problem?: Error}} */
function useDryRun(request) {
    const [result, setResult] = useState({});
    useEffect(() => {
        const controller = new AbortController();
        const timer = setTimeout(async () => {
            const options = { body: request.body, signal: controller.signal };
            const next = await call('POST', `${request.path}?dry_run=true`, options).then(
                (answer) => ({ jobs: answer.jobs ?? [answer] }),
                (problem) => ({ problem }),
            );
            if (!controller.signal.aborted) setResult(next);
        }, TYPING_MS);
        return () => {
            clearTimeout(timer);
            controller.abort();
        };
    }, [JSON.stringify(request)]);
    return result;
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
    const [added, setAdded] = useState(() => fields.map(({ name }) => name).filter((name) => texts[`sweep.${name}`]));
    /** @param {Field} field */
    const valuesInput = ({ name, choices }) => {
        const help = `Values separated by commas${choices ? `, of ${choices.join(', ')}` : ''}.`;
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
    const fields = [NAME, ...specFields];
    /** @type {Record<string, string>} */
    const texts = { mdp: String(mdps[0].id), algorithm: 'dynpg', ...Object.fromEntries(query) };
    const request = requestFrom(fields, texts);
    const { jobs, problem } = useDryRun(request);
    const submit = useSubmit(async () =>
        go(`${request.path}/${(await call('POST', request.path, { body: request.body })).id}`));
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
    const inputs = (/** @type {Field[]} */ some) =>
        html`<div class="fields">${some.map((field) => input(field, field.name))}</div>`;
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
                    return html`
                        <details class="panel" ref=${reveal}>
                            <summary>
                                <b>${group[0]}</b> ${given > 0 && html`<span class="tag">${given} set</span>`}
                            </summary>
                            ${inputs(members)}
                        </details>`;
                })}
                <${Sweep} fields=${specFields} texts=${texts} input=${input} />
            </div>
            <section class="card side">
                <h2>Estimate</h2>
                ${jobs && html`<${Estimate} jobs=${jobs} /><${JobWarnings} jobs=${jobs} />`}
                ${blamed && html`<p class="bad">Correct ${blamedKey} first.</p>`}
                ${!jobs && !blamed && html`<${Pending} problem=${problem} />`}
                <button class="primary" disabled=${submit.busy || Boolean(blamed)}>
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
