// The ticked jobs, which the URL holds, and what can be done with them all at once.
/** @import {Experiment, FieldEvent} from '../lib/types.js' */
import { call } from '../lib/api.js';
import { jobName, number, plural } from '../lib/format.js';
import { useAction, useApi, useFocusedForm, useMayChange, useSession } from '../lib/hooks.js';
import { changeView, go, href, withQuery } from '../lib/router.js';
import { html, useEffect, useRef, useState } from '../lib/ui.js';
import { ProblemNote } from './basics.js';
import { Warnings } from './warnings.js';

const [MOST_NAMED, MOST_OFFERED] = [8, 50];

/** @typedef {{done: number[], unchanged?: number[], refused: {job: number, detail: string}[], experiment?: number | null}} Outcome */
/** @typedef {number | {name: string} | null} Target an experiment, a new one, or none */

/** @param {number[]} ids */
export const choose = (ids) => changeView({ chosen: String(ids) }, { replace: true });

/** @param {{id: number, isNamed: boolean, chosen: number[]}} props */
function Chip({ id, isNamed, chosen }) {
    const { data } = useApi(isNamed ? `/jobs/${id}` : null);
    return html`
        <button class="notes" aria-label="Untick job ${id}" onClick=${() => choose(chosen.filter((other) => other !== id))}>
            ${id}${data && ` · ${jobName(data)}`} ×
        </button>`;
}

/** @param {{onMove: (target: Target) => void, onClose: () => void}} props */
function Move({ onMove, onClose }) {
    const { user, role } = useSession().server;
    const [name, setName] = useState('');
    const [target, setTarget] = useState('new');
    const owner = role === 'admin' ? null : user;
    /** @type {Experiment[]} */
    const found = useApi(withQuery('/experiments', { text: name, owner, limit: MOST_OFFERED })).data?.experiments ?? [];
    /** @param {SubmitEvent} event */
    const submit = (event) => {
        event.preventDefault();
        onMove(target === 'new' ? { name } : Number(target) || null);
    };
    /** @param {FieldEvent} event */
    const type = (event) => {
        setName(event.currentTarget.value);
        setTarget('new');
    };
    return html`
        <form class="row ends" ref=${useFocusedForm()} onSubmit=${submit}>
            <label class="field grows">Name a new experiment, or search
                <input value=${name} required=${target === 'new'} onInput=${type} /></label>
            <label class="field grows">Move into
                <select aria-label="Move into" value=${target}
                    onChange=${(/** @type {FieldEvent} */ event) => setTarget(event.currentTarget.value)}>
                    <option value="new">a new experiment</option>
                    ${found.map((each) => html`<option value=${each.id}>${each.id} · ${each.name || 'Experiment'}</option>`)}
                    <option value="none">no experiment</option>
                </select>
            </label>
            <button class="primary">Move</button>
            <button type="button" onClick=${onClose}>Close</button>
        </form>`;
}

/** It takes the focus, as the button that had it may be gone. @param {Outcome & {verb: string}} props */
function Report({ verb, done, unchanged = [], refused, experiment }) {
    const report = useRef(/** @type {HTMLElement | null} */ (null));
    useEffect(() => report.current?.focus(), []);
    const reasons = refused.map(({ job, detail }) => `Job ${job}: ${detail}`);
    return html`
        <div class="stack" role="status" tabindex="-1" ref=${report}>
            <p>
                ${plural(done.length - unchanged.length, 'job')} ${verb}
                ${experiment && html`${' into '}<a href=${href(`/experiments/${experiment}`)}>experiment ${experiment}</a>`}.
                ${unchanged.length > 0 && ` ${plural(unchanged.length, 'job')} had ended already.`}
            </p>
            <${Warnings} label="Not ${verb}, and still ticked" sentences=${reasons} />
        </div>`;
}

/** @param {{chosen: number[]}} props */
export function ChosenJobs({ chosen }) {
    const [isMoving, setMoving] = useState(false);
    const [showsAll, setShowsAll] = useState(false);
    const mayChange = useMayChange();
    /** @param {string} route @param {string} verb @param {Target} [experiment] */
    const apply = async (route, verb, experiment) => {
        /** @type {Outcome} */
        const outcome = await call('POST', `/jobs/${route}`, { body: { jobs: chosen, experiment } });
        // Cancelled jobs stay ticked, as deleting them often comes next.
        if (route !== 'cancel') choose(outcome.refused.map(({ job }) => job));
        setMoving(false);
        return { ...outcome, verb };
    };
    const action = useAction(apply);
    const jobs = plural(chosen.length, 'job');
    /** @param {string} title @param {() => unknown} onClick */
    const offer = (title, onClick) => html`<button disabled=${action.busy} onClick=${onClick}>${title}</button>`;
    return html`
        <section class="card chosen" aria-label="Ticked jobs">
            <div class="row spread">
                <div class="row small">
                    <span class="muted">${chosen.length ? `${jobs} ticked` : 'Tick jobs to compare them, or to act on many at once.'}</span>
                    ${chosen.slice(0, showsAll ? undefined : MOST_NAMED).map((id, i) => html`
                        <${Chip} key=${id} id=${id} isNamed=${i < MOST_NAMED} chosen=${chosen} />`)}
                    ${chosen.length > MOST_NAMED && html`
                        <button onClick=${() => setShowsAll(!showsAll)}>
                            ${showsAll ? 'Show fewer' : `Show ${number(chosen.length - MOST_NAMED)} more`}
                        </button>`}
                    ${chosen.length > 0 && html`<button onClick=${() => choose([])}>Untick all</button>`}
                </div>
                ${chosen.length > 0 && html`
                    <div class="row small">
                        <button class="primary" onClick=${() => go('/compare', { jobs: chosen })}>Compare ${jobs}</button>
                        ${mayChange && [
                            offer('Move…', () => setMoving(true)),
                            offer('Cancel', () => confirm(`Cancel ${jobs}?`) && action.run('cancel', 'cancelled')),
                            offer('Delete', () => confirm(`Delete ${jobs}, with the results?`) && action.run('delete', 'deleted')),
                        ]}
                    </div>`}
            </div>
            ${isMoving && chosen.length > 0 && html`
                <${Move} onMove=${(/** @type {Target} */ target) => action.busy || action.run('move', 'moved', target)}
                    onClose=${() => setMoving(false)} />`}
            <${ProblemNote} problem=${action.problem} />
            ${action.result && html`<${Report} ...${action.result} />`}
        </section>`;
}
