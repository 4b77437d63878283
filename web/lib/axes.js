// A figure's axes, the same on screen and in a download.
/** @import {Figure} from './types.js' */
import { extent, shareOf } from './colours.js';
import { tick } from './format.js';

/**
 * @typedef {object} Axis
 * @property {(value: number) => number} place a value's place on a linear scale
 * @property {(place: number) => number} value
 * @property {[number, number]} range of places
 * @property {number[]} ticks places
 * @property {(place: number) => string} label
 */

/** A gap is rounding error if it lies this many decades below both 1 and the largest one. */
const DECADES = 16;

/** @param {[number, number]} range @param {number} leastStep */
export function roundTicks([low, high], leastStep) {
    const rough = Math.max((high - low) / 7, leastStep);
    const step = /** @type {number} */ (
        [1, 2, 5, 10].map((factor) => factor * 10 ** Math.floor(Math.log10(rough))).find((size) => size >= rough)
    );
    const first = Math.ceil(low / step - 1e-9);
    return Array.from({ length: Math.floor(high / step + 1e-9) - first + 1 }, (_, i) => (first + i) * step);
}

/** @param {number[]} values @param {number} margin @param {number} leastStep @returns {Axis} */
function linearAxis(values, margin, leastStep) {
    const [low, high] = values.length ? extent(values) : [0, 1];
    const room = high - low > 1e-11 * Math.abs(high) ? (high - low) * margin : Math.abs(high) / 10 || 1;
    /** @type {[number, number]} */
    const range = [low - room, high + room];
    return { place: (value) => value, value: (place) => place, range, ticks: roundTicks(range, leastStep), label: tick };
}

/**
 * 0 has no logarithm, so it gets a place of its own below the least decade.
 * @param {number[]} values @returns {Axis}
 */
export function logAxis(values) {
    const rounding = Math.log10(Math.min(extent([0, ...values])[1], 1)) - DECADES;
    const decades = values.map(Math.log10).filter((decade) => decade > rounding);
    const [least, most] = decades.length ? extent(decades) : [0, 0];
    const bottom = Math.floor(least);
    const top = Math.max(most, bottom + 1);
    const zero = bottom - Math.max((top - bottom) / 8, 0.3);
    const hasZero = decades.length < values.length;
    const margin = (top - bottom) / 40;
    return {
        place: (value) => (Math.log10(value) > rounding ? Math.log10(value) : zero),
        value: (place) => (place < bottom ? 0 : 10 ** place),
        range: [(hasZero ? zero : bottom) - margin, top + margin],
        ticks: [...(hasZero ? [zero] : []), ...roundTicks([bottom, top], 1)],
        label: (place) => (place < bottom ? '0' : tick(10 ** place)),
    };
}

/** A zoom shows just what was chosen, which may hold no whole decade. @param {[number, number]} zoom @returns {Axis} */
function zoomedLogAxis(zoom) {
    const value = (/** @type {number} */ place) => 10 ** place;
    const [low, high] = zoom.map(Math.log10);
    const ticks = high - low < 2
        ? roundTicks(zoom, 0).filter((x) => x > 0).map(Math.log10)
        : roundTicks([low, high], 1);
    return { place: Math.log10, value, range: [low, high], ticks, label: (at) => tick(value(at)) };
}

/** @param {Figure} figure */
function xAxisOf({ curves, xLabel, logX, xRange }) {
    const values = [...(xRange ?? []), ...curves.flatMap((curve) => curve.x)];
    if (logX) return xRange && xRange[0] > 0 ? zoomedLogAxis(xRange) : logAxis(values);
    const hasWholeTicks = xLabel !== 'seconds' && (!xRange || xRange[1] - xRange[0] >= 2);
    return linearAxis(values, 0, hasWholeTicks ? 1 : 0);
}

/**
 * The ticks whose labels fit side by side.
 * @param {Pick<Axis, 'ticks' | 'range' | 'label'>} axis @param {number} width in pixels @param {number} characterWidth
 */
export function spacedTicks({ ticks, range, label }, width, characterWidth) {
    let taken = -Infinity;
    return ticks.filter((place) => {
        const [middle, half] = [shareOf(range, place) * width, ((label(place).length + 1) * characterWidth) / 2];
        if (middle - half < taken) return false;
        taken = middle + half;
        return true;
    });
}

/** @param {Figure} figure */
export function axesOf(figure) {
    const { curves, logY, yRange, epsilon } = figure;
    const drawn = [epsilon, ...curves.flatMap(({ y, low = [], high = [] }) => y.concat(low, high))];
    const ys = yRange ?? drawn.filter((value) => typeof value === 'number');
    return { x: xAxisOf(figure), y: logY ? logAxis(ys) : linearAxis(ys, 0.04, 0) };
}
