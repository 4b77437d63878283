// Calls to the server. Paths are relative, so the dashboard also works under a proxy's prefix.
import { shareToken } from './router.js';

export const API = 'api/v1';
const NO_ANSWER = 'The server does not answer.';

class Problem extends Error {
    /** @param {number} status 0 if the server did not answer @param {string} detail */
    constructor(status, detail) {
        super(detail);
        this.status = status;
    }
}

/** @typedef {{body?: unknown, token?: string, signal?: AbortSignal}} Options */

/**
 * A share link's token goes with each request and never into the cookie, which may be a member's.
 * @param {string} method @param {string} path @param {Options} [options]
 */
export async function send(method, path, { body, token = shareToken, signal } = {}) {
    const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
    // Chromium's cache makes equal requests wait for each other.
    const request = fetch(API + path, { method, headers, signal, body: JSON.stringify(body), cache: 'no-store' });
    const response = await request.catch(() => Promise.reject(new Problem(0, NO_ANSWER)));
    if (response.ok) return response;
    if (response.status === 401 && token === shareToken) dispatchEvent(new Event('signed-out'));
    const answer = await response.json().catch(() => null);
    throw new Problem(response.status, answer?.detail ?? `The server answered ${response.status}.`);
}

/** @param {string} method @param {string} path @param {Options} [options] @returns {Promise<any>} */
export async function call(method, path, options) {
    const response = await send(method, path, options);
    if (method !== 'GET' && !path.includes('dry_run')) dispatchEvent(new Event('stored'));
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
        request.responseType = 'json';
        request.upload.onprogress = (event) => onProgress(event.loaded / event.total);
        request.onerror = () => reject(new Problem(0, NO_ANSWER));
        request.onload = () => {
            if (request.status < 300) resolve(request.response);
            else reject(new Problem(request.status, request.response?.detail ?? request.statusText));
        };
        request.send(body);
    });
