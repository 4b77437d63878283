/** @import {Generator, Mdp} from '../lib/types.js' */
import { call } from '../lib/api.js';
import { useFocusOnRefusal, useOnward } from '../lib/forms.js';
import { useApi, useSubmit } from '../lib/hooks.js';
import { generatorFields } from '../lib/job-form.js';
import { blamedField, objectFrom, textOf, valueAt } from '../lib/spec.js';
import { html, useEffect, useState } from '../lib/ui.js';
import { Pending, ProblemNote, ViewChoice } from './basics.js';
import { FieldInput } from './field.js';

/** A map may have been given as a list of rows. @param {unknown} value */
const editable = (value) => (Array.isArray(value) ? value.join(typeof value[0] === 'string' ? '\n' : ', ') : textOf(value));

/** @param {{generator: Generator, original?: Mdp}} props the original's parameters are those to begin with */
function Parameters({ generator, original }) {
    const fields = generatorFields(generator);
    const [texts, setTexts] = useState(() =>
        Object.fromEntries(original ? fields.map(({ name }) => [name, editable(valueAt(original, name))]) : []));
    const onward = useOnward();
    const make = useSubmit(() => {
        const body = { generator: generator.name, ...objectFrom(fields, texts) };
        return onward(generator.title, call('POST', '/mdps', { body }).then(({ id }) => `/mdps/${id}`));
    });
    const form = useFocusOnRefusal(make.problem);
    useEffect(() => {
        if (original) /** @type {HTMLElement | undefined} */ (form.current?.elements[0])?.focus();
    }, []);
    const blamed = blamedField(fields, make.problem);
    return html`
        <form class="stack" ref=${form} onSubmit=${make.run}>
            <p class="muted">${generator.description}</p>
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

/** @param {{query: URLSearchParams}} props with from, the id of an MDP to make again */
export function MdpGenerator({ query }) {
    const { data, problem } = useApi('/generators');
    const from = Number(query.get('from'));
    const original = useApi(from ? `/mdps/${from}` : null);
    if (!data || (from && !original.data && !original.problem)) return html`<${Pending} problem=${problem} />`;
    /** @type {Generator[]} */
    const generators = data.generators;
    const chosen = generators.find(({ name }) => name === (query.get('generator') ?? 'gridworld')) ?? generators[0];
    return html`
        <section class="card">
            <div class="row spread">
                <h2>Generate one</h2>
                <${ViewChoice} label="Model" name="generator" value=${chosen.name} resets=${{ from: null }}
                    options=${generators.map(({ name, title }) => [name, title])} />
            </div>
            <${ProblemNote} problem=${original.problem} />
            <${Parameters} key=${`${chosen.name} ${from}`} generator=${chosen}
                original=${original.data?.generator === chosen.name ? original.data : undefined} />
        </section>`;
}
