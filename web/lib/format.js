// Numbers and names as people read them.
import { methodName } from './algorithms.js';

/** Ticks are round numbers, so this many digits only hide the rounding errors of their arithmetic. */
const TICK_DIGITS = 13;
const MOST_TIED = 4;
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: TICK_DIGITS });

/** No digit before the point is rounded away. @param {number | null | undefined} x @param {number} digits */
export function rounded(x, digits) {
    if (x === null || x === undefined) return '–';
    if (x !== 0 && (Math.abs(x) < 1e-3 || Math.abs(x) >= 1e15)) return x.toExponential(Math.max(digits - 2, 1));
    const wholeDigits = Math.abs(x).toFixed(0).length;
    return (x + 0).toLocaleString('en', { maximumSignificantDigits: Math.max(digits, wholeDigits) });
}

/** @param {number | null | undefined} x */
export const number = (x) => rounded(x, 4);

/** At γ = 1, for what is measured of a policy that does not end for sure. */
export const [NO_VALUE, NO_VALUE_WHY] = ['no value', 'no value: it does not end'];

/** A policy's value or gap, where null cannot mean that it is yet to come. @param {number | null | undefined} x */
export const measured = (x) => (x === null ? NO_VALUE_WHY : number(x));

/** A mean over runs has no value if one of them has none. @param {number} count of those @param {number} runs */
export const withoutValue = (count, runs) =>
    (runs > 1 ? `${NO_VALUE}: ${number(count)} of ${number(runs)} do not end` : NO_VALUE_WHY);

/** With one decimal. Only all reads as 100.0%. @param {number | null | undefined} share */
export function percent(share) {
    if (share === null || share === undefined) return '–';
    const tenths = Math.round(1000 * share) + 0;
    if (tenths === 1000 && share < 1 - 1e-12) return '>99.9%';
    return `${(tenths / 10).toLocaleString('en', { minimumFractionDigits: 1 })}%`;
}

/** For an axis. @param {number} x */
export function tick(x) {
    if (Math.abs(x) >= 1e3 && Math.abs(x) < 1e15) return compact.format(x);
    const round = Number(x.toPrecision(TICK_DIGITS));
    return x !== 0 && (Math.abs(round) < 1e-3 || Math.abs(x) >= 1e15) ? round.toExponential() : String(round);
}

/** @param {{hidden: number[], activation: string}} network */
export const networkName = ({ hidden, activation }) =>
    (hidden.length ? `network ${hidden.join('×')} ${activation}` : 'linear network');

/** @param {any} spec */
export const methodText = (spec) =>
    [methodName(spec), spec.gradient, spec.network && networkName(spec.network)].filter(Boolean).join(', ');

/** @param {import('./types.js').Job} job */
export const jobName = (job) => job.name || methodName(job.spec);

/** @param {import('./types.js').Mdp} mdp */
export const mdpName = (mdp) => mdp.name || mdp.generator || 'Unnamed MDP';

/** A state's optimal actions. @param {import('./types.js').Label[]} actions */
export const tieText = (actions) =>
    (actions.length > MOST_TIED ? `${actions[0]} or ${number(actions.length - 1)} others` : actions.join(' or '));

/** @param {number} count @param {string} noun */
export const plural = (count, noun) => `${number(count)} ${noun}${count === 1 ? '' : 's'}`;

/** @param {number} amount @param {[string, number][]} units from the smallest up */
function inUnits(amount, units) {
    const [unit, size] = units.filter(([, least]) => amount >= least).at(-1) ?? units[0];
    return `${number(Number((amount / size).toPrecision(2)))} ${unit}`;
}

/** @param {number} seconds */
export const duration = (seconds) =>
    seconds < 1 ? 'under 1 s' : inUnits(seconds, [['s', 1], ['min', 60], ['h', 3600], ['days', 86400]]);

/** @param {number} count */
export const bytes = (count) => inUnits(count, [['B', 1], ['kB', 1e3], ['MB', 1e6], ['GB', 1e9], ['TB', 1e12]]);

/** @param {string} time */
export const date = (time) => new Date(time).toLocaleString(undefined, { dateStyle: 'medium', timeStyle: 'short' });

/** Six digits, unless they would pass for a round number, as a discount of 0.9999999 would for 1. @param {number} x */
function specNumber(x) {
    if (Number.isSafeInteger(x)) return number(x);
    const [short, shorter] = [6, 4].map((digits) => Number(x.toPrecision(digits)));
    return String(short === shorter ? x : short);
}

/** A spec's value. @param {unknown} value */
export function setting(value) {
    if (value === null || value === undefined) return '–';
    if (typeof value === 'number') return specNumber(value);
    const { omitted } = /** @type {{omitted?: {bytes: number, digest: string}}} */ (value);
    if (omitted?.digest) return `${bytes(omitted.bytes)} #${omitted.digest.slice(0, 6)}`;
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
