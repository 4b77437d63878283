/** @import {Field} from '../lib/types.js' */
import { call } from '../lib/api.js';
import { useApi, useSubmit } from '../lib/hooks.js';
import { go } from '../lib/router.js';
import { blamedField, objectFrom } from '../lib/spec.js';
import { html, useState } from '../lib/ui.js';
import { Pending, ProblemNote, ViewChoice } from './basics.js';
import { FieldInput } from './field.js';

/** @typedef {{name: string, description: string, gamma: number, params: Field[]}} Generator */

/** @param {{generator: Generator}} props */
function Parameters({ generator: { name, description, gamma, params } }) {
    const [texts, setTexts] = useState(/** @type {Record<string, string>} */ ({}));
    const discount = { name: 'gamma', type: 'number', help: 'The discount.', default: gamma };
    const fields = [...params, discount];
    const make = useSubmit(async () => {
        const body = { generator: name, params: objectFrom(params, texts), ...objectFrom([discount], texts) };
        go(`/mdps/${(await call('POST', '/mdps', { body })).id}`);
    });
    const blamed = blamedField(fields, make.problem);
    return html`
        <form class="stack" onSubmit=${make.run}>
            <p class="muted">${description}</p>
            <div class="fields">
                ${fields.map((field) => html`
                    <${FieldInput} field=${field} value=${texts[field.name]} scope="generator"
                        problem=${blamed === field.name ? make.problem : undefined}
                        onInput=${(/** @type {string} */ text) => setTexts({ ...texts, [field.name]: text })} />`)}
            </div>
            ${!blamed && html`<${ProblemNote} problem=${make.problem} />`}
            <div><button class="primary" disabled=${make.busy}>Generate</button></div>
        </form>`;
}

/** @param {{query: URLSearchParams}} props */
export function MdpGenerator({ query }) {
    const { data, problem } = useApi('/generators');
    if (!data) return html`<${Pending} problem=${problem} />`;
    /** @type {Generator[]} */
    const generators = data.generators;
    const chosen = generators.find(({ name }) => name === (query.get('generator') ?? 'gridworld')) ?? generators[0];
    return html`
        <section class="card">
            <div class="row spread">
                <h2>Generate one</h2>
                <${ViewChoice} label="Model" name="generator" value=${chosen.name}
                    options=${generators.map(({ name }) => name)} />
            </div>
            <${Parameters} key=${chosen.name} generator=${chosen} />
        </section>`;
}
