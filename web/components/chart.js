/** @import {Children, Curve, Figure, Numbers} from '../lib/types.js' */
/** @import Plot from '../vendor/uPlot.js' */
/* global uPlot */
import { axesOf, spacedTicks } from '../lib/axes.js';
import { lineStyle } from '../lib/colours.js';
import { endsWithValue, figureRows, valueText, withinWindow } from '../lib/curves.js';
import { PrintedChart } from '../lib/figure-svg.js';
import { rounded } from '../lib/format.js';
import { html, useEffect, useMemo, useRef, useState } from '../lib/ui.js';
import { FigureHeading } from './basics.js';

/**
 * @typedef {Figure & {onZoom?: (from?: number, to?: number) => void, height?: number, isStale?: boolean,
 *     readAt?: number, children?: Children}} ChartProps the legend gives the values at readAt, or else the last
 * @typedef {{current: ChartProps & ReturnType<typeof axesOf>}} Latest what the plot's callbacks read
 */

const LEAST_DRAG_PIXELS = 5;
const MOST_INLINE_LABELS = 4;
const DIGIT_WIDTH = 7.5;

/** @param {Plot} _ @param {string[] | null} labels */
const widthOfLabels = (_, labels) => 16 + DIGIT_WIDTH * Math.max(5, ...(labels ?? []).map((label) => label.length));

/** A dot shows a curve's last value, which has no stair of its own. @param {Plot} plot @param {number} series */
const lastPoint = ({ data }, series) =>
    Array.from(data[series]).flatMap((value, i) => (typeof value === 'number' ? i : [])).slice(-1);

/**
 * uPlot draws a stair up to a gap only if a value follows, so the last one before a gap gets a further point.
 * @param {Curve} curve @param {Numbers} values
 */
function heldUntilGap({ endless }, values) {
    const end = values.map((value) => value !== null).lastIndexOf(true) + 1;
    return end > 0 && endless?.[end] ? values.map((value, i) => (i === end ? values[i - 1] : value)) : values;
}

/** uPlot draws places on linear scales, so that lib/axes.js alone decides where 0 lies. @param {Latest} latest */
function columnsOf({ current: { curves, x, y } }) {
    const places = (/** @type {Numbers} */ values) => values.map((value) => (value === null ? null : y.place(value)));
    if (!curves.length) return /** @type {Plot.AlignedData} */ ([[]]);
    return uPlot.join(
        curves.map((curve) => {
            const lines = curve.low && curve.high ? [curve.y, curve.low, curve.high] : [curve.y];
            return [curve.x.map(x.place), ...lines.map((line) => places(heldUntilGap(curve, line)))];
        }),
    );
}

/** The ε line, and a mark where each epoch ends. @param {Plot} plot @param {Latest} latest */
function drawGuides(plot, { current: { epsilon, marks = [], x, y } }) {
    const { ctx, bbox } = plot;
    const pixel = devicePixelRatio;
    ctx.save();
    ctx.fillStyle = getComputedStyle(plot.root).color;
    for (const across of marks.map((mark) => plot.valToPos(x.place(mark), 'x', true))) {
        const isInside = across >= bbox.left && across <= bbox.left + bbox.width;
        if (isInside) ctx.fillRect(across, bbox.top + bbox.height, pixel, -6 * pixel);
    }
    if (epsilon) {
        const up = plot.valToPos(y.place(epsilon), 'y', true);
        for (let along = 0; along < bbox.width; along += 8 * pixel) ctx.fillRect(bbox.left + along, up, 4 * pixel, pixel);
        ctx.textAlign = 'left';
        ctx.fillText('ε', bbox.left + bbox.width + 4 * pixel, up);
    }
    ctx.restore();
}

/** @param {Plot} plot @param {Latest} latest */
function zoomToSelection(plot, { current: { onZoom, x } }) {
    const { left, width } = plot.select;
    const [from, to] = [left, left + width].map((edge) => Number(x.value(plot.posToVal(edge, 'x')).toPrecision(10)));
    plot.setSelect({ left: 0, top: 0, width: 0, height: 0 }, false);
    if (width >= LEAST_DRAG_PIXELS && from < to) onZoom?.(Math.max(from, 0), to);
}

/** @param {Latest} latest @param {(x?: number) => void} onPoint @returns {Omit<Plot.Options, 'width' | 'height'>} */
function optionsFor(latest, onPoint) {
    const { curves, xLabel, yLabel, onZoom } = latest.current;
    /** @param {'x' | 'y'} name @returns {Plot.Axis} */
    const axis = (name) => ({
        stroke: (plot) => getComputedStyle(plot.root).color,
        grid: { stroke: '#8883', width: 1 },
        ticks: { show: false },
        labelFont: '13px system-ui',
        labelSize: 20,
        values: (_, places) => places.map(latest.current[name].label),
    });
    /** @type {Plot.Series[]} */
    const series = [{}];
    /** @type {Plot.Band[]} */
    const bands = [];
    curves.forEach((curve, i) => {
        const style = lineStyle(curve, i);
        const line = { ...style, paths: uPlot.paths.stepped?.({ align: 1 }), points: { show: false } };
        /** @param {Plot} plot @param {number} index */
        const filter = (plot, index) => (endsWithValue(latest.current.curves[i] ?? curve) ? lastPoint(plot, index) : []);
        series.push({ ...line, width: 2, points: { show: true, filter, size: 6, fill: style.stroke } });
        if (!curve.low) return;
        bands.push({ series: [series.length + 1, series.length], fill: `${line.stroke}30` });
        series.push({ ...line, width: 0 }, { ...line, width: 0 });
    });
    return {
        series,
        bands,
        legend: { show: false },
        focus: { alpha: 0.15 },
        padding: [8, 20, 0, 0],
        axes: [
            {
                ...axis('x'),
                label: xLabel,
                size: 28,
                splits: ({ bbox }) => spacedTicks(latest.current.x, bbox.width / devicePixelRatio, DIGIT_WIDTH),
            },
            { ...axis('y'), label: yLabel, size: widthOfLabels, splits: () => latest.current.y.ticks },
        ],
        scales: { x: { time: false, range: () => latest.current.x.range }, y: { range: () => latest.current.y.range } },
        cursor: { y: false, points: { show: false }, drag: { x: Boolean(onZoom), setScale: false } },
        hooks: {
            draw: [(plot) => drawGuides(plot, latest)],
            setSelect: [(plot) => zoomToSelection(plot, latest)],
            setCursor: [({ cursor: { idx }, data }) =>
                onPoint(typeof idx === 'number' ? latest.current.x.value(data[0][idx]) : undefined)],
        },
    };
}

