// Numbers and names as people read them.

const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });

/** @param {number | null | undefined} x */
export function number(x) {
    if (x === null || x === undefined) return '–';
    if (Number.isInteger(x) && Math.abs(x) < 1e15) return x.toLocaleString('en');
    return Math.abs(x) < 1e-3 || Math.abs(x) >= 1e6 ? x.toExponential(2) : String(Number(x.toPrecision(4)));
}

/** For an axis. @param {number} x */
export function tick(x) {
    if (Math.abs(x) >= 1e4 && Math.abs(x) < 1e15) return compact.format(x);
    const rounded = Number(x.toPrecision(8));
    return x !== 0 && (Math.abs(x) < 1e-3 || Math.abs(x) >= 1e15) ? rounded.toExponential() : String(rounded);
}

/** @type {Record<string, string>} */
const ALGORITHMS = {
    dynpg: 'DynPG',
    pg: 'Vanilla PG',
    dynac: 'DynAC',
    value_iteration: 'Value iteration',
    policy_iteration: 'Policy iteration',
};

/** @param {string} name */
export const algorithmName = (name) => ALGORITHMS[name] ?? name;

/** @param {import('./types.js').Job} job */
export const jobName = (job) => job.name || algorithmName(job.spec.algorithm);

/** @param {import('./types.js').Mdp} mdp */
export const mdpName = (mdp) => mdp.name || mdp.generator || 'Unnamed MDP';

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

/** @param {string} name of a spec's field */
export const shortField = (name) => name.replace(/^schedule\.(?=step)/, '');

/** A spec's value. @param {unknown} value */
export function setting(value) {
    if (value === null || value === undefined) return '–';
    if (typeof value === 'number') return Number.isInteger(value) ? number(value) : String(Number(value.toPrecision(6)));
    const text = typeof value === 'string' ? value : JSON.stringify(value);
    return text.length > 60 ? `${text.slice(0, 60)}…` : text;
}
