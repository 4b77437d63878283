import { JobState, ProblemNote } from '../components/basics.js';
import { algorithmName, number } from '../lib/format.js';
import { useApi } from '../lib/hooks.js';
import { html, useEffect, useState } from '../lib/ui.js';

const PAGE = 50;

/** @param {{query: URLSearchParams}} props */
export function JobsPage({ query }) {
    const offset = Number(query.get('offset'));
    const [second, setSecond] = useState(0);
    useEffect(() => {
        const timer = setInterval(() => setSecond((before) => before + 1), 1000);
        return () => clearInterval(timer);
    }, []);
    const { data, problem } = useApi(`/jobs?limit=${PAGE}&offset=${offset}`, second);
    return html`
        <h1>Jobs</h1>
        <${ProblemNote} problem=${problem} />
        ${data?.total === 0 && html`<p class="card">There are no jobs yet. <a href="#/">Run the paper's example.</a></p>`}
        ${data?.total > 0 && html`
            <div class="card scrolls">
                <table>
                    <thead><tr>${['Job', 'State', 'Gradient', 'MDP', 'γ', 'Seeds', 'Created'].map((name) => html`<th>${name}</th>`)}</tr></thead>
                    <tbody>
                        ${data.jobs.map((/** @type {import('../lib/api.js').Job} */ job) => html`
                            <tr key=${job.id}>
                                <td><a href="#/jobs/${job.id}">${job.id} · ${algorithmName(job.spec.algorithm)}</a></td>
                                <td><${JobState} job=${job} /></td>
                                <td>${job.spec.gradient}</td>
                                <td>${job.spec.mdp}</td>
                                <td>${job.spec.gamma}</td>
                                <td>${number(job.progress.seeds)}</td>
                                <td>${new Date(job.created).toLocaleString()}</td>
                            </tr>`)}
                    </tbody>
                </table>
                <div class="row">
                    ${offset > 0 && html`<a href="#/jobs?offset=${Math.max(offset - PAGE, 0)}">Newer</a>`}
                    ${offset + PAGE < data.total && html`<a href="#/jobs?offset=${offset + PAGE}">Older</a>`}
                </div>
            </div>`}`;
}
