import { ProblemNote } from '../components/basics.js';
import { call } from '../lib/api.js';
import { useAction } from '../lib/hooks.js';
import { html } from '../lib/ui.js';

/** @param {{onSignedIn: () => void, problem?: Error}} props */
export function SignIn({ onSignedIn, problem }) {
    const signIn = useAction(async (/** @type {SubmitEvent} */ event) => {
        event.preventDefault();
        const token = String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get('token')).trim();
        await call('POST', '/session', { token });
        onSignedIn();
    });
    return html`
        <form class="card" onSubmit=${signIn.run}>
            <h1>Sign in</h1>
            <p>Open the link that the server printed when it started, or paste the token from
                the file <code>admin.token</code> in its data folder.</p>
            <div class="row">
                <input name="token" type="password" aria-label="Token" placeholder="Token" required />
                <button class="primary">Sign in</button>
            </div>
            <${ProblemNote} problem=${signIn.problem ?? problem} />
        </form>`;
}
