/** @import {Field, FieldEvent} from '../lib/types.js' */
import { isList, textOf } from '../lib/spec.js';
import { html } from '../lib/ui.js';

/**
 * An input for a field that the server describes. Left empty, the field takes its default.
 * @param {object} props
 * @param {Field} props.field
 * @param {string} [props.value]
 * @param {unknown} [props.fallback] the default, where the server has worked it out
 * @param {string[][]} [props.options] values and their texts
 * @param {Error} [props.problem]
 * @param {string} [props.scope] keeps the ids of two forms apart
 * @param {(text: string) => void} props.onInput
 */
export function FieldInput({ field, value = '', fallback = field.default, options, problem, scope = 'field', onInput }) {
    const id = `${scope}-${field.name}`;
    const usual = textOf(fallback);
    const choices = options ?? (field.type === 'boolean' ? ['true', 'false'] : field.choices)?.map((key) => [key, key]);
    const control = {
        id,
        value,
        'aria-describedby': `${id}-help`,
        'aria-invalid': problem ? 'true' : undefined,
        onInput: (/** @type {FieldEvent} */ event) => onInput(event.currentTarget.value),
    };
    return html`
        <div class="field">
            <label for=${id}>${field.name}</label>
            ${choices && html`
                <select ...${control} class=${value ? '' : 'muted'}>
                    ${!(field.required && value) && html`<option value="">${usual ? `${usual} (default)` : '–'}</option>`}
                    ${choices.map(([key, text]) => html`<option value=${key}>${text}</option>`)}
                </select>`}
            ${!choices && html`
                <${field.type === 'json' ? 'textarea' : 'input'} ...${control} autocomplete="off"
                    placeholder=${usual || (isList(field.name) ? 'such as 4, 2, 1' : '')}
                    rows=${field.type === 'json' ? usual.split('\n').length : undefined} />`}
            <small id="${id}-help" class="muted">${field.help}</small>
            ${problem && html`
                <p class="problem small" role="alert">
                    ${problem.message} ${value && html`<button type="button" onClick=${() => onInput('')}>Clear</button>`}
                </p>`}
        </div>`;
}

/**
 * A field that is either there or not.
 * @param {{name: string, text: string, help: string, isOn: boolean, problem?: Error,
 *     onChange: (isOn: boolean) => void}} props
 */
export const Tick = ({ name, text, help, isOn, problem, onChange }) => html`
    <div class="field">
        <b>${name}</b>
        <label class="tick">
            <input type="checkbox" checked=${isOn}
                onChange=${(/** @type {FieldEvent} */ event) => onChange(event.currentTarget.checked)} />${text}
        </label>
        <small class="muted">${help}</small>
        ${problem && html`<p class="problem small" role="alert">${problem.message}</p>`}
    </div>`;
