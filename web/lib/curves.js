// A curve holds each value until its next point. A straight line to that point would show its progress too early.
/** @import {Curve, Figure, Numbers} from './types.js' */
import { NO_VALUE, number } from './format.js';

/** The index of the point that holds at a place, or −1 before the first. @param {number[]} x @param {number} at */
const heldAt = (x, at) => x.filter((place) => place <= at * (1 + 1e-14)).length - 1;

/** The index of the last point that was measured, or −1. @param {Curve} curve */
const lastMeasured = ({ y, endless }) => y.map((value, i) => value !== null || Boolean(endless?.[i])).lastIndexOf(true);

/** A curve's value at a place, or its last one. @param {Curve} curve @param {number} [at] */
export function valueText(curve, at) {
    const point = at === undefined ? lastMeasured(curve) : heldAt(curve.x, at);
    return curve.endless?.[point] ? NO_VALUE : number(curve.y[point]);
}

/** The points that a figure draws, as a table. @param {Figure} figure */
export const figureRows = ({ curves, xLabel, yLabel }) => [
    ['curve', xLabel, yLabel, 'low', 'high'],
    ...curves.flatMap(({ label, x, y, low, high, endless }) =>
        x.flatMap((at, i) => (y[i] === null && !endless?.[i] ? [] : [[label, at, y[i], low?.[i], high?.[i]]]))),
];

/** @param {Curve} curve */
export const endsWithValue = (curve) => !curve.endless?.[lastMeasured(curve)];

/** For a figure's caption. @param {Curve[]} curves */
export const gapNote = (curves) =>
    curves.some(({ endless }) => endless?.includes(true)) &&
    'Where a curve breaks off, the policy has no value: it does not end.';

/**
 * The part of a curve in a zoom's window. Where it crosses an edge, it gets a point there.
 * @param {Curve} curve @param {[number, number]} window @returns {Curve}
 */
export function withinWindow(curve, [from, to]) {
    const { x, y, low, high, endless } = curve;
    const points = x.flatMap((at, i) => (at >= from && at <= to ? [[at, i]] : []));
    const crosses = (/** @type {number} */ edge) => x[0] < edge && edge < x[x.length - 1] && !x.includes(edge);
    if (crosses(from)) points.unshift([from, heldAt(x, from)]);
    if (crosses(to)) points.push([to, heldAt(x, to)]);
    const pick = (/** @type {Numbers} */ values) => points.map(([, i]) => values[i]);
    const marks = { endless: endless && points.map(([, i]) => endless[i]), low: low && pick(low), high: high && pick(high) };
    return { ...curve, ...marks, x: points.map(([at]) => at), y: pick(y) };
}

/** The parts of a curve between its gaps. Each holds until the gap that follows it. @param {Curve} curve */
export function stretches({ x, y, low, high, endless }) {
    /** @type {number[][]} */
    const parts = [];
    y.forEach((value, i) => {
        if (value === null) return;
        if (i === 0 || y[i - 1] === null) parts.push([]);
        parts[parts.length - 1].push(i);
    });
    return parts.map((part) => {
        const last = part[part.length - 1];
        const ending = endless?.[last + 1] ? [last] : [];
        const pick = (/** @type {Numbers} */ values) => [...part, ...ending].map((i) => values[i]);
        const places = [...part.map((i) => x[i]), ...ending.map((i) => x[i + 1])];
        return { x: places, y: pick(y), low: low && pick(low), high: high && pick(high) };
    });
}

/** The same for its band, which also ends where a quartile has no value. @param {Curve} curve */
export const bandStretches = (curve) =>
    stretches({ ...curve, y: curve.y.map((y, i) => (curve.low?.[i] === null || curve.high?.[i] === null ? null : y)) });

/** The corners of the stairs through some points. @param {number[]} x @param {Numbers} y */
export function corners(x, y) {
    const known = y.flatMap((value, i) => (value === null ? [] : [[x[i], value]]));
    return known.flatMap(([at, value], i) => {
        const before = known[i - 1]?.[1] ?? value;
        if (before !== value) return [[at, before], [at, value]];
        return i === 0 || i === known.length - 1 ? [[at, value]] : [];
    });
}
