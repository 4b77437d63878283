/** @import {Job, PageProps} from '../lib/types.js' */
import { ViewChoice, WorkState } from '../components/basics.js';
import { List } from '../components/list.js';
import { Tags } from '../components/notes.js';
import { algorithmName, EXTERNAL } from '../lib/algorithms.js';
import { date, jobName, methodText, number, percent, plural, withoutValue } from '../lib/format.js';
import { useSession } from '../lib/hooks.js';
import { changeView, go, href } from '../lib/router.js';
import { html } from '../lib/ui.js';

const STATES = ['queued', 'running', 'paused', 'succeeded', 'failed', 'cancelled'];
const ORDERS = [['gap', 'least gap'], ['-gap', 'largest gap'], ['state', 'state']];

export const JOB_HEAD = ['Job', 'State', 'Method', 'MDP', 'Seeds', 'V*', 'Mean gap', 'Closed', 'Owner', 'Created'];

/** @param {Job} job */
export const jobRow = (job) => [
    html`
        <a href=${href(`/jobs/${job.id}`)}>${job.id} · ${jobName(job)}</a> <${Tags} tags=${job.tags} />
        ${job.warnings.length > 0 && html`
            <span class="tag warned" title=${job.warnings.join(' ')}>
                ${plural(job.warnings.length, 'warning')}
            </span>`}`,
    html`<${WorkState} work=${job} />`,
    methodText(job.spec),
    html`<a href=${href(`/mdps/${job.spec.mdp}`)}>MDP ${job.spec.mdp}</a>`,
    number(job.progress.seeds),
    number(job.optimal_value),
    job.without_value ? withoutValue(job.without_value, job.progress.seeds) : number(job.gap),
    percent(job.closed),
    job.owner,
    date(job.created),
];

/** @param {PageProps} props */
export function JobsPage({ query }) {
    const algorithms = useSession().server.spec_fields.find(({ name }) => name === 'algorithm')?.choices ?? [];
    const chosen = query.get('chosen')?.split(',').map(Number) ?? [];
    /** @param {number} id */
    const toggle = (id) => {
        const next = chosen.includes(id) ? chosen.filter((other) => other !== id) : [...chosen, id];
        changeView({ chosen: String(next) }, { replace: true });
    };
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
        <div class="row spread">
            <h1>
                Jobs${query.has('mdp') && ` on MDP ${query.get('mdp')}`}
                ${query.has('experiment') && ` of experiment ${query.get('experiment')}`}
            </h1>
            <button class="primary" disabled=${chosen.length < 2} onClick=${() => go('/compare', { jobs: chosen })}>
                ${chosen.length < 2 ? 'Tick jobs to compare' : `Compare ${chosen.length} jobs`}
            </button>
        </div>
        <${List} kind="jobs" query=${query} head=${[html`<span class="unseen">Chosen</span>`, ...JOB_HEAD]} row=${row}
            orders=${ORDERS} empty=${html`
                There are no jobs yet. <a href=${href('/')}>Run one of the paper's experiments.</a>`}>
            ${filter('State', 'state', STATES)}
            ${filter('Algorithm', 'algorithm', [...algorithms, EXTERNAL].map((name) => [name, algorithmName(name)]))}
        <//>`;
}
