// A curve holds each value until its next point. A straight line to that point would show its progress too early.
/** @import {Curve, Numbers} from './types.js' */

/** The index of the point that holds at a place, or −1 before the first. @param {number[]} x @param {number} at */
const heldAt = (x, at) => x.filter((place) => place <= at * (1 + 1e-14)).length - 1;

/** A curve's value at a place, or its last one. @param {Curve} curve @param {number} [at] */
export const valueOf = ({ x, y }, at) =>
    (at === undefined ? y.filter((value) => value !== null).at(-1) : y[heldAt(x, at)]) ?? null;

/**
 * The part of a curve in a zoom's window. Where it crosses an edge, it gets a point there.
 * @param {Curve} curve @param {[number, number]} window @returns {Curve}
 */
export function withinWindow(curve, [from, to]) {
    const { x, y, low, high } = curve;
    const points = x.flatMap((at, i) => (at >= from && at <= to ? [[at, i]] : []));
    const crosses = (/** @type {number} */ edge) => x[0] < edge && edge < x[x.length - 1] && !x.includes(edge);
    if (crosses(from)) points.unshift([from, heldAt(x, from)]);
    if (crosses(to)) points.push([to, heldAt(x, to)]);
    const pick = (/** @type {Numbers} */ values) => points.map(([, i]) => values[i]);
    return { ...curve, x: points.map(([at]) => at), y: pick(y), low: low && pick(low), high: high && pick(high) };
}

/** The corners of the stairs through some points. @param {number[]} x @param {Numbers} y */
export function corners(x, y) {
    const known = y.flatMap((value, i) => (value === null ? [] : [[x[i], value]]));
    return known.flatMap(([at, value], i) => {
        const before = known[i - 1]?.[1] ?? value;
        if (before !== value) return [[at, before], [at, value]];
        return i === 0 || i === known.length - 1 ? [[at, value]] : [];
    });
}
