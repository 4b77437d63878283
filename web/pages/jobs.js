/** @import {FieldEvent, Job, PageProps} from '../lib/types.js' */
import { Action, ViewChoice, WorkState } from '../components/basics.js';
import { choose, ChosenJobs } from '../components/chosen-jobs.js';
import { filtersIn, List } from '../components/list.js';
import { Tags } from '../components/notes.js';
import { algorithmName, EXTERNAL } from '../lib/algorithms.js';
import { call } from '../lib/api.js';
import { date, jobName, methodText, number, percent, plural, withoutValue } from '../lib/format.js';
import { useSession } from '../lib/hooks.js';
import { changeView, href, idsIn, withQuery } from '../lib/router.js';
import { html, useEffect, useState } from '../lib/ui.js';

const STATES = ['queued', 'running', 'paused', 'succeeded', 'failed', 'cancelled'];
const [MOST_LISTED, MOST_CHOSEN] = [1000, 10_000];
const ORDERS = [['gap', 'least gap'], ['-gap', 'largest gap'], ['state', 'state']];

export const JOB_HEAD = ['Job', 'State', 'Method', 'MDP', 'Seeds', 'V*', 'Mean gap', 'Gap closed', 'Owner', 'Created'];

/** @param {Job} job */
export const jobRow = (job) => [
    html`
        <a class="named" href=${href(`/jobs/${job.id}`)}>${job.id} · ${jobName(job)}</a> <${Tags} tags=${job.tags} list="/jobs" />
        ${job.warnings.length > 0 && html`
            <span class="tag warned" title=${job.warnings.join(' ')}>
                ${plural(job.warnings.length, 'warning')}
            </span>`}`,
    html`<${WorkState} work=${job} />`,
    html`<span class="yields">${methodText(job.spec)}</span>`,
    html`<a href=${href(`/mdps/${job.spec.mdp}`)}>MDP ${job.spec.mdp}</a>`,
    number(job.progress.seeds),
    number(job.optimal_value),
    job.without_value ? withoutValue(job.without_value, job.progress.seeds) : number(job.gap),
    percent(job.closed),
    job.owner,
    html`<span class="yields">${date(job.created)}</span>`,
];

/** Half a condition is an error, so this one applies only on Enter or on leaving it. @param {{where: string}} props */
function SpecFilter({ where }) {
    const [text, setText] = useState(where);
    useEffect(() => setText(where), [where]);
    const apply = (/** @type {string} */ value) => value !== where && changeView({ where: value, offset: null });
    /** @param {FieldEvent} event */
    const edit = ({ type, currentTarget: { value } }) => {
        setText(value);
        if (type === 'change' || !value) apply(value.trim());
    };
    return html`
        <input type="search" class="grows" list="spec-fields" aria-label="Filter by the spec" value=${text}
            placeholder="Spec: gamma>=0.9,seeds=10" onInput=${edit} onChange=${edit} />
        <datalist id="spec-fields">
            ${useSession().server.spec_fields.map(({ name }) => html`<option value="${name}=" />`)}
        </datalist>`;
}

/** The ids of all the jobs that pass the filters. @param {URLSearchParams} query */
async function matchingIds(query) {
    /** @type {number[]} */
    const ids = [];
    for (;;) {
        const page = { sort: 'created', offset: ids.length, limit: MOST_LISTED };
        const { jobs, total } = await call('GET', withQuery('/jobs', { ...filtersIn(query), ...page }));
        ids.push(...jobs.map((/** @type {Job} */ job) => job.id));
        if (!jobs.length || ids.length >= total) return ids;
    }
}

/** @param {PageProps} props */
export function JobsPage({ query }) {
    const algorithms = useSession().server.spec_fields.find(({ name }) => name === 'algorithm')?.choices ?? [];
    const chosen = idsIn(query, 'chosen');
    const { tag, where } = filtersIn(query);
    const toggle = (/** @type {number} */ id) =>
        choose(chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id]);
    const tickAll = async () => choose([...new Set([...chosen, ...await matchingIds(query)])]);
    const tools = (/** @type {number} */ total) => html`
        <div class="row small">
            ${total <= MOST_CHOSEN && html`<${Action} run=${tickAll}>Tick all ${number(total)}<//>`}
            ${tag && html`<a href=${href('/compare', { tag, where })}>Compare the jobs tagged ${tag}</a>`}
        </div>`;
    /** @param {Job} job */
    const row = (job) => [
        html`<input type="checkbox" aria-label="Choose job ${job.id}" checked=${chosen.includes(job.id)}
            onChange=${() => toggle(job.id)} />`,
        ...jobRow(job),
    ];
    /** @param {string} label @param {string} name @param {(string | string[])[]} options */
    const filter = (label, name, options) => html`
        <${ViewChoice} label=${label} name=${name} value=${query.get(name) ?? ''} options=${[['', 'any'], ...options]}
            resets=${{ offset: null }} />`;
    return html`
        <h1>
            Jobs${query.has('mdp') && ` on MDP ${query.get('mdp')}`}
            ${query.has('experiment') && ` of experiment ${query.get('experiment')}`}
        </h1>
        <${ChosenJobs} chosen=${chosen} />
        <${List} kind="jobs" query=${query} head=${[html`<span class="unseen">Chosen</span>`, ...JOB_HEAD]} row=${row}
            orders=${ORDERS} tools=${tools} empty=${html`
                There are no jobs yet. <a href=${href('/')}>Run one of the paper's experiments.</a>`}>
            <${SpecFilter} where=${where ?? ''} />
            ${filter('State', 'state', STATES)}
            ${filter('Algorithm', 'algorithm', [...algorithms, EXTERNAL].map((name) => [name, algorithmName(name)]))}
        <//>`;
}
