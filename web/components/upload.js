/** @import {Source} from '../lib/files.js' */
/** @import {Field, FieldEvent, Problem, RefusedNames} from '../lib/types.js' */
import { upload } from '../lib/api.js';
import { isBundle, reread } from '../lib/files.js';
import { bytes } from '../lib/format.js';
import { useFocusOnRefusal, useOnward } from '../lib/forms.js';
import { useAction } from '../lib/hooks.js';
import { aboutFile } from '../lib/labels.js';
import { blamedField } from '../lib/spec.js';
import { html, useRef, useState } from '../lib/ui.js';
import { ProblemNote } from './basics.js';
import { FieldInput } from './field.js';
import { Renaming, withoutAdvice } from './renaming.js';

/** @typedef {Record<string, string>} Texts */

const OVERRIDES = [
    { name: 'gamma', label: 'Discount γ', type: 'text', help: "In place of the file's. Leave it empty to keep that." },
    { name: 'initial', label: 'Start', type: 'text', help: "Where episodes start, in place of the file's: a state, or JSON weights." },
    { name: 'grid', type: 'text', help: 'Such as 4x12, if the states are cells, row by row.' },
];
const AXES = ['action,state,next', 'state,action,next', 'state,next,action', 'action,next,state', 'next,state,action',
    'next,action,state'];
const FORMATS = ['native', 'csv', 'npz', 'gymnasium', 'mdptoolbox', 'quantecon', 'cassandra', 'columns', 'bridge'];
/** What only the file's author can know. A refusal asks for one by naming its parameter. @type {Field[]} */
const READINGS = [
    { name: 'axes', label: 'Order of the axes', type: 'text', choices: AXES, help: 'Of a dense P, and of an R with three.' },
    {
        name: 'zero_rows',
        label: 'Actions without probabilities',
        type: 'text',
        choices: ['forbidden', 'end'],
        help: 'An action whose probabilities are all 0 is forbidden there, or ends the episode.',
    },
    { name: 'estimate', label: 'Rows are observed steps', type: 'boolean', help: 'The probabilities are then their frequencies.' },
    { name: 'rename', label: 'Other names', type: 'text', help: 'For columns or members, as FROM:TO,FROM:TO. An empty TO drops one.' },
    { name: 'format', type: 'text', choices: FORMATS, help: 'By default the contents tell.' },
];

/** @param {Problem} problem @param {Field} field */
const asksFor = (problem, { name }) => problem.field === name || problem.message.includes(`?${name}=`);

/**
 * Sends a file, and leads to what it has become.
 * @param {(file: File, onProgress: (fraction: number) => void, texts: Texts) => Promise<string>} send gives the page's path
 */
function useSending(send) {
    const [sent, setSent] = useState(/** @type {{file?: File, fraction: number}} */ ({ fraction: 0 }));
    const onward = useOnward();
    const action = useAction(async (/** @type {File} */ file, /** @type {Texts} */ texts) => {
        setSent({ file, fraction: 0 });
        if (!file.size) throw new Error(`${file.name} is empty.`);
        await onward(file.name, send(file, (fraction) => setSent({ file, fraction }), texts));
    });
    const progress = action.busy && sent.file && html`
        <div class="row" role="status">
            <progress aria-label="Upload" value=${sent.fraction} />
            ${sent.fraction < 1 ? 'Sending' : 'Reading'} ${sent.file.name}, ${bytes(sent.file.size)}
        </div>`;
    return { ...action, file: sent.file, progress };
}

/** @param {File} file @param {(fraction: number) => void} onProgress */
const importBundle = async (file, onProgress) => `/experiments/${(await upload('/experiments/import', file, onProgress)).id}`;

/** Emptied at once, as the same file would not count as a change. @param {(source: Source) => void} take */
const onChosen = (take) => (/** @type {FieldEvent} */ { currentTarget: chooser }) => {
    const file = chooser.files?.[0];
    chooser.value = '';
    if (file) take({ file });
};

export function BundleUpload() {
    const sending = useSending(importBundle);
    return html`
        <div class="row">
            <label class="button chooser">
                Import a bundle<input type="file" class="unseen" onChange=${onChosen(({ file }) => sending.run(file, {}))} />
            </label>
            ${sending.progress}
            <${ProblemNote} problem=${sending.problem && { message: aboutFile(sending.problem.message) }} />
        </div>`;
}

