/** @import {Children} from '../lib/types.js' */
import { call } from '../lib/api.js';
import { date } from '../lib/format.js';
import { useLive, useSubmit } from '../lib/hooks.js';
import { href } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { Action, Copyable, Pending, ProblemNote, Table } from './basics.js';

const DAY = 24 * 3600;

/**
 * Makes a token, an invitation or a share link, and shows it the one time that the server tells it.
 * @param {{path: string, action: string, usualExpiry: string, children?: Children}} props
 */
export function SecretForm({ path, action, usualExpiry, children }) {
    const make = useSubmit(({ days, ...body }) =>
        call('POST', path, { body: { ...body, expires_in: days ? Number(days) * DAY : undefined } }));
    const secret = make.result;
    // Behind a proxy, only the browser knows the address for certain.
    const link = secret && `${location.href.split('#')[0]}#${secret.kind}=${secret.token}`;
    return html`
        <form class="row ends" onSubmit=${make.run}>
            ${children}
            <label class="field">Days valid
                <input name="days" type="number" min="1" class="short" placeholder=${usualExpiry} /></label>
            <button class="primary" disabled=${make.busy}>${action}</button>
        </form>
        <${ProblemNote} problem=${make.problem} />
        ${secret && html`
            <p role="status">Copy it now: it is shown only once.</p>
            <${Copyable} key=${secret.id} text=${secret.kind === 'token' ? secret.token : link} />`}`;
}

/** @param {{path: string}} props */
export function TokenTable({ path }) {
    const { data, problem } = useLive(path);
    if (!data) return html`<${Pending} problem=${problem} />`;
    if (!data.total) return html`<p class="muted">None have been made yet.</p>`;
    const rows = (data.tokens ?? data.shares).map((/** @type {Record<string, any>} */ token) => [
        token.kind,
        token.user,
        token.experiment
            ? html`<a href=${href(`/experiments/${token.experiment}`)}>experiment ${token.experiment}</a>` : token.role,
        date(token.created),
        token.expires ? date(token.expires) : 'never',
        html`<span class="small" key=${token.id}>
            <${Action} question="Revoke it? It stops working at once."
                run=${() => call('DELETE', `/tokens/${token.id}`)}>Revoke<//>
        </span>`,
    ]);
    return html`
        <${Table} label="Tokens and links" head=${['Kind', 'User', 'Access', 'Created', 'Expires', 'Action']} rows=${rows} />`;
}
