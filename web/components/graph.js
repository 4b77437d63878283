/** @import {Definition, Solution} from '../lib/types.js' */
import { extent, heat, shareOf } from '../lib/colours.js';
import { number } from '../lib/format.js';
import { html } from '../lib/ui.js';

/** @typedef {{from: number, to: number, isOptimal: boolean}} Edge */

const NODE = 20;

/** One edge for all the transitions between two states. @param {Definition} definition @param {Solution} solution */
function edgesOf({ transitions }, { states, greedy }) {
    const places = new Map(states.map((state, i) => [String(state), i]));
    /** @type {Map<string, Edge>} */
    const edges = new Map();
    for (const [state, action, next, probability] of transitions) {
        if (next === null || probability === 0) continue;
        const [from, to] = [state, next].map((label) => Number(places.get(String(label))));
        const isOptimal = action === greedy[from] || Boolean(edges.get(`${from} ${to}`)?.isOptimal);
        edges.set(`${from} ${to}`, { from, to, isOptimal });
    }
    return [...edges.values()].sort((a, b) => Number(a.isOptimal) - Number(b.isOptimal));
}

/** A small model's states on a circle, coloured by V*. @param {{definition: Definition, solution: Solution}} props */
export function Graph({ definition, solution }) {
    const { states, values } = solution;
    const radius = Math.max(110, states.length * 9);
    const range = extent(values);
    /** @param {number} state @param {number} distance from the centre @param {number} [aside] along the circle */
    const point = (state, distance, aside = 0) => {
        const angle = (2 * Math.PI * state) / states.length + Math.PI + aside / radius;
        return [distance * Math.cos(angle), distance * Math.sin(angle)];
    };
    /** @param {Edge} edge */
    const route = ({ from, to }) => {
        const [near, far] = [radius + NODE - 3, radius + NODE + 28];
        if (from === to) {
            return `M${point(to, near, -9)}C${point(to, far, -18)} ${point(to, far, 18)} ${point(to, near + 2, 9)}`;
        }
        const [[ax, ay], [bx, by]] = [point(from, radius), point(to, radius)];
        // The bend keeps an edge apart from its reverse.
        const [cx, cy] = [(ax + bx) / 2 + (by - ay) / 7, (ay + by) / 2 - (bx - ax) / 7];
        const short = (NODE + 2) / Math.hypot(bx - cx, by - cy);
        return `M${ax},${ay}Q${cx},${cy} ${bx + (cx - bx) * short},${by + (cy - by) * short}`;
    };
    const half = radius + NODE + 30;
    return html`
        <svg class="drawing" viewBox="${-half} ${-half} ${2 * half} ${2 * half}"
            role="img" aria-label="The model as a graph">
            ${['optimal', 'other'].map((kind) => html`
                <marker id=${kind} class=${kind} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8"
                    markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0l8 4l-8 4z" fill="currentColor" /></marker>`)}
            ${edgesOf(definition, solution).map((edge) => {
                const kind = edge.isOptimal ? 'optimal' : 'other';
                return html`<path class="edge ${kind}" d=${route(edge)} marker-end="url(#${kind})" />`;
            })}
            ${states.map((state, i) => {
                const { fill, ink } = heat(shareOf(range, values[i]));
                const text = String(state).length > 8 ? `${String(state).slice(0, 4)}…${String(state).slice(-3)}` : state;
                return html`
                    <g transform="translate(${point(i, radius)})">
                        <title>${state}: V* = ${number(values[i])}</title>
                        <circle r=${NODE} fill=${fill} stroke="var(--line)" />
                        <text y="3.5" font-size=${String(text).length > 5 ? 8 : 11} fill=${ink}>${text}</text>
                    </g>`;
            })}
        </svg>`;
}
