// The one form for a job, a comparison and a tuning. lib/job-form.js says how the URL holds its texts.
/** @import {Field, Generator, Mdp, PageProps, Problem} from '../lib/types.js' */
import { Copyable, Empty, Pending, ProblemNote } from '../components/basics.js';
import { Estimate } from '../components/estimate.js';
import { FieldInput, FieldProblem, Tick, Ticks } from '../components/field.js';
import { ModelChoice } from '../components/model-choice.js';
import { OwnMethod } from '../components/own-method.js';
import { Tuning } from '../components/tuning.js';
import { JobWarnings } from '../components/warnings.js';
import { algorithmName } from '../lib/algorithms.js';
import { call } from '../lib/api.js';
import { sourceJobs, withLargeValues, withoutDefaults } from '../lib/clone.js';
import { plural } from '../lib/format.js';
import { useAnswers, useFocusOnRefusal, useOnward } from '../lib/forms.js';
import { useAction, useApi, useMayChange, useSession } from '../lib/hooks.js';
import { BLANK, fieldsQuestion, generatorFields, isOfNetwork, keepingAuto, LABELLING, listed, requestFrom, sweptRows,
    textsOf } from '../lib/job-form.js';
import { inWords, labelOf } from '../lib/labels.js';
import { changeView } from '../lib/router.js';
import { curlCommand, valueAt } from '../lib/spec.js';
import { html, useEffect, useMemo, useState } from '../lib/ui.js';

/** @typedef {Record<string, string>} Texts */

const TYPING_MS = 250;
/** The fields that have their places in the form's cards. */
const IN_CARDS = /^(name|mdp|algorithm|gradient|network|seeds|executor|stop\.(interactions|steps))$/;
/** Any other goes into the first group that it matches. @type {[string, RegExp][]} */
const GROUPS = [
    ['Discount, horizon and ε', /^(gamma|epsilon|horizon|episode_length|train_from)$/],
    ['Sizes and activation of the network', /^network\./],
    ['Step sizes and optimiser', /^(schedule|optimizer)\./],
    ['Other reasons to stop', /^stop\./],
    ['What to record', /^(trace\.|keep_policies)/],
    ['Tags and priority', /^(tags|priority)$/],
    ['Details of the methods', /./],
];

/** @param {Record<string, unknown>} changes */
const edit = (changes) => changeView(changes, { replace: true });

/**
 * The fields that apply to some ticked method and to each, as the server says; all if it does not say.
 * @param {Field[]} fields @param {Texts} texts
 */
function useApplying(fields, texts) {
    const methods = listed(texts.algorithm);
    const questions = (/** @type {boolean} */ keepsAuto) => methods.map((name) => fieldsQuestion(fields, texts, name, keepsAuto));
    const mayKeepAuto = texts.network && sweptRows(texts).length > 0;
    const { answers: all, problem, isStale } = useAnswers('/jobs/fields', [...questions(false), ...(mayKeepAuto ? questions(true) : [])], 0);
    const underAuto = (mayKeepAuto && all?.slice(methods.length)) || [];
    const automatic = keepingAuto(texts, underAuto);
    const answers = all && methods.map((name, i) => (automatic.includes(name) ? underAuto[i] : all[i]));
    /** @param {any[]} [some] answers */
    const named = (some) => fields.filter(({ name }) => !some || some.some((answer) => answer?.fields.includes(name)));
    const fieldsOf = (/** @type {string} */ method) => named(answers && [answers[methods.indexOf(method)]]);
    return { applying: named(answers), fieldsOf, automatic, isStale, isKnown: Boolean(answers ?? problem) };
}

/** A job's texts with its large values, and a clone's without those that the server chose. @param {Field[]} fields @param {Texts} texts */
function useWhole(fields, texts) {
    const paths = sourceJobs(texts);
    const { data, problem } = useApi(paths);
    const whole = useMemo(() => withLargeValues(texts, data ?? []), [JSON.stringify(texts), data]);
    const isFetching = Boolean(paths && !data);
    useEffect(() => {
        let isWanted = true;
        if (texts.inherited && !isFetching) withoutDefaults(fields, whole).then((changes) => isWanted && edit(changes));
        return () => void (isWanted = false);
    }, [texts.inherited, isFetching]);
    return { whole, problem, isReady: !isFetching && !texts.inherited };
}

/** Where a problem names one of a request's methods. */
const METHOD_INDEX = /methods\[(\d+)]/;

/** The key of the input that a problem is about. @param {string[]} keys of those on show @param {Texts} texts @param {Problem} [problem] */
function blamedKey(keys, texts, problem) {
    const name = problem?.field;
    const method = listed(texts.algorithm)[Number(METHOD_INDEX.exec(problem?.message ?? '')?.[1])];
    const rows = sweptRows(texts).filter((row) => row.name === name && (!method || !row.method || row.method === method));
    const candidates = [...rows.map(({ key }) => key), ...keys.filter((key) => [key, key.replace('.params', '')].includes(name ?? ''))];
    // An update that the user did not set came with the method.
    return candidates.find((key) => texts[key]?.trim()) ?? (name === 'update' ? 'algorithm' : candidates[0]);
}

