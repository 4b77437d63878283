/** @import {Children, FieldEvent, Work} from '../lib/types.js' */
import { isExternal } from '../lib/algorithms.js';
import { VIRIDIS } from '../lib/colours.js';
import { FIGURE_FORMATS, saveAnswer, saveFigure } from '../lib/downloads.js';
import { duration, number } from '../lib/format.js';
import { useAction } from '../lib/hooks.js';
import { changeView } from '../lib/router.js';
import { html, useEffect } from '../lib/ui.js';

const MOST_SHOWN_CHARACTERS = 2000;
const MOST_NARROW_COLUMNS = 3;

/** @param {{problem?: Error}} props */
export const ProblemNote = ({ problem }) => problem && html`<p class="problem" role="alert">${problem.message}</p>`;

/** Stands in for what has not come. @param {{problem?: Error}} props */
export const Pending = ({ problem }) =>
    problem ? ProblemNote({ problem }) : html`<div class="empty loading" role="status">Loading…</div>`;

/** @param {{children: Children}} props */
export const Empty = ({ children }) => html`<div class="empty"><p>${children}</p></div>`;

/** Only its client's silence pauses an external job. @param {{state: string, spec?: any}} props */
export const State = ({ state, spec }) =>
    html`<span class="state ${state}">${state === 'paused' && isExternal(spec) ? 'client silent' : state}</span>`;

/**
 * A job's or an experiment's state, with a bar until it ends. Only its client knows how far an external job has come.
 * @param {{work: Work & {waiting_for?: string | null, spec?: any}}} props
 */
export const WorkState = ({ work: { state, progress, spec, waiting_for: cause } }) => html`
    <span class="row unbroken">
        <${State} state=${state} spec=${spec} />
        ${['running', 'paused'].includes(state) && !isExternal(spec) && html`
            <progress aria-label="Progress" value=${progress.fraction} />`}
        ${state === 'paused' && !isExternal(spec) && html`
            <span class="muted">${Math.floor(100 * progress.fraction)}%</span>`}
        ${state === 'running' && typeof progress.seconds_left === 'number' && html`
            <span class="muted">${duration(progress.seconds_left)} left</span>`}
        ${cause && html`<span class="muted small wraps">${cause}</span>`}
    </span>`;

/**
 * A button that waits for its action, and shows its problem.
 * @param {{run: () => Promise<unknown>, question?: string, label?: string, kind?: string, isDisabled?: boolean,
 *     children: Children}} props
 */
export function Action({ run, question, label, kind, isDisabled, children }) {
    const action = useAction(run);
    const click = () => (!question || confirm(question)) && action.run();
    return html`
        <button type="button" class=${kind} aria-label=${label} disabled=${action.busy || isDisabled}
            onClick=${click}>${children}</button>
        <${ProblemNote} problem=${action.problem} />`;
}

