/** @import {Job, PageProps} from '../lib/types.js' */
import { Empty, Pending } from '../components/basics.js';
import { Comparison, MOST_COMPARED } from '../components/comparison.js';
import { useLive, useSession } from '../lib/hooks.js';
import { href, idsIn, withQuery } from '../lib/router.js';
import { html } from '../lib/ui.js';

/** Compares the jobs that the URL lists, or those that have its tag. @param {PageProps} props */
export function ComparePage({ query }) {
    const { version } = useSession();
    const [tag, where] = [query.get('tag'), query.get('where')];
    const tagged = useLive(tag ? withQuery('/jobs', { tag, where, limit: MOST_COMPARED + 1 }) : null);
    const ids = tag ? tagged.data?.jobs.map((/** @type {Job} */ job) => job.id) : idsIn(query, 'jobs');
    const choice = tag ? { tag, where } : { jobs: ids };
    const content = () => {
        if (!ids) return html`<${Pending} problem=${tagged.problem} />`;
        if (!ids.length) return html`<${Empty}>${tag ? 'No job has this tag.' : 'Tick jobs in the list to see them on one chart.'}<//>`;
        return html`<${Comparison} path="/comparison" prefix="jobs" ...${{ choice, ids, query, version }} />`;
    };
    return html`
        <div class="row spread">
            <h1>Compare${tag && ` the jobs tagged ${tag}`}${tag && where && `, where ${where}`}</h1>
            <a class="button" href=${href('/jobs', tag ? choice : { chosen: ids })}>Choose jobs</a>
        </div>
        ${content()}`;
}
