// Lets the user say which of a refused file's columns, members or arrays is which.
/** @import {FieldEvent, Problem, RefusedNames} from '../lib/types.js' */
import { html, useEffect, useState } from '../lib/ui.js';

const [PREVIEW_BYTES, PREVIEW_LINES, PREVIEW_WIDTH] = [4096, 4, 120];
/** The choice that renames nothing. No role has a colon. */
const KEPT = ':';

/** In FROM:TO,FROM:TO, only FROM may have commas and colons. @param {string} rename */
const pairsOf = (rename) => new Map([...rename.matchAll(/([^:]*(?::[^,]*)?):([^,:]*)(?:,|$)/g)].map(([, from, to]) => [from, to]));

/** A refusal without the lists of names and the advice that the form replaces. @param {Problem} problem */
export function withoutAdvice({ message, names }) {
    if (!names) return message;
    const cause = message.replace(/ Found: .*; possible: [\w, ]+\./s, '').replace(/ Say which is which as in .*/s, '');
    return names.missing.length ? `${cause} Still needed: ${names.missing.join(', ')}.` : cause;
}

/** A table without a header is known only by its numbers. @param {{file: File}} props */
function Beginning({ file }) {
    const [text, setText] = useState('');
    useEffect(() => void file.slice(0, PREVIEW_BYTES).text().then(setText, () => setText('')), [file]);
    const lines = text.split(/\r\n?|\n/, PREVIEW_LINES).map((line) => line.slice(0, PREVIEW_WIDTH));
    const isText = text && !text.includes('\0');
    return isText && html`<div class="copyable small"><pre>${lines.join('\n')}</pre></div>`;
}

/** @param {{file: File, names: RefusedNames, rename: string, onInput: (rename: string) => void}} props */
export function Renaming({ file, names: { found, roles, rename: suggested }, rename, onInput }) {
    const pairs = pairsOf(rename);
    // The server gives a position where a name comes twice, or cannot be spelt.
    const sources = [...new Set([...found.filter(Boolean), ...pairsOf(suggested ?? '').keys()])];
    /** @param {string} from @param {FieldEvent} event */
    const choose = (from, { currentTarget: { value } }) => {
        const next = [...new Map(pairs).set(from, value)].filter(([, to]) => to !== KEPT);
        onInput(next.map((pair) => pair.join(':')).join(','));
    };
    return html`
        <fieldset class="stack">
            <legend>Which is which in ${file.name}?</legend>
            <${Beginning} file=${file} />
            <div class="fields dense">
                ${sources.map((from, i) => html`
                    <div class="field" key=${from}>
                        <label for="rename-${i}">${/^\d+$/.test(from) ? `column ${from}` : from}</label>
                        <select id="rename-${i}" value=${pairs.get(from) ?? KEPT}
                            onChange=${(/** @type {FieldEvent} */ event) => choose(from, event)}>
                            <option value=${KEPT}>as it is named</option>
                            ${roles.map((role) => html`<option value=${role}>${role}</option>`)}
                            <option value="">leave it out</option>
                        </select>
                    </div>`)}
            </div>
            ${suggested && html`<p class="muted small">The choices began as guesses. Check each, since a wrong one gives another model.</p>`}
        </fieldset>`;
}
