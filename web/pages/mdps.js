/** @import {Mdp, PageProps} from '../lib/types.js' */
import { MdpGenerator } from '../components/generator.js';
import { List } from '../components/list.js';
import { Tags } from '../components/notes.js';
import { MdpUpload } from '../components/upload.js';
import { date, mdpName, number, setting } from '../lib/format.js';
import { useMayChange } from '../lib/hooks.js';
import { href } from '../lib/router.js';
import { html } from '../lib/ui.js';

const HEAD = ['MDP', 'States', 'Actions', 'Transitions', 'γ', 'Owner', 'Created'];

/** @param {Mdp} mdp */
const row = (mdp) => [
    html`<a href=${href(`/mdps/${mdp.id}`)}>${mdp.id} · ${mdpName(mdp)}</a> <${Tags} tags=${mdp.tags} list="/mdps" />`,
    ...[mdp.state_count, mdp.action_count, mdp.transition_count].map(number),
    setting(mdp.gamma),
    mdp.owner,
    date(mdp.created),
];

/** @param {PageProps} props */
export const MdpsPage = ({ query }) => html`
    <h1>MDPs</h1>
    ${useMayChange() && html`<div class="columns"><${MdpUpload} /><${MdpGenerator} query=${query} /></div>`}
    <${List} kind="mdps" query=${query} head=${HEAD} row=${row} empty="There are no MDPs yet." />`;
