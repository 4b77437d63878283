/** @import {Job} from '../lib/types.js' */
import { Action, Pending, Table } from '../components/basics.js';
import { OwnMethod } from '../components/own-method.js';
import { MdpUpload } from '../components/upload.js';
import { number } from '../lib/format.js';
import { useOnward } from '../lib/forms.js';
import { useLive, useMayChange } from '../lib/hooks.js';
import { RECIPES, runRecipe } from '../lib/paper.js';
import { href } from '../lib/router.js';
import { html } from '../lib/ui.js';
import { JOB_HEAD, jobRow } from './jobs.js';

/** @param {{title: string, state?: string, list?: {jobs: Job[], total: number}}} props */
const SomeJobs = ({ title, state, list }) => list && list.total > 0 && html`
    <section class="card">
        <div class="row spread"><h2>${title}</h2><a href=${href('/jobs', { state })}>See all ${number(list.total)}</a></div>
        <${Table} label=${title} head=${JOB_HEAD} rows=${list.jobs.map(jobRow)} />
    </section>`;

function Recipes() {
    const onward = useOnward();
    return html`
        <div class="recipes">
            ${RECIPES.map((recipe, i) => html`
                <section class="card">
                    <h2>${recipe.name}</h2>
                    <p class="muted">${recipe.summary}</p>
                    <div><${Action} kind=${i ? '' : 'primary'}
                        run=${() => onward(recipe.name, runRecipe(recipe))}>Run ${recipe.name}<//></div>
                </section>`)}
        </div>`;
}

export function StartPage() {
    const running = useLive('/jobs?state=running&limit=10').data;
    const queued = useLive('/jobs?state=queued&sort=created&limit=5').data;
    const recent = useLive('/jobs?limit=5');
    const mayRun = useMayChange();
    if (!recent.data) return html`<${Pending} problem=${recent.problem} />`;
    return html`
        <h1>Structure Matters: Dynamic Policy Gradient</h1>
        <p class="muted">Train DynPG and its rivals on a tabular MDP, and watch each policy being measured exactly against
            ${' '}the optimum. ${mayRun ? "Start with one of the paper's experiments, or with a model of your own." : ''}</p>
        <${SomeJobs} title="Running" state="running" list=${running} />
        <${SomeJobs} title="Waiting" state="queued" list=${queued} />
        ${mayRun && html`<${Recipes} />`}
        <${SomeJobs} title="Latest jobs" list=${!running?.total && !queued?.total && recent.data} />
        ${mayRun && html`<${MdpUpload} /><${OwnMethod} />`}`;
}
