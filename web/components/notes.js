/** @import {Details} from '../lib/edits.js' */
/** @import {FieldEvent, Stored} from '../lib/types.js' */
import { detailsOf, saveEdit } from '../lib/edits.js';
import { date } from '../lib/format.js';
import { useFocusedForm, useMayChange, useSubmit } from '../lib/hooks.js';
import { href } from '../lib/router.js';
import { html, useState } from '../lib/ui.js';
import { ProblemNote } from './basics.js';

/** @param {string[]} tags @param {string} typed */
const withTag = (tags, typed) => (typed.trim() && !tags.includes(typed.trim()) ? [...tags, typed.trim()] : tags);

/**
 * A tag may hold any character, so tags are never joined into one text.
 * @param {{tags: string[], typed: string, onChange: (tags: string[], typed: string) => void}} props
 */
function TagsField({ tags, typed, onChange }) {
    const add = () => onChange(withTag(tags, typed), '');
    const addOnEnter = (/** @type {KeyboardEvent} */ event) => {
        if (event.key !== 'Enter' || event.isComposing || !typed) return;
        event.preventDefault();
        add();
    };
    return html`
        <div class="field" role="group" aria-label="Tags">Tags
            <div class="row small">
                ${tags.map((tag) => html`
                    <button type="button" class="notes" key=${tag} aria-label="Remove the tag ${tag}"
                        onClick=${() => onChange(tags.filter((other) => other !== tag), typed)}>${tag} ×</button>`)}
                <input aria-label="New tag" placeholder="New tag" value=${typed} onKeyDown=${addOnEnter}
                    onInput=${(/** @type {FieldEvent} */ event) => onChange(tags, event.currentTarget.value)} />
                <button type="button" onClick=${add}>Add</button>
            </div>
        </div>`;
}

/** @param {{field: string, theirs: string | string[], onTake: () => void}} props */
const Conflict = ({ field, theirs, onTake }) => html`
    <div class="panel stack small" role="alert" aria-label="Their ${field}">
        <b class="bad">Someone else has changed the ${field} meanwhile, ${theirs.length ? 'to:' : 'to nothing.'}</b>
        ${theirs.length > 0 && html`<p class="notes">${Array.isArray(theirs) ? Tags({ tags: theirs }) : theirs}</p>`}
        <div class="row">
            <button type="button" onClick=${onTake}>Use theirs</button>
            <span class="muted">Or edit yours above. Nothing has been saved yet.</span>
        </div>
    </div>`;

/** @param {{path: string, record: Stored, onClose: () => void}} props */
function Editor({ path, record, onClose }) {
    // What the user has seen of the stored record, what they have made of it, and the fields that are contested.
    const [seen, setSeen] = useState(detailsOf(record));
    const [draft, setDraft] = useState(seen);
    const [typedTag, setTypedTag] = useState('');
    const [conflicts, setConflicts] = useState(/** @type {(keyof Details)[]} */ ([]));
    const change = (/** @type {Partial<Details>} */ changes) => setDraft((last) => ({ ...last, ...changes }));
    /** @param {string[]} tags @param {string} typed */
    const changeTags = (tags, typed) => {
        change({ tags });
        setTypedTag(typed);
    };
    const save = useSubmit(async () => {
        const tags = withTag(draft.tags, typedTag);
        changeTags(tags, '');
        const collision = await saveEdit(path, seen, { ...draft, tags });
        if (!collision) return onClose();
        setSeen({ ...seen, ...collision });
        return setConflicts(/** @type {(keyof Details)[]} */ (Object.keys(collision)));
    });
    const type = (/** @type {FieldEvent} */ { currentTarget: { name, value } }) => change({ [name]: value });
    const conflict = (/** @type {keyof Details} */ field) => {
        const take = () => {
            change({ [field]: seen[field] });
            setConflicts(conflicts.filter((other) => other !== field));
        };
        return conflicts.includes(field) && html`<${Conflict} field=${field} theirs=${seen[field]} onTake=${take} />`;
    };
    return html`
        <form class="card" ref=${useFocusedForm()} onSubmit=${save.run}>
            <label class="field">Name<input name="name" value=${draft.name} onInput=${type} /></label>
            ${conflict('name')}
            <label class="field">Notes<textarea name="notes" rows="3" value=${draft.notes} onInput=${type} /></label>
            ${conflict('notes')}
            <${TagsField} tags=${draft.tags} typed=${typedTag} onChange=${changeTags} />
            ${conflict('tags')}
            <${ProblemNote} problem=${save.problem} />
            <div class="row">
                <button class="primary" disabled=${save.busy}>${conflicts.length ? 'Save over theirs' : 'Save'}</button>
                <button type="button" onClick=${onClose}>Discard</button>
            </div>
        </form>`;
}

/** @param {{tags: string[], list?: string}} props with the path of a list, each tag leads to those that have it */
export const Tags = ({ tags, list }) => tags.map((tag) => html`
    <span class="tag">${list ? html`<a href=${href(list, { tag })}>${tag}</a>` : tag}</span>`);

/** Who made a record, its notes and tags, and a way to edit them. @param {{path: string, record: Stored}} props */
export function Notes({ path, record }) {
    const [isEditing, setEditing] = useState(false);
    const mayChange = useMayChange(record);
    return html`
        <div class="stack">
            <div class="row small">
                <span class="muted">${record.owner} · ${date(record.created)}</span>
                <span><${Tags} tags=${record.tags} /></span>
                ${mayChange && html`
                    <button aria-expanded=${String(isEditing)} onClick=${() => setEditing(true)}>Edit name and notes</button>`}
            </div>
            ${isEditing
                ? html`<${Editor} path=${path} record=${record} onClose=${() => setEditing(false)} />`
                : record.notes && html`<p class="notes">${record.notes}</p>`}
        </div>`;
}
