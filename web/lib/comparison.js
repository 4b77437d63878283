// What a comparison's rows are called, and what is asked of the server.
/** @import {Row} from './types.js' */
import { algorithmName, isExternal, methodName } from './algorithms.js';
import { networkName, setting } from './format.js';
import { fieldLabel } from './labels.js';

/** Where a spec does not give these, the server works them out from its other fields. */
const OFTEN_DERIVED = /^(schedule\.(?!kind)|batch$|rollout$|critic_samples$|trace\.|epsilon$)/;
/** A label names a job's method and its network each as a whole, in place of these. */
const [METHOD_FIELD, NETWORK_FIELD] = [/^(algorithm|method)$/, /^network\b/];
const PROBLEM_FIELDS = ['mdp', 'gamma', 'horizon'];

/**
 * The fields that tell the jobs apart, without those that merely follow from others.
 * @param {Row[]} rows @param {string[]} fields
 */
export function tellingFields(rows, fields) {
    const kinds = (/** @type {string[]} */ names) =>
        new Set(rows.map(({ differs }) => JSON.stringify(names.map((name) => differs[name])))).size;
    const rank = (/** @type {string} */ field) => Number(OFTEN_DERIVED.test(field));
    /** @type {string[]} */
    const telling = [];
    for (const field of [...fields].sort((a, b) => rank(a) - rank(b))) {
        if (kinds([...telling, field]) > kinds(telling)) telling.push(field);
    }
    return telling;
}

/** @param {string} field @param {Row} row @param {Row[]} rows */
export function settingOf(field, { differs: { [field]: value }, mdp_name: model }, rows) {
    if (field === 'mdp') {
        const isTelling = model && rows.every((other) => other.mdp_name !== model || other.differs.mdp === value);
        return isTelling ? model : `MDP ${value}`;
    }
    if (field === 'network') return value ? 'network' : 'no network';
    return field === 'algorithm' ? algorithmName(String(value)) : setting(value);
}

/** @param {string} field @param {Row} row @param {Row[]} rows */
const namedSetting = (field, row, rows) => `${field === 'mdp' ? '' : `${fieldLabel(field)} = `}${settingOf(field, row, rows)}`;

/** Texts that would be the same get an ending each. @param {string[]} texts @param {(i: number) => string} ending */
export const distinct = (texts, ending) =>
    texts.map((text, i) => (texts.indexOf(text) === texts.lastIndexOf(text) ? text : `${text} (${ending(i)})`));

/**
 * Gaps of different problems are on different scales, so a label names its problem even where it need not.
 * @param {Row[]} rows @param {string[]} telling @param {string[]} swept
 */
export function labelsOf(rows, telling, swept) {
    const fields = [...new Set([...telling, ...swept.filter((field) => PROBLEM_FIELDS.includes(field))])];
    const [tellsMethod, tellsNetwork] = [METHOD_FIELD, NETWORK_FIELD].map((kind) => fields.some((field) => kind.test(field)));
    const others = fields.filter((field) => !METHOD_FIELD.test(field) && !NETWORK_FIELD.test(field));
    const labels = rows.map((row) => {
        const { job, name, differs, spec } = row;
        const parts = [
            (tellsMethod || isExternal(spec)) && methodName(spec),
            spec.network ? networkName(spec.network) : tellsNetwork && !isExternal(spec) && 'no network',
            ...others.map((field) => differs[field] !== null && namedSetting(field, row, rows)),
        ];
        return [...new Set([name, ...parts])].filter(Boolean).join(', ') || `Job ${job}`;
    });
    return distinct(labels, (i) => `job ${rows[i].job}`);
}

/**
 * The settings that decide a comparison's table, on screen and as a download. A baseline that is no longer among
 * the jobs is forgotten.
 * @param {URLSearchParams} query @param {number[]} ids
 */
export const tableQuestion = (query, ids) => ({
    metric: query.get('metric'),
    baseline: ids.find((id) => id === Number(query.get('baseline'))),
});
