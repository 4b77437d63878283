/** @import {Experiment, PageProps} from '../lib/types.js' */
import { WorkState } from '../components/basics.js';
import { List } from '../components/list.js';
import { Tags } from '../components/notes.js';
import { BundleUpload } from '../components/upload.js';
import { date, number } from '../lib/format.js';
import { href } from '../lib/router.js';
import { html } from '../lib/ui.js';

/** @param {Experiment} experiment */
const row = (experiment) => [
    html`<a href=${href(`/experiments/${experiment.id}`)}>${experiment.id} · ${experiment.name || 'Experiment'}</a>
        ${' '}<${Tags} tags=${experiment.tags} list="/experiments" />`,
    html`<${WorkState} work=${experiment} />`,
    `${number(experiment.progress.ended_jobs)} of ${number(experiment.progress.jobs)}`,
    experiment.owner,
    date(experiment.created),
];

/** @param {PageProps} props */
export const ExperimentsPage = ({ query }) => html`
    <div class="row spread"><h1>Experiments</h1><${BundleUpload} /></div>
    <${List} kind="experiments" query=${query} head=${['Experiment', 'State', 'Jobs ended', 'Owner', 'Created']} row=${row}
        empty=${html`
            An experiment is a group of jobs, compared and shared as one. <a href=${href('/new')}>Start a sweep.</a>`} />`;
