// Okabe and Ito's colours, and two ramps whose lightness never turns back. Colour-blind readers can tell them all apart.

const SAFE_LINES = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00', '#888888'];
/** Not everyone can tell the further colours from those, so they also differ in their dashes. */
const LINES = [...SAFE_LINES, '#8a4fe0', '#8fb300', '#e6194b', '#9a6324'];
/** Areas need more contrast than lines, so the first of these also differ in lightness. */
const AREAS = ['#0072b2', '#f0e442', '#d55e00', '#56b4e9', '#009e73', '#cc79a7', '#888888'];
const DASHES = [[], [8, 4], [2, 3], [10, 3, 2, 3]];
export const VIRIDIS = [[68, 1, 84], [59, 82, 139], [33, 145, 140], [94, 201, 98], [253, 231, 37]];
/** From pale, where nothing is lost, to dark red. */
export const LOSS = [[255, 243, 205], [253, 190, 100], [235, 110, 45], [180, 35, 30], [105, 5, 25]];

/**
 * Once the colours run out, dashes tell curves apart.
 * @param {{colour?: number, dashed?: boolean}} curve @param {number} place
 */
export function lineStyle({ colour, dashed }, place) {
    const index = colour ?? place;
    const round = Math.floor(index / LINES.length) + Number(index % LINES.length >= SAFE_LINES.length);
    return { stroke: LINES[index % LINES.length], dash: DASHES[dashed ? 1 : round % DASHES.length] };
}

/** A fill, and an ink that can be read on it. @param {number} share from 0 to 1 */
export function heat(share, ramp = VIRIDIS) {
    const place = Math.min(Math.max(share, 0), 1) * (ramp.length - 1);
    const below = Math.min(Math.floor(place), ramp.length - 2);
    const rgb = ramp[below].map((low, i) => Math.round(low + (ramp[below + 1][i] - low) * (place - below)));
    const isLight = ramp === LOSS ? share < 0.62 : share > 0.42;
    return { rgb, fill: `rgb(${rgb})`, ink: isLight ? '#000' : '#fff' };
}

/** More categories than there are safe colours lie along a ramp. @param {number} index @param {number} count */
export const categoryColour = (index, count) =>
    (count <= AREAS.length ? AREAS[index] : heat(index / (count - 1)).fill);

/**
 * It reaches at least to ε, so that rounding errors do not look like losses.
 * @param {(number | null)[]} losses @param {number} [epsilon] @returns {[number, number]}
 */
export const lossRange = (losses, epsilon) => [0, Math.max(extent(losses)[1], epsilon || Number.EPSILON)];

/** @param {Iterable<number | null | undefined>} values @returns {[number, number]} infinite if there are none */
export function extent(values) {
    let [low, high] = [Infinity, -Infinity];
    for (const value of values) {
        if (typeof value === 'number') [low, high] = [Math.min(low, value), Math.max(high, value)];
    }
    return [low, high];
}

/** @param {[number, number]} range @param {number} value */
export const shareOf = ([low, high], value) => (high > low ? (value - low) / (high - low) : 0.5);