/** @param {{prefix: string, paths: Record<string, string>}} props the paths are by file name */
export const Downloads = ({ prefix, paths }) => html`
    <div class="row small">
        <span class="muted">Download</span>
        ${Object.entries(paths).map(([name, path]) => html`
            <${Action} run=${() => saveAnswer(`${prefix}-${name}`, path)}>${name}<//>`)}
    </div>`;

/** @param {import('../lib/downloads.js').Printable & {title: string, isStale?: boolean}} props */
export const FigureHeading = ({ title, isStale, ...figure }) => html`
    <div class="row spread">
        <h2>${title}</h2>
        <span class="row small">
            ${Object.keys(FIGURE_FORMATS).map((format) => html`
                <${Action} label="Download ${title} as ${format}" isDisabled=${isStale}
                    run=${() => saveFigure(title, figure, format)}>${format}<//>`)}
        </span>
    </div>`;

/** @param {{text: string}} props */
export function Copyable({ text }) {
    const copy = useAction(() => navigator.clipboard.writeText(text));
    return html`
        <div class="copyable small">
            <pre>${text.length > MOST_SHOWN_CHARACTERS ? `${text.slice(0, MOST_SHOWN_CHARACTERS)}…` : text}</pre>
            ${navigator.clipboard && html`
                <button type="button" onClick=${copy.run}>${'result' in copy ? 'Copied' : 'Copy'}</button>`}
        </div>`;
}

/**
 * A choice that the URL holds.
 * @param {{label: string, name: string, value: string, options: (string | string[])[], resets?: object}} props
 *     an option is a value, or a value and its text
 */
export function ViewChoice({ label, name, value, options, resets }) {
    const change = (/** @type {FieldEvent} */ event) => changeView({ ...resets, [name]: event.currentTarget.value });
    return html`
        <label class="inline">
            <span>${label}</span>
            <select aria-label=${label} value=${value} onChange=${change}>
                ${options.map((option) => [option].flat()).map(([key, text = key]) => html`
                    <option value=${key}>${text}</option>`)}
            </select>
        </label>`;
}

/**
 * An offset past the end becomes the last page's.
 * @param {{name: string, offset: number, size: number, total: number, isStale?: boolean}} props
 *     the name is the offset's in the URL
 */
export function Pager({ name, offset, size, total, isStale }) {
    const isPastEnd = offset > 0 && offset >= total;
    useEffect(() => {
        const last = Math.max(Math.ceil(total / size) - 1, 0) * size;
        if (isPastEnd && !isStale) changeView({ [name]: last || null }, { replace: true });
    }, [offset, total, isStale]);
    /** @param {number} to */
    const turn = (to) => (/** @type {FieldEvent} */ event) => {
        const card = event.currentTarget.closest('details, .card');
        changeView({ [name]: Math.max(to, 0) || null });
        if (card && card.getBoundingClientRect().top < 0) card.scrollIntoView();
    };
    return !isPastEnd && (total > size || offset > 0) && html`
        <div class="row small">
            <button disabled=${!offset} onClick=${turn(offset - size)}>Previous</button>
            <span class="muted">${number(offset + 1)}–${number(Math.min(offset + size, total))} of ${number(total)}</span>
            <button disabled=${offset + size >= total} onClick=${turn(offset + size)}>Next</button>
        </div>`;
}

/**
 * A text that the URL holds.
 * @param {{label: string, name: string, query: URLSearchParams, resets: object, kind?: string}} props
 */
export const ViewSearch = ({ label, name, query, resets, kind }) => html`
    <input type="search" class=${kind} aria-label=${label} placeholder=${label} value=${query.get(name) ?? ''}
        onInput=${(/** @type {FieldEvent} */ event) =>
            changeView({ ...resets, [name]: event.currentTarget.value }, { replace: true })} />`;

/**
 * On a phone, each row of a wide table becomes a block in which the cells have their own titles.
 * @param {{label: string, head: Children[], rows: Children[][], isMatrix?: boolean}} props
 */
export const Table = ({ label, head, rows, isMatrix }) => html`
    <div class="scrolls" role="region" aria-label=${label} tabindex="0">
        <table class=${head.length > MOST_NARROW_COLUMNS && !isMatrix ? 'folds' : ''}>
            <thead><tr>${head.map((title) => html`<th scope="col">${title}</th>`)}</tr></thead>
            <tbody>
                ${rows.map((row) => html`
                    <tr>
                        ${row.map((cell, i) => html`<td data-title=${typeof head[i] === 'string' ? head[i] : null}>${cell}</td>`)}
                    </tr>`)}
            </tbody>
        </table>
    </div>`;

/** @param {{facts: [string, Children][]}} props */
export const Facts = ({ facts }) => html`
    <dl class="facts">${facts.map(([name, value]) => html`<div><dt>${name}</dt><dd>${value}</dd></div>`)}</dl>`;

/** The key to lib/colours.js's heat. @param {{label?: string, ends: string[], ramp?: number[][]}} props */
export function HeatKey({ label, ends, ramp = VIRIDIS }) {
    const background = `linear-gradient(90deg, ${ramp.map((rgb) => `rgb(${rgb})`)})`;
    return html`
        <div class="row small muted">${label}
            <span class="row unbroken">
                <span>${ends[0]}</span><span class="heat-key" style=${{ background }} />${ends[1]}
            </span>
        </div>`;
}
