/** @import {Children, Field, FieldEvent} from '../lib/types.js' */
import { useSession } from '../lib/hooks.js';
import { besideField, inWords, labelOf, spaced } from '../lib/labels.js';
import { isList, textOf } from '../lib/spec.js';
import { html } from '../lib/ui.js';

const YES_OR_NO = [['true', 'yes'], ['false', 'no']];

/** @param {{problem?: Error, id?: string}} props */
export function FieldProblem({ problem, id }) {
    const { spec_fields: fields } = useSession().server;
    return problem && html`<p id=${id} class="problem small" role="alert">${besideField(problem, fields)}</p>`;
}

/**
 * An input for a field that the server describes. Left empty, the field takes its default.
 * @param {object} props
 * @param {Field} props.field
 * @param {string} [props.value]
 * @param {unknown} [props.fallback] the default, where the server has worked it out
 * @param {Error} [props.problem]
 * @param {string} [props.scope] keeps the ids of two forms apart
 * @param {(text: string) => void} props.onInput
 */
export function FieldInput({ field, value, fallback = field.default, problem, scope = 'field', onInput }) {
    const id = `${scope}-${field.name}`;
    const usual = isList(field.name) ? textOf(fallback).replace(/^\[(.*)]$/, '$1') : textOf(fallback);
    const choices = field.type === 'boolean' ? YES_OR_NO : field.choices?.map((key) => [key, spaced(key)]);
    // Nobody would retype a map to change one cell, so a default of several lines is there to be edited.
    const hasLines = textOf(field.default).includes('\n');
    const control = {
        id,
        name: field.name,
        value: value ?? (hasLines ? usual : ''),
        'aria-describedby': `${id}-problem ${id}-help`,
        'aria-invalid': problem ? 'true' : undefined,
        onInput: (/** @type {FieldEvent} */ event) => onInput(event.currentTarget.value),
    };
    const usualChoice = choices?.find(([key]) => key === usual)?.[1];
    return html`
        <div class="field">
            <label for=${id}>${labelOf(field)}</label>
            ${choices && html`
                <select ...${control} class=${value ? '' : 'muted'}>
                    <option value="">${usualChoice ? `${usualChoice} (default)` : 'default'}</option>
                    ${choices.map(([key, text]) => html`<option value=${key}>${text}</option>`)}
                </select>`}
            ${!choices && html`
                <${hasLines ? 'textarea' : 'input'} ...${control} autocomplete="off" spellcheck=${false}
                    placeholder=${usual || (isList(field.name) ? 'such as 4, 2, 1' : '')}
                    rows=${hasLines ? Math.min(control.value.split('\n').length + 1, 16) : undefined} />`}
            <${FieldProblem} id="${id}-problem" problem=${problem} />
            <small id="${id}-help" class="muted">${inWords(field.help, useSession().server.spec_fields)}</small>
        </div>`;
}

/** @param {{isOn: boolean, isWrong?: boolean, onChange: (isOn: boolean) => void, children: Children}} props */
export const Tick = ({ isOn, isWrong, onChange, children }) => html`
    <label class="tick">
        <input type="checkbox" checked=${isOn} aria-invalid=${isWrong ? 'true' : undefined}
            onChange=${(/** @type {FieldEvent} */ event) => onChange(event.currentTarget.checked)} />
        <span>${children}</span>
    </label>`;

/**
 * Several of some choices.
 * @param {{label: string, options: [string, Children][], chosen: string[], problem?: Error,
 *     onChange: (chosen: string[]) => void}} props
 */
export const Ticks = ({ label, options, chosen, problem, onChange }) => html`
    <div class="ticks" role="group" aria-label=${label}>
        ${options.map(([key, text], i) => html`
            <${Tick} key=${key} isOn=${chosen.includes(key)} isWrong=${problem && !i}
                onChange=${(/** @type {boolean} */ isOn) =>
                    onChange(isOn ? [...chosen, key] : chosen.filter((other) => other !== key))}>${text}<//>`)}
    </div>
    <${FieldProblem} problem=${problem} />`;
