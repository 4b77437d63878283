/** @import {PageProps} from '../lib/types.js' */
import { Empty } from '../components/basics.js';
import { Comparison } from '../components/comparison.js';
import { useSession } from '../lib/hooks.js';
import { href } from '../lib/router.js';
import { html } from '../lib/ui.js';

/** @param {PageProps} props */
export function ComparePage({ query }) {
    const { version } = useSession();
    const jobs = query.get('jobs');
    return html`
        <div class="row spread">
            <h1>Compare</h1>
            <a class="button" href=${href('/jobs', { chosen: jobs })}>Choose jobs</a>
        </div>
        ${jobs
            ? html`<${Comparison} path="/comparison" ids=${jobs.split(',').map(Number)} ...${{ query, version }} />`
            : html`<${Empty}>Tick jobs in the list to see them on one chart.<//>`}`;
}
