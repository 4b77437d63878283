// A figure for print: black on white whatever the theme, with its legend, in vectors.
/** @import {Curve, Figure, Numbers} from './types.js' */
import { axesOf } from './axes.js';
import { lineStyle, shareOf } from './colours.js';
import { html, render } from './ui.js';

const [WIDTH, LEFT, RIGHT, TOP, BOTTOM, LEGEND, LINE] = [640, 72, 616, 14, 330, 392, 18];

/** @param {Curve} curve @param {number} place */
function strokeOf(curve, place) {
    const { stroke, dash } = lineStyle(curve, place);
    return { stroke, 'stroke-dasharray': dash.join(' ') || 'none', 'stroke-width': 1.8, fill: 'none' };
}

/** @param {Figure} figure */
function Drawing(figure) {
    const { curves, epsilon, marks = [] } = figure;
    const { x, y } = axesOf(figure);
    const across = (/** @type {number} */ place) => (LEFT + shareOf(x.range, place) * (RIGHT - LEFT)).toFixed(2);
    const up = (/** @type {number} */ place) => (BOTTOM - shareOf(y.range, place) * (BOTTOM - TOP)).toFixed(2);
    /** @param {number[]} xs @param {Numbers} ys */
    const points = (xs, ys) => ys.flatMap((v, i) => (v === null ? [] : `${across(x.place(xs[i]))},${up(y.place(v))}`));
    const frame = { x: LEFT, y: TOP, width: RIGHT - LEFT, height: BOTTOM - TOP };
    const height = LEGEND + curves.length * LINE;
    return html`
        <svg width=${WIDTH} height=${height} viewBox="0 0 ${WIDTH} ${height}" font-size="13"
            font-family="Helvetica, Arial, sans-serif">
            <rect width=${WIDTH} height=${height} fill="#fff" />
            <clipPath id="frame"><rect ...${frame} /></clipPath>
            ${x.ticks.map((place) => html`
                <path d="M${across(place)} ${BOTTOM}v5" stroke="#000" />
                <text x=${across(place)} y=${BOTTOM + 20} text-anchor="middle">${x.label(place)}</text>`)}
            ${y.ticks.map((place) => html`
                <path d="M${LEFT} ${up(place)}H${RIGHT}" stroke="#e4e4e4" />
                <text x=${LEFT - 8} y=${up(place)} dy="4" text-anchor="end">${y.label(place)}</text>`)}
            <g clip-path="url(#frame)">
                ${marks.map((mark) => html`<path d="M${across(x.place(mark))} ${BOTTOM}v-7" stroke="#777" />`)}
                ${curves.map((curve, i) => curve.low && curve.high && html`
                    <polygon fill=${lineStyle(curve, i).stroke} fill-opacity="0.18"
                        points=${[...points(curve.x, curve.low), ...points(curve.x, curve.high).reverse()].join(' ')} />`)}
                ${curves.map((curve, i) => html`
                    <polyline points=${points(curve.x, curve.y).join(' ')} ...${strokeOf(curve, i)} />`)}
                ${epsilon && html`
                    <path d="M${LEFT} ${up(y.place(epsilon))}H${RIGHT}" stroke="#000" stroke-dasharray="4 4" />
                    <text x=${LEFT + 6} y=${up(y.place(epsilon))} dy="-4">ε</text>`}
            </g>
            <rect ...${frame} fill="none" stroke="#000" />
            <text x=${(LEFT + RIGHT) / 2} y=${BOTTOM + 42} text-anchor="middle">${figure.xLabel}</text>
            <text transform="translate(16 ${(TOP + BOTTOM) / 2}) rotate(-90)" text-anchor="middle">${figure.yLabel}</text>
            ${curves.map((curve, i) => html`
                <path d="M${LEFT} ${LEGEND + i * LINE}h28" ...${strokeOf(curve, i)} />
                <text x=${LEFT + 36} y=${LEGEND + i * LINE + 4}>${curve.label.replace(/\p{Cc}/gu, ' ')}</text>`)}
        </svg>`;
}

/** @param {Figure} figure */
export function figureSvg(figure) {
    const holder = document.createElement('div');
    render(html`<${Drawing} ...${figure} />`, holder);
    return new Blob([new XMLSerializer().serializeToString(holder.children[0])], { type: 'image/svg+xml' });
}
