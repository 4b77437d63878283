// The models of new jobs: stored ones, or a family from a generator.
/** @import {Children, Field, FieldEvent, Generator, Mdp} from '../lib/types.js' */
import { mdpName, number, plural } from '../lib/format.js';
import { useApi } from '../lib/hooks.js';
import { BLANK, generatorFields, isNumber, listed } from '../lib/job-form.js';
import { changeView, href, withQuery } from '../lib/router.js';
import { html, useState } from '../lib/ui.js';
import { ProblemNote, ViewChoice } from './basics.js';
import { Ticks } from './field.js';

const MOST_OFFERED = 6;

/** @param {Mdp} mdp */
const described = (mdp) => html`${mdp.id} · ${mdpName(mdp)} <small class="muted">${plural(mdp.state_count, 'state')}</small>`;

/** @param {{id: string}} props */
function Unlisted({ id }) {
    const { data } = useApi(`/mdps/${encodeURIComponent(id)}`);
    return data ? described(data) : `MDP ${id}`;
}

/** @param {{chosen: string[], problem?: Error}} props */
function StoredModels({ chosen, problem }) {
    const [text, setText] = useState('');
    const search = useApi(withQuery('/mdps', { text, limit: MOST_OFFERED }));
    /** @type {{mdps: Mdp[], total: number}} */
    const { mdps, total } = search.data ?? { mdps: [] };
    const unlisted = chosen.filter((id) => !mdps.some((mdp) => String(mdp.id) === id));
    const options = [
        ...unlisted.map((id) => [id, html`<${Unlisted} id=${id} />`]),
        ...mdps.map((mdp) => [String(mdp.id), described(mdp)]),
    ];
    const choose = (/** @type {unknown[]} */ ids) => changeView({ mdp: ids.join(',') || BLANK }, { replace: true });
    /** Enter takes the first match, and must not run the jobs of a model that is about to be replaced. @param {KeyboardEvent} event */
    const takeFirst = (event) => {
        if (event.key !== 'Enter') return;
        event.preventDefault();
        if (text && mdps.length && !search.isStale) choose([mdps[0].id]);
    };
    return html`
        ${(text || total > MOST_OFFERED) && html`
            <input type="search" aria-label="Find a model" placeholder="Find by name, tag or id" value=${text}
                onInput=${(/** @type {FieldEvent} */ event) => setText(event.currentTarget.value)} onKeyDown=${takeFirst} />`}
        <${Ticks} label="Models" options=${options} chosen=${chosen} problem=${problem} onChange=${choose} />
        <${ProblemNote} problem=${search.problem} />
        ${total > MOST_OFFERED && html`<p class="muted small">The newest ${MOST_OFFERED} of ${number(total)}.</p>`}
        ${total === 0 && html`<p class="muted">No model matches.</p>`}`;
}

/**
 * @param {{texts: Record<string, string>, hasStored: boolean, generators: Generator[], generator?: Generator,
 *     problem?: Error, input: (field: Field) => Children}} props
 */
export function ModelChoice({ texts, hasStored, generators, generator, problem, input }) {
    const sources = [...(hasStored ? [['', 'stored MDPs']] : []), ...generators.map(({ name, title }) => [name, title])];
    const resets = Object.fromEntries(Object.keys(texts).filter((key) => key.startsWith('mdp.')).map((key) => [key, null]));
    const fields = generator ? generatorFields(generator) : [];
    return html`
        <section class="card">
            <div class="row spread">
                <h2>Model</h2>
                <${ViewChoice} label="From" name="generator" value=${generator?.name ?? ''} options=${sources} resets=${resets} />
            </div>
            ${!generator && html`<${StoredModels} chosen=${listed(texts.mdp)} problem=${problem} />`}
            ${generator && html`
                <p class="muted small">
                    ${generator.description} ${fields.some(isNumber) && html`
                        For several models, give a number several values: <code>10, 20, 40</code> or <code>1 to 50</code>.`}
                </p>
                <div class="fields">${fields.map((field) => input({ ...field, name: `mdp.${field.name}` }))}</div>
                <${ProblemNote} problem=${problem} />`}
            ${!hasStored && html`<p class="small">Or <a href=${href('/mdps')}>upload an MDP</a> of your own.</p>`}
        </section>`;
}
