import { plural } from '../lib/format.js';
import { html } from '../lib/ui.js';

const [MOST_SHOWN, MOST_NAMED] = [4, 6];

/** @param {{sentences: string[], label?: string}} props */
export function Warnings({ sentences, label = 'Warnings' }) {
    const lines = sentences.map((sentence) => html`<p>${sentence}</p>`);
    return lines.length > 0 && html`
        <section class="warnings" aria-label=${label}>
            <b>${label}</b>
            ${lines.slice(0, MOST_SHOWN)}
            ${lines.length > MOST_SHOWN && html`
                <details><summary>${lines.length - MOST_SHOWN} more</summary>${lines.slice(MOST_SHOWN)}</details>`}
        </section>`;
}

/**
 * Each warning of several jobs once, with the jobs that it is about.
 * @param {{jobs: {job?: number, warnings: string[]}[]}} props those of a dry run have no id
 */
export function JobWarnings({ jobs }) {
    const sentences = [...new Set(jobs.flatMap(({ warnings }) => warnings))].map((sentence) => {
        const ids = jobs.filter(({ warnings }) => warnings.includes(sentence)).map(({ job }) => job);
        if (jobs.length === 1) return sentence;
        if (!ids[0] || ids.length > MOST_NAMED) return `${ids.length} of ${plural(jobs.length, 'job')}: ${sentence}`;
        return `${ids.length > 1 ? 'Jobs' : 'Job'} ${ids.join(', ')}: ${sentence}`;
    });
    return html`<${Warnings} sentences=${sentences} />`;
}
