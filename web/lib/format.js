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
const ALGORITHMS = { dynpg: 'DynPG', pg: 'Vanilla PG', dynac: 'DynAC' };

/** @param {string} name */
export const algorithmName = (name) => ALGORITHMS[name] ?? name;
