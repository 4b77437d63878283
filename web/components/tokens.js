/** @import {Children, Problem} from '../lib/types.js' */
import { call } from '../lib/api.js';
import { date } from '../lib/format.js';
import { useAction, useLive, useSubmit } from '../lib/hooks.js';
import { besideField } from '../lib/labels.js';
import { href } from '../lib/router.js';
import { html, useEffect, useRef } from '../lib/ui.js';
import { Action, Copyable, Pending, ProblemNote, Table } from './basics.js';

const DAY = 24 * 3600;
const CONFLICT = 409;

/**
 * Makes a token, an invitation or a share link, and shows it the one time that the server tells it.
 * @param {{path: string, action: string, usualExpiry: string, again?: string, children?: Children}} props
 *     with again, a user who exists is refused at first, and a button with this text insists
 */
export function SecretForm({ path, action, usualExpiry, again, children }) {
    const asked = useRef({});
    const make = useAction((/** @type {object} */ more) => call('POST', path, { body: { ...asked.current, ...more } }));
    const submit = useSubmit(async ({ days, ...body }) => {
        asked.current = { ...body, expires_in: days ? Number(days) * DAY : undefined };
        make.run(again ? { only_new: true } : {});
    });
    const isTaken = /** @type {{status?: number}} */ (make.problem)?.status === CONFLICT;
    const secret = make.result;
    const form = useRef(/** @type {HTMLFormElement | null} */ (null));
    const blamed = /** @type {Problem | undefined} */ (make.problem)?.field?.replace('expires_in', 'days');
    useEffect(() => {
        const field = blamed && form.current?.elements.namedItem(blamed);
        if (!(field instanceof HTMLElement)) return undefined;
        field.setAttribute('aria-invalid', 'true');
        field.focus();
        return () => field.removeAttribute('aria-invalid');
    }, [make.problem]);
    // Behind a proxy, only the browser knows the address for certain.
    const link = secret && `${location.href.split('#')[0]}#${secret.kind}=${secret.token}`;
    return html`
        <form class="row ends" ref=${form} onSubmit=${submit.run}>
            ${children}
            <label class="field">Days valid
                <input name="days" type="number" min="1" max="36500" class="short" placeholder=${usualExpiry} /></label>
            <button class="primary" disabled=${make.busy}>${action}</button>
        </form>
        <${ProblemNote} problem=${make.problem && { message: besideField(make.problem, []) }} />
        ${again && isTaken && html`
            <p>For someone else, choose another name: whoever accepts owns all that was made in this one.</p>
            <div><button type="button" onClick=${() => make.run({})}>${again}</button></div>`}
        ${secret?.warnings.map((/** @type {string} */ warning) => html`<div class="warnings"><p>${warning}</p></div>`)}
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
        token.last_used ? date(token.last_used) : '–',
        html`${token.expires ? date(token.expires) : 'never'}
            ${token.expired && html` <span class="state expired">expired</span>`}`,
        html`<span class="small" key=${token.id}>
            <${Action} question=${token.expired ? undefined : 'Revoke it? It stops working at once.'}
                run=${() => call('DELETE', `/tokens/${token.id}`)}>${token.expired ? 'Delete' : 'Revoke'}<//>
        </span>`,
    ]);
    const head = ['Kind', 'User', 'Access', 'Created', 'Last use', 'Expires', 'Action'];
    return html`<${Table} label="Tokens and links" head=${head} rows=${rows} />`;
}
