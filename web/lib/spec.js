// Between the texts of a form and the JSON of a request.
/** @import {Field, Problem} from './types.js' */
import { hasTrait } from './algorithms.js';
import { API } from './api.js';

/** @param {any} object @param {string} path such as schedule.kind */
export const valueAt = (object, path) => path.split('.').reduce((inner, key) => inner?.[key], object);

/**
 * Whether a job's runs move along an axis. One that does not would have all its progress at 0.
 * @param {{algorithm: string, gradient?: string}} spec @param {string} axis
 */
export function counts({ algorithm, gradient }, axis) {
    if (axis === 'interactions') return gradient === 'sampled';
    return axis !== 'epochs' || hasTrait(algorithm, 'has_epochs');
}

/** What is not JSON goes as text, so that the server says what is wrong with it. @param {string} text */
export function parseValue(text) {
    try {
        return JSON.parse(text);
    } catch {
        return Number.isFinite(Number(text)) ? Number(text) : text;
    }
}

/** Values separated by commas. @param {string} text @returns {unknown[]} */
function parseValues(text) {
    const list = parseValue(`[${text}]`);
    return Array.isArray(list) ? list : text.split(',').map((part) => part.trim()).filter(Boolean).map(parseValue);
}

/** The kind, ends and count of a text such as log:0.01:1:5. @param {string} text */
export const rangeOf = (text) => (/^(log|linear)(:[^:]*){3}$/.test(text) ? text.split(':') : undefined);

/** A sweep's values: a list, a range, or the whole numbers "1 to 50". @param {string} text */
export function parseSweep(text) {
    const range = rangeOf(text);
    if (range) return { [range[0]]: range.slice(1).map((part) => (part.trim() ? parseValue(part) : null)) };
    const [low, high] = /^\s*(-?\d+) +to +(-?\d+)\s*$/.exec(text)?.slice(1).map(Number) ?? [];
    return low === undefined ? parseValues(text) : { linear: [low, high, Math.abs(high - low) + 1] };
}

/** @param {string} name of a field */
export const isList = (name) => /^(schedule\.(step_sizes|epoch_steps)|init\.weights|network\.hidden)$/.test(name);

/** A list needs no brackets. @param {Field} field @param {string} text */
function parseField({ name, type }, text) {
    if (type === 'text') return text;
    if (type === 'words') return /^\[.*]$/.test(text) ? parseValue(text) : text.split(',').map((word) => word.trim()).filter(Boolean);
    return isList(name) && !/^\s*[[{]/.test(text) ? parseValues(text) : parseValue(text);
}

/** @param {Field[]} fields @param {Record<string, string>} texts by the fields' names */
export function objectFrom(fields, texts) {
    /** @type {Record<string, any>} */
    const object = {};
    for (const field of fields.filter(({ name }) => texts[name]?.trim())) {
        const keys = field.name.split('.');
        const parent = keys.slice(0, -1).reduce((inner, key) => (inner[key] ??= {}), object);
        parent[keys[keys.length - 1]] = parseField(field, texts[field.name]);
    }
    return object;
}

/** @param {unknown} value */
export const textOf = (value) => (typeof value === 'string' ? value : JSON.stringify(value ?? undefined) ?? '');

/** The one of a form's fields that a problem is about. @param {Field[]} fields @param {Problem} [problem] */
export const blamedField = (fields, problem) =>
    fields.find(({ name }) => name === problem?.field || name === `params.${problem?.field}`)?.name;

/** Within single quotes, a POSIX shell reads nothing but the closing one. @param {string} text */
const quoted = (text) => `'${text.replaceAll("'", "'\\''")}'`;

/** @param {string} path @param {unknown} body */
export const curlCommand = (path, body) =>
    [
        `curl ${quoted(new URL(API + path, location.href).href)}`,
        '-H "Authorization: Bearer $TOKEN"',
        `--data-raw ${quoted(JSON.stringify(body))}`,
    ].join(' \\\n  ');
