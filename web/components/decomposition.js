/** @import {Job, Numbers} from '../lib/types.js' */
import { gapNote } from '../lib/curves.js';
import { useApi } from '../lib/hooks.js';
import { changeView, withQuery } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { Pending } from './basics.js';
import { Chart } from './chart.js';

const TERMS = ['overall', 'truncation', 'optimisation', 'stationary'];

/**
 * Without Λ the server must run the seed again, so that waits to be asked for. It measures once, so it needs a
 * new key whenever the run has changed.
 * @param {{job: Job, seed: unknown, query: URLSearchParams}} props
 */
export function Decomposition({ job: { id, spec, ended }, seed, query }) {
    const isWanted = query.has('errors') || (spec.keep_policies && ended);
    const path = withQuery(`/jobs/${id}/decomposition`, { seed });
    const { data, problem } = useApi(isWanted ? path : null);
    if (!data) {
        return html`
            <section class="card">
                <h2>The errors of Proposition 4.1</h2>
                ${isWanted
                    ? html`<${Pending} problem=${problem} />`
                    : html`
                        <p class="muted">Splits the gap into its causes, epoch by epoch. Unless the job keeps its policies,
                            ${' '}the server runs the seed again for this.</p>
                        <div><button onClick=${() => changeView({ errors: 'shown' })}>Measure the errors</button></div>`}
            </section>`;
    }
    // The last row has no policy to measure.
    const endlessIn = (/** @type {Numbers} */ errors) => errors.map((error, i) => error === null && i < errors.length - 1);
    const curves = TERMS.flatMap((term, colour) => [
        { label: term, x: data.epochs, y: data[term].measured, colour, endless: endlessIn(data[term].measured) },
        ...(data.no_bounds ? [] : [{ label: `${term} bound`, x: data.epochs, y: data[term].bound, colour, dashed: true }]),
    ]);
    const notes = [data.no_bounds, gapNote(curves)].filter(Boolean);
    return html`
        <${Chart} title="The errors of Proposition 4.1" curves=${curves} xLabel="epochs" yLabel="error" height=${340}
            logY=${query.get('y') !== 'linear'} epsilon=${spec.epsilon}>
            ${notes.length > 0 && html`<p class="muted small">${notes.join(' ')}</p>`}
        <//>`;
}
