/** @import {Experiment, PageProps} from '../lib/types.js' */
import { Agreement } from '../components/agreement.js';
import { Action, Downloads, Empty, Pending, WorkState } from '../components/basics.js';
import { Comparison, MOST_COMPARED } from '../components/comparison.js';
import { Notes } from '../components/notes.js';
import { RankingView } from '../components/ranking.js';
import { SecretForm, TokenTable } from '../components/tokens.js';
import { EXTERNAL } from '../lib/algorithms.js';
import { call } from '../lib/api.js';
import { number, plural } from '../lib/format.js';
import { useOnward } from '../lib/forms.js';
import { useLive, useMayChange, useSession } from '../lib/hooks.js';
import { go, href, shareToken, withQuery } from '../lib/router.js';
import { html } from '../lib/ui.js';

const VIEWS = [['comparison', 'Comparison'], ['ranking', 'Ranking']];
/** The settings that an experiment can keep. A zoom is not one, or it could never be reset. */
const KEPT = ['show', 'by', 'measure', 'bands', 'metric', 'axis', 'x', 'y', 'score', 'baseline'];

/**
 * Makes what is on show the view that the experiment opens with, for everyone.
 * @param {{experiment: Experiment, query: URLSearchParams}} props
 */
function KeepView({ experiment, query }) {
    const view = Object.fromEntries([...query].filter(([name]) => KEPT.includes(name)));
    const isKept = Object.entries(view).every(([name, value]) => experiment.view?.[name] === value);
    const keep = () => call('PATCH', `/experiments/${experiment.id}`, { body: { view } });
    return !isKept && html`<${Action} run=${keep}>Keep this view<//>`;
}

/** @param {{experiment: Experiment}} props */
function Bundle({ experiment: { id, ended, progress } }) {
    const path = withQuery(`/experiments/${id}/bundle`, { ended_only: ended ? null : true });
    const part = progress.ended_jobs
        ? `Until all its jobs have ended, it holds only the ${number(progress.ended_jobs)} that did.`
        : 'It can be downloaded once a job has ended.';
    return html`
        <section class="card">
            <h2>Bundle</h2>
            <p class="muted">One file with the MDPs, specs and results, which any dynpg can import. ${!ended && part}</p>
            ${progress.ended_jobs > 0 && html`<${Downloads} prefix="experiment-${id}" paths=${{ 'bundle.npz': path }} />`}
        </section>`;
}

/** @param {PageProps} props */
export function ExperimentPage({ id, query: address }) {
    const path = `/experiments/${id}`;
    const { version } = useSession();
    const { data: experiment, problem } = useLive(path);
    const [mayRun, mayChange] = [useMayChange(), useMayChange(experiment)];
    const external = useLive(mayRun && experiment?.ended ? withQuery('/jobs', { experiment: id, algorithm: EXTERNAL, limit: 1 }) : null);
    const onward = useOnward();
    if (!experiment) return html`<${Pending} problem=${problem} />`;
    const { ended, progress, jobs } = experiment;
    const query = new URLSearchParams({ ...experiment.view, ...Object.fromEntries(address) });
    const usual = experiment.confirms || jobs.length > MOST_COMPARED ? 'ranking' : 'comparison';
    const shown = VIEWS.find(([name]) => name === query.get('show'))?.[0] ?? usual;
    const results = { query, version: ended ? `${ended} ${jobs}` : version };
    const reproduce = () => onward('The reproduction', call('POST', `${path}/reproduce`).then((made) => `/experiments/${made.id}`));
    const remove = () => call('DELETE', path).then(() => go('/experiments'));
    return html`
        <div class="row spread">
            <div class="row">
                <h1>${experiment.name || `Experiment ${id}`}</h1>
                <${WorkState} work=${experiment} />
                <span class="muted">${number(progress.ended_jobs)} of ${plural(progress.jobs, 'job')} ended</span>
            </div>
            <div class="row">
                ${mayChange && html`<${KeepView} experiment=${experiment} query=${query} />`}
                ${!shareToken && html`<a class="button" href=${href('/jobs', { experiment: id })}>Its jobs</a>`}
                ${mayChange && !ended && html`<${Action} run=${() => call('POST', `${path}/cancel`)}>Cancel<//>`}
                ${external.data?.total < jobs.length && html`<${Action} run=${reproduce}>Reproduce<//>`}
                ${mayChange && html`<${Action} question="Delete this experiment with its jobs?" run=${remove}>Delete<//>`}
            </div>
        </div>
        <${Notes} path=${path} record=${experiment} />
        ${experiment.reproduces && !shareToken && html`<${Agreement} experiment=${experiment} />`}
        <nav class="tabs" aria-label="Results">
            ${VIEWS.map(([name, title]) => html`
                <a href=${href(path, { ...Object.fromEntries(address), show: name })}
                    aria-current=${name === shown ? 'page' : undefined}>${title}</a>`)}
        </nav>
        <div>
            ${!jobs.length && html`<${Empty}>This experiment has no jobs.<//>`}
            ${jobs.length > 0 && (shown === 'ranking'
                ? html`<${RankingView} experiment=${experiment} ...${results} />`
                : html`<${Comparison} path="${path}/comparison" prefix="experiment-${id}" ids=${jobs} ...${results} />`)}
        </div>
        ${jobs.length > 0 && html`<${Bundle} experiment=${experiment} />`}
        ${mayChange && html`
            <section class="card">
                <h2>Share</h2>
                <p class="muted">Anyone with a link can read this experiment, and nothing else, without signing in.</p>
                <${SecretForm} path="${path}/shares" action="Make a share link" usualExpiry="always" />
                <${TokenTable} path="${path}/shares" />
            </section>`}`;
}
