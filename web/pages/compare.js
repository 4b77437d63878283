/** @import {PageProps} from '../lib/types.js' */
import { Downloads, Empty } from '../components/basics.js';
import { Comparison } from '../components/comparison.js';
import { tableQuestion } from '../lib/comparison.js';
import { useSession } from '../lib/hooks.js';
import { href, withQuery } from '../lib/router.js';
import { html } from '../lib/ui.js';

/** @param {PageProps} props */
export function ComparePage({ query }) {
    const { version } = useSession();
    const jobs = query.get('jobs');
    const ids = jobs?.split(',').map(Number) ?? [];
    const table = withQuery('/comparison', { jobs, format: 'csv', ...tableQuestion(query, ids) });
    return html`
        <div class="row spread">
            <h1>Compare</h1>
            <a class="button" href=${href('/jobs', { chosen: jobs })}>Choose jobs</a>
        </div>
        ${jobs
            ? html`
                <${Comparison} path="/comparison" ...${{ ids, query, version }} />
                <${Downloads} prefix="jobs" paths=${{ 'comparison.csv': table }} />`
            : html`<${Empty}>Tick jobs in the list to see them on one chart.<//>`}`;
}
