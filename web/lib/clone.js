// A job's fields as a form's texts. A URL cannot hold a matrix, so a large value stays with its job, which a text names.
/** @import {Field, Job} from './types.js' */
import { textOf, valueAt } from './spec.js';

const LONGEST_TEXT = 1000;

/** @param {string} text */
const sourceOf = (text) => /^as in job (\d+)$/.exec(text)?.[1];

/**
 * A default suits only its own model and method, so a clone has the fields that were given. A sweep also gives its
 * jobs one budget. Of a job from release 0.1.0 they are not known, and all that differ from a fixed default count.
 * @param {Field[]} fields @param {Job} job
 */
export function cloneTexts(fields, { id, spec, given, experiment }) {
    const isKept = (/** @type {Field} */ { name, default: usual }) =>
        (given ? given.includes(name) || (experiment && name === 'stop.interactions') : valueAt(spec, name) !== usual);
    return Object.fromEntries(fields.filter(isKept).map(({ name }) => {
        // A network's members are fields of their own.
        const text = name === 'network' && spec.network ? '{}' : textOf(valueAt(spec, name));
        return [name, text.length > LONGEST_TEXT ? `as in job ${id}` : text];
    }));
}

/** The paths of the jobs that texts name, or null. @param {Record<string, string>} texts */
export function sourceJobs(texts) {
    const ids = new Set(Object.values(texts).flatMap((text) => sourceOf(text) ?? []));
    return ids.size ? [...ids].map((id) => `/jobs/${id}`) : null;
}

/** @param {Record<string, string>} texts @param {Job[]} sources @returns {Record<string, string>} */
export const withLargeValues = (texts, sources) =>
    Object.fromEntries(Object.entries(texts).map(([name, text]) => {
        const value = valueAt(sources.find(({ id }) => String(id) === sourceOf(text))?.spec, name);
        return [name, value === undefined ? text : textOf(value)];
    }));
