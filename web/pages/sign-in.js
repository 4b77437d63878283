import { Copyable, ProblemNote } from '../components/basics.js';
import { signIn } from '../lib/entry.js';
import { useAction, useSubmit } from '../lib/hooks.js';
import { acceptInvitation, forgetInvitation, wasAccepted } from '../lib/invitations.js';
import { html, useEffect } from '../lib/ui.js';

/** @param {{onSignedIn: () => void, problem?: Error}} props */
export function SignIn({ onSignedIn, problem }) {
    const submit = useSubmit(({ token }) => signIn(token.trim()).then(onSignedIn));
    return html`
        <form class="card narrow" onSubmit=${submit.run}>
            <h1>Sign in</h1>
            <p>Open the link that the server printed when it started, or paste your token. The first one is
                ${' '}in <code>admin.token</code>, in the server's data folder.</p>
            <div class="row">
                <input class="grows" name="token" type="password" aria-label="Token" placeholder="Token" required />
                <button class="primary">Sign in</button>
            </div>
            <${ProblemNote} problem=${submit.problem ?? problem} />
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
        history.replaceState(null, '', '#/');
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
    return html`
        <section class="card narrow">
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
