// Each group's interquartile mean with its interval, one below the other, on screen and for print.
/** @import {Group} from '../lib/types.js' */
import { roundTicks } from '../lib/axes.js';
import { extent, lineStyle, shareOf } from '../lib/colours.js';
import { DIGIT_WIDTH, FONT, FONT_SIZE, linesOf } from '../lib/figure-svg.js';
import { NO_VALUE, tick } from '../lib/format.js';
import { html } from '../lib/ui.js';
import { FigureHeading } from './basics.js';

const [WIDTH, RIGHT, MOST_LABEL_WIDTH, LINE, GAP] = [480, 460, 170, 16, 16];
const AXIS_TITLE = 'gap closed (%): IQM, with its 95% interval';

/** @param {Group} group */
const percentages = ({ closed }) => [closed.iqm, closed.ci_low, closed.ci_high].map((x) => (x === null ? null : 100 * x));

/** @param {{groups: Group[], isPrinted?: boolean}} props */
function Drawing({ groups, isPrinted }) {
    let bottom = GAP / 2;
    const rows = groups.map((group) => {
        const lines = linesOf(group.title, MOST_LABEL_WIDTH);
        const height = lines.length * LINE + GAP;
        bottom += height;
        return { lines, middle: bottom - height / 2, values: percentages(group) };
    });
    const left = 20 + Math.min(MOST_LABEL_WIDTH, DIGIT_WIDTH * extent(groups.map(({ title }) => title.length))[1]);
    const [least, most] = extent(rows.flatMap(({ values }) => values));
    const margin = Math.max((most - least) / 12, 0.01);
    const range = /** @type {[number, number]} */ (least <= most ? [least - margin, most + margin] : [0, 100]);
    const across = (/** @type {number} */ x) => left + shareOf(range, x) * (RIGHT - left);
    const [height, ink] = [bottom + 52, isPrinted ? '#000' : 'currentColor'];
    return html`
        <svg ...${isPrinted ? { width: WIDTH, height } : { class: 'intervals' }} viewBox="0 0 ${WIDTH} ${height}" fill=${ink}
            font-size=${FONT_SIZE} font-family=${FONT} text-anchor="middle" role="img" aria-label=${AXIS_TITLE}>
            ${isPrinted && html`<rect width=${WIDTH} height=${height} fill="#fff" />`}
            ${roundTicks(range, (range[1] - range[0]) / 6).map((x) => html`
                <path d="M${across(x)} ${GAP / 2}V${bottom + 5}" stroke="#888" stroke-opacity="0.25" />
                <text x=${across(x)} y=${bottom + 20}>${tick(x)}</text>`)}
            <path d="M${left} ${bottom}H${RIGHT}" stroke=${ink} />
            <text x=${(left + RIGHT) / 2} y=${bottom + 42}>${AXIS_TITLE}</text>
            ${rows.map(({ lines, middle, values: [iqm, low, high] }, i) => html`
                ${lines.map((line, row) => html`
                    <text x=${left - 10} y=${middle + 4 + (row - (lines.length - 1) / 2) * LINE} text-anchor="end">${line}</text>`)}
                ${low !== null && high !== null && html`
                    <path d="M${across(low)} ${middle}H${across(high)}" stroke=${lineStyle({}, i).stroke} stroke-width="14" />`}
                ${iqm === null
                    ? html`<text x=${(left + RIGHT) / 2} y=${middle + 4}>${NO_VALUE}</text>`
                    : html`<path d="M${across(iqm)} ${middle - 10}v20" stroke=${ink} stroke-width="1.5" />`}`)}
        </svg>`;
}

/** @param {{groups: Group[], isStale?: boolean}} props */
export function Intervals({ groups, isStale }) {
    const rows = () => [
        ['group', 'iqm', 'ci_low', 'ci_high'],
        ...groups.map(({ title, closed }) => [title, closed.iqm, closed.ci_low, closed.ci_high]),
    ];
    return html`
        <section class="card">
            <${FigureHeading} title="Interquartile mean" isStale=${isStale} rows=${rows}
                drawing=${() => Drawing({ groups, isPrinted: true })} />
            <${Drawing} groups=${groups} />
            <p class="muted small">The interquartile mean (IQM) is the mean of the middle half of the runs, pooled over the
                ${' '}MDPs. Its interval is a bootstrap that resamples the runs on each MDP.</p>
        </section>`;
}
