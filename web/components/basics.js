import { html } from '../lib/ui.js';

/** @param {{problem?: Error}} props */
export const ProblemNote = ({ problem }) => problem && html`<p class="problem" role="alert">${problem.message}</p>`;

/** A job's state, with a bar while it runs. @param {{job: import('../lib/api.js').Job}} props */
export const JobState = ({ job }) => html`
    <span class="row">
        <span class="state ${job.state}">${job.state}</span>
        ${job.state === 'running' && html`<progress aria-label="Progress" value=${job.progress.fraction} />`}
    </span>`;
