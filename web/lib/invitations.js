// An invitation works once. So the browser chooses the token, and keeps it from before the request until the invitee
// has seen it: a reload, a closed tab or a lost answer finds it again, and nobody else who has the link does.
import { call, identify } from './api.js';

const PREFIX = `dynpg-invitation ${location.pathname} `;
const TOKEN_BYTES = 32;

function randomToken() {
    const bytes = crypto.getRandomValues(new Uint8Array(TOKEN_BYTES));
    return Array.from(bytes, (byte) => byte.toString(16).padStart(2, '0')).join('');
}

/** @param {string} invitation */
export const wasAccepted = (invitation) => localStorage.getItem(PREFIX + invitation) !== null;

/** @param {string} invitation */
export const forgetInvitation = (invitation) => localStorage.removeItem(PREFIX + invitation);

/** One that was accepted here, without going on to the dashboard. */
export const unfinishedInvitation = () =>
    Object.keys(localStorage).find((key) => key.startsWith(PREFIX))?.slice(PREFIX.length);

/** May be repeated. @param {string} invitation @returns {Promise<{token: string, user: string | null}>} */
export async function acceptInvitation(invitation) {
    const token = localStorage.getItem(PREFIX + invitation) ?? randomToken();
    localStorage.setItem(PREFIX + invitation, token);
    try {
        return await call('POST', '/invitations/accept', { token: invitation, body: { token } });
    } catch (/** @type {any} */ problem) {
        if (problem.status !== 401) throw problem;
    }
    // The invitation is gone, perhaps because an earlier request from here has used it.
    const { user } = await identify(token).catch((problem) => {
        if (problem.status !== 401) throw problem;
        forgetInvitation(invitation);
        throw new Error('This invitation has been used, has expired, or was revoked. Ask its sender for a new one.');
    });
    return { token, user };
}