/** Takes an MDP file or a bundle. If the server refuses it, the user can add what is missing or mend it, and send it again. */
export function MdpUpload() {
    const [source, setSource] = useState(/** @type {Source | undefined} */ (undefined));
    const [texts, setTexts] = useState(/** @type {Texts} */ ({}));
    // What the file's refusals have asked stays on show, as one answer may lead to the next question.
    const [asked, setAsked] = useState(/** @type {{names?: RefusedNames, readings: Field[]}} */ ({ readings: [] }));
    const [isOver, setOver] = useState(false);
    const [hasChanged, setChanged] = useState(false);
    const chooser = useRef(/** @type {HTMLInputElement | null} */ (null));
    /** @param {string} name @param {string} text */
    const setText = (name, text) => setTexts((last) => ({ ...last, [name]: text }));
    /** @param {Problem} problem */
    const ask = (problem) => {
        setAsked(({ names, readings }) => ({
            names: problem.names ?? names,
            readings: READINGS.filter((field) => readings.includes(field) || asksFor(problem, field)),
        }));
        if (problem.names?.rename) setText('rename', problem.names.rename);
        problem.message = aboutFile(withoutAdvice(problem));
        throw problem;
    };
    const sending = useSending(async (file, onProgress, given) => {
        if (await isBundle(file)) return importBundle(file, onProgress);
        const form = new FormData();
        for (const [name, text] of Object.entries(given)) if (text) form.append(name, text);
        form.append('file', file);
        return `/mdps/${(await upload('/mdps', form, onProgress).catch(ask)).id}`;
    });
    const { file, problem } = sending;
    const form = useFocusOnRefusal(problem);
    /** The answers about one file hold for it when it is mended, but not for the next. @param {Source} next */
    const take = (next) => {
        const isSame = next.file.name === source?.file.name;
        const answers = isSame ? [] : [asked.names && 'rename', ...asked.readings.map(({ name }) => name)];
        const kept = Object.fromEntries(Object.entries(texts).filter(([name]) => !answers.includes(name)));
        if (!isSame) setAsked({ readings: [] });
        setTexts(kept);
        setSource(next);
        setChanged(false);
        sending.run(next.file, kept);
    };
    /** @param {SubmitEvent} event */
    const sendAgain = async (event) => {
        event.preventDefault();
        const current = source && (await reread(source));
        setChanged(Boolean(source && !current));
        if (current) sending.run(current, texts);
        else chooser.current?.click();
    };
    const readings = READINGS.filter(({ name }) => name !== 'rename' || !asked.names);
    const wanted = readings.filter((field) => asked.readings.includes(field));
    const unasked = readings.filter((field) => !wanted.includes(field));
    const blamed = blamedField([...OVERRIDES, ...wanted], problem);
    const inputs = (/** @type {Field[]} */ fields) => html`
        <div class="fields">
            ${fields.map((field) => html`
                <${FieldInput} key=${field.name} field=${field} value=${texts[field.name]}
                    problem=${blamed === field.name ? problem : undefined}
                    onInput=${(/** @type {string} */ text) => setText(field.name, text)} />`)}
        </div>`;
    /** @param {DragEvent} event */
    const drag = (event) => {
        event.preventDefault();
        setOver(event.type === 'dragover');
        const { files, items } = /** @type {DataTransfer} */ (event.dataTransfer);
        if (event.type !== 'drop' || !files[0]) return;
        const entry = [...items].find(({ kind }) => kind === 'file')?.webkitGetAsEntry() ?? undefined;
        take({ file: files[0], entry: /** @type {FileSystemFileEntry} */ (entry) });
    };
    return html`
        <form class="card upload" ref=${form} onSubmit=${sendAgain}>
            <h2>Bring your own MDP</h2>
            <label class="drop ${isOver ? 'over' : ''}" onDragOver=${drag} onDragLeave=${drag} onDrop=${drag}>
                <b>Drop an MDP file here, or choose one</b>
                <span class="muted small">
                    JSON, CSV, .npz, Gymnasium, MDPtoolbox, QuantEcon or Cassandra, or an experiment's bundle</span>
                <input type="file" class="unseen" ref=${chooser} onChange=${onChosen(take)} />
            </label>
            ${sending.progress}
            ${hasChanged && html`
                <p role="status">${file?.name} has changed, so the browser wants it chosen once more. What you typed stays.</p>`}
            ${!blamed && !hasChanged && html`<${ProblemNote} problem=${problem} />`}
            ${file && asked.names && html`
                <${Renaming} file=${file} names=${asked.names} rename=${texts.rename ?? ''}
                    onInput=${(/** @type {string} */ text) => setText('rename', text)} />`}
            ${wanted.length > 0 && inputs(wanted)}
            <details open=${Boolean(source)}><summary>Discount, start and grid</summary>${inputs(OVERRIDES)}</details>
            ${unasked.length > 0 && html`<details><summary>How to read it</summary>${inputs(unasked)}</details>`}
            ${source && html`<div><button class="primary" disabled=${sending.busy}>Send again</button></div>`}
        </form>`;
}
