/** @import {Grid, Label, Numbers} from '../lib/types.js' */
import { extent, heat, LOSS, shareOf, VIRIDIS } from '../lib/colours.js';
import { NO_VALUE, NO_VALUE_WHY, number, rounded } from '../lib/format.js';
import { html, useEffect, useRef } from '../lib/ui.js';

/**
 * @typedef {object} GridProps
 * @property {string} label
 * @property {Grid} grid
 * @property {Numbers | null} values null where the policy does not end
 * @property {[number, number]} range of the colours
 * @property {(state: number) => [Label, number][]} choices a state's actions with their probabilities
 * @property {boolean[]} [wrong]
 * @property {boolean} [isLoss] the values are losses, and are shown without the choices
 */

export const MOST_DRAWN_CELLS = 2500;
export const hasDrawnCells = (/** @type {Grid} */ { rows, columns }) => rows * columns <= MOST_DRAWN_CELLS;
const [CELL, LARGEST_CELL_PIXELS] = [40, 80];
/** @type {Record<string, number>} */
const ANGLES = { right: 0, down: 90, left: 180, up: 270 };
/** @type {Record<string, string>} */
const PLACES = { H: 'hole', G: 'goal' };
const UNCOLOURED = { fill: 'var(--page)', ink: 'var(--text)' };

/**
 * An arrow as long as the action is likely, or its label where the grid does not say which way it leads.
 * @param {Grid} grid @param {[Label, number]} choice @param {string} ink @param {boolean} isLikeliest
 */
function drawChoice(grid, [action, probability], ink, isLikeliest) {
    const direction = grid.moves?.[Number(action)] ?? String(action);
    if (!Object.hasOwn(ANGLES, direction)) {
        return isLikeliest && html`<text y="4" font-size="11" fill=${ink}>${String(action).slice(0, 5)}</text>`;
    }
    const [tail, tip] = probability > 0.9 ? [-8, 8] : [0, 4 + 9 * probability];
    return probability > 0.05 && html`
        <path class="arrow" d="M${tail} 0H${tip}m-3.5 -3.5l3.5 3.5l-3.5 3.5" stroke=${ink}
            transform="translate(0 -2) rotate(${ANGLES[direction]})" />`;
}

/** @param {GridProps} props @param {number} state */
function drawCell({ grid, values, range, choices, wrong, isLoss }, state) {
    const kind = grid.cells?.[state] ?? '.';
    const actions = choices(state);
    const likeliest = [...actions].sort((a, b) => b[1] - a[1])[0];
    const isOpen = actions.length > 0 && !PLACES[kind];
    const value = values?.[state] ?? null;
    const { fill, ink } = isOpen && value !== null ? heat(shareOf(range, value), isLoss ? LOSS : VIRIDIS) : UNCOLOURED;
    const [x, y] = [state % grid.columns, Math.floor(state / grid.columns)].map((place) => (place + 0.5) * CELL);
    return html`
        <g transform="translate(${x} ${y})">
            <title>state ${state}${values && `, ${value === null ? NO_VALUE_WHY : `${isLoss ? 'loss' : 'value'} ${number(value)}`}`}</title>
            <rect x="-19.5" y="-19.5" width="39" height="39" rx="3" fill=${kind === '#' ? 'var(--wall)' : fill} />
            ${isOpen && !isLoss && actions.map((choice) => drawChoice(grid, choice, ink, choice === likeliest))}
            ${PLACES[kind] && html`<text y="4" font-size="11" fill=${ink}>${PLACES[kind]}</text>`}
            ${kind === 'S' && html`<text x="-13" y="-10" font-size="8" fill=${ink}>S</text>`}
            ${isOpen && values && grid.columns <= 12 && html`
                <text y=${isLoss ? 3 : 16} font-size="7.5" fill=${ink}>${value === null ? NO_VALUE : rounded(value, 3)}</text>`}
            ${wrong?.[state] && html`
                <circle cx="12" cy="-12" r="5.5" fill="#c2410c" stroke="#fff" />
                <path class="arrow" d="M10 -14l4 4m0 -4l-4 4" stroke="#fff" />`}
        </g>`;
}

/** A pixel for each cell, where arrows would be too small to see. @param {GridProps} props */
function Pixels({ label, grid, values, range }) {
    const canvas = useRef(/** @type {HTMLCanvasElement | null} */ (null));
    useEffect(() => {
        const image = new ImageData(grid.columns, grid.rows);
        values?.slice(0, grid.columns * grid.rows).forEach((value, state) => {
            if (value === null || grid.cells?.[state] === '#') return;
            image.data.set([...heat(shareOf(range, value)).rgb, 255], 4 * state);
        });
        canvas.current?.getContext('2d')?.putImageData(image, 0, 0);
    }, [values]);
    return html`
        <canvas class="drawing" ref=${canvas} width=${grid.columns} height=${grid.rows} role="img" aria-label=${label} />`;
}

/** @param {GridProps} props */
export function GridMap(props) {
    const { rows, columns } = props.grid;
    if (!hasDrawnCells(props.grid)) return html`<${Pixels} ...${props} />`;
    return html`
        <svg class="drawing" viewBox="0 0 ${columns * CELL} ${rows * CELL}" role="img" aria-label=${props.label}
            style=${{ maxWidth: `${columns * LARGEST_CELL_PIXELS}px` }}>
            ${Array.from({ length: rows * columns }, (_, state) => drawCell(props, state))}
        </svg>`;
}

/**
 * The range of the values that get a colour, which those of ends, holes and goals do not.
 * @param {Grid} grid @param {{values: number[], greedy: (Label | null)[]}} solution @param {Numbers | null} [learnt]
 */
export function colouredRange({ cells }, { values, greedy }, learnt) {
    /** @param {unknown} _ @param {number} state */
    const isColoured = (_, state) => greedy[state] !== null && !PLACES[cells?.[state] ?? '.'];
    return extent([...values.filter(isColoured), ...(learnt ?? []).filter(isColoured)]);
}

/** Actions that tie share a cell evenly. @param {Label[][]} optimal by state @returns {GridProps['choices']} */
export const evenChoices = (optimal) => (state) => optimal[state].map((action) => [action, 1 / optimal[state].length]);
