// The server speaks of fields by their names in the API. A form has only their labels.
/** @import {Field, Problem} from './types.js' */
import { algorithmName } from './algorithms.js';

/** @param {string} text */
const capitalised = (text) => text.replace(/^[a-z](?![\w.]*[_(])/, (letter) => letter.toUpperCase());

/** @param {string} name such as trust_region */
export const spaced = (name) => name.replace(/[._]/g, ' ');

/** @param {{name: string, label?: string}} field */
export const labelOf = ({ name, label }) => label ?? capitalised(spaced(name));

/** @type {Field[]} */
let specFields = [];

/** @param {Field[]} fields */
export function learnFields(fields) {
    specFields = fields;
}

/** The label of a spec's field. An external method's parameters keep their own names. @param {string} name */
export const fieldLabel = (name) =>
    (name.startsWith('params.') ? name.slice('params.'.length) : labelOf(specFields.find((field) => field.name === name) ?? { name }));

/**
 * A sentence with labels for the names that are no English words. What it quotes is the user's, and stays.
 * @param {string} text @param {Field[]} fields
 */
export const inWords = (text, fields) =>
    text.replace(/"[^"]*"|\b[a-z]\w*(\.[a-z]\w+)*/g, (word) => {
        if (word === 'gamma' || word === 'epsilon') return word === 'gamma' ? 'γ' : 'ε';
        const field = /[._]|^mdp$/.test(word) && fields.find(({ name }) => name === word);
        return field ? `“${labelOf(field)}”` : algorithmName(word).replace(/^[a-z]{2,}(_[a-z]{2,})+$/, spaced);
    });

/** @param {string} text @param {[RegExp, string][]} changes */
const reworded = (text, changes) => changes.reduce((last, [old, words]) => last.replace(old, words), text);

/** @type {[RegExp, string][]} */
const AT_FIELD = [
    [/^(is|applies|does) /, 'it $1 '],
    [/^a range is \{.*/, 'a range needs three numbers'],
    [/\bCOUNT\b/, 'number of values'],
];

/**
 * A problem as it reads beside its field, which it need not name. It names the method where another might not have it.
 * @param {Problem} problem @param {Field[]} fields
 */
export function besideField({ message, field = '' }, fields) {
    const place = field ? message.indexOf(`${field}: `) : -1;
    const cause = inWords(reworded(place < 0 ? message : message.slice(place + field.length + 2), AT_FIELD), fields);
    const method = /"algorithm": ?"(\w+)"/.exec(message.slice(0, Math.max(place, 0)))?.[1];
    return method && !/^(must be|there is no) /.test(cause) ? `For ${algorithmName(method)}: ${cause}` : capitalised(cause);
}

/** Advice for those who write requests, and what takes its place above the upload form. @type {[RegExp, string][]} */
const ADVICE = [
    [/; curl needs .*/, ''],
    [/, for example with \?gamma=/, ', such as '],
    [/: \?zero_rows=.*/, ' below.'],
    [/say \?estimate=true/, 'say so below'],
    [/(, as)? (with|as) \?\w+=\S*/, ' below'],
    [/\bthe body\b/, 'the file'],
];

/** @param {string} message */
export const aboutFile = (message) => reworded(message, ADVICE);
