import { Copyable, ProblemNote } from '../components/basics.js';
import { call } from '../lib/api.js';
import { useAction, useSubmit } from '../lib/hooks.js';
import { html } from '../lib/ui.js';

/** @param {{onSignedIn: () => void, problem?: Error}} props */
export function SignIn({ onSignedIn, problem }) {
    const signIn = useSubmit(({ token }) => call('POST', '/session', { token: token.trim() }).then(onSignedIn));
    return html`
        <form class="card narrow" onSubmit=${signIn.run}>
            <h1>Sign in</h1>
            <p>Open the link that the server printed when it started, or paste your token. The first one is
                ${' '}in <code>admin.token</code>, in the server's data folder.</p>
            <div class="row">
                <input class="grows" name="token" type="password" aria-label="Token" placeholder="Token" required />
                <button class="primary">Sign in</button>
            </div>
            <${ProblemNote} problem=${signIn.problem ?? problem} />
        </form>`;
}

/**
 * An invitation works once, so it waits for a click: a link preview must not use it up.
 * @param {{token: string, onSignedIn: () => void}} props
 */
export function Invitation({ token, onSignedIn }) {
    const accept = useAction(() => call('POST', '/invitations/accept', { token }));
    const secret = accept.result;
    const signIn = useAction(() => call('POST', '/session', { token: secret.token }).then(onSignedIn));
    return html`
        <section class="card narrow">
            <h1>${secret ? `Welcome, ${secret.user}` : 'You are invited'}</h1>
            ${secret
                ? html`
                    <p>This is your token, for scripts and other browsers. Copy it now: it is shown only once.</p>
                    <${Copyable} text=${secret.token} />
                    <div><button class="primary" onClick=${signIn.run}>Open the dashboard</button></div>`
                : html`
                    <p>The invitation works once, and gives you a token of your own.</p>
                    <div><button class="primary" disabled=${accept.busy}
                        onClick=${accept.run}>Accept the invitation</button></div>`}
            <${ProblemNote} problem=${accept.problem ?? signIn.problem} />
        </section>`;
}
