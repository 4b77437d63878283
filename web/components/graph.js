/** @import {Definition, Label, Solution} from '../lib/types.js' */
import { extent, heat, shareOf } from '../lib/colours.js';
import { distinct } from '../lib/comparison.js';
import { linesOf } from '../lib/figure-svg.js';
import { number, rounded } from '../lib/format.js';
import { html } from '../lib/ui.js';

/** @typedef {{from: number, to: number, isOptimal: boolean, actions: Set<Label>}} Edge */

const [NODE, LOOP, CHARACTER_WIDTH, LINE_WIDTH, LINE] = [20, 28, 7, 84, 14];
const [MOST_INSIDE, MOST_CHARACTERS, MOST_UPRIGHT] = [5, 24, 10];

/**
 * One edge for all the transitions between two states. The end of an episode is a node after the last state.
 * @param {Definition} definition @param {Label[]} states @param {Label[][]} optimal
 */
function edgesOf({ transitions }, states, optimal) {
    const places = new Map(states.map((state, i) => [state, i]));
    /** @type {Map<string, Edge>} */
    const edges = new Map();
    for (const [state, action, next, probability] of transitions) {
        if (probability === 0) continue;
        const [from, to] = [state, next].map((label) => (label === null ? states.length : Number(places.get(label))));
        const edge = edges.get(`${from} ${to}`) ?? { from, to, isOptimal: false, actions: new Set() };
        edge.isOptimal ||= optimal[from].includes(action);
        edge.actions.add(action);
        edges.set(`${from} ${to}`, edge);
    }
    return [...edges.values()].sort((a, b) => Number(a.isOptimal) - Number(b.isOptimal));
}

/** @param {string[]} letters */
function withoutMiddle(letters) {
    const half = MOST_CHARACTERS / 2;
    return (letters.length > MOST_CHARACTERS ? [...letters.slice(0, half), '…', ...letters.slice(1 - half)] : letters).join('');
}

/** From the word in which it first differs from its likes. @param {string[]} letters @param {string[][]} likes */
function differingPart(letters, likes) {
    const first = letters.findIndex((letter, i) => likes.some((other) => other[i] !== letter));
    if (first < 0) return withoutMiddle(letters);
    const start = Math.max(letters.lastIndexOf(' ', first - 1) + 1, first - MOST_CHARACTERS / 3);
    const end = start + MOST_CHARACTERS - 2;
    return `${start ? '…' : ''}${letters.slice(start, end).join('')}${end < letters.length ? '…' : ''}`;
}

/** Long labels lose their middle, unless that tells them apart. Those still equal are numbered. @param {Label[]} states */
function captionsOf(states) {
    const labels = states.map((state) => [...String(state)]);
    const short = labels.map(withoutMiddle);
    const captions = labels.map((letters, i) => differingPart(letters, labels.filter((_, j) => short[j] === short[i])));
    return distinct(captions, (i) => String(i + 1));
}

/**
 * A small model's states on a circle, coloured by V*. Labels that do not fit into the nodes stand around them.
 * @param {{definition: Definition, solution: Solution, optimal: Label[][]}} props
 */
export function Graph({ definition, solution: { states, values }, optimal }) {
    const edges = edgesOf(definition, states, optimal);
    const count = states.length + Number(edges.some(({ to }) => to === states.length));
    const captions = captionsOf(states);
    const [areOutside, areUpright] = [captions.some(({ length }) => length > MOST_INSIDE), count <= MOST_UPRIGHT];
    const lines = captions.map((caption) => (areUpright ? linesOf(caption, LINE_WIDTH) : [caption]));
    const longest = Math.max(...lines.flat().map(({ length }) => length));
    const radius = Math.max(110, count * 9);
    const range = extent(values);
    /** @param {number} node @param {number} distance from the centre @param {number} [aside] along the circle */
    const point = (node, distance, aside = 0) => {
        const angle = (2 * Math.PI * node) / count + Math.PI + aside / radius;
        return [distance * Math.cos(angle), distance * Math.sin(angle)];
    };
    /** @param {Edge} edge */
    const route = ({ from, to }) => {
        const [near, far] = [radius + NODE - 3, radius + NODE + LOOP];
        if (from === to) {
            return `M${point(to, near, -9)}C${point(to, far, -18)} ${point(to, far, 18)} ${point(to, near + 2, 9)}`;
        }
        const [[ax, ay], [bx, by]] = [point(from, radius), point(to, radius)];
        // The bend keeps an edge apart from its reverse.
        const [cx, cy] = [(ax + bx) / 2 + (by - ay) / 7, (ay + by) / 2 - (bx - ax) / 7];
        const short = (NODE + 2) / Math.hypot(bx - cx, by - cy);
        return `M${ax},${ay}Q${cx},${cy} ${bx + (cx - bx) * short},${by + (cy - by) * short}`;
    };
    /** @param {number} node */
    const outerCaption = (node) => {
        const hasLoop = edges.some(({ from, to }) => from === node && to === node);
        const [x, y] = point(node, radius + NODE + (hasLoop ? LOOP : 8));
        const above = ((lines[node].length - 1) * (1 - y / Math.hypot(x, y))) / 2;
        const turn = areUpright ? 0 : (360 * node) / count + (x < 0 ? 0 : 180);
        return html`
            <text class="caption" transform="translate(${x} ${y}) rotate(${turn})" font-size="13" fill="currentColor"
                text-anchor=${areUpright && Math.abs(x) < 1 ? 'middle' : x < 0 ? 'end' : 'start'}>
                ${lines[node].map((line, i) => html`<tspan x="0" y=${4 + (i - above) * LINE}>${line}</tspan>`)}
            </text>`;
    };
    const circle = radius + NODE + LOOP + 10;
    const across = circle + (areOutside ? longest * CHARACTER_WIDTH : 0);
    const down = areUpright ? circle + (areOutside ? 2 * LINE : 0) : across;
    return html`
        <svg class="drawing" viewBox="${-across} ${-down} ${2 * across} ${2 * down}"
            role="img" aria-label="The model as a graph">
            ${['optimal', 'other'].map((kind) => html`
                <marker id=${kind} class=${kind} viewBox="0 0 8 8" refX="7" refY="4" markerWidth="8" markerHeight="8"
                    markerUnits="userSpaceOnUse" orient="auto"><path d="M0 0l8 4l-8 4z" fill="currentColor" /></marker>`)}
            ${edges.map((edge) => {
                const kind = edge.isOptimal ? 'optimal' : 'other';
                return html`
                    <path class="edge ${kind}" d=${route(edge)} marker-end="url(#${kind})">
                        <title>${states[edge.from]} → ${states[edge.to] ?? 'end'}: ${[...edge.actions].join(', ')}</title>
                    </path>`;
            })}
            ${states.map((state, i) => {
                const { fill, ink } = heat(shareOf(range, values[i]));
                return html`
                    <g transform="translate(${point(i, radius)})">
                        <title>${state}: V* = ${number(values[i])}</title>
                        <circle r=${NODE} fill=${fill} stroke="var(--line)" />
                        <text y="3.5" font-size="11" fill=${ink}>${areOutside ? rounded(values[i], 3) : captions[i]}</text>
                    </g>
                    ${areOutside && outerCaption(i)}`;
            })}
            ${count > states.length && html`
                <g transform="translate(${point(states.length, radius)})">
                    <rect x="-16" y="-16" width="32" height="32" rx="4" fill="var(--page)" stroke="var(--wall)" />
                    <text y="3.5" font-size="11" fill="currentColor">end</text>
                </g>`}
        </svg>`;
}
