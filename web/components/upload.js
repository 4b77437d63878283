/** @import {FieldEvent} from '../lib/types.js' */
import { upload } from '../lib/api.js';
import { bytes } from '../lib/format.js';
import { useAction } from '../lib/hooks.js';
import { go } from '../lib/router.js';
import { blamedField } from '../lib/spec.js';
import { html, useState } from '../lib/ui.js';
import { ProblemNote } from './basics.js';
import { FieldInput } from './field.js';

const OVERRIDES = [
    { name: 'gamma', type: 'text', help: "The discount, in place of the file's. Leave it empty to keep that." },
    { name: 'initial', type: 'text', help: "Where episodes start, in place of the file's: a state, or JSON weights." },
    { name: 'grid', type: 'text', help: 'Such as 4x12, if the states are cells, row by row.' },
];

/** Takes an MDP file. If the server refuses it, the user can add what is missing and send it again. */
export function MdpUpload() {
    const [file, setFile] = useState(/** @type {File | undefined} */ (undefined));
    const [texts, setTexts] = useState(/** @type {Record<string, string>} */ ({}));
    const [fraction, setFraction] = useState(0);
    const [isOver, setOver] = useState(false);
    const sending = useAction(async (/** @type {File} */ chosen) => {
        const form = new FormData();
        for (const [name, text] of Object.entries(texts)) if (text) form.append(name, text);
        form.append('file', chosen);
        setFile(chosen);
        setFraction(0);
        go(`/mdps/${(await upload('/mdps', form, setFraction)).id}`);
    });
    const blamed = blamedField(OVERRIDES, sending.problem);
    const take = (/** @type {FileList | null | undefined} */ files) => files?.[0] && sending.run(files[0]);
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
            ${!blamed && html`<${ProblemNote} problem=${sending.problem} />`}
            <details open=${Boolean(sending.problem)}>
                <summary>Discount, start and grid</summary>
                <div class="fields">
                    ${OVERRIDES.map((field) => html`
                        <${FieldInput} field=${field} value=${texts[field.name]}
                            problem=${blamed === field.name ? sending.problem : undefined}
                            onInput=${(/** @type {string} */ text) => setTexts({ ...texts, [field.name]: text })} />`)}
                </div>
            </details>
            ${sending.problem && file && html`
                <div><button class="primary" onClick=${() => sending.run(file)}>Send again</button></div>`}
        </section>`;
}
