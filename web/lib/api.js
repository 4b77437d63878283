// Calls to the server. Paths are relative, so the dashboard also works under a proxy's prefix.

/**
 * @typedef {object} Job
 * @property {number} id
 * @property {string} state
 * @property {Record<string, any>} spec
 * @property {{seeds: number, finished_seeds: number, fraction: number}} progress
 * @property {string | null} error
 * @property {string} created
 * @property {string | null} ended
 */

export const API = 'api/v1';

export class Problem extends Error {
    /** @param {number} status 0 if the server did not answer @param {string} detail */
    constructor(status, detail) {
        super(detail);
        this.status = status;
    }
}

/**
 * @param {string} method
 * @param {string} path
 * @param {{body?: unknown, token?: string, signal?: AbortSignal}} [options]
 * @returns {Promise<any>}
 */
export async function call(method, path, { body, token, signal } = {}) {
    const headers = token ? { Authorization: `Bearer ${token}` } : undefined;
    const response = await fetch(API + path, { method, headers, signal, body: JSON.stringify(body) }).catch(() => {
        throw new Problem(0, 'The server does not answer.');
    });
    const answer = await response.json().catch(() => null);
    if (response.status === 401) dispatchEvent(new Event('signed-out'));
    if (!response.ok) throw new Problem(response.status, answer?.detail ?? response.statusText);
    return answer;
}
