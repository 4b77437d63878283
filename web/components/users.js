/** @import {User} from '../lib/types.js' */
import { call } from '../lib/api.js';
import { bytes, date, number, plural } from '../lib/format.js';
import { useLive, useSession } from '../lib/hooks.js';
import { href } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { Action, Pending, Table } from './basics.js';

/** The user of admin.token, whom nobody can remove. */
const FIRST_USER = 'admin';
const JOB_STATES = /** @type {const} */ (['running', 'queued', 'paused']);

/** @param {User} user */
const unfinished = ({ jobs }) => jobs.running + jobs.queued + jobs.paused;

/** @param {User} user */
const question = (user) =>
    `Remove ${user.name}? Their tokens, sessions, invitations and share links stop working at once` +
    `${unfinished(user) ? `, and ${plural(unfinished(user), 'unfinished job')} will be cancelled` : ''}. ` +
    'Their results stay.';

/** @param {User} user @param {typeof JOB_STATES[number]} state */
const jobCount = ({ name, jobs }, state) => jobs[state]
    ? html`<a href=${href('/jobs', { owner: name, state })}>${number(jobs[state])}</a>`
    : html`<span class="muted">0</span>`;

export function UserTable() {
    const you = useSession().server.user;
    const { data, problem } = useLive('/users?limit=100000');
    if (!data) return html`<${Pending} problem=${problem} />`;
    /** @param {User} user */
    const isRemovable = (user) => ![you, FIRST_USER].includes(user.name) && (!user.removed || unfinished(user) > 0);
    const rows = data.users.map((/** @type {User} */ user) => [
        html`<a class="whole" href=${href('/jobs', { owner: user.name })}>${user.name}</a>`,
        user.role ?? '–',
        html`<span class="state ${user.status}">${user.status}</span>`,
        user.last_used ? date(user.last_used) : '–',
        ...JOB_STATES.map((state) => jobCount(user, state)),
        bytes(user.stored_bytes),
        isRemovable(user) && html`<span class="small" key=${user.id}>
            <${Action} question=${question(user)} label="Remove ${user.name}"
                run=${() => call('DELETE', `/users/${user.id}`)}>Remove<//>
        </span>`,
    ]);
    const head = ['User', 'Role', 'Status', 'Last use', 'Running', 'Queued', 'Paused', 'Stored', 'Action'];
    return html`<${Table} label="Users" head=${head} rows=${rows} />`;
}
