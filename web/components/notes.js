/** @import {Stored} from '../lib/types.js' */
import { call } from '../lib/api.js';
import { date } from '../lib/format.js';
import { useMayChange, useSubmit } from '../lib/hooks.js';
import { html, useState } from '../lib/ui.js';
import { ProblemNote } from './basics.js';

/** @param {{path: string, record: Stored, onClose: () => void}} props */
function Editor({ path, record, onClose }) {
    const [first] = useState(record);
    const save = useSubmit(async ({ name, notes, tags }) => {
        const list = tags.split(',').map((tag) => tag.trim()).filter(Boolean);
        await call('PATCH', path, { body: { name, notes, tags: list } });
        onClose();
    });
    return html`
        <form class="card" onSubmit=${save.run}>
            <label class="field">Name<input name="name" defaultValue=${first.name ?? ''} /></label>
            <label class="field">Notes<textarea name="notes" rows="3" defaultValue=${first.notes ?? ''} /></label>
            <label class="field">Tags, separated by commas
                <input name="tags" defaultValue=${first.tags.join(', ')} /></label>
            <${ProblemNote} problem=${save.problem} />
            <div class="row">
                <button class="primary" disabled=${save.busy}>Save</button>
                <button type="button" onClick=${onClose}>Discard</button>
            </div>
        </form>`;
}

/** @param {{tags: string[]}} props */
export const Tags = ({ tags }) => tags.map((tag) => html`<span class="tag">${tag}</span>`);

/** Who made a record, its notes and tags, and a way to edit them. @param {{path: string, record: Stored}} props */
export function Notes({ path, record }) {
    const [isEditing, setEditing] = useState(false);
    const mayChange = useMayChange(record);
    if (isEditing) return html`<${Editor} path=${path} record=${record} onClose=${() => setEditing(false)} />`;
    return html`
        <div class="row small">
            <span class="muted">${record.owner} · ${date(record.created)}</span>
            <span><${Tags} tags=${record.tags} /></span>
            ${mayChange && html`<button onClick=${() => setEditing(true)}>Edit name and notes</button>`}
        </div>
        ${record.notes && html`<p class="notes">${record.notes}</p>`}`;
}