/** Jobs are ranked if they tune a method, or hold several to more than one test. @param {Texts} texts @param {number[]} jobs */
function isForRanking(texts, jobs) {
    const methods = listed(texts.algorithm).length;
    return sweptRows(texts).some(({ method }) => method) || (methods > 1 && jobs.length > methods);
}

/** What must be ticked before the server is asked. @param {Texts} texts @returns {Problem | undefined} */
function unticked(texts) {
    const lacking = !texts.generator && !texts.mdp?.trim() ? ['mdp', 'model'] : !texts.algorithm.trim() && ['algorithm', 'method'];
    return lacking ? Object.assign(new Error(`Tick at least one ${lacking[1]}.`), { field: lacking[0] }) : undefined;
}

/** @param {{query: URLSearchParams, newest?: Mdp, generators: Generator[]}} props */
function JobForm({ query, newest, generators }) {
    const { slurm, spec_fields: allFields } = useSession().server;
    // Without Slurm there is no executor to choose, so the clone of an imported job runs here.
    const specFields = allFields.filter(({ name }) => slurm || name !== 'executor');
    const texts = textsOf(query, { algorithm: 'dynpg', ...(newest ? { mdp: String(newest.id) } : { generator: 'gridworld' }) });
    const generator = generators.find(({ name }) => name === texts.generator);
    const { whole, isReady, problem: sourceProblem } = useWhole(specFields, texts);
    const [firstModel] = generator ? [] : listed(texts.mdp);
    const modelsGamma = useApi(firstModel ? `/mdps/${encodeURIComponent(firstModel)}` : null).data?.gamma;
    const gamma = texts['mdp.gamma'] ?? String(modelsGamma ?? '');
    const { applying, fieldsOf, automatic, isKnown, ...asked } = useApplying(specFields, { gamma, ...whole });
    const request = requestFrom(applying, fieldsOf, automatic, whole, generator);
    const lack = unticked(texts);
    const isSettled = isReady && !asked.isStale;
    const dryRun = useAnswers(isSettled && !lack ? `${request.path}?dry_run=true` : null, [request.body], TYPING_MS);
    const [plans] = (!lack && dryRun.answers) || [];
    /** @type {{spec: any, plan: any, warnings: string[]}[] | undefined} */
    const jobs = plans && (plans.jobs ?? [plans]);

    const onward = useOnward();
    const submit = useAction(async () => {
        if (lack) throw lack;
        const made = call('POST', request.path, { body: request.body })
            .then(({ id, jobs: ids }) => `${request.path}/${id}${ids && isForRanking(texts, ids) ? '?show=ranking' : ''}`);
        await onward(texts.name || 'The new job', made);
    });
    // Enter may come before the server has said which fields apply to what was just typed.
    const [isWanted, setWanted] = useState(false);
    const [sentQuery, setSentQuery] = useState('');
    useEffect(() => {
        if (!isWanted || !isSettled) return;
        setWanted(false);
        setSentQuery(String(query));
        submit.run();
    }, [isWanted, isSettled]);
    // A refusal lasts until the form is changed.
    const refusal = sentQuery === String(query) ? submit.problem : undefined;
    const form = useFocusOnRefusal(refusal);
    if (!isKnown || texts.inherited) return html`<${Pending} problem=${sourceProblem} />`;

    const fields = [...LABELLING, ...applying];
    const modelKeys = generator ? generatorFields(generator).map(({ name }) => `mdp.${name}`) : [];
    const problem = lack ?? refusal ?? dryRun.problem;
    const blamed = blamedKey(['mdp', 'algorithm', ...fields.map(({ name }) => name), ...modelKeys], texts, problem);
    const problemAt = (/** @type {string} */ key) => (blamed === key ? problem : undefined);
    const isUnused = (/** @type {Field} */ field) => (texts[field.name] && !applying.includes(field)) ||
        sweptRows(texts).some(({ name, method }) => name === field.name && !(method ? fieldsOf(method) : applying).includes(field));
    const leftOut = lack || asked.isStale ? [] : specFields.filter(isUnused);
    const withMethod = (/** @type {string} */ message) => message.replace(METHOD_INDEX, (_, i) => listed(texts.algorithm)[i] ?? 'the defaults');
    /** A default is shown if all jobs have the same. @param {string} name */
    const fallbackOf = (name) => {
        const values = new Set(jobs?.map(({ spec }) => JSON.stringify(valueAt(spec, name))));
        return values.size === 1 && !texts[name] && !name.startsWith('mdp.') ? valueAt(jobs?.[0].spec, name) : undefined;
    };
    const input = (/** @type {Field} */ field) => html`
        <${FieldInput} key=${field.name} field=${field} value=${texts[field.name]} problem=${problemAt(field.name)}
            fallback=${fallbackOf(field.name)} onInput=${(/** @type {string} */ text) => edit({ [field.name]: text })} />`;
    const inputs = (/** @type {string[]} */ names) => names.flatMap((wanted) => fields.filter(({ name }) => name === wanted)).map(input);
    const methods = allFields.find(({ name }) => name === 'algorithm')?.choices ?? [];
    const setNetwork = (/** @type {boolean} */ isOn) =>
        edit(isOn ? { network: '{}' } : Object.fromEntries(Object.keys(texts).filter(isOfNetwork).map((key) => [key, null])));
    const groupOf = (/** @type {Field} */ { name }) => !IN_CARDS.test(name) && GROUPS.find(([, pattern]) => pattern.test(name));
    /** @param {[string, RegExp]} group */
    const panel = (group) => {
        const members = fields.filter((field) => groupOf(field) === group);
        const given = members.filter(({ name }) => texts[name]).length;
        const isBlamed = members.some(({ name }) => name === blamed);
        const reveal = (/** @type {HTMLDetailsElement} */ details) => details && isBlamed && (details.open = true);
        return members.length > 0 && html`
            <details key=${group[0]} ref=${reveal}>
                <summary>${group[0]} ${given > 0 && html`<span class="tag">${given} set</span>`}</summary>
                <div class="fields">${members.map(input)}</div>
            </details>`;
    };
    /** @param {SubmitEvent} event */
    const run = (event) => {
        event.preventDefault();
        setWanted(true);
    };
    return html`
        <form class="sided" ref=${form} onSubmit=${run}>
            <div class="stack">
                <${ModelChoice} texts=${texts} hasStored=${Boolean(newest)} generators=${generators} generator=${generator}
                    problem=${problemAt('mdp')} input=${input} />
                <section class="card">
                    <h2>Methods</h2>
                    <${Ticks} label="Methods" options=${methods.map((name) => [name, algorithmName(name)])}
                        chosen=${listed(texts.algorithm)} problem=${problemAt('algorithm')}
                        onChange=${(/** @type {string[]} */ names) => edit({ algorithm: names.join(',') || BLANK })} />
                    <div class="fields">
                        ${inputs(['gradient'])}
                        ${applying.some(({ name }) => name === 'network') && html`
                            <div class="field">
                                <b>Policy</b>
                                <${Tick} isOn=${Boolean(texts.network)} isWrong=${blamed === 'network'} onChange=${setNetwork}>
                                    Train a neural network<//>
                                <${FieldProblem} problem=${problemAt('network')} />
                                <small class="muted">It reads a state's observation, in place of a table.</small>
                            </div>`}
                    </div>
                </section>
                <section class="card">
                    <h2>Budget</h2>
                    <div class="fields">${inputs(['stop.interactions', 'stop.steps', 'seeds', 'executor'])}</div>
                </section>
                <${Tuning} fields=${applying} texts=${texts} blamed=${blamed} problem=${problem} />
                <section class="card"><h2>More settings</h2>${GROUPS.map(panel)}</section>
            </div>
            <section class="card side">
                ${inputs(['name'])}
                <${ProblemNote} problem=${sourceProblem} />
                ${jobs && html`<${Estimate} jobs=${jobs} /><${JobWarnings} jobs=${jobs} />`}
                ${leftOut.length > 0 && html`
                    <p class="muted small">Left out, as they do not apply here: ${leftOut.map(labelOf).join(', ')}.</p>`}
                ${blamed && html`<p class="bad">Correct the marked field first.</p>`}
                ${!blamed && (problem || !jobs) && html`
                    <${Pending} problem=${problem && { message: inWords(withMethod(problem.message), allFields) }} />`}
                <button class="primary" disabled=${submit.busy || isWanted}>Run${jobs ? ` ${plural(jobs.length, 'job')}` : ''}</button>
                <details class="small">
                    <summary>The same from a shell</summary>
                    <${Copyable} key=${String(query)} text=${curlCommand(request.path, request.body)} />
                </details>
            </section>
        </form>
        <${OwnMethod} />`;
}

/** @param {PageProps} props */
export function NewJobPage({ query }) {
    const { data, problem } = useApi(['/mdps?limit=1', '/generators']);
    if (!useMayChange()) return html`<${Empty}>Your role can read, but not run jobs.<//>`;
    if (!data) return html`<${Pending} problem=${problem} />`;
    return html`
        <h1>New job</h1>
        <${JobForm} query=${query} newest=${data[0].mdps[0]} generators=${data[1].generators} />`;
}
