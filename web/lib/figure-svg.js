// A figure for print: black on white whatever the theme, with its legend, in vectors.
/** @import {Curve, Figure, Numbers} from './types.js' */
import { axesOf, spacedTicks } from './axes.js';
import { lineStyle, shareOf } from './colours.js';
import { bandStretches, corners, endsWithValue, stretches } from './curves.js';
import { html } from './ui.js';

/** Across a page's 5.5 inches the text has 11 points, and across a column's 3.25 it still has 6. */
const [WIDTH, RIGHT, TOP, BOTTOM, LEGEND, LINE, LEGEND_TEXT] = [480, 456, 14, 264, 326, 18, 64];
export const [FONT_SIZE, FONT, DIGIT_WIDTH] = [13, 'Helvetica, Arial, sans-serif', 7.5];

/** Breaks a label at spaces, and within a word that is longer than a line. @param {string} label */
export function linesOf(label, width = RIGHT - LEGEND_TEXT) {
    const ruler = /** @type {OffscreenCanvasRenderingContext2D} */ (new OffscreenCanvas(1, 1).getContext('2d'));
    ruler.font = `${FONT_SIZE}px ${FONT}`;
    const fits = (/** @type {string} */ text) => ruler.measureText(text).width <= width;
    const lines = [''];
    for (const word of label.replace(/\p{Cc}/gu, ' ').split(/(?<= )/)) {
        for (const piece of fits(word) ? [word] : word) {
            if (fits(lines.at(-1) + piece)) lines[lines.length - 1] += piece;
            else lines.push(piece);
        }
    }
    return lines;
}

/** The legend's entries, each with the height at which it starts, and where it ends. @param {string[]} labels */
function legendOf(labels) {
    let height = LEGEND;
    const entries = labels.map((label) => {
        const entry = { top: height, lines: linesOf(label) };
        height += entry.lines.length * LINE;
        return entry;
    });
    return { entries, height };
}

/** A power of ten as print has it. @param {string} label */
function typeset(label) {
    const [, factor, power] = /^(.+)e\+?(-?\d+)$/.exec(label) ?? [];
    if (!power) return label;
    return html`${factor === '1' ? '' : `${factor}×`}10<tspan dy="-5" font-size="10">${power.replace('-', '−')}</tspan>`;
}

/** @param {Curve} curve @param {number} place */
function strokeOf(curve, place) {
    const { stroke, dash } = lineStyle(curve, place);
    return { stroke, 'stroke-dasharray': dash.join(' ') || 'none', 'stroke-width': 1.8, fill: 'none' };
}

/** @param {Figure} figure */
export function PrintedChart(figure) {
    const { curves, epsilon, band, marks = [] } = figure;
    const { x, y } = axesOf(figure);
    const left = 36 + DIGIT_WIDTH * Math.max(5, ...y.ticks.map((place) => y.label(place).length));
    const across = (/** @type {number} */ place) => (left + shareOf(x.range, place) * (RIGHT - left)).toFixed(2);
    const up = (/** @type {number} */ place) => (BOTTOM - shareOf(y.range, place) * (BOTTOM - TOP)).toFixed(2);
    /** @param {number[]} xs @param {Numbers} ys */
    const points = (xs, ys) => corners(xs, ys).map(([at, value]) => [across(x.place(at)), up(y.place(value))]);
    const frame = { x: left, y: TOP, width: RIGHT - left, height: BOTTOM - TOP };
    const bandEntry = band && curves.some(({ low }) => low) ? [band] : [];
    const { entries, height } = legendOf([...curves.map(({ label }) => label), ...bandEntry]);
    return html`
        <svg width=${WIDTH} height=${height} viewBox="0 0 ${WIDTH} ${height}" font-size=${FONT_SIZE}
            font-family=${FONT}>
            <rect width=${WIDTH} height=${height} fill="#fff" />
            <clipPath id="frame"><rect ...${frame} /></clipPath>
            ${spacedTicks(x, frame.width, DIGIT_WIDTH).map((place) => html`
                <path d="M${across(place)} ${BOTTOM}v5" stroke="#000" />
                <text x=${across(place)} y=${BOTTOM + 20} text-anchor="middle">${typeset(x.label(place))}</text>`)}
            ${y.ticks.map((place) => html`
                <path d="M${left} ${up(place)}H${RIGHT}" stroke="#e4e4e4" />
                <text x=${left - 8} y=${up(place)} dy="4" text-anchor="end">${typeset(y.label(place))}</text>`)}
            <g clip-path="url(#frame)">
                ${marks.map((mark) => html`<path d="M${across(x.place(mark))} ${BOTTOM}v-7" stroke="#777" />`)}
                ${curves.map((curve, i) => bandStretches(curve).map(({ x: xs, low, high }) => low && high && html`
                    <polygon fill=${lineStyle(curve, i).stroke} fill-opacity="0.18"
                        points=${[...points(xs, low), ...points(xs, high).reverse()].join(' ')} />`))}
                ${curves.map((curve, i) => stretches(curve).map((part) => html`
                    <polyline points=${points(part.x, part.y).join(' ')} ...${strokeOf(curve, i)} />`))}
                ${epsilon && html`
                    <path d="M${left} ${up(y.place(epsilon))}H${RIGHT}" stroke="#000" stroke-dasharray="4 4" />
                    <text x=${left + 6} y=${up(y.place(epsilon))} dy="-4">ε</text>`}
            </g>
            <rect ...${frame} fill="none" stroke="#000" />
            ${curves.map((curve, i) => endsWithValue(curve) && points(curve.x, curve.y).slice(-1).map(([cx, cy]) => html`
                <circle cx=${cx} cy=${cy} r="3" fill=${lineStyle(curve, i).stroke} />`))}
            <text x=${(left + RIGHT) / 2} y=${BOTTOM + 42} text-anchor="middle">${figure.xLabel}</text>
            <text transform="translate(16 ${(TOP + BOTTOM) / 2}) rotate(-90)" text-anchor="middle">${figure.yLabel}</text>
            ${entries.map(({ top, lines }, i) => html`
                <path d="M${LEGEND_TEXT - 36} ${top}h28"
                    ...${curves[i] ? strokeOf(curves[i], i) : { stroke: '#ddd', 'stroke-width': 10 }} />
                ${lines.map((line, row) => html`<text x=${LEGEND_TEXT} y=${top + row * LINE + 4}>${line}</text>`)}`)}
        </svg>`;
}
