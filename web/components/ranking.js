// Which method wins, once each has its best settings on each MDP.
/** @import {Experiment, Group, Ranking, Winner} from '../lib/types.js' */
import { call, send } from '../lib/api.js';
import { number, percent, plural, setting, withoutValue } from '../lib/format.js';
import { useOnward } from '../lib/forms.js';
import { useAction, useApi, useMayChange, useSession, useSubmit } from '../lib/hooks.js';
import { fieldLabel } from '../lib/labels.js';
import { href, offsetIn, shareToken, withQuery } from '../lib/router.js';
import { html, useEffect, useState } from '../lib/ui.js';
import { Copyable, Downloads, Empty, Pager, Pending, ProblemNote, Table, ViewChoice } from './basics.js';
import { Chart } from './chart.js';
import { Intervals } from './intervals.js';

const [PAGE, MOST_BANDS] = [20, 7];

const groupTitle = (/** @type {string} */ by) => String(by).split(',').map(fieldLabel).join(', ');

/** @param {Ranking} ranking */
function trust({ confirmed, fresh_seeds: isFresh }) {
    if (!confirmed) return 'Not confirmed yet';
    return isFresh ? 'Confirmed on fresh seeds' : 'Run again, with no seeds to draw';
}

/** @param {{experiment: Experiment, by: string | null}} props */
function Confirm({ experiment: { id, ended }, by }) {
    const onward = useOnward();
    const confirming = useSubmit(({ seeds }) => {
        const request = call('POST', withQuery(`/experiments/${id}/confirm`, { by, seeds }));
        return onward('The confirmation', request.then((made) => `/experiments/${made.id}`));
    });
    return html`
        <form class="row" onSubmit=${confirming.run}>
            <button class="primary" disabled=${!ended || confirming.busy}>Confirm on fresh seeds</button>
            <label class="inline">
                <span>Seeds</span><input type="number" class="short" name="seeds" min="1" placeholder="as before" />
            </label>
            <span class="muted small">
                ${ended ? 'Runs only the winners again, as a new experiment.' : 'The jobs have to end first.'}
            </span>
            <${ProblemNote} problem=${confirming.problem} />
        </form>`;
}

/** @param {{ranking: Ranking}} props */
function Standings({ ranking: { by, groups, models } }) {
    /** @param {Group} group @param {number} place */
    const row = ({ title, closed, runs, without_value: endless, missing }, place) => [
        html`<b class="wraps">${place + 1}. ${title}</b>`,
        html`<b>${percent(closed.iqm)}</b>`,
        closed.ci_low === null && closed.ci_high === null ? '–' : `${percent(closed.ci_low)} to ${percent(closed.ci_high)}`,
        endless ? withoutValue(endless, runs) : percent(closed.mean),
        percent(closed.median),
        number(runs),
        html`<span class=${missing.length ? 'bad' : ''}>${number(models.length - missing.length)} of ${number(models.length)}</span>`,
    ];
    return html`
        <section class="card">
            <h2>Ranking</h2>
            <${Table} label="Ranking" rows=${groups.map(row)}
                head=${[groupTitle(by), 'Gap closed, IQM', '95% interval', 'Mean', 'Median', 'Runs', 'MDPs']} />
            <p class="muted small">“Gap closed” is 0% for the uniform policy and 100% for an optimal one. Mean and median
                ${' '}are those of the MDPs' means.</p>
        </section>`;
}

/** @param {{ranking: Ranking, isStale?: boolean}} props */
function Profiles({ ranking: { groups, levels }, isStale }) {
    const x = levels.map((level) => Number((100 * level).toPrecision(12)));
    const curves = groups.map(({ title, profile, profile_low: low, profile_high: high }) =>
        ({ label: title, x, y: profile, ...(groups.length <= MOST_BANDS && low[0] !== null && { low, high }) }));
    return html`
        <${Chart} title="Performance profiles" curves=${curves} xLabel="% of the gap closed" readAt=${50} isStale=${isStale}
            yLabel="share of runs that close more" yRange=${[0, 1]} band="Bands: 95% confidence interval.">
            <p class="muted small">Higher is better. ${curves.some(({ low }) => low) && 'Bands are 95% intervals.'}</p>
        <//>`;
}

/** @param {{winner: Winner}} props */
function Settings({ winner: { job, settings, edges } }) {
    const isAuto = (settings['schedule.kind'] ?? 'auto') === 'auto';
    // A default can be a number like any other, and then only the job knows that it was not given.
    const given = useApi(isAuto ? `/jobs/${job}` : null).data?.given;
    const chosen = Object.keys(settings)
        .filter((field) => settings[field] !== null && !(isAuto && field === 'schedule.kind') && (!given || given.includes(field)));
    const line = (/** @type {string} */ field) => html`
        <div class="wraps">
            ${fieldLabel(field)} = ${setting(settings[field])} ${edges.includes(field) && html`<span class="tag warned">at the edge</span>`}
        </div>`;
    return html`<div class="lines">${chosen.length ? chosen.map(line) : 'defaults'}</div>`;
}

