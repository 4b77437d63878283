import { html } from '../lib/ui.js';

export const OwnMethod = () => html`
    <p class="muted small">
        <b>Bring your own method.</b> In Python, <code>with client.external(mdp, "my-method") as job:</code> opens a job,
        ${' '}and each <code>job.log(policy, steps=n)</code> is scored here exactly and drawn live.
    </p>`;
