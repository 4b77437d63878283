// One quantity over two dimensions of the observations, as coloured cells between two axes.
/** @import {Cell, Children, MapAxis} from '../lib/types.js' */
import { roundTicks, spacedTicks } from '../lib/axes.js';
import { shareOf } from '../lib/colours.js';
import { tick } from '../lib/format.js';
import { html, useEffect, useRef } from '../lib/ui.js';

const [WIDTH, HEIGHT] = [808, 606];
/** In CSS pixels: the narrowest that a map gets, and a digit of a tick. */
const [LEAST_WIDTH, DIGIT_WIDTH] = [240, 7];
/** Right and up. @type {Record<string, Cell>} */
const MOVES = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };

/** @param {MapAxis} axis @returns {[number, number]} */
const rangeOf = ({ edges }) => [edges[0], edges[edges.length - 1]];

/** Rows count downwards, as on a grid. @param {MapAxis} y */
const runsDown = (y) => y.name === 'row';

/** The shares of a map's width from its left, and of its height from its top. @param {MapAxis} x @param {MapAxis} y */
const placing = (x, y) => ({
    across: (/** @type {number} */ value) => shareOf(rangeOf(x), value),
    down: (/** @type {number} */ value) => (runsDown(y) ? shareOf(rangeOf(y), value) : 1 - shareOf(rangeOf(y), value)),
});

/** Cells that are a whole unit apart have nothing between them. @param {MapAxis} axis */
const ticksOf = (axis) => roundTicks(rangeOf(axis), axis.edges[1] - axis.edges[0] === 1 ? 1 : 0);

/** @param {MapAxis} axis @param {number} cell */
const clamped = ({ edges }, cell) => Math.min(Math.max(cell, 0), edges.length - 2);

/** @param {MapAxis} axis @param {number} share of the way from its first edge to its last */
const cellAt = (axis, share) =>
    clamped(axis, axis.edges.filter((edge) => shareOf(rangeOf(axis), edge) <= share).length - 1);

/** @param {number} share */
const css = (share) => `${100 * share}%`;

/**
 * @param {object} props
 * @param {string} props.title
 * @param {MapAxis} props.x
 * @param {MapAxis} props.y
 * @param {(number | null)[][]} props.cells by y, then x
 * @param {(value: number) => string} props.colour which may change only with the cells
 * @param {Children} props.reading of the cell that is pointed at
 * @param {Cell} [props.pointed]
 * @param {(cell?: Cell) => void} props.onPoint
 * @param {Children} props.children the key
 */
export function CellMap({ title, x, y, cells, colour, reading, pointed, onPoint, children }) {
    const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
    const { across, down } = placing(x, y);
    useEffect(() => {
        const pen = /** @type {CanvasRenderingContext2D} */ (canvas.current?.getContext('2d'));
        // Whole pixels leave no seams between cells.
        const lefts = x.edges.map((edge) => Math.round(WIDTH * across(edge)));
        const tops = y.edges.map((edge) => Math.round(HEIGHT * down(edge)));
        pen.clearRect(0, 0, WIDTH, HEIGHT);
        cells.forEach((row, j) => row.forEach((value, i) => {
            if (value === null) return;
            pen.fillStyle = colour(value);
            pen.fillRect(lefts[i], tops[j], lefts[i + 1] - lefts[i], tops[j + 1] - tops[j]);
        }));
    }, [cells]);
    /** @param {PointerEvent & {currentTarget: HTMLElement}} event */
    const point = ({ offsetX, offsetY, currentTarget: { clientWidth, clientHeight } }) => {
        const depth = offsetY / clientHeight;
        onPoint([cellAt(x, offsetX / clientWidth), cellAt(y, runsDown(y) ? depth : 1 - depth)]);
    };
    /** @param {KeyboardEvent} event */
    const step = (event) => {
        if (!Object.hasOwn(MOVES, event.key)) return;
        event.preventDefault();
        const [[i, j], [right, up]] = [pointed ?? [cellAt(x, 0.5), cellAt(y, 0.5)], MOVES[event.key]];
        onPoint([clamped(x, i + right), clamped(y, runsDown(y) ? j - up : j + up)]);
    };
    // A finger leaves as soon as it has tapped, and its reading should stay.
    const leave = (/** @type {PointerEvent} */ event) => event.pointerType === 'mouse' && onPoint();
    const xTicks = spacedTicks({ ticks: ticksOf(x), range: rangeOf(x), label: tick }, LEAST_WIDTH, DIGIT_WIDTH);
    const yTicks = ticksOf(y);
    const middle = (/** @type {MapAxis} */ { edges }, /** @type {number} */ i) => (edges[i] + edges[i + 1]) / 2;
    return html`
        <figure class="cell-map" aria-label=${title}>
            <figcaption class="row spread unbroken">${title}<b>${reading}</b></figcaption>
            <span class="y-name">${y.name}</span>
            <div class="y-ticks" style=${{ width: `${Math.max(...yTicks.map((at) => tick(at).length))}ch` }}>
                ${yTicks.map((at) => html`<span style=${{ top: css(down(at)) }}>${tick(at)}</span>`)}
            </div>
            <div class="cells">
                <canvas ref=${canvas} width=${WIDTH} height=${HEIGHT} tabindex="0" role="img"
                    aria-label="${title} by ${x.name} and ${y.name}"
                    onPointerMove=${point} onPointerDown=${point} onPointerLeave=${leave} onKeyDown=${step} />
                ${pointed && html`
                    <i style=${{ left: css(across(middle(x, pointed[0]))), top: css(down(middle(y, pointed[1]))) }} />`}
            </div>
            <div class="x-ticks">
                ${xTicks.map((at) => html`<span style=${{ left: css(across(at)) }}>${tick(at)}</span>`)}
            </div>
            <span class="x-name">${x.name}</span>
            <div class="key">${children}</div>
        </figure>`;
}
