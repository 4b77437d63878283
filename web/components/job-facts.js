/** @import {Job, Mdp} from '../lib/types.js' */
import { isExternal } from '../lib/algorithms.js';
import { mdpName, methodText, number, percent, plural, setting, withoutValue } from '../lib/format.js';
import { useApi } from '../lib/hooks.js';
import { href } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { Facts } from './basics.js';

const MOST_AVERAGED = 1000;

/**
 * The headline. A job has no gap of its own while it runs, so until it ends the mean is taken over its runs.
 * @param {Job} job @param {unknown} version
 */
function useHeadline({ id, ended, gap, closed, progress, without_value: endless }, version) {
    /** @type {Record<string, any>[]} */
    const runs = useApi(ended ? null : `/jobs/${id}/runs?limit=${MOST_AVERAGED}`, version).data?.runs ?? [];
    const areSeveral = progress.seeds > 1;
    if (ended) {
        const text = endless ? withoutValue(endless, progress.seeds) : number(gap);
        return { title: areSeveral ? 'Mean final gap' : 'Final gap', gap: text, closed };
    }
    const mean = (/** @type {string} */ name) =>
        (runs.length && runs.every((run) => run[name] !== null)
            ? runs.reduce((sum, run) => sum + run[name], 0) / runs.length
            : null);
    const title = areSeveral ? `Mean gap so far, of ${plural(runs.length, 'seed')}` : 'Gap so far';
    const count = runs.filter((run) => run.gap === null).length;
    return { title, gap: count ? withoutValue(count, runs.length) : number(mean('gap')), closed: mean('closed') };
}

/** @param {{job: Job, mdp?: Mdp, version: unknown}} props */
export function JobFacts({ job, mdp, version }) {
    const { spec, progress, experiment } = job;
    const { title, gap, closed } = useHeadline(job, version);
    const facts = [
        ['Method', methodText(spec)],
        ['MDP', html`<a href=${href(`/mdps/${spec.mdp}`)}>${mdp ? mdpName(mdp) : spec.mdp}</a>`],
        ['γ', setting(spec.gamma)],
        spec.horizon && ['Horizon', number(spec.horizon)],
        ['Finished', `${number(progress.finished_seeds)} of ${plural(progress.seeds, 'seed')}`],
        ['V*', number(job.optimal_value)],
        ["Uniform policy's gap", number(job.uniform_gap)],
        [title, gap],
        ['Gap closed', percent(closed)],
        ['ε', number(spec.epsilon)],
        spec.executor === 'slurm' && ['Executor', 'Slurm'],
        isExternal(spec) && ['Ran', 'elsewhere, and is scored here'],
        experiment && ['Part of', html`<a href=${href(`/experiments/${experiment}`)}>experiment ${experiment}</a>`],
    ];
    return html`<section class="card"><${Facts} facts=${facts.filter(Boolean)} /></section>`;
}
