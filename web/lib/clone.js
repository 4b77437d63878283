// A job's fields as a form's texts. A URL cannot hold a matrix, so a large value stays with its job, which a text names.
/** @import {Field, Job} from './types.js' */
import { call } from './api.js';
import { objectFrom, textOf, valueAt } from './spec.js';

const LONGEST_TEXT = 1000;

/** @param {string} text */
const sourceOf = (text) => /^as in job (\d+)$/.exec(text)?.[1];

/**
 * A default suits only its own model and method, so a clone has the fields that were given. A sweep also gives its
 * jobs one budget. Of a job that was imported or is from release 0.1.0 they are not known, so it has all that differ
 * from a fixed default, and lists them as inherited. So does any job its update, which a sweep may have replaced.
 * @param {Field[]} fields @param {Job} job
 */
export function cloneTexts(fields, { id, spec, given, experiment, name: jobName, tags, priority }) {
    const isKept = (/** @type {Field} */ { name, default: usual }) =>
        (given ? given.includes(name) || (experiment && name === 'stop.interactions') : valueAt(spec, name) !== usual);
    const texts = Object.fromEntries(fields.filter(isKept).map(({ name }) => {
        // A network's members are fields of their own.
        const text = name === 'network' && spec.network ? '{}' : textOf(valueAt(spec, name));
        return [name, text.length > LONGEST_TEXT ? `as in job ${id}` : text];
    }));
    const inherited = Object.keys(texts).filter((name) => texts[name] && (!given || name === 'update')).join(',');
    const tagsText = tags.some((tag) => /[,[]/.test(tag)) ? textOf(tags) : tags.join(', ');
    return { ...texts, name: jobName, tags: tagsText, priority: priority || null, inherited };
}

/**
 * The changes that take out each inherited text without which the server plans the same job.
 * @param {Field[]} fields @param {Record<string, string>} texts
 */
export async function withoutDefaults(fields, texts) {
    /** @type {Record<string, string>} */
    let changes = { inherited: '' };
    /** @param {Record<string, string>} some */
    const specWith = (some) => call('POST', '/jobs?dry_run=true', { body: objectFrom(fields, { ...texts, ...some }) })
        .then(({ spec }) => JSON.stringify(spec), () => null);
    const original = await specWith({});
    // A field's default depends on those before it. The form has defaults of its own for the model and the method.
    for (const name of original ? texts.inherited.split(',').reverse() : []) {
        const fewer = { ...changes, [name]: '' };
        if (!/^(mdp|algorithm)$/.test(name) && (await specWith(fewer)) === original) changes = fewer;
    }
    return changes;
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
