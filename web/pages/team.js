import { SecretForm, TokenTable } from '../components/tokens.js';
import { UserTable } from '../components/users.js';
import { useSession } from '../lib/hooks.js';
import { html } from '../lib/ui.js';

const ROLES = ['member', 'viewer', 'admin'];

const UserAndRole = () => html`
    <label class="field">User<input name="user" class="short" required /></label>
    <label class="field">
        Role
        <select name="role">${ROLES.map((role) => html`<option value=${role}>${role}</option>`)}</select>
    </label>`;

export function TeamPage() {
    const { user, role } = useSession().server;
    return html`
        <h1>Team</h1>
        <p class="muted">You are ${user}, with the role ${role}. A viewer reads everything. A member also makes things and
            ${' '}changes their own. An admin changes anyone's, and invites. Share links are made on an experiment's page.</p>
        ${role === 'admin' && html`
            <section class="card"><h2>Users</h2><${UserTable} /></section>
            <div class="columns">
                <section class="card" aria-label="Invite someone">
                    <h2>Invite someone</h2>
                    <p class="muted">The link works once, and gives its reader a token.</p>
                    <${SecretForm} path="/invitations" action="Invite" usualExpiry="7" again="Invite the same person again">
                        <${UserAndRole} />
                    <//>
                </section>
                <section class="card" aria-label="Make a token">
                    <h2>Make a token</h2>
                    <p class="muted">For a script, which sends it as a bearer token.</p>
                    <${SecretForm} path="/tokens" action="Make" usualExpiry="always"><${UserAndRole} /><//>
                </section>
            </div>`}
        <section class="card"><h2>Tokens and links</h2><${TokenTable} path="/tokens" /></section>`;
}
