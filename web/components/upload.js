/** @import {Field, FieldEvent, Problem, RefusedNames} from '../lib/types.js' */
import { upload } from '../lib/api.js';
import { bytes } from '../lib/format.js';
import { useAction } from '../lib/hooks.js';
import { go } from '../lib/router.js';
import { blamedField } from '../lib/spec.js';
import { html, useState } from '../lib/ui.js';
import { ProblemNote } from './basics.js';
import { FieldInput } from './field.js';
import { Renaming, withoutAdvice } from './renaming.js';

const OVERRIDES = [
    { name: 'gamma', type: 'text', help: "The discount, in place of the file's. Leave it empty to keep that." },
    { name: 'initial', type: 'text', help: "Where episodes start, in place of the file's: a state, or JSON weights." },
    { name: 'grid', type: 'text', help: 'Such as 4x12, if the states are cells, row by row.' },
];
const AXES = ['action,state,next', 'state,action,next', 'state,next,action', 'action,next,state', 'next,state,action',
    'next,action,state'];
/** What only the file's author can know. A refusal asks for one by naming its parameter. */
const READINGS = [
    { name: 'axes', type: 'text', choices: AXES, help: "The order of a dense P's axes, and of an R with three." },
    {
        name: 'zero_rows',
        type: 'text',
        choices: ['forbidden', 'end'],
        help: 'An action whose probabilities are all 0 is forbidden there, or ends the episode.',
    },
    { name: 'estimate', type: 'boolean', help: 'Each row is one observed step, and probabilities are the frequencies.' },
    { name: 'rename', type: 'text', help: 'Other names for columns or members, as FROM:TO,FROM:TO. An empty TO drops one.' },
];

/** @param {Problem} problem @param {Field} field */
const asksFor = (problem, { name }) => problem.field === name || problem.message.includes(`?${name}=`);

/** Takes an MDP file. If the server refuses it, the user can add what is missing and send it again. */
export function MdpUpload() {
    const [file, setFile] = useState(/** @type {File | undefined} */ (undefined));
    const [texts, setTexts] = useState(/** @type {Record<string, string>} */ ({}));
    // What the file's refusals have asked stays on show, as one answer may lead to the next question.
    const [asked, setAsked] = useState(/** @type {{names?: RefusedNames, readings: Field[]}} */ ({ readings: [] }));
    const [fraction, setFraction] = useState(0);
    const [isOver, setOver] = useState(false);
    /** @param {string} name @param {string} text */
    const setText = (name, text) => setTexts((last) => ({ ...last, [name]: text }));
    /** @param {Problem} problem */
    const ask = (problem) => {
        setAsked(({ names, readings }) => ({
            names: problem.names ?? names,
            readings: READINGS.filter((field) => readings.includes(field) || asksFor(problem, field)),
        }));
        if (problem.names?.rename) setText('rename', problem.names.rename);
        throw problem;
    };
    const sending = useAction(async (/** @type {File} */ chosen, /** @type {Record<string, string>} */ given) => {
        const form = new FormData();
        for (const [name, text] of Object.entries(given)) if (text) form.append(name, text);
        form.append('file', chosen);
        setFile(chosen);
        setFraction(0);
        go(`/mdps/${(await upload('/mdps', form, setFraction).catch(ask)).id}`);
    });
    const blamed = blamedField(OVERRIDES, sending.problem);
    /** The answers about one file do not hold for the next. @param {FileList | null | undefined} files */
    const take = (files) => {
        if (!files?.[0]) return;
        const answers = [asked.names && 'rename', ...asked.readings.map(({ name }) => name)];
        const kept = Object.fromEntries(Object.entries(texts).filter(([name]) => !answers.includes(name)));
        setTexts(kept);
        setAsked({ readings: [] });
        sending.run(files[0], kept);
    };
    const inputs = (/** @type {Field[]} */ fields) => html`
        <div class="fields">
            ${fields.map((field) => html`
                <${FieldInput} key=${field.name} field=${field} value=${texts[field.name]}
                    problem=${blamed === field.name ? sending.problem : undefined}
                    onInput=${(/** @type {string} */ text) => setText(field.name, text)} />`)}
        </div>`;
    const readings = READINGS.filter(({ name }) => name !== 'rename' || !asked.names);
    const wanted = readings.filter((field) => asked.readings.includes(field));
    const unasked = readings.filter((field) => !wanted.includes(field));
    /** @param {DragEvent} event */
    const drag = (event) => {
        event.preventDefault();
        setOver(event.type === 'dragover');
        if (event.type === 'drop') take(event.dataTransfer?.files);
    };
    return html`
        <section class="card upload">
            <h2>Bring your own MDP</h2>
            <label class="drop ${isOver ? 'over' : ''}" onDragOver=${drag} onDragLeave=${drag} onDrop=${drag}>
                <b>Drop an MDP file here, or choose one</b>
                <span class="muted small">JSON, CSV, .npz, Gymnasium, MDPtoolbox, QuantEcon or Cassandra</span>
                <input type="file" class="unseen"
                    onChange=${(/** @type {FieldEvent} */ event) => take(event.currentTarget.files)} />
            </label>
            ${sending.busy && file && html`
                <div class="row" role="status">
                    <progress aria-label="Upload" value=${fraction} />
                    ${fraction < 1 ? 'Sending' : 'Reading'} ${file.name}, ${bytes(file.size)}
                </div>`}
            ${!blamed && html`<${ProblemNote} problem=${sending.problem && withoutAdvice(sending.problem)} />`}
            ${file && asked.names && html`
                <${Renaming} file=${file} names=${asked.names} rename=${texts.rename ?? ''}
                    onInput=${(/** @type {string} */ text) => setText('rename', text)} />`}
            ${wanted.length > 0 && inputs(wanted)}
            <details open=${Boolean(sending.problem)}><summary>Discount, start and grid</summary>${inputs(OVERRIDES)}</details>
            ${unasked.length > 0 && html`<details><summary>How to read it</summary>${inputs(unasked)}</details>`}
            ${sending.problem && file && html`
                <div><button class="primary" onClick=${() => sending.run(file, texts)}>Send again</button></div>`}
        </section>`;
}
