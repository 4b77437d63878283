// Saves a record's name, notes and tags without overwriting what someone else has saved meanwhile.
/** @import {Stored} from './types.js' */
import { call, send } from './api.js';

/** @typedef {{name: string, notes: string, tags: string[]}} Details */

const FIELDS = /** @type {const} */ (['name', 'notes', 'tags']);
const ATTEMPTS = 5;

/** @param {Stored} record @returns {Details} */
export const detailsOf = ({ name, notes, tags }) => ({ name: name ?? '', notes: notes ?? '', tags });

/** @param {Details} one @param {Details} other @param {keyof Details} field */
const differ = (one, other, field) => JSON.stringify(one[field]) !== JSON.stringify(other[field]);

/**
 * Sends the fields in which the draft differs from what the user has seen.
 * @param {string} path @param {Details} seen @param {Details} draft
 * @returns {Promise<Partial<Details> | null>} null once it is saved. If someone else has changed any of those fields
 *     to something else, nothing is saved, and these are their values.
 */
export async function saveEdit(path, seen, draft) {
    const changed = FIELDS.filter((field) => differ(draft, seen, field));
    if (!changed.length) return null;
    const body = Object.fromEntries(changed.map((field) => [field, draft[field] || null]));
    for (let attempt = 1; ; attempt++) {
        const response = await send('GET', path);
        const stored = detailsOf(await response.json());
        const contested = changed.filter((field) => differ(stored, seen, field) && differ(stored, draft, field));
        if (contested.length) return Object.fromEntries(contested.map((field) => [field, stored[field]]));
        try {
            await call('PATCH', path, { body, headers: { 'If-Match': String(response.headers.get('ETag')) } });
            return null;
        } catch (/** @type {any} */ problem) {
            if (problem.status !== 412 || attempt === ATTEMPTS) throw problem;
        }
    }
}