/** @param {{ranking: Ranking, query: URLSearchParams}} props */
function Winners({ ranking: { by, confirmed, groups, models }, query }) {
    const offset = offsetIn(query, 'winners');
    const winners = groups.flatMap(({ title, best }) => best.map((winner) => ({ ...winner, title })));
    /** @param {Winner} winner */
    const modelText = ({ model, mdp }) => {
        const { name, gamma, horizon } = models[model];
        const isOneOfSeveral = models.some((other, i) => i !== model && other.mdp === models[model].mdp);
        const problem = isOneOfSeveral ? `, γ = ${setting(gamma)}${horizon ? `, horizon ${number(horizon)}` : ''}` : '';
        return `${mdp} · ${name ?? 'MDP'}${problem}`;
    };
    const untuned = confirmed ? 'as picked in the sweep' : 'nothing was tuned';
    const rows = winners.slice(offset, offset + PAGE).map((winner) => [
        html`<span class="wraps">${winner.title}</span>`,
        html`<a href=${href(`/mdps/${winner.mdp}`)}>${modelText(winner)}</a>`,
        Object.keys(winner.settings).length ? html`<${Settings} key=${winner.job} winner=${winner} />` : untuned,
        percent(winner.closed),
        html`<a href=${href(`/jobs/${winner.job}`)}>job ${winner.job}</a>`,
        number(winner.tried),
    ]);
    return html`
        <section class="card">
            <h2>Best settings</h2>
            <${Table} label="Best settings" rows=${rows}
                head=${[groupTitle(by), 'MDP', 'Settings', 'Mean gap closed', 'Job', 'Settings tried']} />
            <${Pager} name="winners" offset=${offset} size=${PAGE} total=${winners.length} />
        </section>`;
}

/** @param {{path: string, ranking: Ranking}} props the table is fetched anew with the ranking */
function Latex({ path, ranking }) {
    const [isOpen, setOpen] = useState(false);
    const table = useAction(async () => (await send('GET', path)).text());
    useEffect(() => void (isOpen && table.run()), [isOpen, path, JSON.stringify(ranking.groups)]);
    return html`
        <details class="panel" onToggle=${(/** @type {ToggleEvent} */ event) => setOpen(event.newState === 'open')}>
            <summary>LaTeX table <span class="muted small">(needs the package booktabs)</span></summary>
            ${table.result ? html`<${Copyable} text=${table.result} />` : isOpen && html`<${Pending} problem=${table.problem} />`}
        </details>`;
}

/** @param {{experiment: Experiment, query: URLSearchParams, version: unknown}} props */
export function RankingView({ experiment, query, version }) {
    const { id, confirms, ended } = experiment;
    const pathAs = (/** @type {string} */ format) => withQuery(`/experiments/${id}/ranking`, { by: query.get('by'), format });
    const { data: ranking, problem, isStale } = useApi(pathAs(''), version);
    // It may have been deleted since.
    const sweep = useApi(confirms && !shareToken ? `/experiments/${confirms}` : null).data;
    const mayRun = useMayChange();
    const by = query.get('by') ?? String(ranking?.by ?? 'algorithm');
    const kinds = useSession().server.spec_fields.filter(({ choices }) => choices).map(({ name }) => name);
    const groupings = [...new Set(['algorithm', 'name', ...kinds, 'network.hidden', by])];
    const isRanked = ranking?.groups.length > 0;
    return html`
        <div class="stack sections" aria-busy=${Boolean(isStale)}>
            <div class="row">
                <${ViewChoice} label="Rank by" name="by" value=${by} resets=${{ winners: null }}
                    options=${groupings.map((name) => [name, groupTitle(name)])} />
                ${ranking?.left_out.length > 0 && html`
                    <span class="muted small">Left out: ${plural(ranking.left_out.length, 'job')} without success so far.</span>`}
            </div>
            ${ranking ? html`<${ProblemNote} problem=${problem} />` : html`<${Pending} problem=${problem} />`}
            ${ranking && !isRanked && html`
                <${Empty}>${ended ? 'No job has succeeded.' : 'The ranking appears once a job has succeeded.'}<//>`}
            ${isRanked && html`
                <div class="stack sections">
                    <section class="warnings ${ranking.fresh_seeds ? 'settled' : ''}" aria-label="How far to trust it">
                        <b>${trust(ranking)}</b>
                        ${ranking.notes.map((/** @type {string} */ note) => html`<p>${note}</p>`)}
                        ${sweep && html`
                            <p><a href=${href(`/experiments/${confirms}`, { show: 'ranking', by })}>See how they were picked.</a></p>`}
                        ${mayRun && !ranking.confirmed && html`<${Confirm} experiment=${experiment} by=${query.get('by')} />`}
                    </section>
                    <${Standings} ranking=${ranking} />
                    <div class="charts">
                        <${Intervals} groups=${ranking.groups} isStale=${isStale} />
                        <${Profiles} ranking=${ranking} isStale=${isStale} />
                    </div>
                    <${Winners} ranking=${ranking} query=${query} />
                    <${Latex} path=${pathAs('latex')} ranking=${ranking} />
                    <${Downloads} prefix="experiment-${id}" paths=${{ 'ranking.csv': pathAs('csv'), 'ranking.tex': pathAs('latex') }} />
                </div>`}
        </div>`;
}
