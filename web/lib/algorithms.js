// What the server says of its algorithms, so that no page has to know one by name.
/** @import {Algorithm} from './types.js' */

/** @type {Map<string, Algorithm>} */
let known = new Map();

/** @param {Algorithm[]} algorithms */
export function learnAlgorithms(algorithms) {
    known = new Map(algorithms.map((algorithm) => [algorithm.name, algorithm]));
}

/** @param {string} name */
export const algorithmName = (name) => known.get(name)?.title ?? name;

/** @param {string} name @param {string} trait such as has_epochs */
export const hasTrait = (name, trait) => known.get(name)?.traits.includes(trait) ?? false;

/** The algorithm of a job whose method runs elsewhere, and posts its policies. */
export const EXTERNAL = 'external';

/** @param {{algorithm: string}} [spec] */
export const isExternal = (spec) => spec?.algorithm === EXTERNAL;

/** @param {{algorithm: string, method?: string}} spec */
export const methodName = (spec) => (isExternal(spec) ? `${spec.method} (external)` : algorithmName(spec.algorithm));
