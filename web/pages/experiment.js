/** @import {Experiment, PageProps} from '../lib/types.js' */
import { Agreement } from '../components/agreement.js';
import { Action, Downloads, Empty, Pending, WorkState } from '../components/basics.js';
import { Comparison } from '../components/comparison.js';
import { Notes } from '../components/notes.js';
import { SecretForm, TokenTable } from '../components/tokens.js';
import { EXTERNAL } from '../lib/algorithms.js';
import { call } from '../lib/api.js';
import { tableQuestion } from '../lib/comparison.js';
import { plural } from '../lib/format.js';
import { useLive, useMayChange, useSession } from '../lib/hooks.js';
import { go, href, shareToken, withQuery } from '../lib/router.js';
import { html } from '../lib/ui.js';

const MOST_COMPARED = 400;
/** The settings that an experiment can keep. A zoom is not one, or it could never be reset. */
const KEPT = ['measure', 'metric', 'axis', 'x', 'y', 'score', 'baseline'];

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

/** @param {PageProps} props */
export function ExperimentPage({ id, query: address }) {
    const path = `/experiments/${id}`;
    const { version } = useSession();
    const { data: experiment, problem } = useLive(path);
    const [mayRun, mayChange] = [useMayChange(), useMayChange(experiment)];
    const external = useLive(mayRun && experiment?.ended ? withQuery('/jobs', { experiment: id, algorithm: EXTERNAL, limit: 1 }) : null);
    if (!experiment) return html`<${Pending} problem=${problem} />`;
    const { ended, progress, jobs } = experiment;
    const query = new URLSearchParams({ ...experiment.view, ...Object.fromEntries(address) });
    const table = withQuery(`${path}/comparison`, { format: 'csv', ...tableQuestion(query, jobs) });
    const reproduce = async () => go(`/experiments/${(await call('POST', `${path}/reproduce`)).id}`);
    const remove = () => call('DELETE', path).then(() => go('/experiments'));
    return html`
        <div class="row spread">
            <div class="row">
                <h1>${experiment.name || `Experiment ${id}`}</h1>
                <${WorkState} work=${experiment} />
                <span class="muted">${progress.ended_jobs} of ${plural(progress.jobs, 'job')} ended</span>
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
        ${jobs.length > MOST_COMPARED && html`
            <${Empty}>
                These are too many jobs for one chart. Download the comparison${!shareToken && ', or choose among its jobs'}.
            <//>`}
        ${jobs.length > 0 && jobs.length <= MOST_COMPARED && html`
            <${Comparison} path="${path}/comparison" ids=${jobs} query=${query}
                version=${ended ? `${ended} ${jobs}` : version} />`}
        ${!jobs.length && html`<${Empty}>This experiment has no jobs.<//>`}
        <${Downloads} prefix="experiment-${id}" paths=${{ 'comparison.csv': table, 'bundle.zip': `${path}/bundle` }} />
        ${mayChange && html`
            <section class="card">
                <h2>Share</h2>
                <p class="muted">Anyone with a link can read this experiment, and nothing else, without signing in.</p>
                <${SecretForm} path="${path}/shares" action="Make a share link" usualExpiry="always" />
                <${TokenTable} path="${path}/shares" />
            </section>`}`;
}