/** With enough digits to tell it from its neighbours in a close zoom. @param {Figure} figure @param {number} at */
function placeText({ xRange, xLabel }, at) {
    const zoomDigits = xRange ? Math.ceil(Math.log10(xRange[1] / (xRange[1] - xRange[0]))) : 0;
    return `${rounded(at, Math.min(4 + zoomDigits, 15))} ${xLabel}`;
}

/** @param {Figure & {at?: number, caption: string, onSingleOut: (curve?: number) => void}} props */
const Legend = ({ curves, at, caption, onSingleOut }) => html`
    <ul class="legend ${curves.length > MOST_INLINE_LABELS ? 'many' : ''}" onMouseLeave=${() => onSingleOut()}>
        ${curves.map((curve, i) => html`
            <li onMouseEnter=${() => onSingleOut(i)}>
                <svg width="22" height="8" aria-hidden="true">
                    <path d="M0 4h22" stroke-width="3" stroke=${lineStyle(curve, i).stroke}
                        stroke-dasharray=${lineStyle(curve, i).dash.join(' ') || 'none'} />
                </svg>
                <span>${curve.label}</span><b>${valueText(curve, at)}</b>
            </li>`)}
        <li class="muted">${caption}</li>
    </ul>`;

/** @param {ChartProps} props */
export function Chart(props) {
    const { title, xLabel, yLabel, xRange, onZoom, isStale, height = 280 } = props;
    const element = useRef(/** @type {HTMLDivElement | null} */ (null));
    const plot = useRef(/** @type {Plot | null} */ (null));
    const [pointed, setPointed] = useState(/** @type {number | undefined} */ (undefined));
    const latest = /** @type {Latest} */ (useRef({}));
    latest.current = useMemo(() => {
        const shown = props.curves.map((curve) => (xRange ? withinWindow(curve, xRange) : curve));
        return { ...props, curves: shown, ...axesOf({ ...props, curves: shown }) };
    }, [props]);
    const { curves } = latest.current;
    const shape = JSON.stringify([xLabel, yLabel, curves.map((curve) => [curve.colour, !curve.low])]);
    useEffect(() => {
        const parent = /** @type {HTMLElement} */ (element.current);
        const size = () => ({ width: parent.clientWidth, height });
        const made = new uPlot({ ...optionsFor(latest, setPointed), ...size() }, columnsOf(latest), parent);
        plot.current = made;
        const observer = new ResizeObserver(() => made.setSize(size()));
        const repaint = () => made.redraw(false, true);
        observer.observe(parent);
        addEventListener('theme', repaint);
        return () => {
            removeEventListener('theme', repaint);
            observer.disconnect();
            made.destroy();
        };
    }, [shape]);
    useEffect(() => plot.current?.setData(columnsOf(latest)), [props]);
    /** Fades the other curves. A curve with a band takes three series. @param {number} [curve] */
    const singleOut = (curve) => {
        const series = curves.slice(0, curve).reduce((count, { low }) => count + (low ? 3 : 1), 1);
        plot.current?.setSeries(curve === undefined ? null : series, { focus: true });
    };
    // The last value in a zoom's window is not a curve's end, so it is given with its place.
    const edge = xRange ? curves[0]?.x.at(-1) ?? xRange[1] : props.readAt;
    const at = pointed ?? edge;
    const caption = at === undefined ? 'at the end' : `at ${placeText(props, at)}`;
    const ends = curves.map((curve) => `${curve.label} ${edge === undefined ? 'ends at' : 'is'} ${valueText(curve, edge)}`);
    const description = `${yLabel} by ${xLabel}${edge === undefined ? '' : `, at ${placeText(props, edge)}`}`;
    return html`
        <section class="card" aria-busy=${Boolean(isStale)}>
            <${FigureHeading} title=${title} isStale=${isStale} rows=${() => figureRows(latest.current)}
                drawing=${() => PrintedChart(latest.current)} />
            <div class="chart" ref=${element} style=${{ height: `${height}px` }} onDblClick=${() => onZoom?.()}
                role="img" aria-label="${description}: ${ends.join('; ')}" />
            <${Legend} curves=${curves} at=${at} caption=${caption} onSingleOut=${singleOut} />
            ${props.children}
        </section>`;
}
