// Calls to the server. Paths are relative, so the dashboard also works under a proxy's prefix.
/** @import {Server} from './types.js' */
import { learnAlgorithms } from './algorithms.js';
import { learnFields } from './labels.js';
import { shareToken } from './router.js';

export const API = 'api/v1';

class Problem extends Error {
    /** @param {number} status 0 if the server did not answer @param {any} [answer] the problem document */
    constructor(status, answer) {
        super(answer?.detail ?? (status ? `The server answered ${status}.` : 'The server does not answer.'));
        this.status = status;
        this.answer = answer;
        // In a refusal for names, the field is the file's, and not the form's.
        this.field = answer?.found ? undefined : answer?.field;
        this.names = answer?.found && answer;
    }
}

/** The user whom this tab shows, as a header. The server refuses a request whose cookie has become another's. */
let shownUser = /** @type {Record<string, string>} */ ({});

/** @param {string | null} [user] */
export function actAs(user) {
    shownUser = user ? { 'Dynpg-User': encodeURIComponent(user) } : {};
}

/** @typedef {{body?: unknown, token?: string, signal?: AbortSignal, headers?: Record<string, string>}} Options */

/**
 * A share link's token goes with each request and never into the cookie, which may be a member's.
 * @param {string} method @param {string} path @param {Options} options
 */
async function ask(method, path, { body, token = shareToken, signal, headers: more }) {
    // No header can hold other characters, and fetch would fail as if the server were away.
    if (/[^!-~]/.test(token ?? '')) throw new Problem(401, { detail: 'the token is not valid: it has a character that no token has' });
    const headers = { ...more, ...(token && { Authorization: `Bearer ${token}` }) };
    // Chromium's cache makes equal requests wait for each other.
    const request = fetch(API + path, { method, headers, signal, body: JSON.stringify(body), cache: 'no-store' });
    const response = await request.catch(() => Promise.reject(new Problem(0)));
    if (response.ok) return response;
    throw new Problem(response.status, await response.json().catch(() => null));
}

/** Whose the token is, or else the cookie. @param {string} [token] @returns {Promise<Server>} */
export async function identify(token) {
    const server = await (await ask('GET', '/server', { token })).json();
    learnAlgorithms(server.algorithms);
    learnFields(server.spec_fields);
    return server;
}

/** Tells the page when the server no longer takes it for the user that it shows. @param {Problem} problem */
function noteRefusal(problem) {
    if (problem.status === 401) dispatchEvent(new Event('unauthorised'));
    return problem;
}

/** @param {string} method @param {string} path @param {Options} [options] */
export const send = (method, path, options = {}) =>
    ask(method, path, { ...options, headers: { ...shownUser, ...options.headers } }).catch((problem) =>
        Promise.reject(options.token ? problem : noteRefusal(problem)));

/** @param {string} method @param {string} path @param {Options} [options] @returns {Promise<any>} */
export async function call(method, path, options) {
    const response = await send(method, path, options);
    if (method !== 'GET' && !/dry_run|\/fields$/.test(path)) dispatchEvent(new Event('stored'));
    return response.status === 204 ? null : response.json();
}

/**
 * Only XMLHttpRequest tells how much has been sent.
 * @param {string} path @param {Blob | FormData} body @param {(fraction: number) => void} onProgress
 * @returns {Promise<any>}
 */
export const upload = (path, body, onProgress) =>
    new Promise((resolve, reject) => {
        const request = new XMLHttpRequest();
        request.open('POST', API + path);
        for (const [name, value] of Object.entries(shownUser)) request.setRequestHeader(name, value);
        request.responseType = 'json';
        request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
        request.onerror = () => reject(new Problem(0));
        request.onload = () => {
            if (request.status < 300) resolve(request.response);
            else reject(noteRefusal(new Problem(request.status, request.response)));
        };
        request.send(body);
    });
