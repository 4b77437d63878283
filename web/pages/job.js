import { JobState, ProblemNote } from '../components/basics.js';
import { Chart } from '../components/chart.js';
import { call } from '../lib/api.js';
import { algorithmName } from '../lib/format.js';
import { useAction, useApi, useJobEvents } from '../lib/hooks.js';
import { html } from '../lib/ui.js';

/** @param {{summary: any}} props */
function Curves({ summary: { x, axis, gap, seeds, reached, within } }) {
    const band = seeds > 1 ? { label: 'median', low: gap.q25, high: gap.q75 } : { label: 'gap' };
    const shares = [{ label: 'has reached ε', x, y: reached }, { label: 'is within ε', x, y: within }];
    return html`
        <div class="columns">
            <section class="card">
                <h2>Distance from optimal</h2>
                <${Chart} curves=${[{ x, y: gap.median, ...band }]} xLabel=${axis} yLabel="gap" />
            </section>
            ${seeds > 1 && html`
                <section class="card">
                    <h2>Success</h2>
                    <${Chart} curves=${shares} xLabel=${axis} yLabel="share of seeds" range=${[0, 1]} />
                </section>`}
        </div>`;
}

/** @param {{id: number}} props */
export function JobPage({ id }) {
    const version = useJobEvents(id);
    const { data: job, problem } = useApi(`/jobs/${id}`, version);
    const summary = useApi(`/jobs/${id}/summary`, version);
    const cancel = useAction(() => call('POST', `/jobs/${id}/cancel`));
    if (!job) return html`<${ProblemNote} problem=${problem} />`;
    return html`
        <div class="row">
            <h1>Job ${id} · ${algorithmName(job.spec.algorithm)}, ${job.spec.gradient}</h1>
            <${JobState} job=${job} />
            ${!job.ended && html`<button disabled=${cancel.busy} onClick=${cancel.run}>Cancel</button>`}
        </div>
        <${ProblemNote} problem=${job.error ? new Error(job.error) : (cancel.problem ?? summary.problem)} />
        ${summary.data?.x.length > 0 && html`<${Curves} summary=${summary.data} />`}
        <section class="card"><h2>Spec</h2><pre>${JSON.stringify(job.spec, null, 2)}</pre></section>`;
}
