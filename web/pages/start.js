import { JobState, ProblemNote } from '../components/basics.js';
import { Chart } from '../components/chart.js';
import { call } from '../lib/api.js';
import { algorithmName } from '../lib/format.js';
import { useAction, useApi, useJobEvents } from '../lib/hooks.js';
import { html } from '../lib/ui.js';

const GAMMA = 0.99;

/** The settings of the paper's Appendix B. */
async function runFigure2() {
    const mdp = await call('POST', '/mdps', { body: { generator: 'committal', gamma: GAMMA } });
    const base = { mdp: mdp.id, gradient: 'sampled', seeds: 2000, stop: { interactions: 1200 }, trace: { every: 10, policy: 'current' } };
    const methods = [
        { algorithm: 'dynpg', schedule: { kind: 'horizon', step_size: 2, steps: 45 } },
        { algorithm: 'pg', schedule: { kind: 'constant', step_size: (2 * (1 - GAMMA)) / (1 - GAMMA ** 6) }, rollout: 3 },
    ];
    const jobs = await Promise.all(methods.map((method) => call('POST', '/jobs', { body: { ...base, ...method } })));
    location.hash = `#/?figure2=${jobs.map((job) => job.id)}`;
}

/** @param {number} id */
function useCurves(id) {
    const version = useJobEvents(id);
    return { job: useApi(`/jobs/${id}`, version), summary: useApi(`/jobs/${id}/summary`, version) };
}

/** @param {{ids: number[]}} props */
function Figure2({ ids }) {
    const both = [useCurves(ids[0]), useCurves(ids[1])];
    const problem = both.map(({ job, summary }) => job.problem ?? summary.problem).find(Boolean);
    if (problem || !both.every(({ job, summary }) => job.data && summary.data)) return html`<${ProblemNote} problem=${problem} />`;
    /** @param {string} measure */
    const curves = (measure) =>
        both.map(({ job, summary }) => ({ label: algorithmName(job.data.spec.algorithm), x: summary.data.x, y: summary.data[measure] }));
    return html`
        <section class="card">
            <h2>Figure 2: the share of seeds that have come within ε = 0.01 of optimal</h2>
            <${Chart} curves=${curves('reached')} xLabel="interactions" yLabel="success probability" range=${[0, 1]} />
            ${both.map(({ job: { data } }) => html`
                <div class="row">
                    <a href="#/jobs/${data.id}">${algorithmName(data.spec.algorithm)}, job ${data.id}</a>
                    <${JobState} job=${data} />
                    <span class="muted">${data.progress.finished_seeds} of ${data.progress.seeds} seeds</span>
                </div>`)}
            <p class="muted">A seed counts from the first time its policy is within ε, as in the paper. It need not stay
                there: each job's page also shows the share that is within ε at each moment.</p>
        </section>`;
}

/** @param {{query: URLSearchParams}} props */
export function StartPage({ query }) {
    const figure = useAction(runFigure2);
    const ids = query.get('figure2')?.split(',').map(Number);
    return html`
        <section class="card">
            <h1>Structure Matters: Dynamic Policy Gradient</h1>
            <p>In the paper's example, 300 noisy gambles lure vanilla PG into committing to a bad action. DynPG learns
                the last step first, and escapes. Run both for 2000 seeds, each measured exactly against the optimum.</p>
            <div><button class="primary" disabled=${figure.busy} onClick=${figure.run}>Run Figure 2</button></div>
            <${ProblemNote} problem=${figure.problem} />
        </section>
        ${ids?.length === 2 && html`<${Figure2} ids=${ids} />`}`;
}
