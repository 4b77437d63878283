// Who is signed in. A browser's tabs share one cookie, so they tell each other when it changes.
/** @import {Server} from './types.js' */
import { actAs, call, identify } from './api.js';
import { isCut, RETRY_MS } from './hooks.js';
import { unfinishedInvitation } from './invitations.js';
import { shareToken } from './router.js';
import { useEffect, useRef, useState } from './ui.js';

/**
 * @typedef {object} Entry
 * @property {Server} [server]
 * @property {string | null} [formerUser] whom this tab showed until another tab signed in
 * @property {string} [invitation]
 * @property {boolean} [isSignedOut]
 * @property {Error} [problem]
 * @property {() => Promise<Entry>} [retry] while the server does not answer
 */

const LINK = /^#(token|invitation)=(.+)/;

const otherTabs = new BroadcastChannel(`${location.pathname} session`);

/** What this tab showed, or was to show, when a link was opened in it. */
let viewBeforeLink = '#/';
addEventListener('hashchange', ({ oldURL }) => {
    const hash = oldURL && new URL(oldURL).hash;
    if (isAtLink() && hash && !LINK.test(hash)) viewBeforeLink = hash;
});

export const isAtLink = () => LINK.test(location.hash);

/** Takes a link's token out of the browser's history. */
export const leaveLink = () => isAtLink() && history.replaceState(null, '', viewBeforeLink);

/** @param {string} token */
export async function signIn(token) {
    await call('POST', '/session', { token });
    otherTabs.postMessage(null);
}

export async function signOut() {
    await call('DELETE', '/session');
    otherTabs.postMessage(null);
    dispatchEvent(new Event('unauthorised'));
}

/** Trades a token, if there is one, for a cookie. @param {string} [token] @returns {Promise<Entry>} */
async function enterWith(token) {
    try {
        if (token) await signIn(token);
        return { server: await identify() };
    } catch (/** @type {any} */ problem) {
        if (isCut(problem)) return { problem, retry: () => enterWith(token) };
        if (token || problem.status !== 401) return { isSignedOut: true, problem };
        return { isSignedOut: true, invitation: shareToken ? undefined : unfinishedInvitation() };
    }
}

/** @returns {Promise<Entry>} */
async function enter() {
    const [, kind, token] = LINK.exec(location.hash) ?? [];
    if (kind === 'invitation') return { invitation: token };
    leaveLink();
    return enterWith(token);
}

/** What has become of an entry, now that the cookie may have changed. @param {Entry} last @returns {Promise<Entry>} */
async function recheck(last) {
    if (last.invitation) return last;
    try {
        const server = await identify();
        return { server, formerUser: server.user === last.server?.user ? last.formerUser : last.server?.user };
    } catch (/** @type {any} */ problem) {
        return problem.status === 401 ? { isSignedOut: true } : last;
    }
}

/** The entry, which follows the cookie, and a way to enter by the URL. @returns {[Entry, () => Promise<void>]} */
export function useEntry() {
    const [entry, setEntry] = useState(/** @type {Entry} */ ({}));
    // Each change waits for the one before it, so that a late answer cannot bring back an earlier user.
    const latest = useRef(Promise.resolve(entry));
    /** @param {(last: Entry) => Promise<Entry>} find */
    const change = async (find) => {
        latest.current = latest.current.then(find);
        const next = await latest.current;
        actAs(next.server?.user);
        setEntry(next);
    };
    useEffect(() => {
        otherTabs.onmessage = () => change(recheck);
        addEventListener('unauthorised', () => change(recheck));
    }, []);
    useEffect(() => {
        const timer = entry.retry && setTimeout(() => change(async (last) => last.retry?.() ?? last), RETRY_MS);
        return () => clearTimeout(timer);
    }, [entry]);
    return [entry, () => change(enter)];
}
