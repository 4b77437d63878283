// The settings that take several values, for all methods or for one.
/** @import {Field, FieldEvent} from '../lib/types.js' */
import { algorithmName } from '../lib/algorithms.js';
import { useSession } from '../lib/hooks.js';
import { BLANK, isNumber, listed, stepSizeRanges, sweepKey, sweptRows, tuningBudget } from '../lib/job-form.js';
import { labelOf } from '../lib/labels.js';
import { changeView } from '../lib/router.js';
import { isList, rangeOf } from '../lib/spec.js';
import { html, useEffect, useState } from '../lib/ui.js';
import { Action } from './basics.js';
import { FieldProblem } from './field.js';

const KINDS = [['', 'these values'], ['log', 'log range'], ['linear', 'linear range']];
/** A single run would pick the luckiest setting. */
const TUNING_SEEDS = '10';
const RANGE_PARTS = ['from', 'to', 'values'];

/** @param {Record<string, unknown>} changes */
const edit = (changes) => changeView(changes, { replace: true });

/** @param {(value: string) => void} take */
const withValue = (take) => (/** @type {FieldEvent} */ event) => take(event.currentTarget.value);

/** @param {Field} field */
function example({ name, type, choices }) {
    if (choices || type === 'boolean') return choices?.join(', ') ?? 'true, false';
    return isList(name) ? 'such as [4, 2], [8, 4]' : 'with commas between them';
}

/**
 * @param {{field: Field, method?: string, texts: Record<string, string>, problem?: Error,
 *     onMove: (key: string) => void}} props onMove hears the key that should have the focus next
 */
function Values({ field, method, texts, problem, onMove }) {
    const key = sweepKey(field.name, method);
    const label = `${labelOf(field)}${method ? ` of ${algorithmName(method)}` : ''}`;
    const range = rangeOf(texts[key]);
    const methods = listed(texts.algorithm);
    const scopes = ['', ...methods].filter((other) => other === (method ?? '') || !texts[sweepKey(field.name, other)]);
    const setKind = (/** @type {string} */ kind) => edit({ [key]: kind ? [kind, ...(range?.slice(1) ?? ['', '', 5])].join(':') : BLANK });
    /** @param {string | null} next */
    const move = (next) => {
        edit({ [key]: null, ...(next && { [next]: texts[key] }) });
        onMove(next ?? 'vary');
    };
    const control = { name: key, autocomplete: 'off', 'aria-invalid': problem ? 'true' : undefined };
    /** @param {number} i @param {string} text */
    const setPart = (i, text) => edit({ [key]: range?.map((old, j) => (j === i ? text.replaceAll(':', '') : old)).join(':') });
    /** @param {string} part @param {number} i */
    const rangeInput = (part, i) => html`
        <label class="inline">
            <span>${part}</span>
            <input ...${control} aria-label="${label}, ${part}" value=${range?.[i + 1]}
                onInput=${withValue((text) => setPart(i + 1, text))} />
        </label>`;
    return html`
        <div class="values" role="group" aria-label=${label}>
            <div class="row small">
                <b>${methods.length > 1 ? labelOf(field) : label}</b>
                ${methods.length > 1 && html`
                    <select aria-label="Methods with these values" value=${method ?? ''}
                        onChange=${withValue((other) => move(sweepKey(field.name, other)))}>
                        ${scopes.map((name) => html`<option value=${name}>of ${name ? algorithmName(name) : 'all methods'}</option>`)}
                    </select>`}
                ${isNumber(field) && html`
                    <select aria-label="Spacing" value=${range?.[0] ?? ''} onChange=${withValue(setKind)}>
                        ${KINDS.map(([kind, text]) => html`<option value=${kind}>${text}</option>`)}
                    </select>`}
                <button type="button" class="account" aria-label="Remove ${label}" onClick=${() => move(null)}>Remove</button>
            </div>
            ${range ? html`<div class="row unbroken">${RANGE_PARTS.map(rangeInput)}</div>` : html`
                <input ...${control} aria-label="${label}, values" value=${texts[key].trimStart()} placeholder=${example(field)}
                    onInput=${withValue((text) => edit({ [key]: text || BLANK }))} />`}
            <${FieldProblem} problem=${problem} />
        </div>`;
}

/** @param {{fields: Field[], texts: Record<string, string>, blamed?: string, problem?: Error}} props */
export function Tuning({ fields, texts, blamed, problem }) {
    const allFields = useSession().server.spec_fields;
    const [next, focus] = useState('');
    useEffect(() => {
        const target = next && document.getElementsByName(next)[0];
        if (!target) return;
        target.focus();
        focus('');
    });
    const offered = fields.filter(({ name }) => !/^(mdp|algorithm)$/.test(name) && !texts[sweepKey(name)]);
    /** @param {Record<string, string>} rows */
    const add = (rows) => {
        edit(rows);
        focus(Object.keys(rows)[0]);
    };
    const seeds = fields.some(({ name }) => name === 'seeds') && { seeds: texts.seeds ?? TUNING_SEEDS };
    const tune = async () => add({ ...(await stepSizeRanges(allFields, texts)), ...seeds, ...tuningBudget(fields, texts) });
    return html`
        <section class="card">
            <div class="row spread">
                <h2>Tuning</h2>
                <div class="row">
                    <${Action} run=${tune}>Tune the step sizes<//>
                    <select name="vary" class="vary" aria-label="Vary a setting" value=""
                        onChange=${withValue((name) => add({ [sweepKey(name)]: BLANK }))}>
                        <option value="">Vary a setting…</option>
                        ${offered.map((field) => html`<option key=${field.name} value=${field.name}>${labelOf(field)}</option>`)}
                    </select>
                </div>
            </div>
            ${sweptRows(texts).map(({ key, method, name }) => {
                const field = allFields.find((each) => each.name === name);
                return field && html`
                    <${Values} key=${key} field=${field} method=${method} texts=${texts} onMove=${focus}
                        problem=${blamed === key ? problem : undefined} />`;
            })}
            <p class="muted small">Optional. Each combination becomes a job, and the ranking picks each method's best.
                ${' '}A method with values of its own also runs with its defaults.</p>
        </section>`;
}
