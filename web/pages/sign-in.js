import { Copyable, ProblemNote } from '../components/basics.js';
import { leaveLink, signIn } from '../lib/entry.js';
import { useAction, useFocusedForm, useSubmit } from '../lib/hooks.js';
import { acceptInvitation, forgetInvitation, wasAccepted } from '../lib/invitations.js';
import { besideField } from '../lib/labels.js';
import { html, useEffect, useRef } from '../lib/ui.js';

/** @param {{onSignedIn: () => void, problem?: Error}} props */
export function SignIn({ onSignedIn, problem }) {
    const submit = useSubmit(async ({ token: pasted }) => {
        const [link, kind, token] = /#(token|invitation|share)=(\w+)[^\s>]*/.exec(pasted) ?? [];
        if (link && kind !== 'token') location.hash = link;
        else await signIn(token ?? pasted.trim()).then(onSignedIn);
    });
    const form = useFocusedForm();
    const refusal = submit.problem ?? problem;
    useEffect(() => form.current?.querySelector('input')?.select(), [refusal]);
    return html`
        <form class="card narrow" ref=${form} onSubmit=${submit.run}>
            <h1>Sign in</h1>
            <p>Paste your token, or the link that the server printed when it started. The first token is
                ${' '}in <code>admin.token</code>, in the server's data folder.</p>
            <div class="row ends">
                <label class="field grows">Token or link
                    <input name="token" type="password" aria-invalid=${refusal && 'true'} required /></label>
                <button class="primary">Sign in</button>
            </div>
            <${ProblemNote} problem=${refusal && { message: besideField(refusal, []) }} />
        </form>`;
}

/**
 * An invitation works once, so it waits for a click: a link preview must not use it up.
 * @param {{token: string, onSignedIn: () => void}} props
 */
export function Invitation({ token, onSignedIn }) {
    const accept = useAction(() => acceptInvitation(token));
    const secret = accept.result;
    const leave = () => {
        leaveLink();
        onSignedIn();
    };
    const open = useAction(async () => {
        await signIn(secret.token);
        forgetInvitation(token);
        leave();
    });
    useEffect(() => {
        if (wasAccepted(token)) accept.run();
    }, []);
    const card = useRef(/** @type {HTMLElement | null} */ (null));
    useEffect(() => /** @type {HTMLElement | null | undefined} */ (card.current?.querySelector('.primary'))?.focus(), [secret]);
    return html`
        <section class="card narrow" ref=${card}>
            <h1>${secret ? `Welcome, ${secret.user}` : 'You are invited'}</h1>
            ${secret
                ? html`
                    <p>This is your token, for scripts and other browsers. Copy it now: once you open the dashboard,
                        ${' '}it is not shown again.</p>
                    <${Copyable} text=${secret.token} />
                    <div><button class="primary" onClick=${open.run}>Open the dashboard</button></div>`
                : html`
                    <p>The invitation works once, and gives you a token of your own.</p>
                    <div><button class="primary" disabled=${accept.busy}
                        onClick=${accept.run}>Accept the invitation</button></div>`}
            <${ProblemNote} problem=${accept.problem ?? open.problem} />
            ${accept.problem && html`<div><button onClick=${leave}>Go on without it</button></div>`}
        </section>`;
}
