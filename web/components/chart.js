import uPlot from '../vendor/uPlot.esm.js';
import { number, tick } from '../lib/format.js';
import { html, useEffect, useRef } from '../lib/ui.js';

/**
 * @typedef {object} Curve
 * @property {string} label
 * @property {number[]} x
 * @property {number[]} y
 * @property {number[]} [low] with high, a band around the curve
 * @property {number[]} [high]
 *
 * @typedef {{curves: Curve[], xLabel: string, yLabel: string, range?: [number, number]}} ChartProps
 */

// Okabe and Ito's colours, which colour-blind readers can tell apart.
const COLOURS = ['#0072b2', '#e69f00', '#009e73', '#cc79a7', '#56b4e9', '#d55e00'];
const HEIGHT = 300;

/** @param {Curve[]} curves */
const columnsOf = (curves) =>
    uPlot.join(curves.map(({ x, y, low, high }) => (low && high ? [x, y, low, high] : [x, y])));

/** @param {ChartProps} props @param {HTMLElement} element @returns {uPlot.Options} */
function optionsFor({ curves, xLabel, yLabel, range }, element) {
    const grid = { stroke: '#8884', width: 1 };
    /** @type {uPlot.Axis} */
    const axis = { stroke: () => getComputedStyle(element).color, grid, ticks: grid, values: (_, marks) => marks.map(tick) };
    /** @type {uPlot.Series[]} */
    const series = [{ label: xLabel, value: (_, x) => number(x) }];
    /** @type {uPlot.Band[]} */
    const bands = [];
    curves.forEach((curve, i) => {
        const stroke = COLOURS[i % COLOURS.length];
        /** @type {uPlot.Series} */
        const line = { stroke, spanGaps: true, points: { show: false }, value: (_, y) => number(y) };
        series.push({ ...line, label: curve.label, width: 2 });
        if (!curve.low) return;
        bands.push({ series: [series.length + 1, series.length], fill: `${stroke}30` });
        series.push({ ...line, label: '25%', width: 0 }, { ...line, label: '75%', width: 0 });
    });
    const axes = [{ ...axis, label: xLabel }, { ...axis, label: yLabel, size: 60 }];
    return { width: element.clientWidth, height: HEIGHT, series, bands, axes, scales: { x: { time: false }, y: range ? { range } : {} } };
}

/** @param {ChartProps} props */
export function Chart(props) {
    const element = useRef(/** @type {HTMLDivElement | null} */ (null));
    const plot = useRef(/** @type {uPlot | null} */ (null));
    const shape = JSON.stringify([props.xLabel, props.yLabel, props.curves.map((curve) => [curve.label, !curve.low])]);
    useEffect(() => {
        const parent = /** @type {HTMLElement} */ (element.current);
        const made = (plot.current = new uPlot(optionsFor(props, parent), columnsOf(props.curves), parent));
        const observer = new ResizeObserver(() => made.setSize({ width: parent.clientWidth, height: HEIGHT }));
        observer.observe(parent);
        return () => {
            observer.disconnect();
            made.destroy();
        };
    }, [shape]);
    useEffect(() => plot.current?.setData(columnsOf(props.curves)), [props.curves]);
    const points = props.curves.map((curve) => `${curve.label} ends at ${number(curve.y.at(-1))}`).join('; ');
    return html`<div class="chart" ref=${element} role="img" aria-label="${props.yLabel} by ${props.xLabel}: ${points}" />`;
}
